-- AND, OR and NOT have three values.
SELECT a, b, a AND b, a OR b, NOT a FROM (VALUES true, false, NULL) x(a), (VALUES false, NULL) y(b);
--> NULL | NULL | NULL | NULL | NULL
--> NULL | false | false | NULL | NULL
--> false | NULL | false | NULL | true
--> false | false | false | false | true
--> true | NULL | NULL | true | false
--> true | false | false | true | false
SELECT n, n BETWEEN 1 AND 2, n NOT BETWEEN NULL AND 2, n IN (1, NULL), n NOT IN (1, 2), n IS DISTINCT FROM 1
FROM (VALUES 1, 3, NULL) t(n);
--> 1 | true | NULL | true | false | false
--> 3 | false | true | NULL | true | true
--> NULL | NULL | NULL | NULL | NULL | true
SELECT (1, 2) < (1, 3), (1, NULL) = (2, 2), (1, NULL) = (1, 2), (1, 2) IN ((0, 0), (1, 2));
--> true | false | NULL | true

SELECT n, CASE n WHEN 1 THEN 'one' WHEN 2.0 THEN 'two' WHEN NULL THEN 'never' END,
       CASE WHEN n > 1 THEN 1.5 WHEN n > 0 THEN 10 ELSE 0 END, IF(n = 1, 'yes'), nullif(n, 2.0), coalesce(n, 0e0)
FROM (VALUES 1, 2, NULL) t(n);
--: n integer | _col1 varchar(5) | _col2 decimal(11,1) | _col3 varchar(3) | _col4 integer | _col5 double
--> 1 | one | 10.0 | yes | 1 | 1.0
--> 2 | two | 1.5 | NULL | NULL | 2.0
--> NULL | NULL | 0.0 | NULL | NULL | 0.0

-- A branch that is not taken raises no error.
SELECT CASE WHEN n = 0 THEN 0 ELSE 6 / n END, IF(n <> 0, 6 / n), coalesce(n, 1 / 0), n = 0 OR 6 / n = 2, TRY(6 / n)
FROM (VALUES 0, 3) t(n);
--> 0 | NULL | 0 | true | NULL
--> 2 | 2 | 3 | true | 2
SELECT n FROM (VALUES 0, 3) t(n) WHERE n <> 0 AND 6 / n = 2;
--> 3
SELECT 1 / 0 FROM (VALUES 1) t(n) WHERE n = 2;
--> (none)
WITH numbers AS (SELECT CAST(v AS integer) AS n FROM (VALUES ('number', '1'), ('word', 'a')) t(k, v) WHERE k = 'number')
SELECT n FROM numbers WHERE n > 0;
--> 1

-- The operand is computed once.
SELECT count(*) FROM UNNEST(sequence(1, 200)) WHERE CASE random(2) WHEN 0 THEN false WHEN 1 THEN false ELSE true END;
--> 0

-- Precedence.
SELECT 2 + 3 * 4, -2 * -3, 7 - 2 - 1, 7 % 4 * 2, NOT 1 = 2, true OR true AND false, 'a' || 'b' LIKE 'a_';
--> 14 | 6 | 4 | 6 | true | true | true

SELECT CASE WHEN 1 THEN 2 END;
--! TYPE_MISMATCH
SELECT CASE 1 WHEN 'a' THEN 2 END;
--! TYPE_MISMATCH
SELECT CASE WHEN true THEN 1 ELSE 'a' END;
--! TYPE_MISMATCH
SELECT 1 AND true;
--! TYPE_MISMATCH
SELECT 1 WHERE 'yes';
--! TYPE_MISMATCH
SELECT 1 = 1 = true;
--! SYNTAX_ERROR
