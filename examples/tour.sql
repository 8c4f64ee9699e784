-- A tour of Varve. From the repository's root: ./dev run --file examples/tour.sql
-- It keeps to a schema of its own, and starts afresh each time.
CREATE SCHEMA IF NOT EXISTS tour;
USE tour;
DROP TABLE IF EXISTS cores PURGE;

-- Load a CSV file of made-up lake-bed cores into an Iceberg table, and name that version.
CREATE TABLE cores AS SELECT * FROM read_csv('examples/cores.csv');
ALTER TABLE cores CREATE TAG 'loaded';
SELECT * FROM cores ORDER BY core;

-- Change it. Each statement makes a new version. The last one is a mistake.
UPDATE cores SET varves = 1185 WHERE core = 105;
INSERT INTO cores VALUES (109, 'Cedar', DATE '2024-02-19', 8.4, 1342);
ALTER TABLE cores CREATE TAG 'corrected';
DELETE FROM cores WHERE depth_m > 10;
SELECT * FROM cores ORDER BY core;

-- Show its history.
SELECT committed_at, snapshot_id, operation FROM "cores$snapshots" ORDER BY committed_at;

-- Read an old version, beside the present one.
SELECT core, old.varves AS as_loaded, new.varves AS at_present
FROM cores FOR VERSION AS OF 'loaded' AS old
FULL JOIN cores AS new USING (core)
ORDER BY core;

-- Roll back to just before the mistake. The deleted rows return, and every version is still there.
CALL system.set_current_snapshot(schema => 'tour', table_name => 'cores', ref => 'corrected');
SELECT * FROM cores ORDER BY core;
SELECT made_current_at, snapshot_id, is_current_ancestor FROM "cores$history" ORDER BY made_current_at;
