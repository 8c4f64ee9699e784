SELECT MAP(), MAP(ARRAY[1, 2], ARRAY['a', NULL]), MAP(NULL, ARRAY[1]), map_from_entries(ARRAY[('k', 1.5)]);
--: _col0 map(unknown, unknown) | _col1 map(integer, varchar(1)) | _col2 map(unknown, integer) | _col3 map(varchar(1), decimal(2,1))
--> {} | {1=a, 2=NULL} | NULL | {k=1.5}
SELECT MAP(ARRAY[1], ARRAY[1, 2]);
--! INVALID_FUNCTION_ARGUMENT
SELECT MAP(ARRAY[k], ARRAY[1]) FROM (VALUES 1, NULL) t (k);
--! INVALID_FUNCTION_ARGUMENT
SELECT MAP(ARRAY[ARRAY[1, NULL]], ARRAY[1]);
--! INVALID_FUNCTION_ARGUMENT
SELECT MAP(ARRAY[0e0, -0e0], ARRAY[1, 2]);
--! INVALID_FUNCTION_ARGUMENT
SELECT map_from_entries(ARRAY[(1, 2), (1, 2)]);
--! INVALID_FUNCTION_ARGUMENT
SELECT map_from_entries(ARRAY[(1, 2), NULL]);
--! INVALID_FUNCTION_ARGUMENT
SELECT multimap_from_entries(ARRAY[(1, 'a'), (2, NULL), (1, 'a')]), multimap_from_entries(ARRAY[]);
--> {1=[a, a], 2=[NULL]} | {}
SELECT multimap_from_entries(ARRAY[(NULL, 1)]);
--! INVALID_FUNCTION_ARGUMENT

-- A subscript's key must be there, though its value may be NULL.
SELECT m[k], element_at(m, k), element_at(m, 'z'), cardinality(m), map_keys(m), map_values(m), map_entries(m)
FROM (VALUES (MAP(ARRAY['b', 'a'], ARRAY[1, 2]), 'a'), (MAP(ARRAY['a'], ARRAY[NULL]), 'a'), (NULL, 'a'),
             (MAP(), NULL)) t (m, k);
--> 2 | 2 | NULL | 2 | [b, a] | [1, 2] | [{b, 1}, {a, 2}]
--> NULL | NULL | NULL | 1 | [a] | [NULL] | [{a, NULL}]
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | 0 | [] | [] | []
SELECT m[2] FROM (VALUES MAP(ARRAY[2], ARRAY[1]), MAP(ARRAY[1], ARRAY[1])) t (m);
--! INVALID_FUNCTION_ARGUMENT
SELECT try(m[2]), m[1][1] FROM (VALUES MAP(ARRAY[1, 2], ARRAY[ARRAY[7], ARRAY[8]]), MAP(ARRAY[1], ARRAY[NULL])) t (m);
--> [8] | 7
--> NULL | NULL
SELECT element_at(MAP(ARRAY[0e0, nan()], ARRAY[1, 2]), k) FROM (VALUES -0e0, nan(), 1e0) t (k);
--> 1
--> NULL
--> NULL
SELECT MAP(ARRAY[(1, 'a')], ARRAY[5])[(1, 'a')], MAP(ARRAY[1], ARRAY[6])[1.0], element_at(MAP(), 1),
       MAP(ARRAY[TIMESTAMP '2020-01-01 01:00:00 +01:00'], ARRAY[7])[TIMESTAMP '2020-01-01 00:00:00 UTC'];
--> 5 | 6 | NULL | 7
SELECT MAP(ARRAY[1], ARRAY[1])['a'];
--! TYPE_MISMATCH

SELECT map_entries(map_concat(MAP(ARRAY[1, 2], ARRAY['a', 'b']), m, MAP()))
FROM (VALUES MAP(ARRAY[3, 1], ARRAY['c', NULL]), NULL) t (m);
--> [{3, c}, {1, NULL}, {2, b}]
--> NULL
SELECT map_concat(MAP());
--! INVALID_FUNCTION_ARGUMENT
