-- Bearer tokens. Each is 256 random bits, so a plain hash is enough to keep it from whoever reads this file.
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
) STRICT;

-- Kept apart from the channel's definition, which lists show and old runs may still name.
CREATE TABLE channel_secrets (
    definition INTEGER PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
    secrets    TEXT NOT NULL
) STRICT;

-- The last `notification` event that was sent on. There is a row only while they have somewhere to go.
CREATE TABLE notification_cursor (seq INTEGER NOT NULL) STRICT;

-- A chat completion that did not complete has kept its thread for a retry, which can now never come.
CREATE TRIGGER scratch_thread_abandoned AFTER DELETE ON runs
WHEN old.kind = 'ask' AND old.status != 'completed' AND old.parent_id IS NULL BEGIN
    DELETE FROM threads WHERE owner = old.owner AND name = old.input ->> 'threadId' AND name GLOB 'chat-completion/*';
END;
