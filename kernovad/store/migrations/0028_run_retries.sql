-- How often the run has been retried. It is the fencing token of an execution: one that was cancelled may still have
-- a write queued when its run is running again.
ALTER TABLE runs ADD COLUMN retries INTEGER NOT NULL DEFAULT 0;
