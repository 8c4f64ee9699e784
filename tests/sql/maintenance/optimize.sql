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
CALL system.rewrite_data_files('default', 'sales', 'area = 1');
--! COLUMN_NOT_FOUND: In the filter
CALL system.rewrite_data_files('default', 'sales', strategy => 'shuffle');
--! INVALID_PROCEDURE_ARGUMENT: 'binpack' or 'sort'
CALL system.rewrite_manifests('default', 'sales', 9);
--! INVALID_PROCEDURE_ARGUMENT: no partition spec 9
ALTER TABLE IF EXISTS "sales.branch_side" EXECUTE optimize;
ALTER TABLE IF EXISTS "nothing.branch_side" EXECUTE optimize;

-- So does an order, which the new files do not claim as the table's.
CREATE TABLE "odd.one" ("a b" int, c int) WITH (sorted_by = ARRAY['c']);
INSERT INTO "odd.one" VALUES (1, 1), (2, 2);
INSERT INTO "odd.one" VALUES (2, 3), (NULL, 4);
CALL system.rewrite_data_files('`default`.`odd.one`', 'sort', '`a b` DESC NULLS FIRST, c DESC');
SELECT array_agg(c), (SELECT sort_order_id FROM "odd.one$files") FROM "odd.one";
--> [4, 3, 2, 1] | 0
CALL system.rewrite_data_files('default', 'odd.one', sorted_by => ARRAY['c'], options => map('rewrite-all', 'true'));
SELECT array_agg(c), (SELECT sort_order_id FROM "odd.one$files") FROM "odd.one";
--> [1, 2, 3, 4] | 1
CALL system.rewrite_data_files('default', 'odd.one', sorted_by => ARRAY['d']);
--! INVALID_TABLE_PROPERTY: 'd' does not exist
