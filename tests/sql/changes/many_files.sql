CREATE TABLE t WITH (partitioning = ARRAY['part']) AS SELECT n / 3 AS part, n FROM TABLE(sequence(0, 1559)) s (n);
SELECT snapshot_id FROM "t$refs";
--= loaded

-- The removal of one file leaves its large manifest in two halves.
DELETE FROM t WHERE part = 300;
SELECT existing_data_files_count, deleted_data_files_count FROM "t$manifests";
--> 260 | 0
--> 259 | 1

-- Each step finds its own files and deletes among those that share their manifests.
DELETE FROM t WHERE n IN (0, 30, 1557);
DELETE FROM t WHERE n = 31;
UPDATE t SET n = -n WHERE n = 1558;
SELECT snapshot_id FROM "t$refs";
--= last
SELECT n, _change_type, _change_ordinal FROM TABLE(system.table_changes('default', 't', ${loaded}, ${last}));
--> 900 | delete | 0
--> 901 | delete | 0
--> 902 | delete | 0
--> 0 | delete | 1
--> 30 | delete | 1
--> 1557 | delete | 1
--> 31 | delete | 2
--> 1558 | delete | 3
--> -1558 | insert | 3
SELECT count(*) FROM t;
--> 1553
