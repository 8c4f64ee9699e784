CREATE TABLE shelf (id int NOT NULL, aisle varchar, units int) WITH (partitioning = ARRAY['aisle']);
INSERT INTO shelf VALUES (1, 'a', 5), (2, 'a', 3), (3, 'b', 8), (4, 'b', 1);
CREATE TABLE moves AS SELECT * FROM (VALUES (1, -5), (2, 4), (3, 0), (5, 6), (6, -1), (NULL, -2)) AS t (id, change);

-- The first clause that applies wins, and a row that none applies to is not counted.
MERGE INTO shelf s USING moves m ON s.id = m.id
WHEN MATCHED AND s.units + m.change = 0 THEN DELETE
WHEN MATCHED AND m.change <> 0 THEN UPDATE SET units = s.units + m.change, aisle = 'c'
WHEN NOT MATCHED AND m.change > 0 THEN INSERT (id, units) VALUES (m.id, m.change);
--> 3
TABLE shelf;
--> 2 | c | 7
--> 3 | b | 8
--> 4 | b | 1
--> 5 | NULL | 6
-- It is one snapshot, and writes deletes even for a file that loses every row.
SELECT operation, summary['added-position-deletes'], summary['added-records'], element_at(summary, 'deleted-data-files')
FROM (SELECT * FROM "shelf$snapshots" ORDER BY committed_at OFFSET 2);
--> overwrite | 2 | 2 | NULL

-- Other engines judge conflicts by the operation, so it says what was done.
MERGE INTO shelf USING (VALUES 7) AS v (id) ON shelf.id = v.id WHEN NOT MATCHED THEN INSERT VALUES (v.id, 'a', 0);
MERGE INTO shelf USING (VALUES 4) AS v (id) ON shelf.id = v.id WHEN MATCHED THEN DELETE;
SELECT operation FROM "shelf$snapshots" ORDER BY committed_at OFFSET 3;
--> append
--> delete

-- A condition on the target in ON makes the other rows unmatched; it does not drop the source's.
MERGE INTO shelf s USING (VALUES 2, 3) AS v (id) ON s.id = v.id AND s.aisle = 'b'
WHEN MATCHED THEN UPDATE SET units = 0
WHEN NOT MATCHED THEN INSERT VALUES (v.id + 100, 'b', 1);
--> 2
MERGE INTO shelf s USING shelf other ON s.id = other.id + 1 WHEN MATCHED THEN UPDATE SET units = other.units;
--> 1
SELECT id, units FROM shelf;
--> 2 | 7
--> 3 | 7
--> 5 | 6
--> 7 | 0
--> 102 | 1

SELECT snapshot_id FROM "shelf$refs";
--= head
MERGE INTO shelf s USING (VALUES 2, 2) AS v (id) ON s.id = v.id WHEN MATCHED THEN UPDATE SET units = 1;
--! MERGE_TARGET_ROW_MULTIPLE_MATCHES
MERGE INTO shelf s USING moves m ON s.id = m.id WHEN NOT MATCHED THEN INSERT (id) VALUES (m.id);
--! INVALID_ARGUMENTS: NOT NULL column: id
MERGE INTO shelf s USING moves m ON s.id = m.id WHEN MATCHED THEN UPDATE SET units = 'none';
--! TYPE_MISMATCH
MERGE INTO shelf s USING moves m ON id = 1 WHEN MATCHED THEN DELETE;
--! AMBIGUOUS_NAME
MERGE INTO shelf s USING moves m ON false WHEN MATCHED THEN DELETE;
--> 0
SELECT snapshot_id FROM "shelf$refs";
--> ${head}
