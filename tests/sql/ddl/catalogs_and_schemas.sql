SHOW CATALOGS;
--> iceberg
--> system
SHOW SCHEMAS;
--> default
--> information_schema

CREATE CATALOG lake USING iceberg;
CREATE CATALOG lake USING iceberg;
--! ALREADY_EXISTS
CREATE CATALOG IF NOT EXISTS lake USING iceberg;
CREATE CATALOG other USING hive;
--! NOT_SUPPORTED: 'iceberg'
SHOW SCHEMAS FROM lake;
--> information_schema
SHOW SCHEMAS FROM lakes;
--! CATALOG_NOT_FOUND: Did you mean 'lake'?

CREATE lake.sales;
--! SYNTAX_ERROR: CREATE SCHEMA lake.sales
CREATE SCHEMA lake.Sales;
CREATE SCHEMA lake.sales;
--! SCHEMA_ALREADY_EXISTS
CREATE SCHEMA IF NOT EXISTS lake.sales;
CREATE SCHEMA system;
--! NOT_SUPPORTED: reserved
USE lake.sale;
--! SCHEMA_NOT_FOUND: Did you mean 'sales'?
USE lake.sales;
SELECT current_catalog, current_schema;
--> lake | sales

CREATE TABLE orders AS SELECT 1 AS id;
CREATE VIEW order_ids AS SELECT id FROM orders;
SHOW TABLES;
--> order_ids
--> orders
SHOW TABLES LIKE 'order!_%' ESCAPE '!';
--> order_ids
SHOW TABLES FROM iceberg.default;
--> (none)
SELECT * FROM oders;
--! TABLE_NOT_FOUND: Did you mean 'orders'?
SELECT * FROM nowhere.orders;
--! SCHEMA_NOT_FOUND
SELECT * FROM a.b.c.d;
--! SYNTAX_ERROR

-- One statement reads one catalog and writes another.
CREATE TABLE iceberg.default.copied AS SELECT * FROM orders;
--> 1

-- A dropped catalog keeps its tables.
DROP CATALOG lake;
SELECT * FROM orders;
--! CATALOG_NOT_FOUND
DROP CATALOG IF EXISTS lake;
CREATE CATALOG lake USING iceberg;
SELECT * FROM orders;
--> 1

DROP SCHEMA sales;
--! SCHEMA_NOT_EMPTY
DROP SCHEMA sales CASCADE;
DROP SCHEMA sales;
--! SCHEMA_NOT_FOUND
DROP SCHEMA IF EXISTS sales;
CREATE SCHEMA sales;
UNDROP TABLE orders;
SELECT * FROM orders;
--> 1

CREATE SCHEMA placed WITH (location = '${dir}/placed');
SHOW CREATE SCHEMA placed;
--> CREATE SCHEMA lake.placed
--> WITH (
-->    location = 'file://${dir}/placed'
--> )
CREATE TABLE placed.t AS SELECT 1 AS a;
SELECT "$path" LIKE 'file://${dir}/placed/%' FROM placed.t;
--> true
CREATE SCHEMA odd WITH (colour = 'red');
--! INVALID_SCHEMA_PROPERTY
