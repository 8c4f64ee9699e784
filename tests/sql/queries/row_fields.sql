-- A field of a row is read without the others. Each query runs twice, since the second reads from the cache.
CREATE TABLE t AS
SELECT n AS id,
       if(n % 5 > 0, CAST(ROW(if(n % 3 > 0, n), if(n % 7 > 0, ROW('w' || CAST(n % 4 AS varchar), n * 0.5e0)), ARRAY[n])
                          AS row(a bigint, inner_row row(word varchar, half double), list array(bigint)))) AS r
FROM UNNEST(sequence(1, 10000)) u (n);
CREATE VIEW v AS SELECT id, r AS renamed FROM t WHERE id > 0;

-- Of 10,000 numbers, 5,333 are multiples of neither 3 nor 5, and 6,857 of neither 5 nor 7.
SELECT count(r.a), count(r.inner_row.word), count(r.inner_row), count(r.list), count(r) FROM t;
--> 5333 | 6857 | 6857 | 8000 | 8000
SELECT count(r.a), count(r.inner_row.word), count(r.inner_row), count(r.list), count(r) FROM t;
--> 5333 | 6857 | 6857 | 8000 | 8000
SELECT id, renamed.inner_row.half FROM v WHERE renamed.a BETWEEN 6 AND 11 ORDER BY 1;
--> 7 | NULL
--> 8 | 4.0
--> 11 | 5.5
SELECT count(*) FROM t WHERE r.a IS NULL;
--> 4667
SELECT n, r.inner_row.word FROM (VALUES 2, 5, 20000) k (n) LEFT JOIN t ON id = n ORDER BY 1;
--> 2 | w2
--> 5 | NULL
--> 20000 | NULL
SELECT r.a FROM (SELECT r FROM t WHERE id = 1 UNION ALL SELECT r FROM t WHERE r.a = 2) ORDER BY 1;
--> 1
--> 2
SELECT id FROM t WHERE id < 9 AND EXISTS (SELECT 1 FROM t o WHERE o.r.a = t.r.a * 2) ORDER BY 1;
--> 1
--> 2
--> 4
--> 7
--> 8

-- Only the field is scanned.
SELECT snapshot_id FROM "t$snapshots";
--= snapshot
EXPLAIN SELECT count(renamed.inner_row.word) FROM v;
--> Aggregate  (about 1 row)
-->   Scan  (about 10000 rows)
-->     | table: iceberg.default.t
-->     | snapshot: ${snapshot}
-->     | files: 1 of 1
-->     | columns: r.inner_row.word

-- Fields go by their ids, whatever a file calls them or lacks.
ALTER TABLE t RENAME COLUMN r.a TO b;
ALTER TABLE t ADD COLUMN r.a varchar;
UPDATE t SET r = ROW(-1, NULL, NULL, 'new') WHERE r.b = 4;
SELECT id, r.b, r.a FROM t WHERE r.b < 5 ORDER BY 1;
--> 1 | 1 | NULL
--> 2 | 2 | NULL
--> 4 | -1 | new
