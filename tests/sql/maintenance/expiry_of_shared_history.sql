-- Each branch keeps its own share of a common history, whichever is looked at first.
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
CREATE TABLE t (n int);
INSERT INTO t VALUES 1;
INSERT INTO t VALUES 2;
INSERT INTO t VALUES 3;
ALTER TABLE t CREATE BRANCH a;
ALTER TABLE t CREATE BRANCH b WITH SNAPSHOT RETENTION 3 SNAPSHOTS;
ALTER TABLE t CREATE BRANCH c WITH SNAPSHOT RETENTION 1 DAYS;
INSERT INTO t VALUES 4;
ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s');
SELECT count(*) FROM "t$snapshots";
--> 5
ALTER TABLE t DROP BRANCH c;
ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s');
SELECT summary['total-records'] FROM "t$snapshots";
--> 1
--> 2
--> 3
--> 4
