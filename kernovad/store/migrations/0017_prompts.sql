ALTER TABLE owners ADD COLUMN timezone TEXT;

-- What the model is told with a user's message: the time, the ids of memories, and so on. See `TurnContext`.
ALTER TABLE messages ADD COLUMN context TEXT;
-- The daemon wrote it, to join the parts of a turn that other turns have come between.
ALTER TABLE messages ADD COLUMN is_inserted INTEGER NOT NULL DEFAULT 0;

-- The summaries that later ones have replaced, for `run.prompt`.
CREATE TABLE past_summaries (
    thread  INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    through INTEGER NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (thread, through)
) STRICT;

-- How each model call's request was put together. It refers to the messages, and holds none of them.
CREATE TABLE prompts (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,  -- the pass of the agent loop
    step   TEXT NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (run_id, number, step)
) STRICT, WITHOUT ROWID;

-- Context sizes that were learned from a server's refusal.
CREATE TABLE context_sizes (
    model      TEXT PRIMARY KEY,
    tokens     INTEGER NOT NULL,
    assumed    INTEGER NOT NULL,  -- the size in the settings or tables then; if that changes, this row is void
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
