CREATE TABLE stock (id bigint NOT NULL, item varchar, price decimal(6, 2), seen timestamp(6));
INSERT INTO stock VALUES (1, 'bolt', 0.25, TIMESTAMP '2024-05-17 08:00:00'), (2, 'nut', 1, NULL);
--> 2
-- Columns may come in any order, and those left out are NULL.
INSERT INTO stock (item, id) VALUES ('rivet', 3);
INSERT INTO stock (id, price) SELECT id + 10, price * 1.5 FROM stock WHERE price IS NOT NULL;
--> 2
TABLE stock;
--> 1 | bolt | 0.25 | 2024-05-17 08:00:00.000000
--> 2 | nut | 1.00 | NULL
--> 3 | rivet | NULL | NULL
--> 11 | NULL | 0.38 | NULL
--> 12 | NULL | 1.50 | NULL

-- A statement does not see the rows that it inserts.
INSERT INTO stock SELECT * FROM stock;
--> 5

-- Neither an empty insert nor a failed one makes a snapshot or leaves a file.
INSERT INTO stock SELECT * FROM stock WHERE id < 0;
--> 0
INSERT INTO stock (id) VALUES 4, NULL;
--! CONSTRAINT_VIOLATION: id
INSERT INTO stock (item) VALUES 'washer';
--! CONSTRAINT_VIOLATION: id
INSERT INTO stock (id) SELECT 100 / (id - 12) FROM stock;
--! DIVISION_BY_ZERO
INSERT INTO stock (id, price) VALUES (4, 10000);
--! INVALID_CAST_ARGUMENT
INSERT INTO stock (id) VALUES 'four';
--! TYPE_MISMATCH
INSERT INTO stock VALUES (4, 'washer');
--! TYPE_MISMATCH
INSERT INTO stock (id, iten) VALUES (4, 'washer');
--! COLUMN_NOT_FOUND: Did you mean 'item'?
INSERT INTO stock (id, id) VALUES (4, 4);
--! DUPLICATE_COLUMN_NAME
SELECT count(*), (SELECT count(*) FROM "stock$snapshots") FROM stock;
--> 10 | 5
SET SESSION iceberg.remove_orphan_files_min_retention = '0s';
CALL system.remove_orphan_files('default.stock', now(), dry_run => true);
--> (none)

-- Each partition gets a file, whatever its value looks like.
CREATE TABLE sorted (label varchar, n int) WITH (partitioning = ARRAY['label']);
INSERT INTO sorted VALUES ('a/b', 1), ('', 2), (NULL, 3), ('null', 4), ('..', 5), ('a/b', 6), ('é=%20', 7);
SELECT partition.label, record_count FROM "sorted$files";
--> a/b | 2
-->  | 1
--> NULL | 1
--> null | 1
--> .. | 1
--> é=%20 | 1
SELECT n FROM sorted WHERE label IN ('null', 'é=%20') OR label IS NULL;
--> 3
--> 4
--> 7

-- Rows are stored by position, whatever their fields are called.
CREATE TABLE nested (point ROW(x bigint, y double), tags map(varchar, array(bigint)));
INSERT INTO nested VALUES (CAST(ROW(1, 2) AS ROW(y int, x int)), MAP(ARRAY['a'], ARRAY[ARRAY[1, NULL]])), (NULL, MAP());
TABLE nested;
--> {x=1, y=2.0} | {a=[1, NULL]}
--> NULL | {}
