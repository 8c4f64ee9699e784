CREATE TABLE log AS SELECT 1 AS n;
ALTER TABLE log CREATE TAG first;
TRUNCATE TABLE log;
INSERT INTO log VALUES 2;
SELECT snapshot_id FROM "log$refs" WHERE name = 'main';
--= doomed
ALTER TABLE log CREATE BRANCH side FOR VERSION AS OF 'first' WITH SNAPSHOT RETENTION 2 SNAPSHOTS;
INSERT INTO log@side VALUES 10;
INSERT INTO log@side VALUES 20;
INSERT INTO log@side VALUES 30;
TRUNCATE TABLE log;
INSERT INTO log VALUES 3;

ALTER TABLE log EXECUTE expire_snapshots;
ALTER TABLE log EXECUTE expire_snapshots(retention_threshold => '6d');
--! INVALID_PROCEDURE_ARGUMENT: SET SESSION iceberg.expire_snapshots_min_retention
CALL system.expire_snapshots('default', 'log', now());
--! INVALID_PROCEDURE_ARGUMENT: minimum retention
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
ALTER TABLE log EXECUTE expire_snapshots;
ALTER TABLE log EXECUTE expire_snapshots('0s', dry_run => true);
SELECT count(*), (SELECT n FROM log FOR VERSION AS OF ${doomed}) FROM "log$snapshots";
--> 8 | 2

-- The tag's snapshot, the branch's last two and main's head stay.
CALL system.expire_snapshots(table => 'default.log', older_than => now());
--> expired_snapshots_count | 4
--> dropped_refs_count | 0
--> deleted_data_files_count | 1
--> deleted_position_delete_files_count | 0
--> deleted_equality_delete_files_count | 0
--> deleted_manifest_files_count | 3
--> deleted_manifest_lists_count | 4
--> deleted_statistics_files_count | 0
SELECT (SELECT sum(n) FROM log VERSION AS OF 'first'), (SELECT sum(n) FROM log VERSION BEFORE 'side'),
       (SELECT sum(n) FROM log@side), sum(n) FROM log;
--> 1 | 31 | 61 | 3
SELECT * FROM log FOR VERSION AS OF ${doomed};
--! INVALID_ARGUMENTS
ALTER TABLE log EXECUTE expire_snapshots('0s', retain_last => 0);
--! INVALID_PROCEDURE_ARGUMENT
