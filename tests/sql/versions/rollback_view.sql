CREATE TABLE ledger AS SELECT 10 AS amount;
SELECT snapshot_id FROM "ledger$refs";
--= opening
SELECT committed_at FROM "ledger$snapshots";
--= opened
UPDATE ledger SET amount = 20;
SELECT snapshot_id FROM "ledger$refs";
--= later
SELECT date_format(max(committed_at), '%Y-%m-%d %H:%i:%s.%f') FROM "ledger$snapshots";
--= changed

CALL rollback_iceberg_view_to_snapshot('default', 'ledger', ${opening}, NULL);
--: snapshot_id bigint | committed_at timestamp(3) with time zone | error boolean | status varchar
--> ${opening} | ${opened} | false | success
TABLE ledger;
--> 10

SELECT status, snapshot_id FROM rollback_iceberg_view_to_snapshot()
WHERE database_name = 'default' AND view_name = 'ledger' AND snapshot_id = ${later};
--> success | ${later}
SELECT count(*) FROM "ledger$snapshot_log";
--> 4

CALL rollback_iceberg_view_to_snapshot('default', 'ledger', NULL, '${changed}Z');
--> ${opening} | ${opened} | false | success
SELECT * FROM rollback_iceberg_view_to_snapshot()
WHERE database_name = 'default' AND view_name = 'ledger' AND timestamp = '${changed}+00';
--> ${opening} | ${opened} | false | success

-- A snapshot that cannot be found is reported in the row.
SELECT error, snapshot_id FROM rollback_iceberg_view_to_snapshot()
WHERE database_name = 'default' AND view_name = 'ledger' AND snapshot_id = 17;
--> true | NULL
SELECT error FROM rollback_iceberg_view_to_snapshot('default', 'ledger', NULL, '2001-01-01 00:00:00.000+0200');
--> true

CALL rollback_iceberg_view_to_snapshot('nowhere', 'ledger', ${later}, NULL);
--! SCHEMA_NOT_FOUND
CALL rollback_iceberg_view_to_snapshot('default', 'nothing', ${later}, NULL);
--! TABLE_NOT_FOUND
CALL rollback_iceberg_view_to_snapshot('default', 'ledger', ${later}, '${changed}Z');
--! INVALID_PROCEDURE_ARGUMENT
CALL rollback_iceberg_view_to_snapshot('default', 'ledger', NULL, NULL);
--! INVALID_PROCEDURE_ARGUMENT

-- None of these runs it.
EXPLAIN ANALYZE SELECT * FROM rollback_iceberg_view_to_snapshot('default', 'ledger', ${later});
--! NOT_SUPPORTED: under EXPLAIN
CREATE VIEW trap AS SELECT * FROM rollback_iceberg_view_to_snapshot('default', 'ledger', ${later});
--! NOT_SUPPORTED: in a view
SELECT * FROM (SELECT * FROM rollback_iceberg_view_to_snapshot('default', 'ledger', ${later}));
--! FUNCTION_NOT_FOUND
SELECT outcome FROM rollback_iceberg_view_to_snapshot('default', 'ledger', ${later});
--! COLUMN_NOT_FOUND
SELECT * FROM rollback_iceberg_view_to_snapshot('default', 'ledger') WHERE snapshot_id = ${later} OR true;
--! NOT_SUPPORTED
TABLE ledger;
--> 10
