-- Writers on different partitions or branches do not fail each other, and those that meet do.
CREATE TABLE t (p, k, v) WITH (partitioning = ARRAY['p']) AS VALUES (1, 1, 10), (2, 2, 20), (3, 3, 30);
CREATE TABLE staged (p, k, v) AS VALUES (1, 7, 70);
ALTER TABLE t CREATE BRANCH side;

-- A query depends only on the rows that its WHERE may match.
START TRANSACTION;
SELECT v FROM t WHERE p = 1;
--> 10
INSERT INTO t SELECT p, k + 10, v FROM t WHERE p = 1;
UPDATE t SET v = (SELECT sum(v) FROM t WHERE p = 1) WHERE p = 1 AND k = 1;
--@ other
UPDATE t SET v = v + 1 WHERE p = 2;
INSERT INTO t VALUES (4, 4, 40);
DELETE FROM t WHERE p = 3;
UPDATE t@side SET v = 0;
--@ main
COMMIT;
SELECT k, v FROM t ORDER BY k;
--> 1 | 20
--> 2 | 21
--> 4 | 40
--> 11 | 10

START TRANSACTION;
SELECT v FROM t WHERE p = 5;
--> (none)
INSERT INTO staged VALUES (9, 9, 9);
--@ other
INSERT INTO t VALUES (5, 5, 50);
--@ main
COMMIT;
--! TRANSACTION_CONFLICT: added rows

-- Each use of a table counts, also through a name for it.
START TRANSACTION;
WITH every AS (SELECT * FROM t) SELECT (SELECT count(*) FROM every WHERE p = 1), (SELECT count(*) FROM every);
INSERT INTO staged VALUES (9, 9, 9);
--@ other
DELETE FROM t WHERE p = 5;
--@ main
COMMIT;
--! TRANSACTION_CONFLICT

-- A MERGE that joins on the partition depends only on the partitions that its source has.
START TRANSACTION;
MERGE INTO t USING (VALUES (1, 1, 5), (6, 6, 60)) s (p, k, v) ON t.p = s.p AND t.k = s.k
  WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, s.v);
--> 2
MERGE INTO t USING staged s ON s.k = t.k AND s.p = t.p
  WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, s.v);
MERGE INTO t USING (SELECT p, k FROM t@side WHERE p = 1) s ON t.p = s.p AND t.k = s.k + 10 WHEN MATCHED THEN DELETE;
--> 1
--@ other
MERGE INTO t USING (SELECT 2 AS p, 1 AS k, 6 AS v) s ON t.p = s.p AND t.k = s.k
  WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, s.v);
--@ main
COMMIT;
SELECT * FROM t ORDER BY p, k;
--> 1 | 1 | 5
--> 1 | 7 | 70
--> 2 | 1 | 6
--> 2 | 2 | 21
--> 4 | 4 | 40
--> 6 | 6 | 60

START TRANSACTION;
MERGE INTO t USING (VALUES (1, 8), (7, 8)) s (p, k) ON t.p = s.p AND t.k = s.k
  WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, 0);
--@ other
INSERT INTO t VALUES (7, 8, 1);
--@ main
COMMIT;
--! TRANSACTION_CONFLICT

-- The source's partitions count after what is computed from them, and under OR not at all.
MERGE INTO t USING (SELECT p + 1 AS p FROM staged) s ON t.p = s.p WHEN MATCHED THEN UPDATE SET v = v + 1;
--> 2
MERGE INTO t USING staged s ON t.p = s.p OR t.p = 4 WHEN MATCHED THEN UPDATE SET v = t.v + 1;
--> 3
MERGE INTO t USING (VALUES 4, NULL, 6) s (p) ON t.p = s.p WHEN MATCHED THEN UPDATE SET v = v + 1;
--> 2

-- One that joins on the key alone must see that key in any partition.
START TRANSACTION;
MERGE INTO t USING (VALUES (1, 99)) s (p, k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, 0);
--@ other
MERGE INTO t USING (VALUES (2, 99)) s (p, k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.p, s.k, 0);
--@ main
COMMIT;
--! TRANSACTION_CONFLICT
SELECT p FROM t WHERE k = 99;
--> 2

-- Reading another branch, or the past, is no read of the branch that is written.
SELECT snapshot_id FROM "t$refs" WHERE name = 'main';
--= earlier
START TRANSACTION;
INSERT INTO t SELECT * FROM t@side;
INSERT INTO t SELECT * FROM t FOR VERSION AS OF ${earlier};
--@ other
UPDATE t SET v = 0;
--@ main
COMMIT;

-- A tag may be moved, so reading it is a read.
ALTER TABLE t CREATE TAG checked;
START TRANSACTION;
INSERT INTO staged SELECT * FROM t FOR VERSION AS OF 'checked';
--@ other
DELETE FROM t;
ALTER TABLE t CREATE OR REPLACE TAG checked;
--@ main
COMMIT;
--! TRANSACTION_CONFLICT
