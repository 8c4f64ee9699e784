CREATE TABLE trips AS SELECT * FROM (
  VALUES ('bus', 'north', 3), ('bus', 'north', 4), ('bus', 'south', 10), ('tram', 'north', 20), ('tram', NULL, NULL)
) t(mode, zone, km);

SELECT mode, zone, count(*), count(km), sum(km) FROM trips GROUP BY mode, 2;
--: mode varchar | zone varchar | _col2 bigint | _col3 bigint | _col4 bigint
--> bus | north | 2 | 2 | 7
--> bus | south | 1 | 1 | 10
--> tram | NULL | 1 | 0 | NULL
--> tram | north | 1 | 1 | 20
SELECT km / 10 + 1, count(*) FROM trips GROUP BY km / 10;
--> 1 | 2
--> 2 | 1
--> 3 | 1
--> NULL | 1
SELECT upper(t.mode) FROM trips t GROUP BY mode HAVING max(km) > 10;
--> TRAM
SELECT count(DISTINCT zone), sum(km) FILTER (WHERE mode = 'bus'), array_agg(km ORDER BY km DESC) FROM trips;
--> 2 | 17 | [20, 10, 4, 3, NULL]
SELECT mode FROM trips GROUP BY mode ORDER BY sum(km) DESC;
--> tram
--> bus
SELECT DISTINCT count(*) FROM trips GROUP BY mode, zone;
--> 1
--> 2
SELECT r.x, count(*) FROM (SELECT CAST(ROW(mode, km) AS ROW(x varchar, y int)) AS r FROM trips) GROUP BY r.x;
--> bus | 3
--> tram | 2
SELECT sum(km), upper(mode) FROM trips GROUP BY AUTO;
--> 17 | BUS
--> 20 | TRAM

-- Without keys there is one group, even of no rows.
SELECT count(*), sum(km) FROM trips WHERE false;
--> 0 | NULL
SELECT count(*) FROM trips WHERE false GROUP BY mode;
--> (none)
SELECT count(*) FROM trips WHERE false GROUP BY 'constant';
--> (none)
SELECT 'one' FROM trips GROUP BY ();
--> one
SELECT 'one' FROM trips HAVING true;
--> one
SELECT 'one' FROM trips ORDER BY count(*);
--> one
SELECT count(*) FROM trips HAVING count(*) > 5;
--> (none)

-- Grouping sets. GROUPING() tells a key that is left out from one that is NULL.
SELECT mode, zone, grouping(mode, zone), sum(km) FROM trips GROUP BY ROLLUP (mode, zone);
--: mode varchar | zone varchar | _col2 integer | _col3 bigint
--> NULL | NULL | 3 | 37
--> bus | NULL | 1 | 17
--> bus | north | 0 | 7
--> bus | south | 0 | 10
--> tram | NULL | 0 | NULL
--> tram | NULL | 1 | 20
--> tram | north | 0 | 20
SELECT grouping(zone, mode), count(*) FROM trips WHERE km = 3 GROUP BY CUBE (mode, zone);
--> 0 | 1
--> 1 | 1
--> 2 | 1
--> 3 | 1
SELECT mode, zone, count(*) FROM trips WHERE mode = 'bus' GROUP BY mode, GROUPING SETS ((zone), ());
--> bus | NULL | 3
--> bus | north | 2
--> bus | south | 1
SELECT mode, zone, count(*) FROM trips WHERE km < 5 GROUP BY ROLLUP ((mode, zone));
--> NULL | NULL | 2
--> bus | north | 2
SELECT mode, count(*) FROM trips GROUP BY GROUPING SETS (mode, mode);
--> bus | 3
--> bus | 3
--> tram | 2
--> tram | 2
SELECT mode, count(*) FROM trips GROUP BY DISTINCT ROLLUP (mode), ROLLUP (mode);
--> NULL | 5
--> bus | 3
--> tram | 2
SELECT 'one', count(*) FROM trips GROUP BY GROUPING SETS ((), ());
--> one | 5
--> one | 5
SELECT mode, count(*) FROM trips WHERE false GROUP BY ROLLUP (mode);
--> NULL | 0
SELECT mode, max(mode), coalesce(mode, 'all') FROM trips GROUP BY ROLLUP (mode) HAVING mode IS NULL;
--> NULL | tram | all
SELECT mode AS m FROM trips GROUP BY ROLLUP (mode) ORDER BY grouping(mode) DESC, m;
--> NULL
--> bus
--> tram
SELECT km, grouping(km), count(*) FROM trips WHERE km < 5 GROUP BY ROLLUP (km), km % 1;
--> 3 | 0 | 1
--> 4 | 0 | 1
--> NULL | 1 | 2

SELECT mode, km FROM trips GROUP BY mode;
--! EXPRESSION_NOT_AGGREGATE: 'km' must be an aggregate expression or appear in GROUP BY clause
SELECT * FROM trips GROUP BY mode;
--! EXPRESSION_NOT_AGGREGATE
SELECT km + 2 FROM trips GROUP BY km + 1;
--! EXPRESSION_NOT_AGGREGATE
SELECT mode FROM trips GROUP BY mode HAVING km > 1;
--! EXPRESSION_NOT_AGGREGATE
SELECT mode FROM trips GROUP BY mode ORDER BY km;
--! EXPRESSION_NOT_AGGREGATE
SELECT mode AS m FROM trips GROUP BY m;
--! COLUMN_NOT_FOUND
SELECT mode FROM trips GROUP BY 2;
--! INVALID_COLUMN_REFERENCE
SELECT count(*) FROM trips GROUP BY 1;
--! EXPRESSION_NOT_SCALAR
SELECT mode FROM trips WHERE count(*) > 1;
--! EXPRESSION_NOT_SCALAR
SELECT sum(count(*)) FROM trips;
--! NESTED_AGGREGATION
SELECT grouping(zone) FROM trips GROUP BY mode;
--! INVALID_ARGUMENTS
SELECT grouping(mode) FROM trips;
--! MISSING_GROUP_BY
SELECT 1 FROM trips GROUP BY ROLLUP (km + 1);
--! INVALID_COLUMN_REFERENCE
SELECT abs(DISTINCT km) FROM trips;
--! FUNCTION_NOT_AGGREGATE
SELECT array_agg(DISTINCT km ORDER BY mode) FROM trips;
--! EXPRESSION_NOT_IN_DISTINCT
SELECT 1 FROM trips GROUP BY CUBE (mode, zone, km), CUBE (mode, zone, km), CUBE (mode, zone, km), CUBE (mode, zone, km);
--! TOO_MANY_GROUPING_SETS
