-- A long document is stored, and an old one deleted, over many commits. Meanwhile it is hidden, and its `source` is
-- a random name. One that no ingest is writing is left over, and is deleted.
ALTER TABLE documents ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
ALTER TABLE documents ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';
CREATE INDEX documents_hidden ON documents (space) WHERE hidden;

-- An attachment as a model is shown it. It is read once, so that every later prompt has the same text.
CREATE TABLE attachment_texts (
    attachment INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    markdown   TEXT,
    problem    TEXT  -- why it has no Markdown
) STRICT;
