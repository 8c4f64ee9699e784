-- Integers divide towards zero, and the remainder has the dividend's sign.
SELECT a / b, a % b, mod(a, b) FROM (VALUES (7, 2), (-7, 2), (7, -2), (NULL, 0), (1, NULL)) t (a, b);
--> 3 | 1 | 1
--> -3 | -1 | -1
--> -3 | 1 | 1
--> NULL | NULL | NULL
--> NULL | NULL | NULL
SELECT 7 / 2, TINYINT '7' + SMALLINT '2', 7 * BIGINT '2', 7 / REAL '2', 7 / 2e0, 7 / 2.0;
--> 3 | 9 | 14 | 3.5 | 3.5 | 3.5
--: _col0 integer | _col1 smallint | _col2 bigint | _col3 real | _col4 double | _col5 decimal(12,1)
SELECT a % -1 FROM (VALUES -9223372036854775808) t (a);
--> 0

-- Overflow is an error in every width.
SELECT a + TINYINT '1' FROM (VALUES TINYINT '127') t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT a * a FROM (VALUES SMALLINT '200') t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT 2147483647 + 1;
--! NUMERIC_VALUE_OUT_OF_RANGE: integer addition overflow: 2147483647 + 1
SELECT a - 2 FROM (VALUES -9223372036854775807) t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT -a FROM (VALUES -2147483648) t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT -(-2147483648);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT a / -1 FROM (VALUES -9223372036854775808) t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE

-- Exact numbers cannot be divided by zero, and floating ones can.
SELECT 1 / 0;
--! DIVISION_BY_ZERO
SELECT 1 % a FROM (VALUES 0) t (a);
--! DIVISION_BY_ZERO
SELECT 1.5 / 0;
--! DIVISION_BY_ZERO
SELECT 1.5 % 0.0;
--! DIVISION_BY_ZERO
SELECT a / 0, a % 0, -a / 0 FROM (VALUES 1e0, 0e0) t (a);
--> Infinity | NaN | -Infinity
--> NaN | NaN | NaN
SELECT 1 / 0 FROM (VALUES 1) t (a) WHERE a > 1;
--> (none)

-- Decimals grow to hold the result, and quotients round halves away from zero.
SELECT 1.25 + 10.5, 1.25 - 10.5, 1.25 * 10.5, 2.00 / 3.0, 10.5 % 1.25, -(1.25);
--> 11.75 | -9.25 | 13.125 | 0.67 | 0.50 | -1.25
--: _col0 decimal(5,2) | _col1 decimal(5,2) | _col2 decimal(6,3) | _col3 decimal(4,2) | _col4 decimal(3,2) | _col5 decimal(3,2)
SELECT a / 2.0 FROM (VALUES 0.1, -0.1, 0.3, -0.5) t (a);
--> 0.1
--> -0.1
--> 0.2
--> -0.3
SELECT a * a FROM (VALUES CAST('999999999999999999' AS decimal(18, 0))) t (a);
--> 999999999999999998000000000000000001
SELECT a * 10 FROM (VALUES CAST('99999999999999999999999999999999999999' AS decimal(38, 0))) t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT a + 1 FROM (VALUES CAST('99999999999999999999999999999999999999' AS decimal(38, 0))) t (a);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST('1e37' AS decimal(38, 0)) - CAST('9e36' AS decimal(38, 1));
--> 1000000000000000000000000000000000000.0
SELECT CAST(0.1 AS decimal(38, 30)) * CAST(0.1 AS decimal(38, 30));
--! INVALID_FUNCTION_ARGUMENT

-- These need more than 128 bits on the way.
SELECT CAST('9999999999999999999999999999999999999' AS decimal(38, 0)) / CAST('-999999999999999999.5' AS decimal(38, 10));
--> -10000000000000000005.0000000000
SELECT CAST(2 AS decimal(38, 37)) / CAST(3 AS decimal(38, 37));
--> 0.6666666666666666666666666666666666667
SELECT CAST(-1000000 AS decimal(38, 0)) % CAST(0.7 AS decimal(38, 38));
--> -0.30000000000000000000000000000000000000
SELECT CAST(1 AS decimal(38, 0)) / CAST(0.1 AS decimal(38, 38));
--! NUMERIC_VALUE_OUT_OF_RANGE
