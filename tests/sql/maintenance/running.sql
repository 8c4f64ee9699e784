-- With no retention at all, clean-up still takes nothing that a running transaction needs.
CREATE TABLE t (p, v) WITH (partitioning = ARRAY['p']) AS VALUES (1, 10), (2, 20);
SELECT snapshot_id FROM "t$snapshots";
--= first
START TRANSACTION;
UPDATE t SET v = v + 1 WHERE p = 1;
INSERT INTO t VALUES (3, 30);
--@ other
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
SET SESSION iceberg.remove_orphan_files_min_retention = '0s';
DELETE FROM t WHERE p = 2;
INSERT INTO t VALUES (4, 40);
ALTER TABLE t EXECUTE expire_snapshots('0s');
SELECT count(*) FROM "t$snapshots";
--> 3
CALL system.expire_snapshots(table => 'default.t', snapshot_ids => ARRAY[${first}]);
--! TRANSACTION_CONFLICT: is using snapshot
CALL system.remove_orphan_files(table => 'default.t', older_than => now());
--> (none)
--@ main
COMMIT;
SELECT * FROM t ORDER BY p;
--> 1 | 11
--> 3 | 30
--> 4 | 40
--@ other
ALTER TABLE t EXECUTE expire_snapshots('0s');
SELECT count(*) FROM "t$snapshots";
--> 1
CALL system.verify_table('default', 't');

-- Nor the files that it has yet to read.
--@ main
START TRANSACTION READ ONLY;
SELECT count(*) FROM "t$snapshots";
--@ other
TRUNCATE TABLE t;
ALTER TABLE t EXECUTE expire_snapshots('0s');
--@ main
SELECT sum(v) FROM t;
--> 81
COMMIT;

-- A table that it comes to late may no longer have the version of its moment.
CREATE TABLE busy (n int) WITH (max_previous_versions = 1);
CREATE TABLE quiet (n int);
START TRANSACTION;
INSERT INTO quiet VALUES 1;
--@ other
INSERT INTO busy VALUES 1;
INSERT INTO busy VALUES 2;
INSERT INTO busy VALUES 3;
--@ main
INSERT INTO busy VALUES 4;
COMMIT;
SELECT sum(n) FROM busy;
--> 10
CALL system.verify_table('default', 'busy');
