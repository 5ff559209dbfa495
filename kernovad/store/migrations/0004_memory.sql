-- Memories, chunks of documents and the journal's own entries are all `entries`, so one search serves them.
-- A space holds one owner's entries of one kind. An entry's id is its space's id times 2^32 plus its number
-- there, so a space is one range of rowids in every table and index, and a search reads no other.

CREATE TABLE spaces (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    owner            TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    kind             TEXT NOT NULL,
    shared           INTEGER NOT NULL,
    size             INTEGER NOT NULL DEFAULT 0,
    last_number      INTEGER NOT NULL DEFAULT 0,
    embedded_through INTEGER NOT NULL DEFAULT 0,  -- entries up to this number have a current vector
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

-- Unit vectors of float32, in a plain table: sqlite-vec's own costs 1.5 MB for each partition.
CREATE TABLE vectors (
    id     INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    vector BLOB NOT NULL
) STRICT;

-- The embedder that made them, with its vector for a fixed sentence, which shows a change behind one name.
CREATE TABLE embedder (name TEXT NOT NULL, probe BLOB NOT NULL) STRICT;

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
) STRICT;
CREATE INDEX memories_by_layer ON memories (space, layer, archived);
CREATE INDEX memories_by_thread ON memories (space, thread) WHERE thread IS NOT NULL;
CREATE INDEX memories_by_expiry ON memories (space, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX memories_by_summary ON memories (summary) WHERE summary IS NOT NULL;

-- Running totals, kept by the triggers below, so that storing an entry never has to count.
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
    ingested_at INTEGER NOT NULL,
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

-- A session spans the owner's events from `first_seq` to `last_seq`.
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

-- Only what someone wrote. Runs and tool calls are read from `events`, and `seq` orders the two together.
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

ALTER TABLE threads ADD COLUMN model TEXT;  -- the last to answer
ALTER TABLE threads ADD COLUMN summary TEXT;
ALTER TABLE threads ADD COLUMN summary_through INTEGER NOT NULL DEFAULT 0;  -- the last message in it
ALTER TABLE threads ADD COLUMN summary_run TEXT;
ALTER TABLE threads ADD COLUMN summary_due INTEGER NOT NULL DEFAULT 0;  -- readers wait for that run until then
