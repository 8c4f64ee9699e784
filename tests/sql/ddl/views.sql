CREATE TABLE stock AS SELECT * FROM (VALUES (1, 'bolt'), (2, 'nut')) AS t (id, item);
CREATE VIEW newest COMMENT 'Last first' AS SELECT id, 'abc' AS code, INTERVAL '1' DAY AS wait
FROM stock ORDER BY id DESC;
SELECT array_agg(id) FROM (SELECT * FROM newest LIMIT 1);
--> [2]
SELECT * FROM newest WHERE id = 1;
--: id integer | code varchar(3) | wait interval day to second
--> 1 | abc | 1 00:00:00.000
SHOW CREATE VIEW newest;
--> CREATE VIEW iceberg.default.newest COMMENT 'Last first' SECURITY DEFINER AS
--> SELECT id, 'abc' AS code, INTERVAL '1' DAY AS wait
--> FROM stock ORDER BY id DESC
COMMENT ON COLUMN newest.code IS 'Three letters';
SHOW COLUMNS FROM newest LIKE 'code';
--> code | varchar(3) |  | Three letters

-- A view's names mean what they meant where it was made.
CREATE SCHEMA elsewhere;
USE elsewhere;
SELECT count(*) FROM default.newest;
--> 2
USE default;

CREATE VIEW newest AS SELECT 1 AS id;
--! TABLE_ALREADY_EXISTS
CREATE OR REPLACE VIEW stock AS SELECT 1 AS id;
--! TABLE_ALREADY_EXISTS
CREATE VIEW outer_view AS SELECT id FROM newest;
CREATE OR REPLACE VIEW newest AS SELECT id FROM outer_view;
--! VIEW_IS_RECURSIVE
CREATE OR REPLACE VIEW newest SECURITY INVOKER AS SELECT 7 AS id;
COMMENT ON VIEW newest IS 'Seven';
SHOW CREATE VIEW newest;
--> CREATE VIEW iceberg.default.newest COMMENT 'Seven' SECURITY INVOKER AS
--> SELECT 7 AS id
TABLE outer_view;
--> 7
CREATE VIEW unnamed AS SELECT 1;
--! MISSING_COLUMN_NAME

CREATE VIEW everything AS SELECT * FROM stock;
ALTER TABLE stock ADD COLUMN price double;
TABLE everything;
--! VIEW_IS_STALE

INSERT INTO newest VALUES 1;
--! NOT_SUPPORTED
DROP TABLE newest;
--! GENERIC_USER_ERROR: is a view
DROP VIEW stock;
--! GENERIC_USER_ERROR: is a table
ALTER VIEW outer_view RENAME TO wrapper;
DROP VIEW wrapper;
DROP VIEW wrapper;
--! TABLE_NOT_FOUND
DROP VIEW IF EXISTS wrapper;
