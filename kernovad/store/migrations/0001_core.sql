-- A run executes a program, and records each step's outcome in `steps`; to resume, it is run again from
-- the top against those records. Every change of state appends to `events` in the same transaction.
-- Times are milliseconds since the epoch. Values are JSON text.

CREATE TABLE owners (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The first result of each call that carried a key.
CREATE TABLE calls (
    owner       TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    key         TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    result      TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    UNIQUE (owner, key)
) STRICT;

-- Definitions by content hash. A run names the hash that it started with.
CREATE TABLE contents (hash TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE definitions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL,
    app      TEXT NOT NULL,
    name     TEXT NOT NULL,
    hash     TEXT NOT NULL REFERENCES contents,
    declared INTEGER NOT NULL DEFAULT 0,  -- named in the app's last app.declare
    UNIQUE (kind, app, name)
) STRICT;
CREATE INDEX definitions_by_name ON definitions (kind, name);

-- One row: the backend that last served this folder, and an id that names the folder's queues on Temporal.
CREATE TABLE engine (backend TEXT NOT NULL, id TEXT NOT NULL) STRICT;
INSERT INTO engine VALUES ('sqlite', lower(hex(randomblob(8))));

CREATE TABLE runs (
    seq           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    kind          TEXT NOT NULL,
    version       INTEGER NOT NULL,
    name          TEXT NOT NULL,
    status        TEXT NOT NULL,
    owner         TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    app           TEXT NOT NULL,
    instance      TEXT,                        -- the client process that started it
    key           TEXT,
    fingerprint   BLOB,                        -- of the call that started it
    lane          TEXT NOT NULL,               -- the pool of slots that it runs in
    priority      INTEGER NOT NULL,
    rank          INTEGER NOT NULL,            -- its place in the lane: priority and age together
    background    INTEGER NOT NULL,
    parent_id     TEXT REFERENCES runs (id) ON DELETE CASCADE,
    parent_key    TEXT,                        -- the parent's step that awaits its outcome
    root_id       TEXT NOT NULL,
    level         INTEGER NOT NULL,            -- how many ancestors it has
    caused_by     INTEGER,                     -- the event that started it
    source_id     TEXT,                        -- the run that it follows, or else its parent
    joins_triggers INTEGER NOT NULL,           -- see Program.joins_triggers
    chain_id      TEXT NOT NULL,               -- the first run in its chain of causes
    depth         INTEGER NOT NULL,            -- hops from that run
    created_at    INTEGER NOT NULL,
    started_at    INTEGER,
    ended_at      INTEGER,
    wake_at       INTEGER,                     -- it is not claimed before this
    timeout_ms    INTEGER,
    deadline      INTEGER,
    wakeups       INTEGER NOT NULL DEFAULT 0,  -- counts signals, so that none slips past a run as it parks
    interruptions INTEGER NOT NULL DEFAULT 0,  -- crashes since it last made progress
    trials        INTEGER NOT NULL DEFAULT 0,  -- of those, the ones while it was resumed alone
    failed_step   TEXT,
    usage         TEXT,
    error         TEXT,
    output        TEXT,
    input         TEXT NOT NULL
) STRICT;
CREATE INDEX runs_ready ON runs (lane, rank, seq) WHERE status = 'pending' AND wake_at IS NULL;
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_owner ON runs (owner);
CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX runs_by_cause ON runs (caused_by) WHERE caused_by IS NOT NULL AND parent_id IS NULL;
CREATE INDEX runs_by_chain ON runs (chain_id) WHERE depth > 0;
CREATE INDEX runs_by_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX runs_by_deadline ON runs (deadline) WHERE deadline IS NOT NULL;
CREATE UNIQUE INDEX runs_by_key ON runs (owner, key) WHERE key IS NOT NULL;

-- Steps, waits and children alike. A signal is the record of the wait that it answers.
CREATE TABLE steps (
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    key        TEXT NOT NULL,
    name       TEXT NOT NULL,
    status     TEXT NOT NULL,
    attempt    INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    due_at     INTEGER,  -- when a wait times out, or the next attempt starts
    note       TEXT,     -- written before a side effect: who was asked
    late       TEXT,     -- an outcome that arrived when nothing was waiting for it
    error      TEXT,
    result     TEXT,
    UNIQUE (run_id, key)
) STRICT;

-- What each waiting run waits on.
CREATE TABLE waits (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    topic  TEXT NOT NULL,
    PRIMARY KEY (run_id, topic)
) STRICT, WITHOUT ROWID;
CREATE INDEX waits_by_topic ON waits (topic);

CREATE TABLE inbox (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL
) STRICT;
CREATE INDEX inbox_by_run ON inbox (run_id, name);

CREATE TABLE events (
    seq       INTEGER PRIMARY KEY AUTOINCREMENT,
    type      TEXT NOT NULL,
    time      INTEGER NOT NULL,
    data      TEXT NOT NULL,
    run_id    TEXT,
    owner     TEXT REFERENCES owners ON DELETE CASCADE,
    caused_by INTEGER
) STRICT;

-- Events up to this one have been pruned.
CREATE TABLE event_horizon (seq INTEGER NOT NULL) STRICT;
INSERT INTO event_horizon VALUES (0);

CREATE TABLE approvals (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    run_id          TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step_key        TEXT NOT NULL,  -- the step that it is about
    owner           TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    app             TEXT NOT NULL,
    tool            TEXT NOT NULL,
    arguments       TEXT NOT NULL,
    subject         BLOB,           -- the same for identical calls in one conversation
    reason          TEXT NOT NULL,
    message         TEXT NOT NULL,
    status          TEXT NOT NULL,
    decision_reason TEXT,
    created_at      INTEGER NOT NULL,
    expires_at      INTEGER NOT NULL,
    decided_at      INTEGER
) STRICT;
CREATE INDEX approvals_by_run ON approvals (run_id);
CREATE INDEX approvals_by_status ON approvals (status);
CREATE INDEX approvals_by_subject ON approvals (subject);

CREATE TABLE threads (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    name       TEXT NOT NULL,
    agent      TEXT,  -- the last to answer, with its app
    app        TEXT,
    created_at INTEGER NOT NULL,
    UNIQUE (owner, name)
) STRICT;

CREATE TABLE messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    thread     INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id     TEXT,  -- no reference, because messages outlive runs
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_thread ON messages (thread);
CREATE INDEX messages_by_run ON messages (run_id) WHERE run_id IS NOT NULL;

-- The runs queued on each thread. The first has the turn.
CREATE TABLE turns (
    id     INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id TEXT NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE
) STRICT;
CREATE INDEX turns_by_thread ON turns (thread);
