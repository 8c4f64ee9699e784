SELECT count(*), count(n), count_if(n > 0), sum(n), avg(n), min(n), max(n), arbitrary(n), bool_or(n > 0),
       bitwise_or_agg(n), max_by(n, n), max(n, 2), array_agg(n), histogram(n), checksum(n), stddev(n)
FROM (VALUES 1) t (n) WHERE n > 1;
--> 0 | 0 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT count(NULL), min(NULL), arbitrary(NULL), array_agg(NULL), max_by(1, NULL), histogram(NULL), map_agg(NULL, 1);
--: _col0 bigint | _col1 unknown | _col2 unknown | _col3 array(unknown) | _col4 integer | _col5 map(unknown, bigint) | _col6 map(unknown, integer)
--> 0 | NULL | NULL | [NULL] | NULL | NULL | NULL
SELECT sum(NULL);
--! AMBIGUOUS_FUNCTION_CALL
SELECT sum('1');
--! FUNCTION_NOT_FOUND

SELECT sum(TINYINT '100'), sum(REAL '1.5'), sum(1.50), avg(TINYINT '1'), avg(REAL '1.5'), avg(1.50) FROM (VALUES 1, 2);
--: _col0 bigint | _col1 real | _col2 decimal(38,2) | _col3 double | _col4 real | _col5 decimal(3,2)
--> 200 | 3.0 | 3.00 | 1.0 | 1.5 | 1.50
SELECT sum(n) FROM (VALUES 9223372036854775807, 1) t (n);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT sum(d) FROM (VALUES 99999999999999999999999999999999999999., 1) t (d);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT sum(99999999999999999999999999999999999999.) FROM (VALUES 1, 2, 3);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT sum(REAL '3e38'), avg(REAL '3e38'), sum(1e308), avg(1e308), avg(9223372036854775807) FROM (VALUES 1, 2);
--> Infinity | 3.0E38 | Infinity | Infinity | 9.223372036854776E18
-- Reals are added as doubles.
SELECT sum(r) FROM (VALUES REAL '16777216', REAL '1', REAL '1') t (r);
--> 1.6777218E7
-- The average of decimals keeps their scale, and halves round away from zero.
SELECT avg(d), avg(-d), avg(CAST(d AS decimal(38, 1))), avg(CAST(-d AS decimal(38, 1))), avg(DISTINCT d)
FROM (VALUES 0.1, 0.1, 0.1, 0.3, NULL) t (d);
--> 0.2 | -0.2 | 0.2 | -0.2 | 0.2
SELECT avg(d), avg(-d)
FROM (VALUES 99999999999999999999999999999999999999., 99999999999999999999999999999999999998.) t (d);
--> 99999999999999999999999999999999999999 | -99999999999999999999999999999999999999
SELECT sum(s), avg(s), avg(-s), sum(m), avg(m)
FROM (VALUES (INTERVAL '0.001' SECOND, INTERVAL '1' YEAR), (INTERVAL '0.002' SECOND, INTERVAL '1' MONTH)) t (s, m);
--> 0 00:00:00.003 | 0 00:00:00.002 | -0 00:00:00.001 | 1-1 | 0-7

SELECT sum(INTERVAL '100000000' YEAR) FROM (VALUES 1, 2);
--! NUMERIC_VALUE_OUT_OF_RANGE

-- NaN is the least or the greatest only if there is nothing else.
SELECT g, min(x), max(x), max(CAST(x AS real)), min_by(id, x), max_by(id, x), min(x, 2), max(x, 3), max(ARRAY[x])
FROM (VALUES (1, 1, nan()), (1, 2, 0e0), (1, 3, -1e0), (2, 4, nan()), (3, 5, NULL)) t (g, id, x) GROUP BY g;
--> 2 | NaN | NaN | NaN | 4 | 4 | [NaN] | [NaN] | [NaN]
--> 1 | -1.0 | 0.0 | 0.0 | 3 | 2 | [-1.0, 0.0] | [0.0, -1.0, NaN] | [0.0]
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | [NULL]
SELECT min(b), max(b), min(u), max(u), min(a), max(a)
FROM (VALUES (true, X'ff', ARRAY[1, 2]), (false, X'0100', ARRAY[1]), (NULL, NULL, NULL)) t (b, u, a);
--> false | true | 01 00 | ff | [1] | [1, 2]
SELECT min(t), max(t), count(DISTINCT t), array_agg(DISTINCT t ORDER BY t)
FROM (VALUES TIMESTAMP '2020-01-01 05:00:00 +05:00', TIMESTAMP '2020-01-01 00:00:00 -01:00') t (t);
--> 2020-01-01 05:00:00 +05:00 | 2020-01-01 00:00:00 -01:00 | 2 | [2020-01-01 05:00:00 +05:00, 2020-01-01 00:00:00 -01:00]
-- A char sorts with its padding.
SELECT length(rtrim(CAST(max(c) AS varchar), ' ')) FROM (VALUES CAST('a' AS char(2)), CAST(U&'a\0009' AS char(2))) t (c);
--> 1
SELECT max(a) FROM (VALUES ARRAY[1, NULL], ARRAY[1, 2]) t (a);
--! NOT_SUPPORTED
SELECT max(MAP());
--! FUNCTION_NOT_FOUND

SELECT max_by(v, k), min_by(v, k), max_by(ARRAY[v], CAST(k AS decimal(30, 2))), max_by(v, k, 2), min_by(v, k, 9)
FROM (VALUES ('a', 1), (NULL, 3), ('c', 2), ('d', NULL)) t (v, k);
--> NULL | a | [NULL] | [NULL, c] | [a, c, NULL]
SELECT max_by(v, 0 ORDER BY v), max_by(v, 0 ORDER BY v DESC), arbitrary(v ORDER BY v DESC) FROM (VALUES 2, 1, 3) t (v);
--> 1 | 3 | 3
SELECT max(1, 0);
--! INVALID_FUNCTION_ARGUMENT
SELECT min_by(1, 1, 10001);
--! INVALID_FUNCTION_ARGUMENT

SELECT bool_and(b), every(b), bool_or(b), count_if(b), count_if(DISTINCT b), bitwise_and_agg(n), bitwise_or_agg(n)
FROM (VALUES (true, -1), (true, 6), (false, 3), (NULL, NULL)) t (b, n);
--> false | false | true | 2 | 1 | 2 | -1
SELECT sum(DISTINCT n) FILTER (WHERE n > 1), avg(n * 1.0) FILTER (WHERE n < 3), count(*) FILTER (WHERE NULL),
       array_agg(DISTINCT n ORDER BY n DESC NULLS FIRST) FILTER (WHERE n IS DISTINCT FROM 2),
       variance(DISTINCT n) FILTER (WHERE n < 3), histogram(DISTINCT n)[2]
FROM (VALUES 1, 2, 2, 3, NULL) t (n);
--> 5 | 1.7 | 0 | [NULL, 3, 1] | 0.5 | 1
SELECT count(DISTINCT x), count(DISTINCT ARRAY[x]) FROM (VALUES nan(), nan(), 0e0, -0e0, NULL) t (x);
--> 2 | 3

-- Of a repeated key, the first value stays.
SELECT map_agg(k, v ORDER BY n), multimap_agg(k, v ORDER BY n DESC)['a'], histogram(k)['a'],
       map_union(IF(k IS NOT NULL, MAP(ARRAY[k], ARRAY[v])) ORDER BY n)
FROM (VALUES (3, 'a', 1), (1, 'a', NULL), (2, NULL, 5), (4, 'b', 2)) t (n, k, v);
--> {a=NULL, b=2} | [1, NULL] | 2 | {a=NULL, b=2}
SELECT map_union(MAP()), map_agg(ARRAY[1], 2)[ARRAY[1]];
--> NULL | 2
SELECT n % 2, cardinality(histogram(n % 1000)), histogram(n % 2)[n % 2], max(n, 2), variance(n) > 0
FROM (SELECT a * 1000 + b AS n FROM UNNEST(sequence(0, 9)) x (a), UNNEST(sequence(0, 999)) y (b)) GROUP BY n % 2;
--> 1 | 500 | 5000 | [9999, 9997] | true
--> 0 | 500 | 5000 | [9998, 9996] | true
SELECT g, histogram(1), max(v, 2) FROM (VALUES (1, 1), (1, 2), (2, 3)) t (g, v) GROUP BY ROLLUP (g);
--> 1 | {1=2} | [2, 1]
--> NULL | {1=3} | [3, 2]
--> 2 | {1=1} | [3]

SELECT listagg(s, ', ') WITHIN GROUP (ORDER BY n DESC), listagg(DISTINCT s, '/') WITHIN GROUP (ORDER BY s)
FROM (VALUES (1, 'b'), (2, NULL), (3, ''), (4, 'b')) t (n, s);
--> b, , b | /b
SELECT listagg(CAST(NULL AS varchar)) WITHIN GROUP (ORDER BY 1);
--> NULL
SELECT length(text), substr(text, -8) FROM (
  SELECT listagg(lpad('', 400000, 'x'), ',' ON OVERFLOW TRUNCATE '~' WITH COUNT) WITHIN GROUP (ORDER BY n) AS text
  FROM UNNEST(sequence(1, 5)) t (n));
--> 800006 | xxx,~(3)
SELECT listagg(lpad('', 400000, 'x')) WITHIN GROUP (ORDER BY n) FROM UNNEST(sequence(1, 5)) t (n);
--! EXCEEDED_FUNCTION_MEMORY_LIMIT: longer than 1048576 bytes

SELECT g, reduce_agg(v, 1, (a, b) -> a * b, (a, b) -> a * b)
FROM (VALUES (1, 2), (1, NULL), (1, 5), (2, NULL)) t (g, v) GROUP BY g;
--> 1 | 10
--> 2 | NULL

-- Checksums are the same bytes as Trino's.
SELECT checksum(n), checksum(n > 1), checksum(CAST(n AS varchar)) FROM (VALUES 1, -2, NULL) t (n);
--> 13 42 11 13 65 4a 6e 2e | c1 25 18 78 8a 1a 5a 73 | f7 1b 9a 1c 82 93 be 22
SELECT checksum(-0e0), checksum(REAL '-1.5'), checksum(nan()), checksum(TINYINT '-1');
--> 9d 2d 16 79 6c 50 91 ea | 77 4c 93 ef ff 96 35 f5 | b4 38 24 69 f5 1d 24 05 | ff 6d 6b 00 e4 e7 6f 6b
SELECT checksum(-1.5), checksum(-1234567890123456789012.5), checksum(CAST('a' AS char(3))), checksum(X'00');
--> 26 72 a9 88 b0 fd 2d ed | ea 8f cb c8 46 bd e9 25 | fd ff aa cc 62 74 ab df | d8 d7 47 c5 67 f2 98 6d
SELECT checksum(DATE '1960-01-01'), checksum(INTERVAL '-1' DAY), checksum(INTERVAL '-1' MONTH), checksum(JSON '[1]');
--> 36 10 47 e6 c6 a5 7b 04 | be 36 e6 2f cc 93 c8 1b | ff 6d 6b 00 e4 e7 6f 6b | c0 4d ac 6f dc 76 ea 19
SELECT checksum(TIME '01:02:03.4'), checksum(TIME '01:02:03.4 +05:00'), checksum(TIME '01:02:03.4567890123 +05:00');
--> 66 fc cc ea d8 82 4b 57 | 0b 83 48 44 72 5d ee d7 | 27 fd 32 11 17 ca 91 14
SELECT checksum(TIMESTAMP '1960-01-01 01:02:03'), checksum(TIMESTAMP '1960-01-01 01:02:03.1234567');
--> 61 85 30 f6 48 b4 84 b6 | a1 50 af 2e 78 f0 a9 7b
SELECT checksum(TIMESTAMP '1960-01-01 01:02:03 +01:00'), checksum(TIMESTAMP '1960-01-01 01:02:03.123456 UTC');
--> 82 4a dc 10 1e a1 e9 13 | f8 67 bf db 80 f7 a6 d1
SELECT checksum(UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'), checksum(IPADDRESS '10.0.0.1');
--> 1d bf 48 85 26 cb ba 62 | 8e fa 62 69 f2 f4 85 e2
SELECT checksum(ARRAY[1, NULL, 2]), checksum(ROW(1, NULL, 'a')), checksum(MAP(ARRAY[1, 2], ARRAY['a', NULL]));
--> a3 ee 2a 53 6f c6 3c 92 | 54 03 84 d8 f6 88 8a 6d | 72 31 4a a1 b7 53 7f 17
SELECT checksum(ROW(true, 1.5, REAL '-2', DATE '2020-01-01', TIMESTAMP '2020-01-01 00:00:00 UTC', ARRAY[1], ROW('a')));
--> 70 31 70 52 09 d0 98 77

-- Over a table, in parallel, and in plans that the optimizer rearranges.
CREATE TABLE many AS
SELECT a * 1000 + b AS n, b % 7 AS g FROM UNNEST(sequence(0, 299)) x (a), UNNEST(sequence(0, 999)) y (b);
SELECT max(n, 2), histogram(g)[6], round(var_pop(n)), cardinality(multimap_agg(g, n)[0]), count(DISTINCT g) FROM many;
--> [299999, 299998] | 42600 | 7.5E9 | 42900 | 7
SELECT count(*), sum(top[1]) FROM (SELECT max(n, 1) AS top FROM many GROUP BY n / 2);
--> 150000 | 22500000000
SELECT * FROM (SELECT min(n, 2) FROM many), (SELECT min(n, 2) FROM many), (SELECT max(n, 2) FROM many);
--> [0, 1] | [0, 1] | [299999, 299998]
SELECT k, (SELECT min(n, 2) FROM many WHERE g = k), (SELECT approx_distinct(g) FROM many WHERE g = k)
FROM (VALUES 1, 9) t (k);
--> 1 | [1, 8] | 1
--> 9 | NULL | 0
SELECT k, min(n, 3), sum(n) > 0 FROM many JOIN (VALUES 1, 1) t (k) ON g = k GROUP BY k;
--> 1 | [1, 1, 8] | true
SELECT DISTINCT min(n, 2) OVER (PARTITION BY g), max_by(ARRAY[n], -n) OVER (PARTITION BY g) FROM many WHERE g < 2;
--> [0, 7] | [0]
--> [1, 8] | [1]
SELECT count(*) FROM (SELECT n, max(n, 1) OVER (ORDER BY n) AS top FROM many) WHERE top[1] = n;
--> 300000
