-- Subqueries, correlated or not, wherever an expression can stand.
SELECT a, (SELECT max(b) FROM (VALUES 1, 2, 3) r (b) WHERE b < a), EXISTS (SELECT 1 FROM (VALUES 2) r (b) WHERE b = a)
FROM (VALUES 1, 2, NULL) l (a);
--> 1 | NULL | false
--> 2 | 1 | true
--> NULL | NULL | false
SELECT (SELECT b FROM (VALUES 1, 2) r (b));
--! SUBQUERY_MULTIPLE_ROWS
SELECT TRY(10 / (SELECT max(b) FROM (VALUES 0, 5) r (b) WHERE b <= a)) FROM (VALUES 0, 5) l (a);
--> NULL
--> 2
SELECT transform(xs, x -> x + n) FROM (SELECT ARRAY[1, 2] AS xs, (SELECT count(*) FROM (VALUES 7, 8)) AS n);
--> [3, 4]
SELECT (SELECT max(b) FROM (VALUES 1, 2) r (b)) BETWEEN a AND 3, NULLIF((SELECT 2), a) FROM (VALUES 2, 3) l (a);
--> true | NULL
--> false | 2
SELECT a FROM (VALUES 1e0, 3e0, nan()) l (a) WHERE a > (SELECT avg(b) FROM (VALUES 1e0, 3e0) r (b));
--> 3.0
SELECT a, a > ALL (VALUES 1e0, 4e0), a > ANY (VALUES 1e0, 4e0) FROM (VALUES 3e0, 9e0, NULL) l (a);
--> 3.0 | false | true
--> 9.0 | true | true
--> NULL | NULL | NULL
SELECT 9e0 <= ANY (VALUES 4e0, nan());
--> false
SELECT a, a IN (VALUES 1, NULL), a NOT IN (SELECT 1 WHERE false) FROM (VALUES 1, 2, NULL) l (a);
--> 1 | true | true
--> 2 | NULL | true
--> NULL | NULL | true
SELECT sum((SELECT count(*) FROM (VALUES 1, 2) r (b) WHERE b <= a)) FROM (VALUES 1, 2) l (a);
--> 3
SELECT a FROM (VALUES 1, 2, 3) l (a) ORDER BY (SELECT -a) LIMIT 2;
--> 3
--> 2
SELECT a, b FROM (VALUES 1, 2) l (a) LEFT JOIN (VALUES 1, 2) r (b) ON a = b AND b IN (SELECT 2);
--> 1 | NULL
--> 2 | 2
SELECT a, c FROM (VALUES 1, 2) l (a), LATERAL (SELECT a * 10 + b AS c FROM (VALUES 1, 2) r (b) WHERE b <= a);
--> 1 | 11
--> 2 | 21
--> 2 | 22

-- The columns of an outer join's missing side are NULL, even those that are constants.
SELECT a, one, b IS NULL FROM (VALUES 1, 2) l (a) LEFT JOIN (SELECT 1 AS one, b FROM (VALUES 1) t (b)) ON a = b;
--> 1 | 1 | false
--> 2 | NULL | true
SELECT a, b FROM (VALUES 1, 2) l (a) FULL JOIN (SELECT COALESCE(b, 9) AS b FROM (VALUES 2, NULL) t (b)) ON a = b;
--> 1 | NULL
--> 2 | 2
--> NULL | 9
SELECT a, b FROM (VALUES 1) l (a) RIGHT JOIN (SELECT 5 AS b) ON false;
--> NULL | 5

-- Relations without columns still have rows.
SELECT count(*) FROM (SELECT 1) CROSS JOIN (VALUES 1, 2, 3);
--> 3
SELECT 1 FROM (SELECT count(*) FROM (VALUES 1, 2) WHERE false);
--> 1
SELECT 1 FROM (VALUES 1, 2) GROUP BY ();
--> 1
SELECT count(*) FROM (SELECT DISTINCT 1 FROM (VALUES 1, 2));
--> 1

-- UNNEST.
SELECT a, x, k, v, n FROM (VALUES (1, ARRAY[5], MAP(ARRAY['p', 'q'], ARRAY[1, 2])), (2, NULL, NULL)) t (a, xs, m)
LEFT JOIN UNNEST(xs, m) WITH ORDINALITY u (x, k, v, n) ON true;
--> 1 | 5 | p | 1 | 1
--> 1 | NULL | q | 2 | 2
--> 2 | NULL | NULL | NULL | NULL
SELECT x, y FROM UNNEST(ARRAY[ROW(1, 'a'), NULL]) u (x, y);
--> 1 | a
--> NULL | NULL
SELECT a, (SELECT sum(x) FROM UNNEST(xs) u (x)) FROM (VALUES (1, ARRAY[1, 2]), (2, ARRAY[])) t (a, xs);
--> 1 | 3
--> 2 | NULL
SELECT count(*), max(n) FROM (VALUES 3) t (a), UNNEST(shuffle(sequence(1, a))) WITH ORDINALITY u (x, n);
--> 3 | 3
SELECT a, x FROM (VALUES 0, 2) t (a) LEFT JOIN UNNEST(shuffle(repeat(7, a))) u (x) ON true;
--> 0 | NULL
--> 2 | 7
--> 2 | 7

-- Set operations take values with zones as instants, and maps in any order.
SELECT count(*) FROM (VALUES TIMESTAMP '2020-01-01 01:00 +01:00' UNION VALUES TIMESTAMP '2020-01-01 00:00 UTC');
--> 1
SELECT count(*) FROM (VALUES TIMESTAMP '2020-01-01 01:00 +01:00' INTERSECT VALUES TIMESTAMP '2020-01-01 00:00 UTC');
--> 1
VALUES TIMESTAMP '2020-01-01 01:00 +01:00' EXCEPT ALL VALUES TIMESTAMP '2020-01-01 00:00 UTC';
--> (none)

-- Order, limits and WITH.
SELECT a FROM (VALUES 1e0, nan(), NULL, -infinity()) t (a) ORDER BY a DESC;
--> NaN
--> 1.0
--> -Infinity
--> NULL
SELECT a FROM (SELECT a FROM (VALUES 3, 1, 2) t (a) ORDER BY a LIMIT 2) WHERE a > 1;
--> 2
SELECT a FROM (VALUES 3, 1, 2) t (a) ORDER BY a OFFSET 1 LIMIT 9223372036854775806;
--> 2
--> 3
SELECT a, a FROM (VALUES ARRAY[2, 1], ARRAY[1, 3], ARRAY[1]) t (a) ORDER BY 1;
--> [1] | [1]
--> [1, 3] | [1, 3]
--> [2, 1] | [2, 1]
WITH RECURSIVE r (n, s) AS (VALUES (1, VARCHAR 'a') UNION ALL SELECT n + 1, s || 'b' FROM r WHERE n < 3) SELECT * FROM r;
--> 2 | ab
--> 1 | a
--> 3 | abb
WITH w AS (SELECT a, 10 / a AS q FROM (VALUES 1, 5) t (a)) SELECT l.q, r.q FROM w l JOIN w r ON l.a < r.a;
--> 10 | 2
SELECT a FROM (SELECT a, 1 / (a - 1) AS unread FROM (VALUES 1) t (a));
--> 1
