CREATE TABLE parts AS SELECT * FROM (VALUES (1, 'a', 10), (2, 'a', 30), (3, 'b', 20), (4, NULL, NULL)) t(id, kind, cost);

-- A scalar subquery gives its one value, NULL for no row, and an error for more.
SELECT (SELECT max(cost) FROM parts), (SELECT cost FROM parts WHERE id = 9), (SELECT 1, 'x');
--: _col0 integer | _col1 integer | _col2 row(integer, varchar(1))
--> 30 | NULL | {1, x}
SELECT (SELECT cost FROM parts);
--! SUBQUERY_MULTIPLE_ROWS
SELECT id, (SELECT q.id FROM parts q WHERE q.kind = p.kind) FROM parts p;
--! SUBQUERY_MULTIPLE_ROWS
SELECT id, (SELECT q.id FROM parts q WHERE q.cost = p.cost + 10) FROM parts p;
--> 1 | 3
--> 2 | NULL
--> 3 | 2
--> 4 | NULL
SELECT id, (SELECT count(*) + 1 FROM parts q WHERE q.cost < p.cost) FROM parts p;
--> 1 | 1
--> 2 | 3
--> 3 | 2
--> 4 | 1
SELECT id FROM parts p WHERE cost = (SELECT max(cost) FROM parts WHERE kind = p.kind);
--> 2
--> 3
SELECT id, (SELECT cost * 2) FROM parts WHERE id < 3;
--> 1 | 20
--> 2 | 60

SELECT id FROM parts p WHERE EXISTS (SELECT * FROM parts WHERE kind = p.kind AND id <> p.id);
--> 1
--> 2
SELECT id FROM parts p WHERE NOT EXISTS (SELECT * FROM parts WHERE cost > p.cost);
--> 2
--> 4
SELECT EXISTS (SELECT count(*) FROM parts WHERE false), EXISTS (SELECT 1 FROM parts LIMIT 0);
--> true | false

-- IN and the quantifiers have three values.
SELECT n, n IN (SELECT cost FROM parts), n NOT IN (SELECT cost FROM parts WHERE id < 4),
       n IN (SELECT cost FROM parts WHERE false)
FROM (VALUES 10, 11, NULL) t(n);
--> 10 | true | false | false
--> 11 | NULL | true | false
--> NULL | NULL | NULL | false
SELECT n, n > ALL (SELECT cost FROM parts), n >= ALL (SELECT cost FROM parts WHERE id < 4),
       n < ANY (SELECT cost FROM parts), n <> SOME (VALUES 10, 10), n = ALL (VALUES 10, 10)
FROM (VALUES 10, 30, NULL) t(n);
--> 10 | false | false | true | false | true
--> 30 | false | true | NULL | true | false
--> NULL | NULL | NULL | NULL | NULL | NULL
SELECT id, cost IN (SELECT q.cost + 20 FROM parts q WHERE q.kind = p.kind) FROM parts p;
--> 1 | false
--> 2 | true
--> 3 | false
--> 4 | false
SELECT 1.0 IN (SELECT id FROM parts), 1.5 IN (SELECT id FROM parts), 2e0 IN (SELECT id FROM parts);
--> true | false | true
SELECT id FROM parts WHERE (kind, cost) IN (SELECT kind, min(cost) FROM parts WHERE id < 4 GROUP BY kind) AND id < 4;
--> 1
--> 3
SELECT id FROM parts WHERE (kind, cost) IN (SELECT kind, cost FROM parts WHERE id > 2);
--> 3
SELECT id, (kind, cost) IN (SELECT kind, cost FROM parts q WHERE q.id >= p.id AND q.id > 2) FROM parts p;
--> 1 | false
--> 2 | false
--> 3 | true
--> 4 | false
SELECT x, x > ANY (VALUES 0e0, 2e0), x <= ALL (VALUES 1e0, NULL), x < ALL (SELECT 1e0 WHERE false)
FROM (VALUES nan(), 1e0, 3e0) t(x);
--> 1.0 | true | NULL | true
--> 3.0 | true | false | true
--> NaN | false | false | true
SELECT 1 IN (SELECT kind FROM parts);
--! TYPE_MISMATCH
SELECT 1 IN (SELECT id, cost FROM parts);
--! TYPE_MISMATCH
SELECT (SELECT max(cost) FROM parts) IN (SELECT cost FROM parts), (SELECT min(id) FROM parts) BETWEEN 0 AND 2;
--> true | true
SELECT (SELECT min(id) FROM parts) BETWEEN (SELECT 0) AND (SELECT 2), nullif((SELECT 3), (SELECT 3));
--> true | NULL
SELECT CASE (SELECT count(*) FROM parts) WHEN 3 THEN 'three' WHEN (SELECT max(id) FROM parts) THEN 'all' END;
--> all

-- Subqueries and aggregation.
SELECT kind, sum(cost) FROM parts GROUP BY kind HAVING sum(cost) > (SELECT avg(cost) FROM parts);
--> a | 40
SELECT kind, (SELECT count(*) FROM parts q WHERE q.kind = p.kind) FROM parts p GROUP BY kind;
--> NULL | 0
--> a | 2
--> b | 1
SELECT kind, (SELECT count(*) FROM parts q WHERE q.id = p.id) FROM parts p GROUP BY kind;
--! EXPRESSION_NOT_AGGREGATE
SELECT sum((SELECT count(*) FROM parts q WHERE q.id <= p.id)) FROM parts p;
--> 10
SELECT cost IN (SELECT 10 UNION SELECT 20), count(*) FROM parts GROUP BY 1;
--> NULL | 1
--> false | 1
--> true | 2
SELECT cost IN (SELECT 10 UNION SELECT 20), count(*) FROM parts GROUP BY cost IN (SELECT 10 UNION SELECT 20);
--> NULL | 1
--> false | 1
--> true | 2
SELECT max(cost) IN (SELECT cost FROM parts) FROM parts;
--> true

SELECT id FROM parts p ORDER BY (SELECT count(*) FROM parts q WHERE q.id > p.id);
--> 4
--> 3
--> 2
--> 1
SELECT * FROM (VALUES (SELECT max(id) FROM parts), 0);
--> 0
--> 4
SELECT transform(ARRAY[1], x -> (SELECT 1));
--! NOT_SUPPORTED
