-- Generated from the migrations. Format version 28.

CREATE TABLE owners (id TEXT PRIMARY KEY, timezone TEXT) STRICT, WITHOUT ROWID;

CREATE TABLE calls (
    owner       TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    key         TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    result      TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    UNIQUE (owner, key)
) STRICT;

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

CREATE TABLE engine (backend TEXT NOT NULL, id TEXT NOT NULL, database_id TEXT NOT NULL DEFAULT '', restored_at INTEGER) STRICT;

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
, guest TEXT, user_app TEXT, shared_only INTEGER NOT NULL DEFAULT 0, exposed INTEGER NOT NULL DEFAULT 0, from_model INTEGER NOT NULL DEFAULT 0, retries INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE INDEX runs_ready ON runs (lane, rank, seq) WHERE status = 'pending' AND wake_at IS NULL;

CREATE INDEX runs_by_status ON runs (status);

CREATE INDEX runs_by_owner ON runs (owner);

CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;

CREATE INDEX runs_by_cause ON runs (caused_by) WHERE caused_by IS NOT NULL AND parent_id IS NULL;

CREATE INDEX runs_by_chain ON runs (chain_id) WHERE depth > 0;

CREATE INDEX runs_by_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;

CREATE INDEX runs_by_deadline ON runs (deadline) WHERE deadline IS NOT NULL;

CREATE UNIQUE INDEX runs_by_key ON runs (owner, key) WHERE key IS NOT NULL;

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

CREATE TABLE event_horizon (seq INTEGER NOT NULL) STRICT;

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
, grant_scope TEXT, parameters TEXT, requested_arguments TEXT, decided_by TEXT) STRICT;

CREATE INDEX approvals_by_run ON approvals (run_id);

CREATE INDEX approvals_by_status ON approvals (status);

CREATE INDEX approvals_by_subject ON approvals (subject);

CREATE TABLE threads (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    name       TEXT NOT NULL,
    agent      TEXT,  -- the last to answer, with its app
    app        TEXT,
    created_at INTEGER NOT NULL, model TEXT, summary TEXT, summary_through INTEGER NOT NULL DEFAULT 0, summary_run TEXT, summary_due INTEGER NOT NULL DEFAULT 0, exposed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (owner, name)
) STRICT;

CREATE TABLE messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    thread     INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id     TEXT,  -- no reference, because messages outlive runs
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL
, context TEXT, is_inserted INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE INDEX messages_by_thread ON messages (thread);

CREATE INDEX messages_by_run ON messages (run_id) WHERE run_id IS NOT NULL;

CREATE TABLE turns (
    id     INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id TEXT NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE
) STRICT;

CREATE INDEX turns_by_thread ON turns (thread);

CREATE TABLE spend (
    id              INTEGER PRIMARY KEY,
    owner           TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    day             INTEGER NOT NULL,
    model           TEXT NOT NULL,
    calls           INTEGER NOT NULL,
    input_tokens    INTEGER NOT NULL,
    output_tokens   INTEGER NOT NULL,
    usd             REAL NOT NULL,
    unpriced_calls  INTEGER NOT NULL,
    unpriced_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL DEFAULT 0, cache_write_tokens INTEGER NOT NULL DEFAULT 0, reasoning_tokens INTEGER NOT NULL DEFAULT 0,
    UNIQUE (owner, day, model)
) STRICT;

CREATE TABLE tallies (
    budget          TEXT NOT NULL,     -- its key in the settings
    subject         TEXT NOT NULL,     -- a day, or the id of the first run of a tree or a chain
    day             INTEGER NOT NULL,  -- when it last grew
    tokens          INTEGER NOT NULL,
    usd             REAL NOT NULL,
    unpriced_tokens INTEGER NOT NULL,
    PRIMARY KEY (budget, subject)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER tallies_closed AFTER DELETE ON runs BEGIN
    DELETE FROM tallies WHERE budget = 'run' AND subject = old.id;
    DELETE FROM tallies WHERE budget IN ('chain', 'unattended_chain') AND subject = old.chain_id
        AND NOT EXISTS (SELECT 1 FROM runs WHERE id = old.chain_id)
        AND NOT EXISTS (SELECT 1 FROM runs WHERE chain_id = old.chain_id AND depth > 0);
END;

CREATE TABLE provider_keys (
    provider INTEGER PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
    api_key  TEXT NOT NULL
) STRICT;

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

CREATE TRIGGER rule_removed AFTER DELETE ON rules BEGIN
    DELETE FROM definitions WHERE id = old.definition;
END;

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

CREATE TABLE watched_files (
    rule   INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    path   TEXT NOT NULL,
    stamp  TEXT,  -- NULL once it has been deleted
    run_id TEXT,  -- the run that was told
    PRIMARY KEY (rule, path)
) STRICT, WITHOUT ROWID;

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

CREATE TABLE unused_contents (
    hash  TEXT PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER content_pinned BEFORE INSERT ON contents BEGIN
    DELETE FROM unused_contents WHERE hash = new.hash;
END;

CREATE TABLE spaces (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    owner            TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    kind             TEXT NOT NULL,
    shared           INTEGER NOT NULL,
    size             INTEGER NOT NULL DEFAULT 0,
    last_number      INTEGER NOT NULL DEFAULT 0,
    embedded_through INTEGER NOT NULL DEFAULT 0, multilingual INTEGER NOT NULL DEFAULT 0, quantized_through INTEGER NOT NULL DEFAULT 0,  -- entries up to this number have a current vector
    UNIQUE (owner, kind, shared)
) STRICT;

CREATE INDEX spaces_shared ON spaces (kind) WHERE shared;

CREATE INDEX spaces_behind ON spaces (id) WHERE embedded_through < last_number;

CREATE TABLE entries (
    id    INTEGER PRIMARY KEY,
    space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    title TEXT NOT NULL,  -- searched and embedded with the content: tags, or headings
    content TEXT NOT NULL
) STRICT;

CREATE INDEX entries_by_space ON entries (space);

CREATE VIRTUAL TABLE entry_words USING fts5 (
    words, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

CREATE TABLE 'entry_words_data'(id INTEGER PRIMARY KEY, block BLOB);

CREATE TABLE 'entry_words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;

CREATE TABLE 'entry_words_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);

CREATE TABLE 'entry_words_config'(k PRIMARY KEY, v) WITHOUT ROWID;

CREATE TABLE vectors (
    id     INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    vector BLOB NOT NULL
) STRICT;

CREATE TABLE embedder (name TEXT NOT NULL, probe BLOB NOT NULL, multilingual INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    DELETE FROM entry_words WHERE rowid = old.id;
    UPDATE spaces SET size = size - 1 WHERE id = old.space;
END;

CREATE TABLE memories (
    id          INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    space       INTEGER NOT NULL,
    layer       TEXT NOT NULL,
    importance  REAL NOT NULL,     -- as it was at `decays_from`; decay never rewrites it
    decays_from INTEGER NOT NULL,
    tokens      INTEGER NOT NULL,
    archived    INTEGER NOT NULL DEFAULT 0,
    summary     INTEGER,           -- the entry that stands for it in the active context
    thread      TEXT,
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER,
    source      TEXT,
    tags        TEXT NOT NULL,
    metadata    TEXT NOT NULL
, pinned INTEGER NOT NULL DEFAULT 0, replaced_by INTEGER, wording INTEGER, exposed INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE INDEX memories_by_layer ON memories (space, layer, archived);

CREATE INDEX memories_by_thread ON memories (space, thread) WHERE thread IS NOT NULL;

CREATE INDEX memories_by_expiry ON memories (space, expires_at) WHERE expires_at IS NOT NULL;

CREATE INDEX memories_by_summary ON memories (summary) WHERE summary IS NOT NULL;

CREATE TABLE layers (
    space    INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    layer    TEXT NOT NULL,
    entries  INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    tokens   INTEGER NOT NULL,  -- of those not archived
    pass     TEXT,              -- the run that last set out to consolidate it
    PRIMARY KEY (space, layer)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO layers VALUES (new.space, new.layer, 1, 0, new.tokens, NULL)
    ON CONFLICT DO UPDATE SET entries = entries + 1, tokens = tokens + excluded.tokens;
END;

CREATE TRIGGER memory_moved AFTER UPDATE OF layer, archived ON memories BEGIN
    UPDATE layers SET entries = entries - 1, archived = archived - old.archived,
        tokens = tokens - iif(old.archived, 0, old.tokens) WHERE space = old.space AND layer = old.layer;
    INSERT INTO layers VALUES (new.space, new.layer, 1, new.archived, iif(new.archived, 0, new.tokens), NULL)
    ON CONFLICT DO UPDATE SET entries = entries + 1, archived = archived + excluded.archived,
        tokens = tokens + excluded.tokens;
END;

CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
    UPDATE layers SET entries = entries - 1, archived = archived - old.archived,
        tokens = tokens - iif(old.archived, 0, old.tokens) WHERE space = old.space AND layer = old.layer;
END;

CREATE TABLE documents (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    space       INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    source      TEXT NOT NULL,
    format      TEXT NOT NULL,
    digest      BLOB NOT NULL,  -- of its chunks
    chunks      INTEGER NOT NULL,
    metadata    TEXT NOT NULL,
    ingested_at INTEGER NOT NULL, hidden INTEGER NOT NULL DEFAULT 0, warnings TEXT NOT NULL DEFAULT '[]',
    UNIQUE (space, source)
) STRICT;

CREATE TABLE chunks (
    id         INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    document   INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    page       INTEGER,
    start_line INTEGER NOT NULL,
    end_line   INTEGER NOT NULL
) STRICT;

CREATE INDEX chunks_by_document ON chunks (document);

CREATE TABLE journal_sessions (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    goal       TEXT NOT NULL,
    status     TEXT NOT NULL,
    first_seq  INTEGER NOT NULL,
    last_seq   INTEGER,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER
) STRICT;

CREATE INDEX journal_sessions_by_owner ON journal_sessions (owner, first_seq);

CREATE TABLE journal (
    seq        INTEGER PRIMARY KEY,
    entry      INTEGER NOT NULL UNIQUE REFERENCES entries ON DELETE CASCADE,
    owner      TEXT NOT NULL,
    type       TEXT NOT NULL,
    session_id TEXT,
    run_id     TEXT,
    confidence REAL,
    metadata   TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE made_tools (
    id     INTEGER PRIMARY KEY,
    owner  TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    name   TEXT NOT NULL,
    recipe TEXT NOT NULL,
    UNIQUE (owner, name)
) STRICT;

CREATE TABLE tokens (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    hash       BLOB NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    owner      TEXT REFERENCES owners ON DELETE CASCADE,  -- whom a user acts as
    app        TEXT,                                      -- the one app that it may use
    handlers   TEXT NOT NULL,                             -- what a worker may serve
    created_at INTEGER NOT NULL
, expires_at INTEGER) STRICT;

CREATE TABLE channel_secrets (
    definition INTEGER PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
    secrets    TEXT NOT NULL
) STRICT;

CREATE TRIGGER scratch_thread_abandoned AFTER DELETE ON runs
WHEN old.kind = 'ask' AND old.status != 'completed' AND old.parent_id IS NULL BEGIN
    DELETE FROM threads WHERE owner = old.owner AND name = old.input ->> 'threadId' AND name GLOB 'chat-completion/*';
END;

CREATE TABLE listeners (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    owner   TEXT NOT NULL,
    pattern TEXT NOT NULL,
    filter  TEXT NOT NULL,
    path    TEXT NOT NULL,     -- one entry of the filter, or '', by which an event finds its listeners
    value   TEXT NOT NULL,
    after   INTEGER NOT NULL   -- the step itself looked through the log up to here
) STRICT;

CREATE INDEX listeners_by_interest ON listeners (pattern, path, value);

CREATE INDEX listeners_by_run ON listeners (run_id);

CREATE TABLE held_runs (
    run_id  TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    lane    TEXT NOT NULL,
    time_ms INTEGER  -- what was left of its time limit
, reason TEXT NOT NULL DEFAULT 'restore') STRICT, WITHOUT ROWID;

CREATE TABLE unsettled_restore (restored_at INTEGER NOT NULL, is_complete INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE INDEX memories_by_creation ON memories (created_at);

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

CREATE TABLE attachments (
    id    INTEGER PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    hash  TEXT NOT NULL,
    data  BLOB NOT NULL,
    UNIQUE (owner, hash)
) STRICT;

CREATE TABLE attachment_uses (
    attachment INTEGER NOT NULL REFERENCES attachments ON DELETE CASCADE,
    run_id     TEXT REFERENCES runs (id) ON DELETE CASCADE,
    thread     INTEGER REFERENCES threads ON DELETE CASCADE
) STRICT;

CREATE INDEX attachment_uses_by_attachment ON attachment_uses (attachment);

CREATE UNIQUE INDEX attachment_uses_by_run ON attachment_uses (run_id, attachment);

CREATE UNIQUE INDEX attachment_uses_by_thread ON attachment_uses (thread, attachment);

CREATE TRIGGER attachment_unused AFTER DELETE ON attachment_uses
WHEN NOT EXISTS (SELECT 1 FROM attachment_uses WHERE attachment = old.attachment) BEGIN
    DELETE FROM attachments WHERE id = old.attachment;
END;

CREATE TABLE feed_texts (
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    id          INTEGER NOT NULL,  -- rises within a run
    step        TEXT NOT NULL,
    after_event INTEGER NOT NULL,  -- it follows this event of the log
    time        INTEGER NOT NULL,
    chars       INTEGER,           -- NULL while it is written, and for good if the call broke off
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX events_by_run ON events (run_id) WHERE run_id IS NOT NULL;

CREATE INDEX runs_unfinished_by_thread ON runs (owner, input ->> 'threadId')
WHERE kind = 'ask' AND ended_at IS NULL;

CREATE TABLE "thread_log" (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    thread     INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id     TEXT REFERENCES runs (id) ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL
) STRICT;

CREATE INDEX thread_log_by_thread ON thread_log (thread);

CREATE INDEX thread_log_by_run ON thread_log (run_id);

CREATE TABLE event_cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE INDEX memories_pinned ON memories (space) WHERE pinned;

CREATE INDEX memories_replaced ON memories (space) WHERE replaced_by IS NOT NULL;

CREATE INDEX memories_by_wording ON memories (space, wording) WHERE wording IS NOT NULL;

CREATE TABLE memory_repeats (
    entry INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    time  INTEGER NOT NULL,
    PRIMARY KEY (entry, time)
) STRICT, WITHOUT ROWID;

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

CREATE TABLE paired_senders (
    channel   INTEGER NOT NULL REFERENCES definitions ON DELETE CASCADE,
    sender    TEXT NOT NULL,
    owner     TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    paired_at INTEGER NOT NULL,
    PRIMARY KEY (channel, sender)
) STRICT, WITHOUT ROWID;

CREATE TABLE pairing_codes (
    code       TEXT PRIMARY KEY,
    channel    INTEGER NOT NULL REFERENCES definitions ON DELETE CASCADE,
    sender     TEXT NOT NULL,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,  -- the sender's own
    expires_at INTEGER NOT NULL,
    UNIQUE (channel, sender)
) STRICT, WITHOUT ROWID;

CREATE TABLE channel_positions (
    channel  TEXT NOT NULL,
    source   TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (channel, source)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER channel_removed AFTER DELETE ON definitions WHEN old.kind = 'channel' BEGIN
    DELETE FROM channel_positions WHERE channel = old.name;
END;

CREATE TABLE failed_runs (
    run_id  TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    root_id TEXT NOT NULL,
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX failed_runs_by_name ON failed_runs (kind, name);

CREATE INDEX failed_runs_by_root ON failed_runs (root_id);

CREATE INDEX rules_due ON rules (next_at) WHERE next_at IS NOT NULL AND NOT paused;

CREATE INDEX firings_errors ON firings (rule) WHERE outcome = 'error';

CREATE TABLE past_summaries (
    thread  INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    through INTEGER NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (thread, through)
) STRICT;

CREATE TABLE prompts (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,  -- the pass of the agent loop
    step   TEXT NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (run_id, number, step)
) STRICT, WITHOUT ROWID;

CREATE TABLE context_sizes (
    model      TEXT PRIMARY KEY,
    tokens     INTEGER NOT NULL,
    assumed    INTEGER NOT NULL,  -- the size in the settings or tables then; if that changes, this row is void
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX documents_hidden ON documents (space) WHERE hidden;

CREATE TABLE attachment_texts (
    attachment INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    markdown   TEXT,
    problem    TEXT  -- why it has no Markdown
) STRICT;

CREATE TABLE refused_entries (
    id    INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    cause TEXT NOT NULL
) STRICT;

CREATE INDEX spaces_large ON spaces (multilingual) WHERE size > 3000;

CREATE INDEX spaces_multilingual ON spaces (owner) WHERE multilingual;

CREATE TABLE unscrubbed (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    rebuild INTEGER NOT NULL  -- the whole file is to be rebuilt, however large it is
) STRICT;

CREATE TABLE rule_origins (
    rule       INTEGER PRIMARY KEY REFERENCES rules ON DELETE CASCADE,
    exposed    INTEGER NOT NULL,
    from_model INTEGER NOT NULL
) STRICT;

CREATE TRIGGER attachment_exposes AFTER INSERT ON attachment_uses BEGIN
    UPDATE runs SET exposed = 1 WHERE id = new.run_id;
    UPDATE threads SET exposed = 1 WHERE id = new.thread;
END;

CREATE TABLE links (
    digest   BLOB NOT NULL,
    root_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    is_given INTEGER NOT NULL,
    PRIMARY KEY (root_id, digest, is_given)
) STRICT, WITHOUT ROWID;

CREATE INDEX links_made_up ON links (digest) WHERE NOT is_given;

CREATE TABLE grants (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    scope      TEXT NOT NULL,
    granted_by TEXT,
    created_at INTEGER NOT NULL,
    UNIQUE (owner, scope)
) STRICT;

CREATE TABLE definition_versions (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    app  TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (app, kind, name, hash)
) STRICT;

CREATE TABLE pending_upgrades (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE INDEX rules_by_name ON rules (kind, name);

CREATE TABLE conversations (
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    thread_id  TEXT NOT NULL,
    address    TEXT NOT NULL,
    route      TEXT NOT NULL,
    sender     TEXT,  -- NULL in a room
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (owner, thread_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX conversations_by_address ON conversations (address, updated_at);

CREATE TRIGGER channel_conversations_removed AFTER DELETE ON definitions WHEN old.kind = 'channel' BEGIN
    DELETE FROM conversations WHERE address > old.name || ':' AND address < old.name || ';';
END;

CREATE INDEX runs_unsent_by_address ON runs (input ->> 'address') WHERE kind = 'send' AND ended_at IS NULL;

CREATE TABLE moved_rooms (
    channel TEXT NOT NULL,
    room    TEXT NOT NULL,
    new_id  TEXT NOT NULL,
    PRIMARY KEY (channel, room),
    UNIQUE (channel, new_id)
) STRICT, WITHOUT ROWID;
