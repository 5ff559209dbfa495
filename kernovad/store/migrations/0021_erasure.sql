-- Erasures whose text may still lie in the word index, the WAL or unused parts of pages. See `erasure/scrubber.py`.
CREATE TABLE unscrubbed (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    rebuild INTEGER NOT NULL  -- the whole file is to be rebuilt, however large it is
) STRICT;

-- Earlier releases did not overwrite what they deleted.
INSERT INTO unscrubbed (rebuild) SELECT 1 FROM owners LIMIT 1;
