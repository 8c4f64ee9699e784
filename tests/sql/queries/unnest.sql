CREATE TABLE posts AS SELECT * FROM (
  VALUES (1, ARRAY['x', NULL, 'y'], MAP(ARRAY['k'], ARRAY[7])), (2, ARRAY[], MAP()), (3, NULL, NULL)
) t(id, tags, counts);

SELECT * FROM UNNEST(ARRAY[5, 6], MAP(ARRAY['a'], ARRAY[1.5])) WITH ORDINALITY;
--: _col0 integer | _col1 varchar(1) | _col2 decimal(2,1) | _col3 bigint
--> 5 | a | 1.5 | 1
--> 6 | NULL | NULL | 2
SELECT id, tag, place FROM posts CROSS JOIN UNNEST(tags) WITH ORDINALITY u(tag, place);
--> 1 | NULL | 2
--> 1 | x | 1
--> 1 | y | 3
SELECT id, tag, name, n FROM posts, UNNEST(tags, counts) u(tag, name, n);
--> 1 | NULL | NULL | NULL
--> 1 | x | k | 7
--> 1 | y | NULL | NULL
SELECT id, tag, place FROM posts LEFT JOIN UNNEST(tags) WITH ORDINALITY u(tag, place) ON true;
--> 1 | NULL | 2
--> 1 | x | 1
--> 1 | y | 3
--> 2 | NULL | NULL
--> 3 | NULL | NULL
SELECT id, name, n FROM posts LEFT JOIN UNNEST(counts) u(name, n) ON true;
--> 1 | k | 7
--> 2 | NULL | NULL
--> 3 | NULL | NULL
SELECT id, tag FROM posts JOIN UNNEST(tags) u(tag) ON true WHERE tag > 'x';
--> 1 | y
SELECT a, b FROM posts, UNNEST(tags) x(a), UNNEST(tags) y(b) WHERE a < b;
--> x | y
SELECT n FROM UNNEST(ARRAY[ARRAY[1, 2], NULL, ARRAY[3]]) x(inner_array), UNNEST(inner_array) y(n);
--> 1
--> 2
--> 3
SELECT id, (SELECT count(tag) FROM UNNEST(tags) u(tag)) FROM posts;
--> 1 | 2
--> 2 | 0
--> 3 | 0
SELECT id FROM posts WHERE EXISTS (SELECT 1 FROM UNNEST(tags) u(tag) WHERE tag = 'y');
--> 1
SELECT count(*) FROM posts, UNNEST(tags);
--> 3
SELECT count(*), max(place) FROM UNNEST(shuffle(sequence(1, 5))) WITH ORDINALITY u(n, place);
--> 5 | 5

-- An array of rows gives a column for each field, under the field's name; a map's rows stay whole.
SELECT x, u.y FROM UNNEST(CAST(ARRAY[ROW(1, 'p'), NULL] AS array(row(x integer, y varchar)))) u;
--: x integer | y varchar
--> 1 | p
--> NULL | NULL
SELECT * FROM UNNEST(MAP(ARRAY[1], ARRAY[ROW(2, 3)])) u(k, v);
--: k integer | v row(integer, integer)
--> 1 | {2, 3}

SELECT * FROM UNNEST(1);
--! INVALID_FUNCTION_ARGUMENT
SELECT * FROM UNNEST(ARRAY[1]) u(a, b);
--! MISMATCHED_COLUMN_ALIASES
SELECT * FROM posts, UNNEST(array_agg(id));
--! EXPRESSION_NOT_SCALAR
