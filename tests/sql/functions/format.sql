SELECT format('%s has %d items|%-4s|%4S|%.2s|%b|100%%', 'cart', 3, 'a', 'ß', 'abc', NULL);
--> cart has 3 items|a   |  SS|ab|false|100%
SELECT format('%2$s %1$s %<s %s', 'a', 'b'), format('%s %d %.2f', NULL, NULL, NULL);
--> b a a a | null null nu
SELECT format('%05d|%<+d|%<,d|%<(d|%<#x|%<o', n) FROM (VALUES 42, -1234567) t(n);
--> 00042|+42|42|42|0x2a|52
--> -1234567|-1234567|-1,234,567|(1234567)|0xffffffffffed2979|1777777777777773224571

-- The digits that Java writes are rounded, not the binary value.
SELECT format('%.2f|%<,012.1f|%<.0f|%<e|%<.3g|%<s', x) FROM (VALUES 1.005e0, -2.5e0, 9999.96e0, 1e-5, 0e0, nan()) t(x);
--> 1.01|0000000001.0|1|1.005000e+00|1.01|1.005
--> -2.50|-000000002.5|-3|-2.500000e+00|-2.50|-2.5
--> 9999.96|000010,000.0|10000|9.999960e+03|1.00e+04|9999.96
--> 0.00|0000000000.0|0|1.000000e-05|1.00e-05|1.0E-5
--> 0.00|0000000000.0|0|0.000000e+00|0.00|0.0
--> NaN|         NaN|NaN|NaN|NaN|NaN
SELECT format('%.1f|%<.2e|%<s', x) FROM (VALUES 12.350000000, -0.000000010) t(x);
--> 12.4|1.24e+01|12.350000000
--> -0.0|-1.00e-08|-1.0E-8
SELECT format('%s %.10f %a %h', REAL '0.1', REAL '0.1', 1.5e0, 'ab');
--> 0.1 0.1000000015 0x1.8p0 c21

SELECT format('%s|%s|%s', DATE '2024-03-09', TIME '10:00:00', TIMESTAMP '2024-03-09 10:00:01.1234');
--> 2024-03-09|10:00|2024-03-09T10:00:01.123400
SELECT format('%s|%<tc|%<tr|%<tD|%<ts|%<tN', TIMESTAMP '2024-03-09 14:05:07.5 Europe/Oslo');
--> 2024-03-09T14:05:07.500+01:00[Europe/Oslo]|Sat Mar 09 14:05:07 CET 2024|02:05:07 PM|03/09/24|1709989507|500000000
SELECT format('%tH', DATE '2024-03-09');
--! INVALID_FUNCTION_ARGUMENT
SELECT format('%d', 1.5);
--! INVALID_FUNCTION_ARGUMENT
SELECT format('%s %s', 1);
--! INVALID_FUNCTION_ARGUMENT
SELECT format('%-d', 1);
--! INVALID_FUNCTION_ARGUMENT
SELECT format('%s', ARRAY[1]);
--! NOT_SUPPORTED

SELECT format_number(n) FROM (VALUES 999, 1005, 1125, 123456, -123456, 999999, 9223372036854775807) t(n);
--> 999
--> 1K
--> 1.13K
--> 123K
--> -123.46K
--> 1000K
--> 9223Q
SELECT parse_data_size('1.5kB'), parse_data_size('1.9B'), parse_data_size('2.3YB');
--> 1536 | 1 | 2780529385113647101824204
SELECT parse_data_size('1 kB');
--! INVALID_FUNCTION_ARGUMENT
SELECT parse_data_size('1000000000000000YB');
--! NUMERIC_VALUE_OUT_OF_RANGE

SELECT bar(0.5, 10);
--! NOT_SUPPORTED: Color functions
