-- count(*), min and max need no scan where the manifests and the deletes tell them, and are right where they do not.
CREATE TABLE t (n bigint, word varchar, x double, day date, part integer) WITH (partitioning = ARRAY['part']);
SELECT count(*), min(n), max(word) FROM t;
--> 0 | NULL | NULL
INSERT INTO t VALUES (1, 'abcdefghijklmnopqrstuvwxyz', 0.5, NULL, 1), (5, 'b', -2.5, NULL, 1), (3, 'c', 1, NULL, 1),
                     (9, 'zyxwvutsrqponmlkjihgfedcba', nan(), NULL, 2), (7, 'm', -1, NULL, 2), (8, 'n', 3, NULL, 2);
SELECT count(*), min(n), max(n) FROM t;
--> 6 | 1 | 9
EXPLAIN SELECT count(*), min(n), max(n) FROM t;
--> Values  (about 1 row)
SELECT max(n), count(*) FROM t WHERE part = 1;
--> 5 | 3
SELECT max(n), count(*) FROM t WHERE n < 9;
--> 8 | 5

-- Bounds are cut to 16 characters, leave NaN out, and are absent if all is NULL.
SELECT min(word), max(word) FROM t;
--> abcdefghijklmnopqrstuvwxyz | zyxwvutsrqponmlkjihgfedcba
SELECT min(x), max(x), min(day) FROM t;
--> -2.5 | 3.0 | NULL
SELECT min(x) FROM t WHERE part = 1;
--> -2.5

-- A deleted row is still within its file's bounds.
DELETE FROM t WHERE n = 3;
EXPLAIN SELECT count(*), min(n), max(n) FROM t;
--> Values  (about 1 row)
SELECT count(*), min(n), max(n) FROM t;
--> 5 | 1 | 9
DELETE FROM t WHERE n IN (1, 9);
SELECT count(*), min(n), max(n) FROM t;
--> 3 | 5 | 8
SELECT min(n + 1), max(-n), count(*) FILTER (WHERE n > 5) FROM t;
--> 6 | -5 | 2
SELECT n FROM t WHERE n = (SELECT max(m) FROM (SELECT n AS m FROM t));
--> 8

-- Older files lack a new column.
ALTER TABLE t ADD COLUMN late integer;
INSERT INTO t (late) VALUES 4;
SELECT min(late), max(late), count(*) FROM t;
--> 4 | 4 | 4
