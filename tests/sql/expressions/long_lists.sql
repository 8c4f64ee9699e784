-- IN with 16 constants or more goes by a hash table. It must answer as a short list does.
CREATE TABLE t (n bigint, small integer, d decimal(30, 2), x double, word varchar, day date, id uuid);
INSERT INTO t VALUES (1, 1, 1.50, -0e0, 'a', DATE '2020-01-01', UUID '00000000-0000-0000-0000-000000000001');
INSERT INTO t VALUES (40, 40, 40, nan(), 'a word of over twelve bytes', DATE '2020-02-09', UUID 'ff000000-0000-0000-0000-000000000000');
INSERT INTO t VALUES (17, 17, 17, 17, 'a word of over twelve bytez', DATE '2020-01-17', NULL), (NULL, NULL, NULL, NULL, NULL, NULL, NULL);

SELECT n, n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 40, 40),
       n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, NULL),
       n NOT IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, NULL) FROM t;
--> 1 | true | true | false
--> 40 | true | NULL | NULL
--> 17 | false | NULL | NULL
--> NULL | NULL | NULL | NULL
SELECT n FROM t WHERE n IN (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, CAST('17' AS integer), 39 + 1, NULL);
--> 17
--> 40
SELECT n FROM t WHERE n NOT IN (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17);
--> 1
--> 40
SELECT n FROM t WHERE n NOT IN (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, NULL);
--> (none)
-- No row's bounds meet these lists.
SELECT count(*) FROM t WHERE n NOT IN (-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12, -13, -14, -15, -16);
--> 3
SELECT count(*) FROM t WHERE (n IN (-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12, -13, -14, -15, NULL)) IS NULL;
--> 4
SELECT n FROM t WHERE small IN (1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 17.0, 4294967297);
--> 17
SELECT n FROM t WHERE d IN (1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 17.01, 40);
--> 1
--> 40
SELECT n FROM t WHERE x IN (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, infinity());
--> 1
SELECT n FROM t WHERE x NOT IN (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17);
--> 40
SELECT n FROM t WHERE x IN (nan(), 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17);
--> 17
SELECT n FROM t WHERE word IN ('', 'A', 'a ', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'a word of over twelve bytes');
--> 40
SELECT n FROM t WHERE day IN ('2020-01-02', '2020-01-03', '2020-01-04', '2020-01-05', '2020-01-06', '2020-01-07',
    '2020-01-08', '2020-01-09', '2020-01-10', '2020-01-11', '2020-01-12', '2020-01-13', '2020-01-14', '2020-01-15',
    '2020-01-16', DATE '2020-01-17');
--> 17
SELECT n FROM t WHERE id IN (UUID 'ff000000-0000-0000-0000-000000000000', NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
--> 40
SELECT at IN (TIMESTAMP '2020-01-01 01:00 +01:00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    NULL, NULL, NULL, NULL) FROM (VALUES TIMESTAMP '2020-01-01 00:00 UTC', TIMESTAMP '2020-01-01 01:00 UTC') v (at);
--> true
--> NULL
SELECT filter(ARRAY[1, 16, 17], i -> i IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
--> [1, 16]
DELETE FROM t WHERE n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17);
--> 2
