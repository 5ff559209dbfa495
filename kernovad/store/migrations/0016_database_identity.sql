-- A restore gives the database a new id, by which a client knows that its open calls may have been forgotten.
ALTER TABLE engine ADD COLUMN database_id TEXT NOT NULL DEFAULT '';
ALTER TABLE engine ADD COLUMN restored_at INTEGER;
UPDATE engine SET database_id = id;
