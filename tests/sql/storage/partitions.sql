-- Each transform rounds down, also before 1970 and below zero.
CREATE TABLE times (a timestamp, b timestamp, c timestamp with time zone, d timestamp)
WITH (partitioning = ARRAY['year(a)', 'month(b)', 'day(c)', 'hour(d)']);
INSERT INTO times SELECT t, t, with_timezone(t, 'UTC'), t
FROM (VALUES TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP '1971-02-01 01:00:00', NULL) AS v (t);
SELECT partition.a_year, partition.b_month, partition.c_day, partition.d_hour FROM "times$partitions";
--> -1 | -1 | 1969-12-31 | -1
--> 1 | 13 | 1971-02-01 | 9505
--> NULL | NULL | NULL | NULL
SELECT count(*) FROM times WHERE a < TIMESTAMP '1970-01-01' AND d >= TIMESTAMP '1969-12-31 23:59:59.999999';
--> 1

CREATE TABLE cuts (n int, price decimal(6, 2), word varchar, id bigint)
WITH (partitioning = ARRAY['truncate(n, 10)', 'truncate(price, 50)', 'truncate(word, 2)', 'bucket(id, 1000)']);
INSERT INTO cuts VALUES (-1, 10.65, 'åäö', 34);
SELECT partition.n_trunc, partition.price_trunc, partition.word_trunc, partition.id_bucket FROM "cuts$partitions";
--> -10 | 10.50 | åä | 379

-- The two zeros are two partitions, and all NaNs are one.
CREATE TABLE floats (x double) WITH (partitioning = ARRAY['x']);
INSERT INTO floats VALUES 0e0, -0e0, nan(), -nan(), NULL;
SELECT count(*) FROM "floats$files";
--> 4
SELECT x FROM floats WHERE x = 0;
--> 0.0
--> -0.0

-- However many partitions a statement writes to, each gets one file.
CREATE TABLE wide WITH (partitioning = ARRAY['part']) AS
SELECT a * 1000 + b AS id, b % 100 AS part, ARRAY[a, b] AS pair
FROM UNNEST(sequence(0, 49)) AS x (a), UNNEST(sequence(0, 999)) AS y (b);
SELECT count(*), min(record_count), max(record_count) FROM "wide$files";
--> 100 | 500 | 500
SELECT count(*), count(DISTINCT "$path"), count_if(id % 100 = 73 AND pair[1] * 1000 + pair[2] = id) FROM wide WHERE part = 73;
--> 500 | 1 | 500

-- An update moves a row to its new partition.
UPDATE wide SET part = 1000 WHERE id = 49999;
SELECT part, count(*) FROM wide WHERE part >= 99 GROUP BY part;
--> 99 | 499
--> 1000 | 1

-- A field inside a row can be the source.
CREATE TABLE inside (place row(country varchar, zip int)) WITH (partitioning = ARRAY['"place.country"']);
INSERT INTO inside VALUES ROW(ROW('SE', 1)), ROW(ROW('NO', 2)), ROW(ROW(NULL, 3)), ROW(NULL);
SELECT record_count FROM "inside$files";
--> 1
--> 1
--> 2
SELECT place.zip FROM inside WHERE place.country = 'NO';
--> 2
SELECT place.zip FROM inside WHERE place.country IS NULL;
--> 3
--> NULL

-- A sorted table that outgrows one file has files that do not overlap.
CREATE TABLE sorted WITH (sorted_by = ARRAY['id DESC'],
                          extra_properties = MAP(ARRAY['write.target-file-size-bytes'], ARRAY['20000'])) AS
SELECT (a * 1000 + b) * 7919 % 200000 AS id FROM UNNEST(sequence(0, 199)) AS x (a), UNNEST(sequence(0, 999)) AS y (b);
SELECT count(*) > 1, sum(n), count_if(high - low + 1 <> n)
FROM (SELECT count(*) AS n, min(id) AS low, max(id) AS high FROM sorted GROUP BY "$path");
--> true | 200000 | 0
