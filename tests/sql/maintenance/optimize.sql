CREATE TABLE sales (region varchar, id int) WITH (partitioning = ARRAY['region']);
INSERT INTO sales VALUES ('n', 1), ('n', 2), ('s', 3);
INSERT INTO sales VALUES ('n', 4), ('s', 5);
DELETE FROM sales WHERE id = 1;
ALTER TABLE sales CREATE BRANCH side;

ALTER TABLE sales EXECUTE optimize WHERE region = 'n';
--> rewritten_data_files_count | 2
--> removed_delete_files_count | 1
--> added_data_files_count | 1
SELECT partition.region, content, count(*) FROM "sales$files" GROUP BY 1, 2;
--> n | 0 | 1
--> s | 0 | 2
ALTER TABLE sales EXECUTE optimize(file_size_threshold => '1B');
--> rewritten_data_files_count | 0
--> removed_delete_files_count | 0
--> added_data_files_count | 0
CALL system.rewrite_data_files(table => 'default.sales', where => 'region = ''s''', options => map('min-input-files', '2'));
SELECT (SELECT count(*) FROM "sales$files"), (SELECT count(*) FROM "sales.branch_side$files"), sum(id) FROM sales;
--> 2 | 5 | 14
SELECT count(*) FROM "sales$snapshots" WHERE operation = 'replace';
--> 2

ALTER TABLE "sales.branch_side" EXECUTE optimize;
SELECT (SELECT count(*) FROM "sales.branch_side$files"), sum(id) FROM sales@side;
--> 2 | 14

INSERT INTO sales VALUES ('e', 6);
INSERT INTO sales VALUES ('w', 7);
ALTER TABLE sales EXECUTE optimize_manifests;
SELECT (SELECT count(*) FROM "sales$manifests"), sum(id) FROM sales;
--> 1 | 27
CALL system.rewrite_manifests('default', 'sales');
--> rewritten_manifests_count | 0
--> added_manifests_count | 0
--> kept_manifests_count | 1
--> processed_manifest_entries_count | 0

-- A condition that metrics cannot judge picks the files that have a matching row.
INSERT INTO sales VALUES ('e', 8), ('w', 9);
ALTER TABLE sales EXECUTE optimize WHERE id % 2 = 0 AND "$path" LIKE '%region=_/%';
SELECT partition.region, count(*) FROM "sales$files" WHERE partition.region IN ('e', 'w') GROUP BY 1;
--> e | 1
--> w | 2
CALL system.rewrite_data_files('default.sales', options => map('min-input-files', '3'));
--> rewritten_data_files_count | 0
--> removed_delete_files_count | 0
--> added_data_files_count | 0

-- A target size holds for that one call.
CREATE TABLE large AS SELECT uuid() AS id FROM UNNEST(sequence(1, 100)) AS x (a), UNNEST(sequence(1, 1000)) AS y (b);
CALL system.rewrite_data_files('large', options => map('rewrite-all', 'true', 'target-file-size-bytes', '200000'));
SELECT count(*) > 4, sum(record_count), (SELECT count(*) FROM "large$properties" WHERE key LIKE '%target%')
FROM "large$files";
--> true | 100000 | 0

CALL system.rewrite_data_files('large', options => map('min-input-files', 'some'));
--! INVALID_PROCEDURE_ARGUMENT: min-input-files
ALTER TABLE sales EXECUTE optimize('big');
--! INVALID_PROCEDURE_ARGUMENT: not a size
CALL system.rewrite_data_files('default', 'sales', filter => 'area = 1');
--! COLUMN_NOT_FOUND: In the filter
CALL system.rewrite_data_files('default', 'sales', sorted_by => ARRAY['id']);
--! NOT_SUPPORTED: SET PROPERTIES
