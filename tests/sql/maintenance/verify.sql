-- Sound tables pass, in every layout. Damaged ones are in tests/python/test_damage.py.
CREATE TABLE t (id int, name varchar, day date, price decimal(20, 2), weight double, tags array(varchar), key uuid,
                seen timestamp(9), bytes varbinary)
WITH (format_version = 3, partitioning = ARRAY['month(day)', 'truncate(name, 1)', 'weight']);
INSERT INTO t VALUES
  (1, 'a name that is longer than its bounds', DATE '2024-01-05', -1.50, -0e0, ARRAY['x', NULL], uuid(),
   TIMESTAMP '2024-01-05 01:02:03.123456789', X'FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF'),
  (2, 'ab', DATE '2024-01-06', 2.50, -0e0, NULL, uuid(), TIMESTAMP '1969-01-05 01:02:03.000000001', X''),
  (3, NULL, NULL, NULL, nan(), ARRAY[], NULL, NULL, NULL);
ALTER TABLE t CREATE BRANCH 'side';
DELETE FROM t WHERE id = 1;
UPDATE "t.branch_side" SET price = 0 WHERE id = 2;
ALTER TABLE t ALTER COLUMN id SET DATA TYPE bigint;
ALTER TABLE t DROP COLUMN tags;
CALL system.verify_table('default', 't');
--> snapshots_count | 6
--> metadata_files_count | 7
--> manifest_lists_count | 6
--> manifests_count | 4
--> data_files_count | 3
--> delete_files_count | 2
--> statistics_files_count | 0
--> records_count | 4
--> files_without_checksums_count | 0

-- It has the three forms of other procedures, and sees what is committed.
CREATE TABLE empty (id int);
CALL system.verify_table(table => 'default.empty');
START TRANSACTION;
INSERT INTO empty VALUES 1;
ALTER TABLE empty EXECUTE verify_table;
--> snapshots_count | 1
--> metadata_files_count | 1
--> manifest_lists_count | 1
--> manifests_count | 0
--> data_files_count | 0
--> delete_files_count | 0
--> statistics_files_count | 0
--> records_count | 0
--> files_without_checksums_count | 0
ROLLBACK;

-- Expiry passes the first snapshot's statistics file on to the tag and to the head. It counts once.
CREATE TABLE shared AS SELECT x FROM UNNEST(sequence(1, 2000)) AS u (x);
INSERT INTO shared VALUES (0);
ALTER TABLE shared CREATE TAG early;
INSERT INTO shared VALUES (0);
INSERT INTO shared VALUES (0);
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
ALTER TABLE shared EXECUTE expire_snapshots(retention_threshold => '0s');
CALL system.verify_table('default', 'shared');
--> snapshots_count | 2
--> metadata_files_count | 6
--> manifest_lists_count | 2
--> manifests_count | 4
--> data_files_count | 4
--> delete_files_count | 0
--> statistics_files_count | 1
--> records_count | 2003
--> files_without_checksums_count | 0

-- It only reads, in whichever form.
START TRANSACTION READ ONLY;
CALL system.verify_table('default', 'empty');
ALTER TABLE empty EXECUTE verify_table;
COMMIT;

CALL system.verify_table('default', 'nothing');
--! TABLE_NOT_FOUND
CALL system.verify_table('default', 't.branch_side');
--! NOT_SUPPORTED: concerns all of table
CREATE VIEW v AS TABLE empty;
CALL system.verify_table('default', 'v');
--! NOT_SUPPORTED: is a view

-- It reads every branch, so a grant on one is not enough.
CREATE USER reader;
GRANT SELECT ON BRANCH side IN t TO reader;
--@ reader
CALL system.verify_table('default', 't');
--! PERMISSION_DENIED
--@ main
GRANT SELECT ON t TO reader;
--@ reader
CALL system.verify_table('default', 't');
