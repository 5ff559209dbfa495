ALTER TABLE memories ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
-- No reference: an entry stays replaced when its replacement is forgotten.
ALTER TABLE memories ADD COLUMN replaced_by INTEGER;
-- A hash of its wording, by which a repeat finds it. NULL for an entry that is never merged.
ALTER TABLE memories ADD COLUMN wording INTEGER;
CREATE INDEX memories_pinned ON memories (space) WHERE pinned;
CREATE INDEX memories_replaced ON memories (space) WHERE replaced_by IS NOT NULL;
CREATE INDEX memories_by_wording ON memories (space, wording) WHERE wording IS NOT NULL;

-- Each time that an entry was stated again. All are kept, so that a past prompt shows the time that it showed then.
CREATE TABLE memory_repeats (
    entry INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    time  INTEGER NOT NULL,
    PRIMARY KEY (entry, time)
) STRICT, WITHOUT ROWID;
