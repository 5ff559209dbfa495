-- The threads that are chats on a channel, each with the way back to it.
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
