CREATE TABLE events (id int, kind varchar) WITH (partitioning = ARRAY['kind']);
CREATE VIEW last_change AS
SELECT operation, element_at(summary, 'deleted-data-files') AS files_dropped,
       element_at(summary, 'added-position-deletes') AS positions, summary['total-delete-files'] AS delete_files
FROM "events$snapshots" JOIN "events$refs" USING (snapshot_id);
INSERT INTO events VALUES (1, 'a'), (2, 'a'), (3, 'a'), (4, 'b'), (5, 'b'), (6, NULL), (NULL, 'c'), (8, 'c'), (9, 'd');

DELETE FROM events WHERE id = 2;
--> 1
TABLE last_change;
--> delete | NULL | 1 | 1

-- A covered file is dropped with its deletes, and the rows that had gone already are not counted.
DELETE FROM events WHERE kind = 'a';
--> 2
TABLE last_change;
--> delete | 1 | NULL | 0

-- So is one that only reading shows to be covered.
DELETE FROM events WHERE id * id IN (16, 25);
--> 2
TABLE last_change;
--> delete | 1 | NULL | 0

-- NULL passes no comparison, in a partition or in a file.
DELETE FROM events WHERE kind <> 'c';
--> 1
DELETE FROM events WHERE id >= 7;
--> 1
DELETE FROM events WHERE id NOT IN (1, NULL);
--> 0
TABLE events;
--> 6 | NULL
--> NULL | c

INSERT INTO events VALUES (10, 'a'), (11, 'a'), (12, 'b');
DELETE FROM events WHERE EXISTS (SELECT 1 FROM events AS later WHERE later.kind = events.kind AND later.id > events.id);
--> 1
DELETE FROM events WHERE "$path" = (SELECT file_path FROM "events$files" WHERE partition.kind = 'b');
--> 1
DELETE FROM events WHERE 1 / (id - 11) = 0;
--! DIVISION_BY_ZERO
SELECT snapshot_id FROM "events$refs";
--= before
DELETE FROM events;
--> 3
SELECT (SELECT count(*) FROM "events$files"), (SELECT count(*) FROM events FOR VERSION AS OF ${before});
--> 0 | 3

-- TRUNCATE is one more version.
INSERT INTO events VALUES (1, 'a'), (2, 'a'), (3, 'b');
DELETE FROM events WHERE id = 1;
TRUNCATE TABLE events;
TABLE last_change;
--> delete | 2 | NULL | 0
SELECT (SELECT count(*) FROM events), sum(id) FROM events FOR VERSION BEFORE 'main';
--> 0 | 5
TRUNCATE TABLE last_change;
--! NOT_SUPPORTED
TRUNCATE TABLE event;
--! TABLE_NOT_FOUND

-- Bounds leave out NaN, and may be cut short, so they do not show these files to be covered.
CREATE TABLE odd AS
SELECT * FROM (VALUES (1e0, 'a long name that ends in 1'), (nan(), 'a long name that ends in 2')) AS t (x, name);
INSERT INTO odd VALUES (2, 'a long name that ends in 3'), (3, 'a long name that ends in 4');
DELETE FROM odd WHERE x <= 1;
--> 1
DELETE FROM odd WHERE name = 'a long name that ends in 3';
--> 1
SELECT x FROM odd;
--> NaN
--> 3.0
