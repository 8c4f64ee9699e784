-- The common type is the narrowest that holds both.
SELECT typeof(coalesce(TINYINT '1', SMALLINT '1')), typeof(coalesce(1, 1.25)), typeof(coalesce(BIGINT '1', 0.5)),
       typeof(coalesce(BIGINT '1', REAL '1')), typeof(coalesce(1.5, 1e0)), typeof(coalesce(REAL '1', 1e0));
--> smallint | decimal(12,2) | decimal(20,1) | real | double | double
SELECT typeof(coalesce('a', 'abc')), typeof(coalesce('a', VARCHAR 'b')), typeof(coalesce('abc', CHAR 'a'));
--> varchar(3) | varchar | char(3)
SELECT typeof(coalesce(DATE '2024-01-01', TIMESTAMP '2024-01-01 00:00:00.12')),
       typeof(coalesce(TIMESTAMP '2024-01-01 00:00:00.1234', TIMESTAMP '2024-01-01 00:00 UTC'));
--> timestamp(2) | timestamp(4) with time zone
SELECT typeof(ARRAY[ARRAY[1], ARRAY[NULL], ARRAY[1e0]]), typeof(ARRAY[ROW(1, 'a'), ROW(NULL, 'bc')]);
--> array(array(double)) | array(row(integer, varchar(2)))
SELECT typeof(ARRAY[CAST(ROW(1, 2) AS row(a int, b int)), CAST(ROW(1, 2) AS row(a bigint, c int))]);
--> array(row(a bigint, integer))
SELECT typeof(coalesce(CAST(1 AS decimal(38, 0)), 0.5));
--> decimal(38,1)

-- A NULL takes the overload that leaves the other arguments as they are.
SELECT 'a' || NULL, typeof('a' || NULL);
--> NULL | array(varchar(1))
SELECT VARCHAR 'a' || NULL;
--! AMBIGUOUS_FUNCTION_CALL

-- A constant that the column's type cannot hold is compared as it is.
CREATE TABLE t AS SELECT 2 AS i, 2.5 AS d, REAL '0.1' AS r, 'ab' AS s, DATE '2024-03-01' AS day;
SELECT i = 2.0, i < 2.5, i = 2.5, i < 3000000000, i IN (1.5, 2), d = 2.50, d < 2.51, d > 2, d < 100 FROM t;
--> true | true | false | true | true | true | true | true | true
SELECT r = 0.1, r = 1e-1, r > 1e-1, s = 'ab ', s = CHAR 'ab ', CAST(s AS char(4)) = 'ab' FROM t;
--> true | false | true | false | true | true
SELECT day = TIMESTAMP '2024-03-01 00:00', day < TIMESTAMP '2024-03-01 00:00:00.001',
       day > TIMESTAMP '2024-03-01 00:00 +01:00'
FROM t;
--> true | true | true

-- Text, numbers and booleans do not mix.
SELECT i = '2' FROM t;
--! TYPE_MISMATCH: Cannot apply operator: integer = varchar(1)
SELECT i + '2' FROM t;
--! TYPE_MISMATCH
SELECT s || i FROM t;
--! FUNCTION_NOT_FOUND
SELECT i = true FROM t;
--! TYPE_MISMATCH
SELECT i LIKE '2' FROM t;
--! TYPE_MISMATCH
SELECT day + 1 FROM t;
--! TYPE_MISMATCH
SELECT EXTRACT(HOUR FROM day) FROM t;
--! TYPE_MISMATCH
SELECT EXTRACT(YEAR FROM i) FROM t;
--! TYPE_MISMATCH
SELECT transform(ARRAY[1], (x, y) -> x);
--! INVALID_PARAMETER_USAGE
SELECT ARRAY[1, 'a'];
--! TYPE_MISMATCH
VALUES 1, 'a';
--! TYPE_MISMATCH
VALUES (1, 2), (3, 4, 5);
--! TYPE_MISMATCH
SELECT CAST(day AS integer) FROM t;
--! TYPE_MISMATCH
SELECT CAST(uuid() AS varchar(36));
--! TYPE_MISMATCH
SELECT MAP() < MAP();
--! TYPE_MISMATCH

-- Unlike in Trino, a string literal may stand for a date or time.
SELECT day = '2024-03-01', day BETWEEN '2024-02-01' AND '2024-03-01 10:00', day IN ('2024-03-02') FROM t;
--> true | true | false
SELECT day = 'soon' FROM t;
--! TYPE_MISMATCH: 'soon' is not a valid date
SELECT day = s FROM t;
--! TYPE_MISMATCH
