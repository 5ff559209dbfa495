-- Each version of a definition that a client has run, in the order in which they were first seen.
CREATE TABLE definition_versions (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    app  TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (app, kind, name, hash)
) STRICT;

ALTER TABLE approvals ADD COLUMN parameters TEXT;           -- the JSON Schema that edited arguments must fit
ALTER TABLE approvals ADD COLUMN requested_arguments TEXT;  -- as they were asked for, if the approver edited them
ALTER TABLE approvals ADD COLUMN decided_by TEXT;

UPDATE approvals SET parameters = (
    SELECT body -> 'parameters' FROM definitions JOIN contents USING (hash)
    WHERE kind = 'tool' AND app = approvals.app AND name = approvals.tool
) WHERE status = 'pending' AND EXISTS (
    SELECT 1 FROM steps WHERE run_id = approvals.run_id AND key = step_key AND name = 'tool.call'
);
