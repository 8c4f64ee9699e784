SELECT * FROM read_csv('${data}/files/clean.csv') ORDER BY id;
--: id bigint | name varchar | price double | sold date | zip varchar
--> 1 | Lamp | 1234.5 | 2024-01-31 | 01234
--> 2 | Desk, oak | 0.25 | 2024-02-01 | 98765
--> 3 | NULL | NULL | NULL | NULL

-- The same table as spreadsheets save it. Each row of the clean file shows up once in each.
SELECT id, name, price, sold, zip, count(*)
FROM (
  SELECT id, name, price, sold, zip FROM read_csv('${data}/files/semicolons.csv')
  UNION ALL SELECT id, name, price, sold, zip FROM read_csv('${data}/files/title_and_tabs.csv')
  UNION ALL SELECT id, name, price, sold, zip FROM read_csv('${data}/files/spaced.csv')
  UNION ALL SELECT id, name, price, sold, zip FROM read_csv('${data}/files/quoted.csv'))
GROUP BY 1, 2, 3, 4, 5;
--> 1 | Lamp | 1234.5 | 2024-01-31 | 01234 | 4
--> 2 | Desk, oak | 0.25 | 2024-02-01 | 98765 | 4
--> 3 | NULL | NULL | NULL | NULL | 4

-- Several files line up by the names of their columns.
SELECT zip, count(*) FROM read_csv(ARRAY['${data}/files/clean.csv', '${data}/files/quot*.csv']) WHERE id = 1 GROUP BY 1;
--> 01234 | 2
SELECT * FROM read_csv(ARRAY['${data}/files/clean.csv', '${data}/files/late_fraction.csv']);
--! INVALID_FUNCTION_ARGUMENT: has other columns than

-- What could be read in two ways is refused, with the option that settles it.
SELECT * FROM read_csv('${data}/files/day_or_month.csv');
--! INVALID_FUNCTION_ARGUMENT: Cannot tell the day from the month in '01/02/2024' in column day
SELECT min(day) FROM read_csv('${data}/files/day_or_month.csv', date_order => 'dmy');
--> 2024-02-01
SELECT min(day) FROM read_csv('${data}/files/day_or_month.csv', date_order => 'mdy');
--> 2024-01-02

SELECT * FROM read_csv('${data}/files/point_or_thousands.csv');
--! INVALID_FUNCTION_ARGUMENT: decimal_separator
SELECT min(amount) FROM read_csv('${data}/files/point_or_thousands.csv', decimal_separator => ',');
--> 1234
SELECT min(amount) FROM read_csv('${data}/files/point_or_thousands.csv', decimal_separator => '.');
--> 1.234

SELECT * FROM read_csv('${data}/files/latin1.csv');
--! INVALID_FUNCTION_ARGUMENT: is not UTF-8 text
SELECT city FROM read_csv('${data}/files/latin1.csv', encoding => 'latin-1');
--> Tromsø

SELECT * FROM read_csv('${data}/files/no_header.csv');
--! INVALID_FUNCTION_ARGUMENT: may be a header or a row of data
SELECT sum(_col1) FROM read_csv('${data}/files/no_header.csv', header => false);
--> 31.0

-- A value past the sample is never rounded to fit.
SELECT sum(amount) FROM read_csv('${data}/files/late_fraction.csv', sample_rows => 2);
--! INVALID_CAST_ARGUMENT: '6.5' in column amount
SELECT max(amount) FROM read_csv('${data}/files/late_fraction.csv', text_columns => ARRAY['Amount']);
--: _col0 varchar
--> 6.5

SELECT * FROM read_csv('${data}/files/ragged.csv');
--! GENERIC_USER_ERROR: ragged.csv' has 3 cells where the table has 2
SELECT * FROM read_csv('${data}/files/open_quote.csv');
--! GENERIC_USER_ERROR: has a quote that is not closed
SELECT * FROM read_csv('${data}/files/missing*.csv');
--! NOT_FOUND: No file matches
SELECT * FROM read_csv('${data}/files/clean.csv', separator => ';');
--! INVALID_FUNCTION_ARGUMENT: read_csv has no option 'separator'
