-- Skipping files by their bounds must never lose a row.
CREATE TABLE odd (x double, word varchar, n int);
INSERT INTO odd VALUES (1, 'abcdefghijklmnopqrstuvwxyz', NULL), (nan(), 'abcdefghijklmnopz', NULL);
INSERT INTO odd VALUES (-0e0, U&'\+10FFFF\+10FFFF', 1);
INSERT INTO odd VALUES (infinity(), '', 1), (NULL, NULL, 2);
SELECT x FROM odd WHERE x <> 1;
--> NaN
--> -0.0
--> Infinity
SELECT x FROM odd WHERE x > 1;
--> Infinity
SELECT x FROM odd WHERE NOT (x <= 1);
--> NaN
--> Infinity
SELECT x FROM odd WHERE x >= 0 AND x < 1;
--> -0.0
SELECT x FROM odd WHERE x IS NOT DISTINCT FROM nan();
--> NaN
SELECT x FROM odd ORDER BY x DESC LIMIT 1;
--> NaN

-- Bounds are cut to 16 characters.
SELECT x FROM odd WHERE word = 'abcdefghijklmnopz';
--> NaN
SELECT x FROM odd WHERE word > 'abcdefghijklmnopr' AND word < 'b';
--> NaN
SELECT x FROM odd WHERE word LIKE 'abcdefghijklmnopqr%';
--> 1.0
SELECT max(word) FROM odd WHERE n IS NULL;
--> abcdefghijklmnopz
SELECT x FROM odd WHERE word > 'z';
--> -0.0

SELECT count(*), count(n), min(n), max(n) FROM odd;
--> 5 | 3 | 1 | 2
SELECT count(*) FROM odd WHERE n IS DISTINCT FROM 1;
--> 3
SELECT count(*) FROM odd WHERE n NOT IN (1, NULL);
--> 0
SELECT count(*) FROM odd WHERE n = 2 OR x = 1;
--> 2

-- A join's build side prunes the other side, but not of rows that NULL or an outer join keeps.
CREATE TABLE keys (n int);
INSERT INTO keys VALUES 2, NULL;
SELECT count(*) FROM odd JOIN keys USING (n);
--> 1
SELECT count(*) FROM odd JOIN keys ON odd.n IS NOT DISTINCT FROM keys.n;
--> 3
SELECT count(*) FROM odd LEFT JOIN keys USING (n);
--> 5
SELECT count(*) FROM odd WHERE NOT EXISTS (SELECT 1 FROM keys WHERE keys.n = odd.n);
--> 4

-- Bounds still count deleted rows, and a filter that can fail never meets one.
CREATE TABLE gaps (n int);
INSERT INTO gaps VALUES 0, 5, 10;
DELETE FROM gaps WHERE n <> 5;
SELECT count(*), min(n), max(n) FROM gaps;
--> 1 | 5 | 5
SELECT n FROM gaps WHERE 10 / n = 2;
--> 5

-- Large files are streamed the first time and cached the second, and read from the cache the third.
CREATE TABLE big WITH (sorted_by = ARRAY['id']) AS
SELECT a * 1000 + b AS id, 'kind ' || CAST(b % 7 AS varchar) AS kind, nullif(b % 3, 0) AS third
FROM UNNEST(sequence(0, 299)) AS x (a), UNNEST(sequence(0, 999)) AS y (b);
DELETE FROM big WHERE id % 1000 = 7 AND id > 200000;
--> 100
CREATE VIEW picked AS SELECT count(*) AS n, count(third) AS thirds, min(id) AS low FROM big
WHERE id >= 299000 AND kind = 'kind 0';
TABLE picked;
--> 142 | 94 | 299000
TABLE picked;
--> 142 | 94 | 299000
TABLE picked;
--> 142 | 94 | 299000
SELECT id FROM big WHERE id % 1000 < 8 ORDER BY id DESC LIMIT 2;
--> 299006
--> 299005
SELECT count(*) FROM big WHERE id IN (SELECT n * 125000 + 7 FROM keys UNION ALL SELECT 7);
--> 1
