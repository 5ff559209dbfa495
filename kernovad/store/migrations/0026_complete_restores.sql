-- A restore from a synchronous replica is complete: it has all that was acknowledged, so it skips nothing.
ALTER TABLE unsettled_restore ADD COLUMN is_complete INTEGER NOT NULL DEFAULT 0;
