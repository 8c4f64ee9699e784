CREATE TABLE events AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'a')) AS t (id, kind);
ALTER TABLE events SET PROPERTIES partitioning = ARRAY['kind'], sorted_by = ARRAY['id DESC'];
SELECT count(*) FROM "events$snapshots";
--> 2
INSERT INTO events VALUES (4, 'a'), (5, 'b'), (6, 'a');

-- Row changes reach the files of both layouts.
DELETE FROM events WHERE id IN (1, 4);
UPDATE events SET kind = 'c' WHERE kind = 'b';
SELECT kind, array_agg(id ORDER BY id) FROM events GROUP BY kind;
--> a | [3, 6]
--> c | [2, 5]
ALTER TABLE events DROP COLUMN kind;
--! NOT_SUPPORTED
ALTER TABLE events SET PROPERTIES partitioning = DEFAULT;
INSERT INTO events VALUES (7, 'a'), (8, 'c');
SELECT count(DISTINCT "$path") FROM events WHERE id > 6;
--> 1

ALTER TABLE events SET PROPERTIES extra_properties = MAP(ARRAY['team', 'tier'], ARRAY['data', 'gold']), max_commit_retry = 9;
ALTER TABLE events SET PROPERTIES extra_properties = MAP(ARRAY['tier'], ARRAY[NULL]);
COMMENT ON TABLE events IS 'What happened';
SELECT * FROM "events$properties" WHERE key IN ('team', 'tier', 'comment', 'commit.retry.num-retries', 'sort-order');
--> team | data
--> comment | What happened
--> commit.retry.num-retries | 9
--> sort-order | id DESC NULLS LAST
COMMENT ON TABLE events IS NULL;

-- A list of properties takes effect whole or not at all.
ALTER TABLE events SET PROPERTIES "owner.name" = 'Eve', partitioning = ARRAY['missing'];
--! INVALID_TABLE_PROPERTY
ALTER TABLE events SET PROPERTIES max_commit_retry = 'often';
--! INVALID_TABLE_PROPERTY
ALTER TABLE events SET PROPERTIES compression_codec = 'zip';
--! NOT_SUPPORTED: zstd
ALTER TABLE events SET PROPERTIES extra_properties = MAP(ARRAY['format-version'], ARRAY['3']);
--! INVALID_TABLE_PROPERTY: reserved
ALTER TABLE events SET PROPERTIES location = '${dir}/moved';
--! NOT_SUPPORTED
SELECT count(*) FROM "events$properties" WHERE key IN ('owner.name', 'comment');
--> 0

-- Replacing a table keeps its history, even when the new one is made from the old.
SELECT snapshot_id FROM "events$refs";
--= before
CREATE OR REPLACE TABLE events AS SELECT kind AS label, count(*) AS total FROM events GROUP BY kind;
TABLE events;
--> a | 3
--> c | 3
CREATE OR REPLACE TABLE events (day date);
TABLE events;
--> (none)
SELECT sum(id) FROM events FOR VERSION AS OF ${before};
--> 31
CALL system.rollback_to_snapshot('default', 'events', ${before}, true);
SELECT sum(id), count(DISTINCT kind) FROM events;
--> 31 | 2

-- A value that would stop later reads or writes is refused at once.
CREATE TABLE tuned (n int);
ALTER TABLE tuned SET PROPERTIES "schema.name-mapping.default" = 'n';
--! INVALID_TABLE_PROPERTY: name mapping
ALTER TABLE tuned SET PROPERTIES "write.parquet.compression-level" = 'high';
--! INVALID_TABLE_PROPERTY: whole number
