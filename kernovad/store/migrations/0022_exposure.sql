-- These hold text from outside, or what an exposed run wrote. A run that is shown one is exposed in turn.
ALTER TABLE threads ADD COLUMN exposed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN exposed INTEGER NOT NULL DEFAULT 0;

-- What a rule's runs inherit from the run that defined it, if one did. `runs` explains the columns.
CREATE TABLE rule_origins (
    rule       INTEGER PRIMARY KEY REFERENCES rules ON DELETE CASCADE,
    exposed    INTEGER NOT NULL,
    from_model INTEGER NOT NULL
) STRICT;

CREATE TRIGGER attachment_exposes AFTER INSERT ON attachment_uses BEGIN
    UPDATE runs SET exposed = 1 WHERE id = new.run_id;
    UPDATE threads SET exposed = 1 WHERE id = new.thread;
END;

-- Nothing says where the results of earlier tool calls came from, so they count as from outside.
UPDATE threads SET exposed = 1 WHERE id IN (SELECT thread FROM messages WHERE body ->> 'role' = 'tool');
UPDATE runs SET exposed = 1 WHERE status != 'completed' AND EXISTS (
    SELECT 1 FROM steps WHERE run_id = runs.id AND name = 'tool.call' AND result ->> 'type' = 'result'
);

-- The URLs that a tree of runs was given by its tools and memories, and those that its models made up.
CREATE TABLE links (
    digest   BLOB NOT NULL,
    root_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    is_given INTEGER NOT NULL,
    PRIMARY KEY (root_id, digest, is_given)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_made_up ON links (digest) WHERE NOT is_given;

-- Standing approvals. Each covers one host, or one tool with any arguments, or one exact call.
CREATE TABLE grants (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    scope      TEXT NOT NULL,
    granted_by TEXT,
    created_at INTEGER NOT NULL,
    UNIQUE (owner, scope)
) STRICT;

ALTER TABLE approvals ADD COLUMN grant_scope TEXT;  -- what `always` would grant
