-- Each version must lose exactly the rows that were deleted from it.
CREATE TABLE few (id int);
INSERT INTO few VALUES 2, NULL;
INSERT INTO few VALUES 9, 10, 17;
SELECT id FROM few WHERE id % 8 = 2;
--> 2
--> 10
DELETE FROM few WHERE id = 2;
--> 1
DELETE FROM few WHERE id % 8 = 2;
--> 1
TABLE few;
--> NULL
--> 9
--> 17

-- Several row groups, of which a filter skips the first.
CREATE TABLE many WITH (sorted_by = ARRAY['id'], "write.parquet.row-group-size-bytes" = 100000) AS
SELECT a * 1000 + b AS id FROM UNNEST(sequence(0, 299)) AS x (a), UNNEST(sequence(0, 999)) AS y (b);
SELECT bool_and(cardinality(split_offsets) > 2) FROM "many$files";
--> true
SELECT snapshot_id FROM "many$refs";
--= whole
DELETE FROM many WHERE id IN (5, 280000);
UPDATE many SET id = -1 WHERE id = 280002;
SELECT id FROM many WHERE id BETWEEN 279999 AND 280003;
--> 279999
--> 280001
--> 280003
SELECT id FROM many FOR VERSION AS OF ${whole} EXCEPT TABLE many;
--> 5
--> 280000
--> 280002

-- One statement deletes other positions in each of several files.
CREATE TABLE spread (id int);
INSERT INTO spread VALUES 10, 11, 12;
INSERT INTO spread VALUES 20, 21, 22;
INSERT INTO spread VALUES 30, 31, 32;
DELETE FROM spread WHERE id IN (10, 21, 32);
SELECT array_agg(id ORDER BY id) FROM spread;
--> [11, 12, 20, 22, 30, 31]
