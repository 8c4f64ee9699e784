CREATE TABLE t AS
SELECT * FROM (VALUES
  (1, 'a "b", c', 1.5e0, DATE '2024-02-29', TIMESTAMP '2024-02-29 10:00:00.123456', true),
  (2, '', NULL, NULL, NULL, NULL),
  (3, NULL, -1e300, DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.000001', false)) v(id, s, x, d, ts, b);

COPY (SELECT * FROM t) TO '${dir}/t.parquet';
--> 3
COPY (SELECT * FROM t) TO '${dir}/t.csv.gz';
--> 3
COPY (SELECT * FROM t) TO '${dir}/t.lines' WITH (format = 'json');
--> 3

SELECT count(*) FROM (
  SELECT * FROM t
  INTERSECT SELECT * FROM read_parquet('${dir}/*.parquet')
  INTERSECT SELECT * FROM read_csv('${dir}/t.csv.gz')
  INTERSECT SELECT * FROM read_json('${dir}/t.lines'));
--> 3

COPY (SELECT CAST(ROW(1, ARRAY['x']) AS row(n integer, l array(varchar))) AS r, MAP(ARRAY['k'], ARRAY[1.50]) AS m,
             TIMESTAMP '2024-01-01 01:00:00 +01:00' AS at) TO '${dir}/nested.parquet';
SELECT r.n, r.l, m, at FROM read_parquet('${dir}/nested.parquet');
--> 1 | [x] | {k=1.50} | 2024-01-01 00:00:00.000000 UTC

-- Files whose types differ are widened, not cut to fit the first.
COPY (SELECT 1 AS n) TO '${dir}/a.pq' WITH (format = 'parquet');
COPY (SELECT 2.5e0 AS n) TO '${dir}/b.pq' WITH (format = 'parquet');
SELECT sum(n) FROM read_parquet('${dir}/*.pq');
--> 3.5

-- A failed COPY leaves the file as it was.
COPY (SELECT 1 / (id - 3) AS n FROM t) TO '${dir}/t.parquet';
--! DIVISION_BY_ZERO
SELECT count(*) FROM read_parquet('${dir}/t.parquet');
--> 3

COPY (SELECT 1) TO '${dir}/t.xlsx';
--! INVALID_FUNCTION_ARGUMENT: Cannot tell the format
COPY (SELECT 1) TO '${dir}/nowhere/t.csv';
--! INVALID_FUNCTION_ARGUMENT: a local folder that exists

SELECT id, tags, size.w, day, extra FROM read_json('${data}/files/rows.json') ORDER BY id;
--> 1.0 | [a] | 2 | 01-02-2024 | NULL
--> 2.5 | NULL | NULL | NULL | true

-- A partition's folder does not stand in for the column of its name.
CREATE TABLE parted WITH (partitioning = ARRAY['s'], location = '${dir}/parted') AS SELECT 'null' AS s;
SELECT s IS NULL, s FROM read_parquet('${dir}/parted/**/*.parquet');
--> false | null

COPY (SELECT JSON '{"a":1}' AS j, ARRAY[JSON '[2]'] AS l) TO '${dir}/documents.parquet';
SELECT * FROM read_parquet('${dir}/documents.parquet');
--> {"a":1} | [[2]]
COPY (SELECT DATE '-0044-03-15' AS d) TO '${dir}/ides.csv';
SELECT CAST(d AS date) FROM read_csv('${dir}/ides.csv');
--> -0044-03-15

SELECT * FROM read_parquet('${data}/files/clean.csv');
--! GENERIC_USER_ERROR: clean.csv' is not a Parquet file
SELECT * FROM read_json('${data}/files/clean.csv');
--! GENERIC_USER_ERROR: Value 1 of '${data}/files/clean.csv' is not valid JSON
