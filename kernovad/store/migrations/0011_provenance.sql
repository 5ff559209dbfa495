-- Where a run's work comes from. All but `user_app` pass to the runs that it starts or causes.
ALTER TABLE runs ADD COLUMN guest TEXT;     -- the sender or `user` token's owner whose share of the budget it spends
ALTER TABLE runs ADD COLUMN user_app TEXT;  -- set if a `user` token started it: that token's app, or ''
ALTER TABLE runs ADD COLUMN shared_only INTEGER NOT NULL DEFAULT 0;  -- it sees none of its owner's own memories
ALTER TABLE runs ADD COLUMN exposed INTEGER NOT NULL DEFAULT 0;      -- it holds text from outside
ALTER TABLE runs ADD COLUMN from_model INTEGER NOT NULL DEFAULT 0;   -- a model may have written its input

ALTER TABLE tokens ADD COLUMN expires_at INTEGER;

-- The instance of a client with a token starts with the token's id.
UPDATE runs SET user_app = coalesce(tokens.app, ''), guest = tokens.owner FROM tokens
WHERE tokens.role = 'user' AND runs.parent_id IS NULL AND runs.source_id IS NULL AND runs.instance GLOB tokens.id || '/*';

UPDATE runs SET from_model = 1 WHERE source_id IN (SELECT id FROM runs WHERE usage IS NOT NULL);
