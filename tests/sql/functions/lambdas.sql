SELECT transform(a, x -> x * k), filter(a, x -> x > k), reduce(a, k, (s, x) -> s + coalesce(x, 0), s -> -s)
FROM (VALUES (ARRAY[1, NULL, 3], 2), (ARRAY[], 5), (NULL, 1), (ARRAY[4], NULL)) t (a, k);
--> [2, NULL, 6] | [3] | -6
--> [] | [] | -5
--> NULL | NULL | NULL
--> [NULL] | [] | NULL
SELECT transform(ARRAY[1, 2], x -> transform(ARRAY[10, 20], y -> x + y + k)) FROM (VALUES 100, 200) t (k);
--> [[111, 121], [112, 122]]
--> [[211, 221], [212, 222]]
SELECT transform(ARRAY[1, 0], x -> try(6 / x)), transform(ARRAY[1], x -> NULL), transform(ARRAY[1, 2], x -> 'a');
--: _col0 array(integer) | _col1 array(unknown) | _col2 array(varchar(1))
--> [6, NULL] | [NULL] | [a, a]
SELECT transform(ARRAY[1, 0], x -> 6 / x);
--! DIVISION_BY_ZERO
SELECT try(transform(a, x -> 6 / x)) FROM (VALUES ARRAY[1, 0], ARRAY[2]) t (a);
--> NULL
--> [3]
SELECT reduce(filter(transform(sequence(1, 5000), x -> x * 2), x -> x % 3 = 0), BIGINT '0', (s, x) -> s + x, s -> s);
--> 8331666
SELECT cardinality(array_distinct(transform(sequence(1, 50), x -> uuid())));
--> 50
SELECT k, transform(array_agg(v), x -> x + k) FROM (VALUES (1, 10), (2, 20)) t (k, v) GROUP BY k;
--> 1 | [11]
--> 2 | [22]

-- The state takes the type that the lambda needs.
SELECT reduce(ARRAY[1e0], 0, (s, x) -> s + x, s -> s), reduce(ARRAY[1], NULL, (s, x) -> coalesce(s, 0) + x, s -> s),
       reduce(ARRAY['a', 'b'], '', (s, x) -> x || s, s -> length(s));
--: _col0 double | _col1 integer | _col2 bigint
--> 1.0 | 1 | 2

SELECT any_match(a, x -> x > 1), all_match(a, x -> x > 1), none_match(a, x -> x > 1)
FROM (VALUES ARRAY[2, NULL], ARRAY[0, NULL], ARRAY[0, 2], ARRAY[], NULL) t (a);
--> true | NULL | false
--> NULL | false | NULL
--> true | false | false
--> false | true | true
--> NULL | NULL | NULL
-- Elements after the one that decides are not tried.
SELECT any_match(a, x -> 1 / x > 0), all_match(a, x -> 1 / x < 0) FROM (VALUES ARRAY[1, 0], ARRAY[1]) t (a);
--> true | false
--> true | false
SELECT any_match(ARRAY[0, 1], x -> 1 / x > 0);
--! DIVISION_BY_ZERO

SELECT array_sort(ARRAY['bb', NULL, 'c', 'aa', 'd'],
                  (x, y) -> CAST(sign(coalesce(length(y), 9) - coalesce(length(x), 9)) AS integer));
--> [NULL, bb, aa, c, d]
SELECT array_sort(ARRAY[1, 5], (x, y) -> x - y);
--! INVALID_FUNCTION_ARGUMENT
SELECT array_sort(ARRAY[1, 5], (x, y) -> CAST(NULL AS integer));
--! INVALID_FUNCTION_ARGUMENT
SELECT cardinality(array_sort(sequence(1, 30), (x, y) -> -1));
--> 30

SELECT zip_with(a, ARRAY['x', 'y'], (n, s) -> (s, n)) FROM (VALUES ARRAY[1], ARRAY[1, 2, 3], NULL) t (a);
--> [{x, 1}, {y, NULL}]
--> [{x, 1}, {y, 2}, {NULL, 3}]
--> NULL

SELECT map_filter(m, (k, v) -> v > k), transform_keys(m, (k, v) -> k * 10), transform_values(m, (k, v) -> ARRAY[k, v])
FROM (VALUES MAP(ARRAY[1, 2, 3], ARRAY[5, NULL, 0]), MAP(), NULL) t (m);
--> {1=5} | {10=5, 20=NULL, 30=0} | {1=[1, 5], 2=[2, NULL], 3=[3, 0]}
--> {} | {} | {}
--> NULL | NULL | NULL
SELECT transform_keys(MAP(ARRAY[1, 2], ARRAY[1, 2]), (k, v) -> 0);
--! INVALID_FUNCTION_ARGUMENT
SELECT transform_keys(MAP(ARRAY[1], ARRAY[1]), (k, v) -> nullif(k, 1));
--! INVALID_FUNCTION_ARGUMENT
SELECT map_zip_with(MAP(ARRAY[1, 2], ARRAY['a', 'b']), m, (k, x, y) -> (k, x, y))
FROM (VALUES MAP(ARRAY[3, 1], ARRAY[true, false]), NULL) t (m);
--> {1={1, a, false}, 2={2, b, NULL}, 3={3, NULL, true}}
--> NULL

-- A lambda's result may widen the state, but is not itself widened.
SELECT reduce(ARRAY[1.5e0, 2e0], 0, (s, x) -> s + x, s -> s);
--> 3.5
SELECT reduce(ARRAY[1, 2], BIGINT '0', (s, x) -> x, s -> s);
--! FUNCTION_NOT_FOUND: The lambda gives integer where bigint is needed

-- Lambdas run over the elements of many rows at once. Row n has the numbers 1 to n % 40, or 5,000 of them, or NULL.
CREATE TABLE lists AS
SELECT n, size, IF(n % 11 = 0, NULL, slice(sequence(1, 5000), 1, size)) AS a
FROM (SELECT n, IF(n % 1000 = 1, 5000, n % 40) AS size FROM UNNEST(sequence(1, 3000)) AS t (n));

SELECT count_if(transform(a, x -> x + n) = slice(sequence(n + 1, n + 5000), 1, size)),
       count_if(filter(a, x -> x <= n % 7) = slice(a, 1, n % 7)),
       count_if(reduce(a, n, (sum, x) -> sum + x, sum -> sum - n) = size * (size + 1) / 2),
       count_if(reduce(a, ARRAY[BIGINT '0'], (last, x) -> ARRAY[x], last -> last[1]) = size),
       count_if(any_match(a, x -> x = n % 13) = (n % 13 BETWEEN 1 AND size)),
       count_if(all_match(a, x -> IF(x < 9, true)) IS NOT DISTINCT FROM IF(a IS NOT NULL AND size < 9, true)) - 272,
       count_if(any_match(a, x -> 1 / (2 - x) = 1) = (size > 0))
FROM lists;
--> 2728 | 2728 | 2728 | 2728 | 2728 | 2728 | 2728

SELECT count_if(flatten(transform(a, x -> filter(ARRAY[x, -x, n], y -> y < 0))) = transform(a, x -> -x)),
       count_if(transform_values(m, (k, v) -> format('%s of row %s', v, n)) =
                map(a, zip_with(a, a, (x, y) -> format('%s of row %s', -y, n)))),
       count_if(map_filter(m, (k, v) -> k - v <= 2 * (n % 5)) = map(few, transform(few, x -> -x))),
       count_if((try(transform(a, x -> 1 / (30 - x))) IS NULL) = (a IS NULL OR size >= 30)) - 272
FROM (SELECT *, map(a, transform(a, x -> -x)) AS m, slice(a, 1, n % 5) AS few FROM lists);
--> 2728 | 2728 | 2728 | 2728

-- Sets of more elements than are searched one by one.
SELECT count_if(array_distinct(a || reverse(a)) = a),
       count_if((cardinality(array_except(a, slice(a, 2, 20))) < 2) = (size < 22))
FROM lists;
--> 2728 | 2728
