CREATE TABLE links AS SELECT * FROM (VALUES (1, 2), (2, 3), (3, 1), (3, 4), (7, 8)) t(source, target);

WITH a AS (SELECT source AS n FROM links), b(m) AS (SELECT DISTINCT n + 1 FROM a) SELECT max(m), count(*) FROM b;
--> 8 | 4
WITH a AS (SELECT DISTINCT source AS n FROM links) SELECT x.n, y.n FROM a x JOIN a y ON x.n + 1 = y.n;
--> 1 | 2
--> 2 | 3
WITH a(n) AS (VALUES 1, 2) SELECT n, (SELECT sum(n) FROM a) FROM a WHERE n IN (SELECT n * 2 FROM a);
--> 2 | 3
WITH unused AS (SELECT 1 / 0) SELECT 'fine';
--> fine
WITH a(n) AS (VALUES 2, 3, 1) SELECT n FROM a UNION ALL SELECT n * 10 FROM a ORDER BY n DESC LIMIT 4;
--> 30
--> 20
--> 10
--> 3
WITH a(n) AS (VALUES 2, 3, 1), b AS (SELECT -n AS m FROM a), c AS (SELECT * FROM b, a) SELECT DISTINCT m FROM c ORDER BY m;
--> -3
--> -2
--> -1

-- The name hides a table, but not inside its own query.
WITH links AS (SELECT * FROM links WHERE source = 7) SELECT * FROM links;
--> 7 | 8
WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a;
--! TABLE_NOT_FOUND
SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a), a;
--! TABLE_NOT_FOUND
WITH a AS (SELECT 1), A AS (SELECT 2) SELECT * FROM a;
--! DUPLICATE_NAMED_QUERY
WITH a(x, y) AS (SELECT 1) SELECT * FROM a;
--! MISMATCHED_COLUMN_ALIASES

-- Recursion.
WITH RECURSIVE f(n, product) AS (SELECT 1, BIGINT '1' UNION ALL SELECT n + 1, product * (n + 1) FROM f WHERE n < 6)
SELECT max(product) FROM f;
--: _col0 bigint
--> 720
WITH RECURSIVE reached(node) AS (VALUES 1 UNION SELECT target FROM reached JOIN links ON node = source AND target > 1)
SELECT * FROM reached;
--> 1
--> 2
--> 3
--> 4
WITH RECURSIVE walk(node, path) AS (
  SELECT 1, ARRAY[1]
  UNION ALL
  SELECT target, path || target FROM walk JOIN links ON node = source WHERE NOT contains(path, target))
SELECT path FROM walk;
--> [1, 2, 3, 4]
--> [1, 2, 3]
--> [1, 2]
--> [1]
WITH RECURSIVE a(n) AS (VALUES 1), b(n) AS (SELECT n FROM a UNION ALL SELECT n + 1 FROM b WHERE n < 2) SELECT * FROM b;
--> 1
--> 2
WITH RECURSIVE plain(n) AS (SELECT 1 UNION ALL SELECT 2.5) SELECT * FROM plain;
--: n decimal(11,1)
--> 1.0
--> 2.5

-- The step must fit the types of the base, and read the query once, plainly.
WITH RECURSIVE r(s) AS (SELECT 'a' UNION ALL SELECT s || 'a' FROM r WHERE length(s) < 3) SELECT * FROM r;
--! TYPE_MISMATCH
WITH RECURSIVE r AS (SELECT 1 AS n) SELECT * FROM r;
--! MISSING_COLUMN_ALIASES
WITH RECURSIVE r(n) AS (SELECT n FROM r UNION ALL SELECT 1) SELECT * FROM r;
--! INVALID_RECURSIVE_REFERENCE
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT x.n + 1 FROM r x, r y WHERE x.n < 3) SELECT * FROM r;
--! INVALID_RECURSIVE_REFERENCE
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 2 WHERE EXISTS (SELECT * FROM r)) SELECT * FROM r;
--! INVALID_RECURSIVE_REFERENCE
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT source FROM links LEFT JOIN r ON n = target) SELECT * FROM r;
--! INVALID_RECURSIVE_REFERENCE
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (SELECT 2 EXCEPT SELECT n FROM r)) SELECT * FROM r;
--! INVALID_RECURSIVE_REFERENCE

-- Unlike in Trino, the depth has no limit.
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 100) SELECT sum(n) FROM r;
--> 5050
