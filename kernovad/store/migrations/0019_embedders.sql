-- With default settings there are two embedders, and each space has its vectors from one of them.
ALTER TABLE spaces ADD COLUMN multilingual INTEGER NOT NULL DEFAULT 0;
ALTER TABLE embedder ADD COLUMN multilingual INTEGER NOT NULL DEFAULT 0;

-- In a large space, the vectors up to this number are in sqlite-vec's index too.
ALTER TABLE spaces ADD COLUMN quantized_through INTEGER NOT NULL DEFAULT 0;

-- Entries that the embedder would not take. They are found by their words alone.
CREATE TABLE refused_entries (
    id    INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    cause TEXT NOT NULL
) STRICT;
CREATE INDEX spaces_large ON spaces (multilingual) WHERE size > 3000;
CREATE INDEX spaces_multilingual ON spaces (owner) WHERE multilingual;
