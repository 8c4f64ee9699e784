CREATE TABLE t (a int, b varchar, c date);
CREATE VIEW v AS SELECT a, CAST(b AS varchar(3)) AS short FROM t;

PREPARE p FROM SELECT ?, ? + 1.5e0 FROM t WHERE a = ? AND c BETWEEN ? AND ? AND b IN (?, 'x') AND ? OFFSET ? LIMIT ?;
DESCRIBE INPUT p;
--> 0 | unknown
--> 1 | double
--> 2 | integer
--> 3 | date
--> 4 | date
--> 5 | varchar
--> 6 | boolean
--> 7 | bigint
--> 8 | bigint
PREPARE p FROM UPDATE t SET a = ? WHERE b = ?;
DESCRIBE INPUT p;
--> 0 | integer
--> 1 | varchar
DESCRIBE OUTPUT p;
--> rows |  |  |  | bigint | 8 | false

PREPARE p FROM WITH w AS (SELECT a AS z FROM t) SELECT z, short AS s, z + 1, CAST(1 AS decimal(25, 2)) FROM w, v ORDER BY 1;
DESCRIBE OUTPUT p;
--> z | iceberg | default | t | integer | 4 | false
--> s | iceberg | default | v | varchar(3) | 0 | true
--> _col2 |  |  |  | integer | 4 | false
--> _col3 |  |  |  | decimal(25,2) | 16 | false
PREPARE p FROM SELECT c, count(*) FROM t GROUP BY c;
DESCRIBE OUTPUT p;
--> c | iceberg | default | t | date | 4 | false
--> _col1 |  |  |  | bigint | 8 | false
PREPARE p FROM SHOW TABLES;
DESCRIBE OUTPUT p;
--> Table |  |  |  | varchar | 0 | false

-- Nothing is run.
PREPARE p FROM CREATE TABLE u AS SELECT a FROM t WHERE c = ?;
DESCRIBE INPUT p;
--> 0 | date
DESCRIBE OUTPUT p;
--> rows |  |  |  | bigint | 8 | false
PREPARE p FROM DROP VIEW v;
DESCRIBE OUTPUT p;
--> (none)
SHOW TABLES;
--> t
--> v

-- The system's tables list themselves, and a view's columns as DESCRIBE does.
SELECT data_type FROM information_schema.columns WHERE column_name = 'short';
--> varchar(3)
SELECT table_catalog, table_type FROM information_schema.tables WHERE table_name = 'schemata';
--> iceberg | BASE TABLE
SELECT table_cat, table_schem, type_name FROM system.jdbc.columns WHERE column_name = 'query_id';
--> system | runtime | varchar
SELECT table_schem FROM system.jdbc.schemas WHERE table_catalog = 'system' ORDER BY 1;
--> information_schema
--> jdbc
--> metadata
--> runtime
SELECT count(*) FROM system.information_schema.table_privileges;
--> 0
