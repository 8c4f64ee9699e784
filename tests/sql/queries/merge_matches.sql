CREATE TABLE stock AS SELECT 1 AS id, 10 AS amount;

-- Two source rows may match one row if a clause takes just one of them.
MERGE INTO stock t USING (VALUES (1, 5), (1, 6)) s(id, amount) ON t.id = s.id
WHEN MATCHED AND s.amount = 6 THEN UPDATE SET amount = s.amount;
--> 1
MERGE INTO stock t USING (VALUES (1, 5), (1, 6)) s(id, amount) ON t.id = s.id WHEN MATCHED AND s.amount = 7 THEN DELETE;
--! MERGE_TARGET_ROW_MULTIPLE_MATCHES
MERGE INTO stock t USING (VALUES 1, 1, 2) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0);
--! MERGE_TARGET_ROW_MULTIPLE_MATCHES
MERGE INTO stock t USING (VALUES 1, 2, 2) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0);
--> 2
SELECT * FROM stock;
--> 1 | 6
--> 2 | 0
--> 2 | 0
