-- Up to 4,096 distinct values are counted exactly.
CREATE TABLE t AS
SELECT n AS id, CAST(n % 10 AS integer) AS digit, CAST(n % 200 - 100 AS decimal(12, 2)) AS price,
       if(n % 4 > 0, date_add('day', n % 7, DATE '2024-01-01')) AS day, ARRAY[n] AS list
FROM UNNEST(sequence(1, 2000)) u (n);
SHOW STATS FOR t;
--: column_name varchar | data_size double | distinct_values_count double | nulls_fraction double | row_count double | low_value varchar | high_value varchar
--> id | NULL | 2000.0 | 0.0 | NULL | 1 | 2000
--> digit | NULL | 10.0 | 0.0 | NULL | 0 | 9
--> price | NULL | 200.0 | 0.0 | NULL | -100.0 | 99.0
--> day | NULL | 7.0 | 0.25 | NULL | 2024-01-01 | 2024-01-07
--> list | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 2000.0 | NULL | NULL

-- One row in ten is expected to have a digit, and a computed column is unknown.
SHOW STATS FOR (SELECT digit AS d, id + 1 AS next FROM t WHERE digit = 3);
--> d | NULL | 1.0 | 0.0 | NULL | 3 | 3
--> next | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 200.0 | NULL | NULL
SHOW STATS FOR (SELECT id FROM t WHERE id > 5000);
--> id | 0.0 | 0.0 | 1.0 | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 0.0 | NULL | NULL

-- A large write adds to the sketches. A small one leaves them, but a key is taken to grow with the table.
INSERT INTO t (id, digit) SELECT n, CAST(n % 15 AS integer) FROM UNNEST(sequence(2001, 3000)) u (n);
INSERT INTO t (id, digit) VALUES (3001, 99);
SHOW STATS FOR (SELECT id, digit FROM t);
--> id | NULL | 3001.0 | 0.0 | NULL | 1 | 3001
--> digit | NULL | 15.0 | 0.0 | NULL | 0 | 99
--> NULL | NULL | NULL | NULL | 3001.0 | NULL | NULL

-- Expiry deletes the first statistics file, and passes the second on to the snapshot that uses it.
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
SET SESSION iceberg.remove_orphan_files_min_retention = '0s';
CALL system.expire_snapshots('default', 't', now());
--> expired_snapshots_count | 2
--> dropped_refs_count | 0
--> kept_merge_bases_count | 0
--> deleted_data_files_count | 0
--> deleted_position_delete_files_count | 0
--> deleted_equality_delete_files_count | 0
--> deleted_manifest_files_count | 0
--> deleted_manifest_lists_count | 2
--> deleted_statistics_files_count | 1
ALTER TABLE t EXECUTE remove_orphan_files('0s');
INSERT INTO t (id, digit) SELECT n, 20 FROM UNNEST(sequence(3002, 4001)) u (n);
SHOW STATS FOR (SELECT digit FROM t);
--> digit | NULL | 16.0 | 0.0 | NULL | 0 | 99
--> NULL | NULL | NULL | NULL | 4001.0 | NULL | NULL

-- ANALYZE sees just the live rows, and other columns keep their counts.
ALTER TABLE t CREATE BRANCH b;
DELETE FROM t@b WHERE digit BETWEEN 1 AND 14;
ANALYZE t@b WITH (columns = ARRAY['digit']);
--> 1268
ALTER TABLE t@b EXECUTE optimize;
SHOW STATS FOR (SELECT digit, day IS NULL AS unknown FROM t@b);
--> digit | NULL | 3.0 | 0.0 | NULL | 0 | 99
--> unknown | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 1268.0 | NULL | NULL
SHOW STATS FOR (SELECT digit FROM t);
--> digit | NULL | 16.0 | 0.0 | NULL | 0 | 99
--> NULL | NULL | NULL | NULL | 4001.0 | NULL | NULL

-- A small table has none until it is analyzed, which makes no snapshot.
CREATE TABLE small AS SELECT * FROM (VALUES (true, 1.5e0), (false, 1.5e0), (NULL, 2.5e0), (true, 1.5e0)) v (yes, x);
SHOW STATS FOR (SELECT x FROM small);
--> x | NULL | NULL | 0.0 | NULL | 1.5 | 2.5
--> NULL | NULL | NULL | NULL | 4.0 | NULL | NULL
ANALYZE small;
--> 4
SHOW STATS FOR small;
--> yes | NULL | 2.0 | 0.25 | NULL | false | true
--> x | NULL | 2.0 | 0.0 | NULL | 1.5 | 2.5
--> NULL | NULL | NULL | NULL | 4.0 | NULL | NULL
SELECT count(*) FROM "small$snapshots";
--> 1

-- Statistics that no longer fit change no answer.
UPDATE small SET x = 7 WHERE yes IS NULL;
INSERT INTO small VALUES (false, 8), (false, 9);
SELECT count(DISTINCT a.x), count(*) FROM small a JOIN small b ON a.x = b.x;
--> 4 | 12

ANALYZE t WITH (columns = ARRAY['list']);
--! INVALID_TABLE_PROPERTY: no column 'list' of a primitive type
ANALYZE t WITH (columns = ARRAY[]);
--! INVALID_TABLE_PROPERTY: must name a column
ANALYZE t WITH (partitions = ARRAY['a']);
--! INVALID_TABLE_PROPERTY: takes only 'columns'
ANALYZE missing;
--! TABLE_NOT_FOUND
CREATE VIEW v AS SELECT digit FROM t;
ANALYZE v;
--! NOT_SUPPORTED: is a view
START TRANSACTION READ ONLY;
ANALYZE t;
--! READ_ONLY_VIOLATION
ROLLBACK;

CREATE USER ann;
CREATE VIEW part AS SELECT id FROM t WHERE digit = 20;
GRANT SELECT ON v TO ann;
GRANT SELECT ON part TO ann;
--@ ann
-- The table's bounds would tell of rows that the view hides.
SHOW STATS FOR (SELECT id FROM part LIMIT 1);
--> id | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 1.0 | NULL | NULL
SHOW STATS FOR v;
--> digit | NULL | 16.0 | 0.0 | NULL | 0 | 99
--> NULL | NULL | NULL | NULL | 4001.0 | NULL | NULL
SHOW STATS FOR t;
--! PERMISSION_DENIED
ANALYZE t;
--! PERMISSION_DENIED

-- So would they of deleted rows, which only a reader of the whole table can find in its history.
--@ main
CREATE TABLE few (n integer);
INSERT INTO few VALUES 1, 5, 999;
DELETE FROM few WHERE n = 999;
CREATE VIEW all_of_few AS SELECT n FROM few;
GRANT SELECT ON all_of_few TO ann;
SHOW STATS FOR all_of_few;
--> n | NULL | NULL | 0.0 | NULL | 1 | 999
--> NULL | NULL | NULL | NULL | 3.0 | NULL | NULL
--@ ann
SHOW STATS FOR all_of_few;
--> n | NULL | NULL | 0.0 | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 3.0 | NULL | NULL

-- A result is not said to be empty for being a small share of a small table.
--@ main
SHOW STATS FOR (SELECT n + 1 AS next FROM few WHERE n IN (SELECT n FROM few));
--> next | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | 1.0 | NULL | NULL
