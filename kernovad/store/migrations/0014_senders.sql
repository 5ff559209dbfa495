-- The senders that were admitted to a channel by pairing, each with the owner that it acts as.
CREATE TABLE paired_senders (
    channel   INTEGER NOT NULL REFERENCES definitions ON DELETE CASCADE,
    sender    TEXT NOT NULL,
    owner     TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    paired_at INTEGER NOT NULL,
    PRIMARY KEY (channel, sender)
) STRICT, WITHOUT ROWID;

-- The codes that unknown senders were given. Their number bounds how many replies strangers can cause.
CREATE TABLE pairing_codes (
    code       TEXT PRIMARY KEY,
    channel    INTEGER NOT NULL REFERENCES definitions ON DELETE CASCADE,
    sender     TEXT NOT NULL,
    owner      TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,  -- the sender's own
    expires_at INTEGER NOT NULL,
    UNIQUE (channel, sender)
) STRICT, WITHOUT ROWID;

-- How far an adapter has read its service. It goes by name, since a channel connects before it is stored.
CREATE TABLE channel_positions (
    channel  TEXT NOT NULL,
    source   TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (channel, source)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER channel_removed AFTER DELETE ON definitions WHEN old.kind = 'channel' BEGIN
    DELETE FROM channel_positions WHERE channel = old.name;
END;
