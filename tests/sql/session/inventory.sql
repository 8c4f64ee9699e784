-- Conditions on names spare the reading of other tables, and must not change the answer.
CREATE SCHEMA other;
CREATE TABLE apple (a int, b int) COMMENT 'round';
CREATE TABLE apricot (c int);
CREATE TABLE other.apple (d int);
CREATE VIEW banana AS SELECT 1 AS e;
SELECT table_schema, column_name FROM information_schema.columns WHERE table_name = 'apple';
--> default | a
--> default | b
--> other | d
SELECT column_name FROM system.jdbc.columns WHERE table_schem = 'default' AND table_name LIKE 'ap%t';
--> c
SELECT column_name FROM information_schema.columns WHERE table_name = 'banana' OR table_schema = 'other';
--> d
--> e
SELECT column_name FROM information_schema.columns WHERE length(table_name) = 7 AND table_schema <> 'information_schema';
--> c
SELECT column_name FROM information_schema.columns WHERE table_name = 'cherry';
--> (none)
WITH every AS (SELECT * FROM information_schema.columns)
SELECT one.column_name, two.column_name FROM every one, every two WHERE one.table_name = 'apricot' AND two.table_name = 'banana';
--> c | e
SELECT comment FROM system.metadata.table_comments WHERE schema_name = 'default' AND table_name = 'apple';
--> round
SELECT table_name FROM information_schema.views WHERE table_name IN ('apple', 'banana');
--> banana
