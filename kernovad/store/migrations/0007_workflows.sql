-- What each workflow's wait for an event is listening for. The wait itself is a step of its run.
CREATE TABLE listeners (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    owner   TEXT NOT NULL,
    pattern TEXT NOT NULL,
    filter  TEXT NOT NULL,
    path    TEXT NOT NULL,     -- one entry of the filter, or '', by which an event finds its listeners
    value   TEXT NOT NULL,
    after   INTEGER NOT NULL   -- the step itself looked through the log up to here
) STRICT;
CREATE INDEX listeners_by_interest ON listeners (pattern, path, value);
CREATE INDEX listeners_by_run ON listeners (run_id);

-- Events up to this one have been offered to the listeners.
CREATE TABLE listeners_cursor (seq INTEGER NOT NULL) STRICT;
INSERT INTO listeners_cursor VALUES (0);
