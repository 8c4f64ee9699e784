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

-- Partition and sort fields may be nested, quoted, or spelled as in Spark.
CREATE TABLE laid (id int, "a ""b" varchar, at timestamp, r ROW(x int, y int))
WITH (location = '${dir}/laid', sorted_by = ARRAY['r.x', ' Truncate( "a ""b" , 2 ) desc NULLS first'],
      partitioning = ARRAY['BUCKET(8, ID)', 'hours(at)', '"r.y"']);
SHOW CREATE TABLE laid;
--> CREATE TABLE iceberg.default.laid (
-->    id integer,
-->    "a ""b" varchar,
-->    at timestamp(6),
-->    r ROW(x integer, y integer)
--> )
--> WITH (
-->    format = 'PARQUET',
-->    format_version = 2,
-->    location = 'file://${dir}/laid',
-->    partitioning = ARRAY['bucket(id, 8)','hour(at)','r.y'],
-->    sorted_by = ARRAY['r.x ASC NULLS FIRST','truncate("a ""b", 2) DESC NULLS FIRST']
--> )
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['bucket(id, 0)'];
--! INVALID_TABLE_PROPERTY: from 1 to
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['bucket(id)'];
--! INVALID_TABLE_PROPERTY: bucket(id, 16)
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['mnth(at)'];
--! INVALID_TABLE_PROPERTY: Did you mean 'month'?
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['"id'];
--! INVALID_TABLE_PROPERTY
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['id', 'id'];
--! INVALID_TABLE_PROPERTY
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['year(at)', 'month(at)'];
--! INVALID_TABLE_PROPERTY: one unit of time
ALTER TABLE laid SET PROPERTIES partitioning = ARRAY['r'];
--! INVALID_TABLE_PROPERTY
ALTER TABLE laid SET PROPERTIES sorted_by = ARRAY['id NULLS'];
--! INVALID_TABLE_PROPERTY
