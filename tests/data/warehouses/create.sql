-- A little of everything that a warehouse keeps. tests/python/warehouses.py says what it must read as.

-- Format version 2: position deletes, refs, a merge, a rollback and a changed schema.
CREATE TABLE stock (id int, site varchar, count bigint) WITH (partitioning = ARRAY['site']);
INSERT INTO stock VALUES (1, 'north', 10), (2, 'north', 20), (3, 'north', 30), (4, 'Süd/2', 40), (5, 'Süd/2', 50);
ALTER TABLE stock CREATE TAG 'opening';
DELETE FROM stock WHERE id = 1;
ALTER TABLE stock CREATE BRANCH 'recount';
UPDATE stock@recount SET count = 41 WHERE id = 4;
INSERT INTO stock VALUES (6, 'north', 60);
ALTER TABLE stock MERGE BRANCH 'recount';
DELETE FROM stock@recount WHERE id = 2;
ALTER TABLE stock ADD COLUMN note varchar;
ALTER TABLE stock CREATE TAG 'closing';
DELETE FROM stock WHERE id = 3;
ALTER TABLE stock EXECUTE set_current_snapshot(ref => 'closing');

-- Format version 3: deletion vectors, row lineage, nested types and gzipped metadata, in a folder of its own.
CREATE TABLE readings (id int, taken timestamp(6), tags array(varchar), price decimal(10, 2))
WITH (format_version = 3, location = '/srv/warehouse/elsewhere/readings',
      extra_properties = MAP(ARRAY['write.metadata.compression-codec', 'write.data.path'],
                             ARRAY['gzip', '/srv/warehouse/elsewhere/rows']));
INSERT INTO readings VALUES (1, TIMESTAMP '2024-01-31 10:00:00.000001', ARRAY['a', 'b'], 1.25),
                            (2, TIMESTAMP '2024-02-29 11:00:00', ARRAY[], 2.50), (3, NULL, NULL, NULL);
DELETE FROM readings WHERE id = 2;
UPDATE readings SET price = 9.99 WHERE id = 3;

CREATE VIEW totals AS SELECT site, sum(count) AS total FROM stock GROUP BY site;

-- Large enough to have statistics, and compacted and expired.
CREATE SCHEMA archive WITH (location = '/srv/warehouse/old things');
CREATE TABLE archive.numbers AS SELECT n % 10 AS digit FROM UNNEST(sequence(1, 2000)) t (n);
DELETE FROM archive.numbers WHERE digit = 0;
ALTER TABLE archive.numbers EXECUTE optimize;
SET SESSION iceberg.expire_snapshots_min_retention = '0s';
ALTER TABLE archive.numbers EXECUTE expire_snapshots(retention_threshold => '0s');

CREATE TABLE mistake AS SELECT * FROM (VALUES 1, 2, 3) t (n);
DELETE FROM mistake WHERE n = 2;
DROP TABLE mistake;

CREATE CATALOG second USING iceberg WITH ("iceberg.jdbc-catalog.default-warehouse-dir" = '/srv/warehouse/second lake');
CREATE SCHEMA second.notes;
CREATE TABLE second.notes.memo AS SELECT 'kept' AS word;

CREATE USER reader;
CREATE ROLE analysts;
GRANT analysts TO reader;
GRANT SELECT ON stock TO analysts;
