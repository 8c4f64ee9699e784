-- A MERGE from rows that are written out reads only the files that may hold their keys.
CREATE TABLE t (id bigint, site varchar, n int);
INSERT INTO t VALUES (1, 'a', 0);
INSERT INTO t VALUES (2, 'a', 0), (NULL, 'a', 0);
INSERT INTO t VALUES (3, 'b', 0);
MERGE INTO t USING (SELECT site, k + 1 AS id FROM (VALUES (0, 'a'), (2, 'b'), (NULL, 'a')) v (k, site)) s
ON s.id = t.id AND t.site = s.site
WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new', 0);
--> 3
MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id OR t.id = 2 WHEN MATCHED THEN UPDATE SET n = n + 10;
--> 2
MERGE INTO t USING (VALUES 1) s (id) ON t.id - 2 = s.id AND NOT t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 100;
--> 1
SELECT * FROM t;
--> 1 | a | 11
--> 2 | a | 10
--> 3 | b | 101
--> NULL | a | 0
--> NULL | new | 0

-- So it conflicts with another writer only over those keys.
START TRANSACTION;
MERGE INTO t USING (VALUES 7) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);
--@ other
INSERT INTO t (id) VALUES 8;
--@ main
COMMIT;
START TRANSACTION;
MERGE INTO t USING (VALUES 9) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);
--@ other
INSERT INTO t (id) VALUES 9;
--@ main
COMMIT;
--! TRANSACTION_CONFLICT

-- A key may be an array or a row, which files have no bounds for.
CREATE TABLE nested (a array(int), r row(x int), n int);
INSERT INTO nested VALUES (ARRAY[1], ROW(1), 0);
MERGE INTO nested t USING (VALUES (ARRAY[1], 1), (ARRAY[2], 2)) s (a, n) ON t.a = s.a
WHEN MATCHED THEN UPDATE SET n = s.n;
--> 1
MERGE INTO nested t USING (VALUES (CAST(ROW(1) AS row(x int)), 10)) s (r, n) ON t.r = s.r
WHEN MATCHED THEN UPDATE SET n = t.n + s.n;
--> 1
SELECT n FROM nested;
--> 11

-- Written out in the source table's terms, this key would have 8^12 parts.
MERGE INTO nested t USING (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT greatest(n, n, n, n, n, n, n, n) n FROM (
  SELECT n FROM nested))))))))))))
) s ON t.n = s.n WHEN MATCHED THEN UPDATE SET n = 12;
--> 1
