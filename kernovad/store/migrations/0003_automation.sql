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

-- Running totals, kept by the triggers below, so that the queue's statistics never have to count.
CREATE TABLE task_counts (
    owner   TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    handler TEXT NOT NULL,
    status  TEXT NOT NULL,
    tasks   INTEGER NOT NULL,
    PRIMARY KEY (owner, handler, status)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER task_added AFTER INSERT ON runs WHEN new.kind = 'task' BEGIN
    INSERT INTO task_counts VALUES (new.owner, new.name, new.status, 1) ON CONFLICT DO UPDATE SET tasks = tasks + 1;
END;

CREATE TRIGGER task_moved AFTER UPDATE OF status ON runs WHEN new.kind = 'task' BEGIN
    UPDATE task_counts SET tasks = tasks - 1 WHERE owner = old.owner AND handler = old.name AND status = old.status;
    INSERT INTO task_counts VALUES (new.owner, new.name, new.status, 1) ON CONFLICT DO UPDATE SET tasks = tasks + 1;
END;

CREATE TRIGGER task_deleted AFTER DELETE ON runs WHEN old.kind = 'task' BEGIN
    UPDATE task_counts SET tasks = tasks - 1 WHERE owner = old.owner AND handler = old.name AND status = old.status;
    DELETE FROM task_counts WHERE owner = old.owner AND handler = old.name AND tasks = 0;
END;

-- Retention's marks on the contents that no definition or rule names.
CREATE TABLE unused_contents (
    hash  TEXT PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- It also fires for an insert that is then ignored, as when a run pins what is already stored.
CREATE TRIGGER content_pinned BEFORE INSERT ON contents BEGIN
    DELETE FROM unused_contents WHERE hash = new.hash;
END;
