-- A run is held after a restore, or because its chain of causes has reached a limit.
ALTER TABLE held_runs ADD COLUMN reason TEXT NOT NULL DEFAULT 'restore';

-- Runs that failed with nobody waiting for them, until someone retries or dismisses them.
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
