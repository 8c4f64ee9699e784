CREATE TABLE Visits (
  id int NOT NULL COMMENT 'who''s there',
  "Seen At" timestamp(3) with time zone,
  place ROW(city varchar(20), "order" smallint),
  tags map(varchar, array(double))
)
COMMENT 'A log'
WITH (type = 'iceberg', format = 'parquet', format_version = 2, location = '${dir}/visits',
      partitioning = ARRAY['day("seen at")', 'bucket(id, 4)'], sorted_by = ARRAY['id DESC']);
SHOW CREATE TABLE visits;
--> CREATE TABLE iceberg.default.visits (
-->    id integer NOT NULL COMMENT 'who''s there',
-->    "seen at" timestamp(6) with time zone,
-->    place ROW(city varchar, "order" integer),
-->    tags map(varchar, array(double))
--> )
--> COMMENT 'A log'
--> WITH (
-->    format = 'PARQUET',
-->    format_version = 2,
-->    location = 'file://${dir}/visits',
-->    partitioning = ARRAY['day("seen at")','bucket(id, 4)'],
-->    sorted_by = ARRAY['id DESC NULLS LAST']
--> )
SHOW COLUMNS FROM visits LIKE 'i%';
--: Column varchar | Type varchar | Extra varchar | Comment varchar
--> id | integer |  | who's there
SELECT operation, parent_id FROM "visits$snapshots";
--> append | NULL
INSERT INTO visits (id) VALUES NULL;
--! CONSTRAINT_VIOLATION

CREATE TABLE visits (a int);
--! TABLE_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS visits AS SELECT 1 / 0 AS a;
--> 0
CREATE TABLE twin (LIKE visits INCLUDING PROPERTIES, extra date);
INSERT INTO twin (id, extra) VALUES (1, DATE '2024-02-29');
SELECT partition.id_bucket, partition."seen at_day" FROM "twin$partitions";
--> 0 | NULL

CREATE TABLE pairs (n, word) AS VALUES (1, 'one'), (2, 'two');
--> 2
SELECT * FROM pairs;
--: n integer | word varchar
--> 1 | one
--> 2 | two
SELECT count(*) FROM "pairs$snapshots";
--> 1
CREATE TABLE hollow AS SELECT * FROM pairs WITH NO DATA;
--> 0
TABLE hollow;
--> (none)

-- None of these leaves a table behind.
CREATE TABLE bad AS SELECT 1 / (n - 2) AS q FROM pairs;
--! DIVISION_BY_ZERO
CREATE TABLE bad (a int, A int);
--! DUPLICATE_COLUMN_NAME
CREATE TABLE bad (a whole);
--! TYPE_NOT_FOUND
CREATE TABLE bad (a int) WITH (partitoning = ARRAY['a']);
--! INVALID_TABLE_PROPERTY: Did you mean 'partitioning'?
CREATE TABLE bad (a int) WITH (partitioning = 'a');
--! INVALID_TABLE_PROPERTY
CREATE TABLE bad (a int) WITH (partitioning = ARRAY['day(a)']);
--! INVALID_TABLE_PROPERTY
CREATE TABLE bad (a int) WITH (format = 'ORC');
--! NOT_SUPPORTED: PARQUET
CREATE TABLE bad (a int) WITH (format_version = 9);
--! INVALID_TABLE_PROPERTY
CREATE TABLE bad (a int) WITH (type = 'hive');
--! INVALID_TABLE_PROPERTY
CREATE TABLE bad (a int) WITH (format = 'PARQUET', FORMAT = 'PARQUET');
--! DUPLICATE_PROPERTY
CREATE TABLE "bad$files" (a int);
--! NOT_SUPPORTED
CREATE TABLE nowhere.bad (a int);
--! SCHEMA_NOT_FOUND
SHOW TABLES LIKE 'bad%';
--> (none)

-- A name is never a path.
CREATE TABLE "../up" AS SELECT 1 AS a;
SELECT "$path" LIKE '%/../%' FROM "../up";
--> false

CREATE SCHEMA archive;
ALTER TABLE pairs RENAME TO archive.pairs;
ALTER TABLE archive.pairs RENAME TO couples;
SELECT count(*) FROM archive.couples;
--> 2
ALTER TABLE hollow RENAME TO twin;
--! TABLE_ALREADY_EXISTS
ALTER TABLE IF EXISTS pairs RENAME TO anything;
DROP TABLE pairs;
--! TABLE_NOT_FOUND
DROP TABLE IF EXISTS pairs;
