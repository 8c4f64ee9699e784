-- Every primitive type comes back from its file as it went in, at both ends of its range.
CREATE TABLE numbers (id int, b boolean, i int, l bigint, f real, d double,
                      tiny decimal(3, 1), small decimal(9, 2), medium decimal(18, 0), odd decimal(20, 3), huge decimal(38, 10));
INSERT INTO numbers VALUES
  (1, false, -2147483648, -9223372036854775808, -infinity(), -0e0,
   -99.9, -9999999.99, -999999999999999999, -99999999999999999.999, -9999999999999999999999999999.9999999999),
  (2, true, 2147483647, 9223372036854775807, 1.5, nan(),
   99.9, 9999999.99, 999999999999999999, 99999999999999999.999, 9999999999999999999999999999.9999999999);
INSERT INTO numbers (id) VALUES 3;
SELECT id, b, i, l, f, d FROM numbers;
--> 1 | false | -2147483648 | -9223372036854775808 | -Infinity | -0.0
--> 2 | true | 2147483647 | 9223372036854775807 | 1.5 | NaN
--> 3 | NULL | NULL | NULL | NULL | NULL
SELECT tiny, small, medium, odd, huge FROM numbers;
--> -99.9 | -9999999.99 | -999999999999999999 | -99999999999999999.999 | -9999999999999999999999999999.9999999999
--> 99.9 | 9999999.99 | 999999999999999999 | 99999999999999999.999 | 9999999999999999999999999999.9999999999
--> NULL | NULL | NULL | NULL | NULL

CREATE TABLE others (day date, clock time, local timestamp, instant timestamp with time zone, text varchar, id uuid,
                     bytes varbinary);
INSERT INTO others VALUES
  (DATE '0001-01-01', TIME '00:00:00', TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP '2024-01-01 03:00 +09:00', '',
   UUID '00000000-0000-0000-0000-000000000001', X''),
  (DATE '9999-12-31', TIME '23:59:59.999999', TIMESTAMP '9999-12-31 23:59:59', TIMESTAMP '1900-01-01 00:00 UTC',
   'år för år på sjöns botten', UUID 'ffffffff-0000-0000-0000-0000000000fe', X'00ff80');
SELECT day, clock, local, instant FROM others;
--> 0001-01-01 | 00:00:00.000000 | 1969-12-31 23:59:59.999999 | 2023-12-31 18:00:00.000000 UTC
--> 9999-12-31 | 23:59:59.999999 | 9999-12-31 23:59:59.000000 | 1900-01-01 00:00:00.000000 UTC
SELECT id, text, length(bytes), to_hex(bytes) || '.' FROM others;
--> 00000000-0000-0000-0000-000000000001 |  | 0 | .
--> ffffffff-0000-0000-0000-0000000000fe | år för år på sjöns botten | 3 | 00FF80.

-- NULL, empty and full are told apart at every depth.
CREATE TABLE nested (id int, v array(row(tags map(varchar, array(int)), inner_row row(n bigint))));
INSERT INTO nested VALUES
  (1, NULL), (2, ARRAY[]), (3, ARRAY[NULL]), (4, ARRAY[ROW(NULL, NULL)]), (5, ARRAY[ROW(MAP(), ROW(NULL))]),
  (6, ARRAY[ROW(MAP(ARRAY['a', 'b', 'c'], ARRAY[NULL, ARRAY[], ARRAY[1, NULL]]), ROW(7)), NULL]);
CREATE TABLE copied AS SELECT * FROM nested WHERE id <> 4;
SELECT * FROM copied UNION ALL SELECT * FROM nested WHERE id = 4;
--> 1 | NULL
--> 2 | []
--> 3 | [NULL]
--> 4 | [{tags=NULL, inner_row=NULL}]
--> 5 | [{tags={}, inner_row={n=NULL}}]
--> 6 | [{tags={a=NULL, b=[], c=[1, NULL]}, inner_row={n=7}}, NULL]

-- Names that Parquet's readers would stumble on.
CREATE TABLE names ("a.b" int, "a b" int, a_x2Eb int, "1" row("é" int));
INSERT INTO names VALUES (1, 2, 3, ROW(4));
SELECT "a.b", "a b", a_x2Eb, "1"."é" FROM names;
--> 1 | 2 | 3 | 4

CREATE TABLE strict (id int NOT NULL, note varchar);
INSERT INTO strict VALUES (1, 'kept');
INSERT INTO strict VALUES (2, 'lost'), (NULL, 'lost');
--! CONSTRAINT_VIOLATION: NOT NULL column: id
UPDATE strict SET id = nullif(id, 1);
--! INVALID_ARGUMENTS: NOT NULL column: id
TABLE strict;
--> 1 | kept
