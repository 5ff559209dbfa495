-- The bytes of attachments, once for each owner. Messages name them by `hash`.
CREATE TABLE attachments (
    id    INTEGER PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
    hash  TEXT NOT NULL,
    data  BLOB NOT NULL,
    UNIQUE (owner, hash)
) STRICT;

-- What keeps an attachment: a run or a thread that names it. It is deleted with the last of them.
CREATE TABLE attachment_uses (
    attachment INTEGER NOT NULL REFERENCES attachments ON DELETE CASCADE,
    run_id     TEXT REFERENCES runs (id) ON DELETE CASCADE,
    thread     INTEGER REFERENCES threads ON DELETE CASCADE
) STRICT;
CREATE INDEX attachment_uses_by_attachment ON attachment_uses (attachment);
CREATE UNIQUE INDEX attachment_uses_by_run ON attachment_uses (run_id, attachment);
CREATE UNIQUE INDEX attachment_uses_by_thread ON attachment_uses (thread, attachment);
CREATE TRIGGER attachment_unused AFTER DELETE ON attachment_uses
WHEN NOT EXISTS (SELECT 1 FROM attachment_uses WHERE attachment = old.attachment) BEGIN
    DELETE FROM attachments WHERE id = old.attachment;
END;

-- Where the text of each model call stands in its run's feed. The text itself is in the step's record.
CREATE TABLE feed_texts (
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    id          INTEGER NOT NULL,  -- rises within a run
    step        TEXT NOT NULL,
    after_event INTEGER NOT NULL,  -- it follows this event of the log
    time        INTEGER NOT NULL,
    chars       INTEGER,           -- NULL while it is written, and for good if the call broke off
    PRIMARY KEY (run_id, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX events_by_run ON events (run_id) WHERE run_id IS NOT NULL;

CREATE INDEX runs_unfinished_by_thread ON runs (owner, input ->> 'threadId')
WHERE kind = 'ask' AND ended_at IS NULL;

UPDATE runs SET input = json_set(json_remove(input, '$.tracedAfter'), '$.trace', json('true'))
WHERE kind IN ('ask', 'completion') AND status != 'completed' AND input ->> 'tracedAfter' IS NOT NULL;

-- What `thread.follow` gives: every turn of a thread, in the order in which things happened.
CREATE TABLE new_thread_log (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    thread     INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    run_id     TEXT REFERENCES runs (id) ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL
) STRICT;
INSERT INTO sqlite_sequence SELECT 'new_thread_log', seq FROM sqlite_sequence WHERE name = 'thread_log';
INSERT INTO new_thread_log SELECT * FROM thread_log;

-- A thread with no log gets one from its messages. One with a log may have followers, who must not get old turns.
WITH unlogged AS (
    SELECT id, body, body ->> 'role' AS role, body ->> 'content' AS text,
        -- For a tool's result, the reply that called for it. A call's id is unique only within its reply.
        max(id) FILTER (WHERE body ->> 'role' != 'tool') OVER (PARTITION BY thread ORDER BY id) AS reply
    FROM messages WHERE thread NOT IN (SELECT thread FROM thread_log)
), entries AS (
    SELECT id, 0 AS part, json_object('type', iif(role = 'user', 'input', 'reply'), 'text', text) AS entry
    FROM unlogged WHERE role = 'user' OR (role = 'assistant' AND trim(text, char(9, 10, 13, 32)) != '')
    UNION ALL
    SELECT id, 1, json_object('type', 'tool_calls', 'calls', json((
        SELECT json_group_array(json_remove(value, '$.extra')) FROM json_each(body, '$.toolCalls')
    ))) FROM unlogged WHERE body -> 'toolCalls' IS NOT NULL
    UNION ALL
    SELECT reply, 2, json_object('type', 'tool_results', 'results', json_group_array(json_object(
        'callId', body ->> 'toolCallId',
        'name', coalesce((
            SELECT call.value ->> 'name' FROM messages, json_each(messages.body, '$.toolCalls') AS call
            WHERE messages.id = reply AND call.value ->> 'id' = unlogged.body ->> 'toolCallId'
        ), ''),
        'output', text
    ) ORDER BY id)) FROM unlogged WHERE role = 'tool' GROUP BY reply
)
INSERT INTO new_thread_log (thread, run_id, created_at, body)
SELECT thread, (SELECT id FROM runs WHERE runs.id = messages.run_id), created_at, entry
FROM entries JOIN messages USING (id) ORDER BY id, part;

DROP TABLE thread_log;
ALTER TABLE new_thread_log RENAME TO thread_log;
CREATE INDEX thread_log_by_thread ON thread_log (thread);
CREATE INDEX thread_log_by_run ON thread_log (run_id);

-- Every question about an unknown outcome records the approval that it raised, or null if the result had come.
UPDATE steps SET result = json_object('type', 'held', 'approvalId', result ->> '$', 'about', 'doubt')
WHERE name IN ('handler.question', 'send.question') AND json_type(result) = 'text';

INSERT INTO steps (run_id, key, name, status, attempt, started_at, ended_at, result)
SELECT run_id, replace(key, ':unknown', ':settle'), 'tool.settle', status, attempt, started_at, ended_at, result
FROM steps WHERE name = 'tool.question' AND result ->> 'type' = 'result';
UPDATE steps SET result = 'null' WHERE name = 'tool.question' AND result ->> 'type' = 'result';

-- How far each of the daemon's own readers has read the event log. One that is turned off has no row.
CREATE TABLE event_cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO event_cursors
SELECT 'notifications', seq FROM notification_cursor
UNION ALL SELECT 'listeners', seq FROM listeners_cursor
UNION ALL SELECT 'spans', seq FROM span_cursor;
DROP TABLE notification_cursor;
DROP TABLE listeners_cursor;
DROP TABLE span_cursor;
