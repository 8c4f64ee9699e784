CREATE TABLE readings (site varchar, taken date, level double) WITH (partitioning = ARRAY['site', 'month(taken)']);
SELECT count(*) FROM "readings$files";
--> 0
INSERT INTO readings VALUES ('a', DATE '2024-01-05', 1.5), ('a', DATE '2024-01-20', NULL), ('b', DATE '2024-02-01', 4);
SELECT snapshot_id FROM "readings$refs";
--= loaded

SELECT content, file_format, spec_id, partition, record_count, null_value_counts[3], lower_bounds[2], upper_bounds[2],
       added_snapshot_id = ${loaded}
FROM "readings$files";
--> 0 | PARQUET | 0 | {site=a, taken_month=648} | 2 | 1 | 2024-01-05 | 2024-01-20 | true
--> 0 | PARQUET | 0 | {site=b, taken_month=649} | 1 | 0 | 2024-02-01 | 2024-02-01 | true
SELECT json_format(readable_metrics) LIKE '%"lower_bound":1.5,%' FROM "readings$files" WHERE partition.site = 'a';
--> true
SELECT count(*) FROM readings r JOIN "readings$files" f ON r."$path" = f.file_path
JOIN "readings$manifests" m ON f.manifest_location = m.path;
--> 3

SELECT partition.site, record_count, file_count, data.taken.max, data.level FROM "readings$partitions";
--> a | 2 | 1 | 2024-01-20 | {min=1.5, max=1.5, null_count=1, nan_count=0}
--> b | 1 | 1 | 2024-02-01 | {min=4.0, max=4.0, null_count=0, nan_count=0}
SELECT added_data_files_count, added_rows_count, partition_summaries[2].lower_bound, partition_summaries[2].upper_bound
FROM "readings$manifests";
--> 2 | 3 | 2024-01 | 2024-02

DELETE FROM readings WHERE level IS NULL;
ALTER TABLE readings SET PROPERTIES partitioning = ARRAY['year(taken)'];
INSERT INTO readings VALUES ('c', DATE '2025-01-01', 0);
SELECT content, spec_id, partition FROM "readings$files";
--> 0 | 0 | {site=a, taken_month=648, taken_year=NULL}
--> 1 | 0 | {site=a, taken_month=648, taken_year=NULL}
--> 0 | 0 | {site=b, taken_month=649, taken_year=NULL}
--> 0 | 1 | {site=NULL, taken_month=NULL, taken_year=55}

SELECT (SELECT count(*) FROM "readings$files" FOR VERSION AS OF ${loaded}), (SELECT count(*) FROM "readings$files@${loaded}"),
       (SELECT count(*) FROM "readings$partitions" FOR VERSION AS OF ${loaded}),
       (SELECT count(*) FROM "readings$manifests" FOR VERSION BEFORE ${loaded});
--> 2 | 2 | 2 | 0

-- With no partition fields there is no partition column.
CREATE TABLE flat AS SELECT 5 AS n;
SELECT record_count, file_size_in_bytes > 0, pos FROM "flat$files";
--> 1 | true | 0
SELECT partition FROM "flat$files";
--! COLUMN_NOT_FOUND
SELECT record_count, data.n.min FROM "flat$partitions";
--> 1 | 5
