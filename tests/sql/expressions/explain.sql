CREATE TABLE cores AS SELECT n AS depth, n % 2 AS lake FROM UNNEST(sequence(1, 100)) t (n);
SELECT snapshot_id FROM "cores$refs";
--= head

-- The plan has the names that the user knows, and shows which conditions reach the scan.
EXPLAIN SELECT lake FROM cores WHERE depth > 10 AND TRY(depth / lake) > 20;
--> Filter  (about 4 rows)
-->   | condition: (TRY(divide(depth, lake)) > 20)
-->   Scan  (about 20 rows)
-->     | table: iceberg.default.cores
-->     | snapshot: ${head}
-->     | files: 1 of 1
-->     | columns: depth, lake
-->     | filter: (depth > 10)
