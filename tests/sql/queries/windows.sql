CREATE TABLE marks AS SELECT * FROM (
  VALUES (1, 'a', 10), (2, 'a', 10), (3, 'a', 13), (4, 'b', 20), (5, 'b', NULL)
) t(id, team, score);

-- The default frame ends with the row's last peer.
SELECT id, sum(score) OVER (), sum(score) OVER (PARTITION BY team), sum(score) OVER (ORDER BY score),
       rank() OVER (ORDER BY score DESC)
FROM marks ORDER BY id;
--: id integer | _col1 bigint | _col2 bigint | _col3 bigint | _col4 bigint
--> 1 | 53 | 33 | 20 | 3
--> 2 | 53 | 33 | 20 | 3
--> 3 | 53 | 33 | 33 | 2
--> 4 | 53 | 20 | 53 | 1
--> 5 | 53 | 20 | 53 | 5
SELECT id, sum(id) OVER (ORDER BY id ROWS 1 PRECEDING),
       sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
       count(*) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING),
       sum(id) OVER (ORDER BY id ROWS BETWEEN id % 2 PRECEDING AND CURRENT ROW)
FROM marks ORDER BY id;
--> 1 | 1 | 14 | 0 | 1
--> 2 | 3 | 12 | 0 | 2
--> 3 | 5 | 9 | 0 | 5
--> 4 | 7 | 5 | 0 | 4
--> 5 | 9 | NULL | 0 | 9
SELECT id, sum(id) OVER (ORDER BY score RANGE BETWEEN 3 PRECEDING AND CURRENT ROW),
       sum(id) OVER (ORDER BY score DESC RANGE BETWEEN 2.5 PRECEDING AND 7 FOLLOWING),
       sum(id) OVER (ORDER BY score GROUPS BETWEEN 1 PRECEDING AND 1 PRECEDING)
FROM marks ORDER BY id;
--> 1 | 3 | 3 | NULL
--> 2 | 3 | 3 | NULL
--> 3 | 6 | 6 | 3
--> 4 | 4 | 7 | 3
--> 5 | 5 | 5 | 4
SELECT d, count(*) OVER (ORDER BY d RANGE INTERVAL '1' MONTH PRECEDING),
       count(*) OVER (ORDER BY d RANGE BETWEEN CURRENT ROW AND INTERVAL '2' DAY FOLLOWING)
FROM (VALUES DATE '2024-02-28', DATE '2024-02-29', DATE '2024-03-02', DATE '2024-03-31') t(d) ORDER BY d;
--> 2024-02-28 | 1 | 2
--> 2024-02-29 | 2 | 2
--> 2024-03-02 | 3 | 1
--> 2024-03-31 | 3 | 1
SELECT id, lag(score) IGNORE NULLS OVER (ORDER BY id DESC) FROM marks ORDER BY id;
--> 1 | 10
--> 2 | 13
--> 3 | 20
--> 4 | NULL
--> 5 | NULL

-- Windows are computed after WHERE, GROUP BY and HAVING, and before DISTINCT and LIMIT.
SELECT team, sum(score), sum(sum(score)) OVER (), rank() OVER (ORDER BY count(*)) FROM marks GROUP BY team ORDER BY 1;
--> a | 33 | 53 | 2
--> b | 20 | 53 | 1
SELECT team, count(*) OVER () FROM marks WHERE id > 1 GROUP BY team HAVING min(id) = 2;
--> a | 1
SELECT DISTINCT team, count(*) OVER (PARTITION BY team) FROM marks;
--> a | 3
--> b | 2
SELECT id, count(*) OVER () FROM marks ORDER BY row_number() OVER (ORDER BY id DESC) LIMIT 2;
--> 5 | 5
--> 4 | 5
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY team ORDER BY score DESC, id) AS place FROM marks)
WHERE place = 1 ORDER BY id;
--> 3
--> 4

-- Named windows build on each other.
SELECT id, count(*) OVER teams, sum(id) OVER (ordered ROWS 1 PRECEDING) FROM marks
WINDOW teams AS (PARTITION BY team), ordered AS (teams ORDER BY id) ORDER BY id;
--> 1 | 3 | 1
--> 2 | 3 | 3
--> 3 | 3 | 5
--> 4 | 2 | 4
--> 5 | 2 | 9
SELECT -id AS id FROM marks WINDOW w AS (ORDER BY id) ORDER BY row_number() OVER w;
--> -1
--> -2
--> -3
--> -4
--> -5
SELECT count(*) OVER w FROM marks;
--! INVALID_WINDOW_REFERENCE
SELECT 1 FROM marks WINDOW w AS (), w AS ();
--! DUPLICATE_WINDOW_NAME
SELECT count(*) OVER (w PARTITION BY id) FROM marks WINDOW w AS ();
--! INVALID_PARTITION_BY
SELECT count(*) OVER (w ORDER BY id) FROM marks WINDOW w AS (ORDER BY team);
--! INVALID_ORDER_BY
SELECT count(*) OVER (w ORDER BY id) FROM marks WINDOW w AS (ROWS CURRENT ROW);
--! INVALID_WINDOW_REFERENCE

SELECT rank() FROM marks;
--! MISSING_OVER
SELECT abs(id) OVER () FROM marks;
--! FUNCTION_NOT_WINDOW
SELECT id FROM marks WHERE rank() OVER () = 1;
--! EXPRESSION_NOT_SCALAR
SELECT sum(rank() OVER ()) OVER () FROM marks;
--! NESTED_WINDOW
SELECT sum(id) OVER () FROM marks GROUP BY team;
--! EXPRESSION_NOT_AGGREGATE
SELECT sum(id) IGNORE NULLS OVER () FROM marks;
--! NULL_TREATMENT_NOT_ALLOWED
SELECT sum(id) OVER (ROWS BETWEEN CURRENT ROW AND 1 PRECEDING) FROM marks;
--! INVALID_WINDOW_FRAME
SELECT sum(id) OVER (ROWS -1 PRECEDING) FROM marks;
--! INVALID_WINDOW_FRAME
SELECT sum(id) OVER (ROWS score - 11 PRECEDING) FROM marks;
--! INVALID_WINDOW_FRAME
SELECT sum(id) OVER (ROWS 1.5 PRECEDING) FROM marks;
--! TYPE_MISMATCH
SELECT sum(id) OVER (RANGE 1 PRECEDING) FROM marks;
--! MISSING_ORDER_BY
SELECT sum(id) OVER (ORDER BY id, score RANGE 1 PRECEDING) FROM marks;
--! INVALID_ORDER_BY
SELECT sum(id) OVER (ORDER BY team RANGE 1 PRECEDING) FROM marks;
--! TYPE_MISMATCH
