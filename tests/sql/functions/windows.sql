SELECT row_number() OVER (ORDER BY x, id), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w,
       ntile(3) OVER (ORDER BY x, id), rank() OVER (ORDER BY x DESC), rank() OVER (), count(*) OVER (PARTITION BY x)
FROM (VALUES (1, 1e0), (2, nan()), (3, NULL), (4, 1e0), (5, infinity())) t (id, x) WINDOW w AS (ORDER BY x) ORDER BY id;
--> 1 | 1 | 1 | 0.0 | 0.4 | 1 | 3 | 1 | 2
--> 4 | 4 | 3 | 0.75 | 0.8 | 2 | 1 | 1 | 1
--> 5 | 5 | 4 | 1.0 | 1.0 | 3 | 5 | 1 | 1
--> 2 | 1 | 1 | 0.0 | 0.4 | 1 | 3 | 1 | 2
--> 3 | 3 | 2 | 0.5 | 0.6 | 2 | 2 | 1 | 1
SELECT ntile(9) OVER (ORDER BY n), ntile(NULL) OVER (ORDER BY n), ntile(n) OVER (ORDER BY n) FROM (VALUES 1, 2, 3) t (n)
ORDER BY n;
--> 1 | NULL | 1
--> 2 | NULL | 1
--> 3 | NULL | 3
SELECT ntile(0) OVER ();
--! INVALID_FUNCTION_ARGUMENT
SELECT rank();
--! MISSING_OVER

SELECT lag(v) OVER w, lead(v, 2, 0.5) OVER w, lag(v, 0) OVER w, lag(v, k - 1, -k) OVER w, lead(v, 4000000000) OVER w,
       lag(v) IGNORE NULLS OVER w, lead(v, 2, 0) IGNORE NULLS OVER w, lag(v, 0) IGNORE NULLS OVER w
FROM (VALUES (1, 10), (2, NULL), (3, 30), (4, NULL), (5, 50)) t (k, v) WINDOW w AS (ORDER BY k) ORDER BY k;
--> NULL | 30.0 | 10 | 10 | NULL | NULL | 50 | 10
--> 10 | NULL | NULL | 10 | NULL | 10 | 50 | NULL
--> NULL | 50.0 | 30 | 10 | NULL | 10 | 0 | 30
--> 30 | 0.5 | NULL | 10 | NULL | 30 | 0 | NULL
--> NULL | 0.5 | 50 | 10 | NULL | 30 | 0 | 50
SELECT lead(ARRAY[k], 1, ARRAY[]) OVER (ORDER BY k), lag((k, 'a')) OVER (ORDER BY k) FROM (VALUES 1, 2) t (k) ORDER BY k;
--> [2] | NULL
--> [] | {1, a}
SELECT lag(1, -1) OVER (ORDER BY 1);
--! INVALID_FUNCTION_ARGUMENT
SELECT lead(1, NULL) OVER (ORDER BY 1);
--! INVALID_FUNCTION_ARGUMENT
SELECT first_value(v) OVER w, last_value(v) OVER w, nth_value(v, 2) OVER w, nth_value(v, k) OVER w,
       first_value(v) IGNORE NULLS OVER w, last_value(v) IGNORE NULLS OVER w, nth_value(v, 2) IGNORE NULLS OVER w,
       nth_value(v, NULL) OVER w
FROM (VALUES (1, NULL), (2, 'b'), (3, NULL), (4, 'd')) t (k, v)
WINDOW w AS (ORDER BY k ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) ORDER BY k;
--> NULL | b | b | NULL | b | b | NULL | NULL
--> NULL | NULL | b | b | b | b | NULL | NULL
--> b | d | NULL | d | b | d | d | NULL
--> NULL | d | d | NULL | d | d | NULL | NULL
SELECT nth_value(1, 0) OVER ();
--! INVALID_FUNCTION_ARGUMENT

-- Frames of rows and of groups.
SELECT array_agg(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING),
       array_agg(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING),
       array_agg(id) OVER (ORDER BY id ROWS BETWEEN k PRECEDING AND CURRENT ROW),
       count(*) OVER (ORDER BY id ROWS BETWEEN 9223372036854775807 PRECEDING AND 9223372036854775807 FOLLOWING),
       sum(id) OVER (ORDER BY k GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
       sum(id) OVER (ORDER BY k DESC GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING),
       sum(id) OVER (ORDER BY k GROUPS BETWEEN CURRENT ROW AND 1000000 FOLLOWING)
FROM (VALUES (1, 0), (2, 0), (3, 1), (4, 5)) t (id, k) ORDER BY id;
--> [2, 3] | NULL | [1] | 4 | 7 | 7 | 10
--> [3, 4] | NULL | [2] | 4 | 7 | 7 | 10
--> [4] | NULL | [2, 3] | 4 | 4 | 4 | 7
--> NULL | NULL | [1, 2, 3, 4] | 4 | NULL | NULL | 4
SELECT count(*) OVER (ORDER BY k ROWS k PRECEDING) FROM (VALUES 1, -1) t (k);
--! INVALID_WINDOW_FRAME
SELECT count(*) OVER (ORDER BY k ROWS k PRECEDING) FROM (VALUES 1, NULL) t (k);
--! INVALID_WINDOW_FRAME

-- In a range, NULL is near only to NULL.
SELECT k, count(*) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING),
       count(*) OVER (ORDER BY k DESC RANGE 1.5 PRECEDING),
       count(*) OVER (ORDER BY k RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
       count(*) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING),
       count(*) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND 2 PRECEDING),
       count(*) OVER (ORDER BY k RANGE coalesce(k, 0) PRECEDING)
FROM (VALUES 1, 2, 2, 4, NULL, NULL) t (k) ORDER BY k;
--> 1 | 3 | 3 | 5 | 2 | 0 | 1
--> 2 | 3 | 2 | 3 | 2 | 0 | 3
--> 2 | 3 | 2 | 3 | 2 | 0 | 3
--> 4 | 1 | 1 | 2 | 5 | 0 | 4
--> NULL | 2 | 2 | 2 | 2 | 2 | 2
--> NULL | 2 | 2 | 2 | 2 | 2 | 2
SELECT k, count(*) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING)
FROM (VALUES -infinity(), 1e0, 1.5e0, infinity(), nan()) t (k) ORDER BY k;
--> -Infinity | 1
--> 1.0 | 2
--> 1.5 | 2
--> Infinity | 1
--> NaN | 1
SELECT k, count(*) OVER (ORDER BY k RANGE BETWEEN 0.5 PRECEDING AND 0.5 FOLLOWING) FROM (VALUES 9.9, 9.4, -9.9) t (k)
ORDER BY k;
--> -9.9 | 1
--> 9.4 | 2
--> 9.9 | 2
SELECT count(*) OVER (ORDER BY k RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM (VALUES 2147483647, 1) t (k);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT count(*) OVER (ORDER BY t RANGE INTERVAL '1' HOUR PRECEDING),
       count(*) OVER (ORDER BY t DESC RANGE BETWEEN INTERVAL '1' MONTH PRECEDING AND INTERVAL '1' DAY FOLLOWING),
       count(*) OVER (ORDER BY CAST(t AS timestamp(9)) RANGE INTERVAL '1' MONTH PRECEDING),
       count(*) OVER (ORDER BY with_timezone(t, '+05:00') RANGE INTERVAL '1' MONTH PRECEDING),
       count(*) OVER (ORDER BY with_timezone(t, '+05:00') RANGE INTERVAL '1' HOUR PRECEDING),
       count(*) OVER (ORDER BY t - TIMESTAMP '2024-01-01 00:00:00' RANGE INTERVAL '1' HOUR PRECEDING)
FROM (VALUES TIMESTAMP '2024-01-31 01:00:00', TIMESTAMP '2024-01-31 02:00:00', TIMESTAMP '2024-02-29 01:30:00',
             TIMESTAMP '2024-03-01 01:00:00', NULL) x (t)
ORDER BY t;
--> 1 | 2 | 1 | 1 | 1 | 1
--> 2 | 3 | 2 | 2 | 2 | 2
--> 1 | 2 | 3 | 3 | 1 | 1
--> 1 | 2 | 2 | 2 | 1 | 1
--> 1 | 1 | 1 | 1 | 1 | 1
SELECT count(*) OVER (ORDER BY t RANGE INTERVAL '90' MINUTE PRECEDING) FROM (VALUES TIME '10:00', TIME '11:30') x (t)
ORDER BY t;
--> 1
--> 2
SELECT count(*) OVER (ORDER BY t RANGE INTERVAL '90' MINUTE PRECEDING) FROM (VALUES TIME '01:00') x (t);
--! NOT_SUPPORTED: midnight
SELECT count(*) OVER (ORDER BY d RANGE INTERVAL '12' HOUR PRECEDING) FROM (VALUES DATE '2024-01-01') t (d);
--! INVALID_FUNCTION_ARGUMENT

-- Any aggregate serves as a window function.
SELECT avg(v) OVER w, max(v * 1e0) OVER w, min_by(k, v) OVER w, max(v, 2) OVER w, histogram(v > 1) OVER w,
       count_if(v > 1) OVER w, approx_distinct(v) OVER w, var_pop(k) OVER w,
       reduce_agg(k, 0, (a, b) -> a + b, (a, b) -> a + b) OVER w
FROM (VALUES (1, NULL), (2, 1.5), (3, 2.0), (4, 2.0)) t (k, v) WINDOW w AS (ORDER BY k ROWS 1 PRECEDING) ORDER BY k;
--> NULL | NULL | NULL | NULL | NULL | 0 | 0 | 0.0 | 1
--> 1.5 | 1.5 | 2 | [1.5] | {true=1} | 1 | 1 | 0.25 | 3
--> 1.8 | 2.0 | 2 | [2.0, 1.5] | {true=2} | 2 | 2 | 0.25 | 5
--> 2.0 | 2.0 | 3 | [2.0, 2.0] | {true=2} | 2 | 1 | 0.25 | 7
SELECT g, sum(sum(v)) OVER (ORDER BY g), rank() OVER (ORDER BY count(*) DESC)
FROM (VALUES ('a', 1), ('b', 2), ('b', 3)) t (g, v) GROUP BY g ORDER BY g;
--> a | 1 | 2
--> b | 6 | 1
SELECT count(*) OVER (PARTITION BY t), rank() OVER (ORDER BY t), count(*) OVER (PARTITION BY m)
FROM (VALUES (TIMESTAMP '2020-01-01 01:00:00 +01:00', MAP(ARRAY[1, 2], ARRAY[3, 4])),
             (TIMESTAMP '2020-01-01 00:00:00 UTC', MAP(ARRAY[2, 1], ARRAY[4, 3]))) x (t, m);
--> 2 | 1 | 2
--> 2 | 1 | 2
SELECT count(DISTINCT k) OVER () FROM (VALUES 1) t (k);
--! NOT_SUPPORTED
SELECT count(k) FILTER (WHERE k > 0) OVER () FROM (VALUES 1) t (k);
--! NOT_SUPPORTED
SELECT array_agg(k ORDER BY k) OVER () FROM (VALUES 1) t (k);
--! NOT_SUPPORTED
