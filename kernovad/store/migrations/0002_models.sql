-- Spend references no run, because it outlives them. Days are counted from the epoch, in UTC.

CREATE TABLE spend (
    id              INTEGER PRIMARY KEY,
    owner           TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    day             INTEGER NOT NULL,
    model           TEXT NOT NULL,
    calls           INTEGER NOT NULL,
    input_tokens    INTEGER NOT NULL,
    output_tokens   INTEGER NOT NULL,
    usd             REAL NOT NULL,
    unpriced_calls  INTEGER NOT NULL,
    unpriced_tokens INTEGER NOT NULL,
    UNIQUE (owner, day, model)
) STRICT;

-- Running totals for the budgets that are not an owner's, so that removing an owner refunds nothing.
CREATE TABLE tallies (
    budget          TEXT NOT NULL,     -- its key in the settings
    subject         TEXT NOT NULL,     -- a day, or the id of the first run of a tree or a chain
    day             INTEGER NOT NULL,  -- when it last grew
    tokens          INTEGER NOT NULL,
    usd             REAL NOT NULL,
    unpriced_tokens INTEGER NOT NULL,
    PRIMARY KEY (budget, subject)
) STRICT, WITHOUT ROWID;

-- A tree or a chain spends no more once the last of its runs has been removed.
CREATE TRIGGER tallies_closed AFTER DELETE ON runs BEGIN
    DELETE FROM tallies WHERE budget = 'run' AND subject = old.id;
    DELETE FROM tallies WHERE budget IN ('chain', 'unattended_chain') AND subject = old.chain_id
        AND NOT EXISTS (SELECT 1 FROM runs WHERE id = old.chain_id)
        AND NOT EXISTS (SELECT 1 FROM runs WHERE chain_id = old.chain_id AND depth > 0);
END;

-- Apart from the definition, which is listed and exported.
CREATE TABLE provider_keys (
    provider INTEGER PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
    api_key  TEXT NOT NULL
) STRICT;
