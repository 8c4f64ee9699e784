SELECT * FROM TABLE(sequence(stop => 2));
--: sequential_number bigint
--> 0
--> 1
--> 2
SELECT * FROM TABLE(sequence(5, 0, -2));
--> 1
--> 3
--> 5
SELECT count(*), sum(n) FROM TABLE(sequence(start => 1, stop => 100000)) t(n);
--> 100000 | 5000050000
SELECT * FROM TABLE(sequence(9223372036854775806, 9223372036854775807, 5));
--> 9223372036854775806
SELECT * FROM TABLE(sequence(5, 1));
--! INVALID_FUNCTION_ARGUMENT
SELECT * FROM TABLE(sequence(start => 1));
--! MISSING_ARGUMENT
SELECT * FROM TABLE(sequence(stpo => 1));
--! INVALID_FUNCTION_ARGUMENT: Did you mean 'stop'?

CREATE TABLE t AS SELECT 1 AS a, 2 AS b, 3 AS c;
SELECT * FROM TABLE(exclude_columns(input => TABLE(t), columns => DESCRIPTOR(b)));
--: a integer | c integer
--> 1 | 3
SELECT * FROM TABLE(exclude_columns(TABLE(SELECT *, a + b AS d FROM t), DESCRIPTOR(a, B)));
--> 3 | 3
SELECT * FROM TABLE(exclude_columns(TABLE(t), DESCRIPTOR(z)));
--! INVALID_FUNCTION_ARGUMENT
SELECT * FROM TABLE(exclude_columns(TABLE(t), DESCRIPTOR(a, b, c)));
--! INVALID_FUNCTION_ARGUMENT
