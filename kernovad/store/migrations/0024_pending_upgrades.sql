-- Changes to stored data that need more than SQL. The next start makes each, and deletes its row.
CREATE TABLE pending_upgrades (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO pending_upgrades SELECT 'supersede rules' WHERE EXISTS (SELECT 1 FROM rules WHERE app GLOB '/*');

CREATE INDEX rules_by_name ON rules (kind, name);
