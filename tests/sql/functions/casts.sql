-- Text must spell the whole number. Only floating point forgives white space.
SELECT s, try_cast(s AS integer), try_cast(s AS decimal(4,1)), try_cast(s AS double), try_cast(s AS boolean)
FROM (VALUES '+007', ' 1', '12.75', '1e2', '1d', 'NaN', '1_0', 'T', 'yes', '2147483648', '') t(s);
--> +007 | 7 | 7.0 | 7.0 | NULL
-->  1 | NULL | NULL | 1.0 | NULL
--> 12.75 | NULL | 12.8 | 12.75 | NULL
--> 1e2 | NULL | 100.0 | 100.0 | NULL
--> 1d | NULL | NULL | 1.0 | NULL
--> NaN | NULL | NULL | NaN | NULL
--> 1_0 | NULL | NULL | NULL | NULL
--> T | NULL | NULL | NULL | true
--> yes | NULL | NULL | NULL | NULL
--> 2147483648 | NULL | NULL | 2.147483648E9 | NULL
-->  | NULL | NULL | NULL | NULL
SELECT CAST('12.7' AS integer);
--! INVALID_CAST_ARGUMENT
SELECT CAST('1000' AS decimal(4,1));
--! INVALID_CAST_ARGUMENT

-- Halves round away from zero, and a double is rounded as it is written.
SELECT CAST(x AS integer), CAST(x AS decimal(6,2)) FROM (VALUES 2.5e0, -2.5e0, 1.005e0, 0.49999999999999994e0) t(x);
--> 3 | 2.50
--> -3 | -2.50
--> 1 | 1.01
--> 0 | 0.50
SELECT CAST(x AS bigint), CAST(x AS decimal(4,1)), CAST(x AS decimal) FROM (VALUES 2.55, -2.45, 99.95) t(x);
--> 3 | 2.6 | 3
--> -2 | -2.5 | -2
--> 100 | 100.0 | 100
SELECT CAST(n AS tinyint) FROM (VALUES 127, 128) t(n);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST(128.0 AS tinyint);
--! INVALID_CAST_ARGUMENT
SELECT CAST(3e9 AS integer);
--! NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST(1e19 AS bigint);
--! INVALID_CAST_ARGUMENT
SELECT CAST(nan() AS integer);
--! INVALID_CAST_ARGUMENT
SELECT CAST(infinity() AS decimal(10,2));
--! INVALID_CAST_ARGUMENT
SELECT CAST(DECIMAL '1234567890123456789012.0123456789' AS double), CAST(0.1 AS real), CAST(REAL '0.1' AS double);
--> 1.2345678901234568E21 | 0.1 | 0.10000000149011612
SELECT CAST(true AS decimal(2,1)), CAST(false AS double), CAST(0.01 AS boolean), CAST(nan() AS boolean);
--> 1.0 | 0.0 | true | true

SELECT CAST(x AS varchar), CAST(CAST(x AS real) AS varchar) FROM (VALUES 12.5e0, 100e0, 0e0, 1e0 / 3, nan()) t(x);
--> 1.25E1 | 1.25E1
--> 1.0E2 | 1.0E2
--> 0E0 | 0E0
--> 3.333333333333333E-1 | 3.333333E-1
--> NaN | NaN
SELECT CAST(-0.50 AS varchar), CAST(-128 AS varchar(4)), CAST(INTERVAL '-26' HOUR AS varchar);
--> -0.50 | -128 | -1 02:00:00.000
SELECT CAST(12345 AS varchar(3));
--! INVALID_CAST_ARGUMENT

-- Between texts, a cast cuts and pads.
SELECT CAST('añ😀b' AS varchar(3)), CAST(CAST('ab' AS char(4)) AS varchar) || '.', CAST('abc' AS char(2));
--> añ😀 | ab  . | ab

SELECT s, try_cast(s AS date), try_cast(s AS timestamp(1)), try_cast(s AS timestamp(0) with time zone)
FROM (VALUES '2024-3-9', '2024-02-30', '2024-03-09 7:05:59.96', '2024-03-09T10:00', '2024-03-09 10:00 +05:30') t(s);
--> 2024-3-9 | 2024-03-09 | 2024-03-09 00:00:00.0 | 2024-03-09 00:00:00 UTC
--> 2024-02-30 | NULL | NULL | NULL
--> 2024-03-09 7:05:59.96 | NULL | 2024-03-09 07:06:00.0 | 2024-03-09 07:06:00 UTC
--> 2024-03-09T10:00 | NULL | NULL | NULL
--> 2024-03-09 10:00 +05:30 | NULL | 2024-03-09 10:00:00.0 | 2024-03-09 10:00:00 +05:30
SELECT CAST('23:59:59.9' AS time(0)), CAST('1:02 -08:00' AS time(1) with time zone), try_cast('24:00' AS time);
--> 00:00:00 | 01:02:00.0-08:00 | NULL
SELECT CAST(ts AS timestamp(3)), CAST(ts AS timestamp(9)), CAST(ts AS date)
FROM (VALUES TIMESTAMP '2024-12-31 23:59:59.9995', TIMESTAMP '1969-12-31 23:59:59.0005') t(ts);
--> 2025-01-01 00:00:00.000 | 2024-12-31 23:59:59.999500000 | 2024-12-31
--> 1969-12-31 23:59:59.001 | 1969-12-31 23:59:59.000500000 | 1969-12-31
SELECT CAST(ts AS date), CAST(ts AS timestamp(0)), CAST(ts AS time(0) with time zone)
FROM (VALUES TIMESTAMP '2024-07-01 00:30:00 Europe/Oslo') t(ts);
--> 2024-07-01 | 2024-07-01 00:30:00 | 00:30:00+02:00

-- Trino 434 is a second off here.
SELECT CAST(TIMESTAMP '1969-12-31 23:59:58.250' AS time(3));
--> 23:59:58.250

SELECT CAST(ARRAY['1', NULL] AS array(integer)), CAST(ROW(1.5, 2) AS row(integer, varchar)),
       CAST(MAP(ARRAY['1'], ARRAY[2.5e0]) AS map(integer, integer)), try_cast(ARRAY['1', 'x'] AS array(integer));
--> [1, NULL] | {2, 2} | {1=3} | NULL
SELECT CAST(MAP(ARRAY[1.1, 1.2], ARRAY[1, 2]) AS map(integer, integer));
--! INVALID_CAST_ARGUMENT

SELECT CAST(CAST('12151FD2-7586-11e9-8f9e-2a86e4085a59' AS uuid) AS varbinary), try_cast('1-2-3-4-5' AS uuid);
--> 12 15 1f d2 75 86 11 e9 8f 9e 2a 86 e4 08 5a 59 | NULL
SELECT try_cast(s AS ipaddress)
FROM (VALUES '10.0.0.1', '::ffff:1.2.3.4', '2001:0DB8:0:0:1:0:0:0', '1:0:2:3:4:5:6:7', '01.2.3.4') t(s);
--> 10.0.0.1
--> 1.2.3.4
--> 2001:db8:0:0:1::
--> 1:0:2:3:4:5:6:7
--> NULL
SELECT CAST(X'0A000001' AS ipaddress), contains('10.0.0.0/8', IPADDRESS '10.1.1.1'),
       contains('::/127', IPADDRESS '::2');
--> 10.0.0.1 | true | false
SELECT contains('10.0.0.1/8', IPADDRESS '10.1.1.1');
--! INVALID_FUNCTION_ARGUMENT
SELECT count(DISTINCT uuid()), min(substr(CAST(uuid() AS varchar), 15, 1)) FROM UNNEST(sequence(1, 100));
--> 100 | 4

-- A large whole number has the digits that Java gives it, which are not always the fewest.
SELECT CAST(REAL '123456789' AS decimal(9,0)), REAL '2147483648', CAST(1.2345678901234567e17 AS varchar), 1e18;
--> 123456792 | 2.14748365E9 | 1.23456789012345664E17 | 1.0E18
SELECT CAST(x AS varchar) FROM (VALUES REAL '0.0024742605', REAL '-0.0') t(x);
--> 2.47426E-3
--> -0E0

-- The ends of the range in which numbers are written with no exponent.
SELECT 0.001e0, 0.00099e0, 9999999e0, 9999999.5e0, 1e7, -0e0, REAL '0.001', REAL '9999999', REAL '1e7', REAL '0.1';
--> 0.001 | 9.9E-4 | 9999999.0 | 9999999.5 | 1.0E7 | -0.0 | 0.001 | 9999999.0 | 1.0E7 | 0.1

-- A real beyond the range of bigint gives the nearest one. A double fails.
SELECT CAST(x AS bigint) FROM (VALUES REAL '1e19', REAL '-Infinity') t (x);
--> 9223372036854775807
--> -9223372036854775808

-- TRY_CAST tries each field of ROW(...) on its own, unless the row is to have names.
SELECT TRY_CAST(ROW(JSON '"a"', 1) AS row(integer, bigint)), TRY_CAST(ROW('a', 1) AS row(x integer, y integer));
--> {NULL, 1} | NULL

SELECT CAST(JSON '{}' AS array(map(uuid, bigint)));
--! INVALID_CAST_ARGUMENT: keys must be varchar, numbers or booleans
SELECT CAST(MAP(ARRAY[DATE '2020-01-01'], ARRAY[1]) AS json);
--! INVALID_CAST_ARGUMENT: keys must be varchar, numbers or booleans

-- Near a clock change, a time takes the offset that Trino gives it.
SELECT CAST(x AS time(0) with time zone)
FROM (VALUES TIMESTAMP '2021-10-31 00:30:00 Europe/Oslo', TIMESTAMP '2021-10-31 01:30:00 Europe/Oslo') t (x);
--> 00:30:00+02:00
--> 01:30:00+01:00

-- A time with a zone falls on today's date in UTC.
SELECT date(CAST(x AS timestamp with time zone) AT TIME ZONE 'UTC') = current_date
FROM (VALUES TIME '01:30:00+14:00', TIME '23:30:00+14:00', TIME '23:30:00-12:00') t (x);
--> true
--> true
--> true

-- Exact numbers may have the digits of any script.
SELECT CAST('-١٩' AS integer), CAST('１２.５' AS decimal(3, 1)), TRY_CAST('１２' AS double), TRY_CAST('²' AS integer);
--> -19 | 12.5 | NULL | NULL

-- A double is rounded as its shortest spelling is, whether or not that has more digits than the scale.
SELECT CAST(x AS decimal(15, 2))
FROM (VALUES 0.1e0, 1.005e0, -0.125e0, -0e0, 4.35e0, 9999999999999.99e0) t (x) ORDER BY x;
--> -0.13
--> 0.00
--> 0.10
--> 1.01
--> 4.35
--> 9999999999999.99
SELECT CAST(10e0 AS decimal(3, 2));
--! INVALID_CAST_ARGUMENT
