CREATE TABLE tickets (id bigint, opened timestamp(6), state varchar(10), note varchar(40))
WITH (type = 'iceberg', partitioning = ARRAY['day(opened)']);
INSERT INTO tickets VALUES (1, current_timestamp(6) - INTERVAL '3' DAY, 'new', NULL),
                           (2, current_timestamp(6) - INTERVAL '3' DAY, 'new', NULL);
INSERT INTO tickets VALUES (3, current_timestamp(6) - INTERVAL '2' DAY, 'closed', NULL);
UPDATE tickets SET note = 'waiting' WHERE state = 'new' AND note IS NULL;
--> 2

-- An update writes deletes even when it covers a whole file.
SELECT operation, summary['added-position-deletes'], summary['added-delete-files'], summary['added-records'],
       summary['added-data-files'], summary['total-records']
FROM "tickets$snapshots" JOIN "tickets$refs" USING (snapshot_id);
--> overwrite | 2 | 1 | 2 | 1 | 5

-- A delete drops a file that it covers.
DELETE FROM tickets WHERE id = 3;
SELECT operation, summary['deleted-data-files'], element_at(summary, 'added-delete-files')
FROM "tickets$snapshots" JOIN "tickets$refs" USING (snapshot_id);
--> delete | 1 | NULL

SELECT count(*), count(DISTINCT summary['trino_query_id']), min(summary['trino_user']), count(parent_id),
       bool_and(regexp_like(summary['trino_query_id'], '^\d{8}_\d{6}_\d{5}_[a-z0-9]{5}$'))
FROM "tickets$snapshots";
--> 5 | 5 | admin | 4 | true

SELECT * FROM "tickets$snapshots" WHERE false;
--: committed_at timestamp(3) with time zone | snapshot_id bigint | parent_id bigint | operation varchar | manifest_list varchar | summary map(varchar, varchar)
SELECT * FROM "Tickets$History" WHERE false;
--: made_current_at timestamp(3) with time zone | snapshot_id bigint | parent_id bigint | is_current_ancestor boolean

SELECT snapshot_id FROM "tickets$refs" WHERE name = 'main' AND type = 'BRANCH';
--= head
SELECT latest_snapshot_id, latest_sequence_number FROM "tickets$metadata_log_entries" ORDER BY timestamp DESC LIMIT 1;
--> ${head} | 5
SELECT key, value FROM "tickets$properties" WHERE key IN ('current-snapshot-id', 'format', 'format-version');
--> current-snapshot-id | ${head}
--> format | iceberg/PARQUET
--> format-version | 2

SET TIME ZONE '+05:30';
SELECT DISTINCT timezone_minute(committed_at) FROM "tickets$snapshots";
--> 30

SELECT * FROM "tickets$snapshot";
--! TABLE_NOT_FOUND: Did you mean 'snapshots'?
SELECT * FROM "tikets$snapshots";
--! TABLE_NOT_FOUND: Did you mean 'tickets'?
SELECT * FROM "tickets$history" FOR VERSION AS OF ${head};
--! NOT_SUPPORTED
DELETE FROM "tickets$snapshots";
--! NOT_SUPPORTED
DROP TABLE "tickets$snapshots";
--! NOT_SUPPORTED
