-- Runs that were unfinished in a restored backup. Each sits in the lane `held`, which has no slots, and
-- this row keeps what it gets back when it is released.
CREATE TABLE held_runs (
    run_id  TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    lane    TEXT NOT NULL,
    time_ms INTEGER  -- what was left of its time limit
) STRICT, WITHOUT ROWID;

-- There is a row from a restore until the next start has skipped what schedules and watchers missed.
CREATE TABLE unsettled_restore (restored_at INTEGER NOT NULL) STRICT;

-- The last event whose spans the collector has taken. There is a row only while spans have somewhere to go.
CREATE TABLE span_cursor (seq INTEGER NOT NULL) STRICT;

-- An import looks here for the entries that it has already stored.
CREATE INDEX memories_by_creation ON memories (created_at);
