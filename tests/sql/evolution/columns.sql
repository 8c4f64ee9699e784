CREATE TABLE people (id int NOT NULL, name varchar, home ROW(city varchar, zip int), score real);
INSERT INTO people VALUES (1, 'Ada', ROW('Oslo', 150), 1.5);
SELECT snapshot_id FROM "people$refs";
--= original
ALTER TABLE people CREATE TAG old;
ALTER TABLE people CREATE BRANCH side;

-- A column that is dropped and added again is another column.
ALTER TABLE people DROP COLUMN name;
ALTER TABLE people ADD COLUMN name varchar COMMENT 'Again' FIRST;
SELECT name, id FROM people WHERE name IS NULL;
--> NULL | 1
SELECT count(*) FROM people WHERE name = 'Ada';
--> 0
SELECT count(*) FROM "people$snapshots";
--> 4

ALTER TABLE people RENAME COLUMN id TO person;
ALTER TABLE people ALTER COLUMN person SET DATA TYPE bigint;
ALTER TABLE people ALTER COLUMN score TYPE double;
ALTER TABLE people ALTER COLUMN person DROP NOT NULL;
ALTER TABLE people ALTER COLUMN name AFTER person;
ALTER TABLE people ADD COLUMN home.country varchar;
ALTER TABLE people RENAME COLUMN home.city TO town;
ALTER TABLE people DROP COLUMN home.zip;
COMMENT ON COLUMN people.score IS 'Points';
DESCRIBE people;
--> person | bigint |  | 
--> name | varchar |  | Again
--> home | row(town varchar, country varchar) |  | 
--> score | double |  | Points
INSERT INTO people VALUES (NULL, 'Bo', ROW('Lund', 'SE'), 2), (5000000000, 'Cy', NULL, 3);
UPDATE people SET name = 'Al' WHERE person = 1 AND home.town = 'Oslo';
TABLE people;
--> 1 | Al | {town=Oslo, country=NULL} | 1.5
--> NULL | Bo | {town=Lund, country=SE} | 2.0
--> 5000000000 | Cy | NULL | 3.0

-- An id or a tag reads with the schema of its day, and a branch with today's.
SELECT * FROM people FOR VERSION AS OF ${original} UNION ALL SELECT * FROM people FOR VERSION AS OF 'old';
--: id integer | name varchar | home row(city varchar, zip integer) | score real
--> 1 | Ada | {city=Oslo, zip=150} | 1.5
--> 1 | Ada | {city=Oslo, zip=150} | 1.5
TABLE people@side;
--> 1 | NULL | {town=Oslo, country=NULL} | 1.5

ALTER TABLE people ADD COLUMN Name int;
--! COLUMN_ALREADY_EXISTS
ALTER TABLE people ADD COLUMN IF NOT EXISTS name int;
ALTER TABLE people ADD COLUMN must int NOT NULL;
--! NOT_SUPPORTED
ALTER TABLE people DROP COLUMN scores;
--! COLUMN_NOT_FOUND: Did you mean 'score'?
ALTER TABLE people DROP COLUMN IF EXISTS scores;
ALTER TABLE people RENAME COLUMN IF EXISTS scores TO points;
ALTER TABLE people RENAME COLUMN score TO name;
--! COLUMN_ALREADY_EXISTS
ALTER TABLE people ALTER COLUMN person SET DATA TYPE int;
--! ICEBERG_COMMIT_ERROR: widens

-- Filters follow a column when two swap their names, and when a partition's source is widened or renamed.
CREATE TABLE swapped (a int, b int, price decimal(4, 2), ratio real)
WITH (partitioning = ARRAY['truncate(a, 2)', 'bucket(b, 4)', 'truncate(price, 100)']);
INSERT INTO swapped VALUES (1, 10, 1.25, 0.5), (1, 10, 1.5, 0.25), (2, 20, 99.99, 0.75);
ALTER TABLE swapped RENAME COLUMN a TO c;
ALTER TABLE swapped RENAME COLUMN b TO d;
ALTER TABLE swapped RENAME COLUMN c TO b;
ALTER TABLE swapped RENAME COLUMN d TO a;
ALTER TABLE swapped ALTER COLUMN a SET DATA TYPE bigint;
ALTER TABLE swapped ALTER COLUMN b SET DATA TYPE bigint;
ALTER TABLE swapped ALTER COLUMN price SET DATA TYPE decimal(30, 2);
ALTER TABLE swapped ALTER COLUMN ratio SET DATA TYPE double;
UPDATE swapped SET b = 5000000000, price = 1000 WHERE a = 10 AND b = 1 AND price = 1.25 AND ratio = 0.5;
--> 1
DELETE FROM swapped WHERE b = 2;
--> 1
ALTER TABLE swapped EXECUTE optimize;
SELECT b, a, price, ratio FROM swapped WHERE a = 10;
--> 5000000000 | 10 | 1000.00 | 0.5
--> 1 | 10 | 1.50 | 0.25

-- Fast-forward looks past the snapshots that only mark such changes.
ALTER TABLE swapped CREATE BRANCH draft;
ALTER TABLE swapped ADD COLUMN note varchar;
UPDATE swapped@draft SET note = 'seen';
CALL system.fast_forward('default', 'swapped', 'main', 'draft');
SELECT count(note) FROM swapped;
--> 2

-- A branch is read with the current columns, so it never gets rows that do not fit them.
CREATE TABLE strict AS SELECT CAST(NULL AS int) AS n;
ALTER TABLE strict CREATE TAG loose;
CREATE OR REPLACE TABLE strict (n int NOT NULL);
CALL system.set_current_snapshot('default', 'strict', ref => 'loose');
--! NOT_SUPPORTED: restore_schema
CALL system.set_current_snapshot('default', 'strict', ref => 'loose', restore_schema => true);
TABLE strict;
--> NULL
