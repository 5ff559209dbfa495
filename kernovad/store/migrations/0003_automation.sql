-- A rule is a schedule, a trigger or a watcher. Its definition says what it is; this row, where it has got to.
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,
    app        TEXT NOT NULL,
    name       TEXT NOT NULL,
    definition INTEGER UNIQUE REFERENCES definitions ON DELETE CASCADE,  -- NULL for the daemon's own
    owner      TEXT REFERENCES owners ON DELETE CASCADE,
    hash       TEXT NOT NULL REFERENCES contents,
    paused     INTEGER NOT NULL DEFAULT 0,
    next_at    INTEGER,                     -- a schedule's next due time
    cursor     INTEGER NOT NULL DEFAULT 0,  -- the last event that a trigger has read
    failures   INTEGER NOT NULL DEFAULT 0,  -- runs that have failed in a row
    held_until INTEGER,                     -- it backs off until then
    last_run   TEXT,                        -- the last of its runs to end
    UNIQUE (kind, app, name)
) STRICT;

-- A rule that goes with its owner takes its definition along.
CREATE TRIGGER rule_removed AFTER DELETE ON rules BEGIN
    DELETE FROM definitions WHERE id = old.definition;
END;

-- Each time that a rule came up, whether or not it started a run. The unique indexes make it happen once.
CREATE TABLE firings (
    id        INTEGER PRIMARY KEY,
    rule      INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    time      INTEGER NOT NULL,
    outcome   TEXT NOT NULL,
    due_at    INTEGER,
    event_seq INTEGER,
    missed    INTEGER NOT NULL,
    run_id    TEXT REFERENCES runs (id) ON DELETE CASCADE,
    open      INTEGER NOT NULL,  -- its run has not ended
    error     TEXT
) STRICT;
CREATE UNIQUE INDEX firings_by_due_time ON firings (rule, due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX firings_by_event ON firings (rule, event_seq) WHERE event_seq IS NOT NULL;
CREATE INDEX firings_by_rule ON firings (rule);
CREATE INDEX firings_by_run ON firings (run_id);
CREATE INDEX firings_open ON firings (rule) WHERE open;
CREATE INDEX firings_queued ON firings (rule) WHERE outcome = 'queued';

CREATE TABLE cooldowns (
    rule  INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    key   TEXT NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (rule, key)
) STRICT, WITHOUT ROWID;

-- Each file as its watcher last reported it, so that a restart can tell what has changed.
CREATE TABLE watched_files (
    rule   INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    path   TEXT NOT NULL,
    stamp  TEXT,  -- NULL once it has been deleted
    run_id TEXT,  -- the run that was told
    PRIMARY KEY (rule, path)
) STRICT, WITHOUT ROWID;
