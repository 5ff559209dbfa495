-- Tools that agents made. Each belongs to an owner, not to an app, and no other owner's run sees it.
CREATE TABLE made_tools (
    id     INTEGER PRIMARY KEY,
    owner  TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    name   TEXT NOT NULL,
    recipe TEXT NOT NULL,
    UNIQUE (owner, name)
) STRICT;
