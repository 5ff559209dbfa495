-- The calls that a handler has made, against which it is checked when it runs again.
CREATE TABLE recorded_calls (
    scope       TEXT NOT NULL,     -- the handler call that made it, whichever attempt that was
    id          TEXT NOT NULL,     -- the run that it started, or else its key
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,  -- the handler's run
    kind        TEXT NOT NULL,
    name        TEXT NOT NULL,
    is_effect   INTEGER NOT NULL,  -- it is not safe to make again under another key
    seen_at     INTEGER NOT NULL,  -- when the last attempt that made it began
    question_id TEXT,              -- the run that asks whether a replay may pass over it
    PRIMARY KEY (scope, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX recorded_effects ON recorded_calls (scope, seen_at) WHERE is_effect;
CREATE INDEX recorded_calls_by_run ON recorded_calls (run_id);

-- What the agents that are written as code have done so far.
INSERT INTO recorded_calls
SELECT steps.run_id || '#execute', child.id, steps.run_id, child.kind, child.name, 1, steps.started_at, NULL
FROM runs AS parent
JOIN steps ON steps.run_id = parent.id AND steps.name = 'agent.execute' AND steps.key = 'execute'
JOIN runs AS child ON child.parent_id = parent.id
WHERE parent.status != 'completed' AND child.kind NOT IN ('completion', 'question') AND NOT EXISTS (
    SELECT 1 FROM steps AS call WHERE call.run_id = child.id AND child.kind = 'tool' AND call.note ->> 'idempotent'
) AND (child.kind != 'tool' OR child.status != 'completed' OR EXISTS (
    SELECT 1 FROM steps AS call WHERE call.run_id = child.id AND call.note IS NOT NULL
));

-- A message handler was stored as its channel's name alone, and was always called again after an interruption.
INSERT OR IGNORE INTO contents
SELECT 'ffffffff' || substr(hash, 9), json_object('channel', name, 'idempotent', json('true'))
FROM definitions WHERE kind = 'message';
UPDATE definitions SET hash = 'ffffffff' || substr(hash, 9) WHERE kind = 'message';
