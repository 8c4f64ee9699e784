CREATE TABLE parts AS SELECT * FROM (VALUES (1, 10), (2, 20)) AS t (id, cost);
ALTER TABLE parts CREATE BRANCH 'Try-It';
ALTER TABLE parts CREATE TAG 'v1';
INSERT INTO parts VALUES (9, 90);

INSERT INTO "parts.branch_Try-It" VALUES (3, 30);
SELECT snapshot_id FROM "parts$refs" WHERE name = 'Try-It';
--= inserted
UPDATE parts@"Try-It" SET cost = 11 WHERE id = 1;
-- A write descends from its branch's head, not from main's or from the newest snapshot.
SELECT parent_id FROM "parts$snapshots" JOIN "parts$refs" USING (snapshot_id) WHERE name = 'Try-It';
--> ${inserted}
DELETE FROM "parts.branch_Try-It" WHERE id = 2;
MERGE INTO "parts.branch_Try-It" t USING parts s ON t.id = s.id
WHEN MATCHED THEN UPDATE SET cost = t.cost + s.cost
WHEN NOT MATCHED AND s.id > 5 THEN INSERT (id, cost) VALUES (s.id, 0);
--> 2
SELECT * FROM parts FOR SYSTEM_VERSION AS OF 'Try-It';
--> 1 | 21
--> 3 | 30
--> 9 | 0

-- Main never shows the branch's newer commits, however it is read.
SELECT (SELECT sum(cost) FROM parts), (SELECT sum(cost) FROM parts FOR TIMESTAMP AS OF now()),
       (SELECT sum(cost) FROM parts FOR VERSION AS OF 'main'), (SELECT sum(cost) FROM parts FOR VERSION AS OF 'v1');
--> 120 | 120 | 120 | 30
SELECT count(*) FILTER (WHERE is_current_ancestor), count(*) FROM "parts$history";
--> 2 | 6

TRUNCATE TABLE "parts.branch_Try-It";
SELECT (SELECT count(*) FROM "parts.branch_Try-It"), (SELECT count(*) FROM "parts.branch_Try-It$files"), count(*) FROM parts;
--> 0 | 0 | 3

INSERT INTO "parts.branch_try-it" VALUES (4, 40);
--! NOT_FOUND
INSERT INTO parts@v1 VALUES (4, 40);
--! NOT_FOUND: tag
ALTER TABLE "parts.branch_Try-It" ADD COLUMN note varchar;
--! NOT_SUPPORTED
DROP TABLE "parts.branch_Try-It";
--! NOT_SUPPORTED
SELECT name, type FROM "parts$refs";
--> main | BRANCH
--> Try-It | BRANCH
--> v1 | TAG

-- Dropping a ref deletes no data.
ALTER TABLE parts DROP BRANCH 'Try-It';
SELECT sum(cost) FROM parts FOR VERSION AS OF ${inserted};
--> 60

-- A branch's name may look like a snapshot id or a metadata table.
CREATE TABLE marks (id int);
ALTER TABLE marks CREATE BRANCH 'v@1';
ALTER TABLE marks CREATE BRANCH 'us$d';
INSERT INTO "marks.branch_v@1" VALUES 1;
INSERT INTO "marks.branch_us$d" VALUES 2, 3;
SELECT (SELECT sum(id) FROM "marks.branch_v@1"), (SELECT record_count FROM "marks.branch_us$d$files"), count(*)
FROM marks;
--> 1 | 2 | 0

ALTER TABLE marks DROP BRANCH 'V@1';
--! NOT_FOUND: Did you mean 'v@1'?

-- Expiry can cut the line from a branch back to main.
INSERT INTO "marks.branch_v@1" VALUES 4;
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
ALTER TABLE marks EXECUTE expire_snapshots('0s');
CALL system.fast_forward('default', 'marks', 'main', 'v@1');
--! INVALID_ARGUMENTS: the snapshots between them have expired
