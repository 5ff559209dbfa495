-- What `thread.follow` gives: the messages of the runs that `thread.send` and processes start, as they happen.
CREATE TABLE thread_log (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    thread     INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX thread_log_by_thread ON thread_log (thread);
CREATE INDEX thread_log_by_run ON thread_log (run_id);

-- A process is a run. This is what changes while it lives.
CREATE TABLE processes (
    seq       INTEGER PRIMARY KEY,
    run_id    TEXT NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE,
    ask_id    TEXT,                        -- the ask above it: the nearest that is on a thread, or else the nearest
    thread    INTEGER REFERENCES threads ON DELETE SET NULL,
    suspended INTEGER NOT NULL DEFAULT 0,
    host      TEXT,                        -- the client instance that holds it in memory
    host_call TEXT,                        -- the call in which it was last held
    saved_at  INTEGER NOT NULL,
    snapshot  TEXT NOT NULL
) STRICT;
CREATE INDEX processes_by_ask ON processes (ask_id);
CREATE INDEX processes_by_thread ON processes (thread);
