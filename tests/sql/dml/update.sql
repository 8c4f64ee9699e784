CREATE TABLE accounts (id int NOT NULL, region varchar, held int, owed int) WITH (partitioning = ARRAY['region']);
INSERT INTO accounts VALUES (1, 'north', 10, 1), (2, 'north', 20, 2), (3, 'south', 30, NULL), (4, NULL, 40, 4);

-- Every assignment reads the old row.
UPDATE accounts SET held = owed, owed = held WHERE id <= 2;
--> 2
-- A row for which the condition is NULL stays.
UPDATE accounts SET held = held + 1 WHERE owed <> 10;
--> 2
UPDATE accounts SET region = 'south' WHERE id = 1 OR region IS NULL;
--> 2
TABLE accounts;
--> 1 | south | 1 | 10
--> 2 | north | 3 | 20
--> 3 | south | 30 | NULL
--> 4 | south | 41 | 4
SELECT id FROM accounts WHERE region = 'south';
--> 1
--> 3
--> 4

-- Subqueries see the table as it was, and may be correlated.
CREATE TABLE fees AS SELECT * FROM (VALUES ('north', 5), ('east', 7)) AS t (region, fee);
UPDATE accounts SET owed = (SELECT fee FROM fees WHERE fees.region = accounts.region)
WHERE held < (SELECT avg(held) FROM accounts);
--> 2
UPDATE accounts SET held = (SELECT sum(held) FROM accounts) WHERE region NOT IN (SELECT region FROM fees);
--> 3
SELECT id, held, owed FROM accounts;
--> 1 | 75 | NULL
--> 2 | 3 | 5
--> 3 | 75 | NULL
--> 4 | 75 | 4

SELECT snapshot_id FROM "accounts$refs";
--= head
UPDATE accounts SET held = 0 WHERE id = 99;
--> 0
UPDATE accounts SET id = NULL WHERE id = 4;
--! INVALID_ARGUMENTS: NOT NULL column: id
UPDATE accounts SET held = 1 / (id - 3);
--! DIVISION_BY_ZERO
UPDATE accounts SET held = (SELECT fee FROM fees);
--! SUBQUERY_MULTIPLE_ROWS
UPDATE accounts SET held = 'much';
--! TYPE_MISMATCH
UPDATE accounts SET hold = 1;
--! COLUMN_NOT_FOUND: Did you mean 'held'?
UPDATE accounts SET held = 1, held = 2;
--! DUPLICATE_COLUMN_NAME
UPDATE accounts SET held = 1 WHERE id;
--! TYPE_MISMATCH
SELECT snapshot_id FROM "accounts$refs";
--> ${head}
