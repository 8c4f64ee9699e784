SELECT 2147483647, 2147483648, -2147483648, -9223372036854775808, 1_000, 0xFF, 0o17, 0b101;
--: _col0 integer | _col1 bigint | _col2 integer | _col3 bigint | _col4 integer | _col5 integer | _col6 integer | _col7 integer
--> 2147483647 | 2147483648 | -2147483648 | -9223372036854775808 | 1000 | 255 | 15 | 5
SELECT 1.50, .5, 5., 0.001, 00012.3, 1e2, DECIMAL '-12', REAL '1.5', TINYINT '7', DOUBLE PRECISION '2';
--: _col0 decimal(3,2) | _col1 decimal(1,1) | _col2 decimal(1,0) | _col3 decimal(3,3) | _col4 decimal(3,1) | _col5 double | _col6 decimal(2,0) | _col7 real | _col8 tinyint | _col9 double
--> 1.50 | 0.5 | 5 | 0.001 | 12.3 | 100.0 | -12 | 1.5 | 7 | 2.0
SELECT '', 'it''s', 'größe', U&'\0041\+01F600', U&'#0042' UESCAPE '#', CHAR 'ab', VARCHAR 'x', NULL, TRUE;
--: _col0 varchar(0) | _col1 varchar(4) | _col2 varchar(5) | _col3 varchar(2) | _col4 varchar(1) | _col5 char(2) | _col6 varchar | _col7 unknown | _col8 boolean
-->  | it's | größe | A😀 | B | ab | x | NULL | true
SELECT to_hex(X'00 fF'), length(X'');
--> 00FF | 0
SELECT DATE '2024-02-29', TIME '01:02', TIME '01:02:03.1234+05:30', TIMESTAMP '2024-02-29 01:02:03.123456789';
--: _col0 date | _col1 time(0) | _col2 time(4) with time zone | _col3 timestamp(9)
--> 2024-02-29 | 01:02:00 | 01:02:03.1234+05:30 | 2024-02-29 01:02:03.123456789
SELECT TIMESTAMP '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.4 Europe/Oslo', TIMESTAMP '2024-02-29 01:02 -08:00';
--: _col0 timestamp(0) | _col1 timestamp(1) with time zone | _col2 timestamp(0) with time zone
--> 2024-02-29 00:00:00 | 2024-02-29 01:02:03.4 Europe/Oslo | 2024-02-29 01:02:00 -08:00
SELECT INTERVAL '14' MONTH, INTERVAL -'1-2' YEAR TO MONTH, INTERVAL '1 2:03:04.5' DAY TO SECOND, INTERVAL '-90' MINUTE;
--> 1-2 | -1-2 | 1 02:03:04.500 | -0 01:30:00.000
SELECT JSON '{"b": 1, "a": [true]}', UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59', BOOLEAN 'true';
--: _col0 json | _col1 uuid | _col2 boolean
--> {"a":[true],"b":1} | 12151fd2-7586-11e9-8f9e-2a86e4085a59 | true
SELECT ARRAY[], ARRAY[NULL, 1], ROW(1), (1, 'a');
--: _col0 array(unknown) | _col1 array(integer) | _col2 row(integer) | _col3 row(integer, varchar(1))
--> [] | [NULL, 1] | {1} | {1, a}

SELECT 9223372036854775808;
--! SYNTAX_ERROR
SELECT TINYINT '128';
--! INVALID_LITERAL
SELECT DATE '2023-02-29';
--! INVALID_LITERAL
SELECT TIME '24:00';
--! INVALID_LITERAL
SELECT TIMESTAMP '2024-01-01 00:00 Mars/Olympus';
--! INVALID_LITERAL
SELECT INTERVAL 'one' DAY;
--! INVALID_LITERAL
SELECT JSON '{';
--! INVALID_LITERAL
SELECT X'0';
--! SYNTAX_ERROR
SELECT 1x;
--! SYNTAX_ERROR
