CREATE TABLE steps (n int);
CREATE VIEW lineage AS
SELECT row_number() OVER (ORDER BY s.committed_at) AS place, s.snapshot_id, h.is_current_ancestor AS live,
       concat_ws(' ', r.name, r.type) AS ref
FROM "steps$snapshots" s JOIN "steps$history" h ON s.snapshot_id = h.snapshot_id
LEFT JOIN "steps$refs" r ON s.snapshot_id = r.snapshot_id;
INSERT INTO steps VALUES 1, 2;
INSERT INTO steps VALUES 3, 4;
DELETE FROM steps WHERE mod(n, 2) = 0;
SELECT snapshot_id FROM lineage WHERE place = 2;
--= two
SELECT snapshot_id FROM lineage WHERE place = 4;
--= four

-- A rollback makes no snapshot and drops none.
CALL iceberg.system.rollback_to_snapshot('default', 'steps', ${two});
SELECT array_agg(n ORDER BY n) FROM steps;
--> [1, 2]
SELECT array_agg(live ORDER BY place), max(place) FILTER (WHERE ref = 'main BRANCH') FROM lineage;
--> [true, true, false, false] | 2
INSERT INTO steps VALUES 5;

-- The target need not be an ancestor.
ALTER TABLE steps EXECUTE rollback_to_snapshot(${four});
SELECT array_agg(n ORDER BY n) FROM steps;
--> [1, 3]
SELECT array_agg(live ORDER BY place) FROM lineage;
--> [true, true, true, true, false]
SELECT array_agg(place ORDER BY made_current_at) FROM "steps$snapshot_log" JOIN lineage USING (snapshot_id);
--> [1, 2, 3, 4, 2, 5, 4]

-- A time reads what main showed then, rollbacks included.
SELECT max(made_current_at) FROM "steps$snapshot_log" WHERE snapshot_id = ${two};
--= rolled
SELECT array_agg(n ORDER BY n) FROM steps FOR TIMESTAMP AS OF TIMESTAMP '${rolled}';
--> [1, 2]

CALL system.rollback_to_snapshot(snapshot_id => ${two}, table_name => 'steps', schema => 'default');
CALL system.rollback_to_timestamp('default', 'steps', TIMESTAMP '${rolled}');
SELECT snapshot_id FROM "steps$refs";
--> ${four}
CALL system.rollback_to_snapshot('default.steps', ${two});
--> ${four} | ${two}
CALL system.set_current_snapshot(table => 'steps', snapshot_id => ${four});
--> ${two} | ${four}
ALTER TABLE steps CREATE TAG early AS OF VERSION ${two};
CALL system.set_current_snapshot('default', 'steps', ref => 'early');
SELECT count(*), sum(n) FROM steps;
--> 2 | 3

CALL system.set_current_snapshot('default', 'steps', ${two}, 'early');
--! INVALID_PROCEDURE_ARGUMENT: not both
CALL system.rollback_to_snapshot('default', 'steps', 17);
--! INVALID_ARGUMENTS: 17
CALL system.rollback_to_snapshot('default', 'steps');
--! INVALID_ARGUMENTS: snapshot_id
CALL system.rollback_to_snapshot('default', 'steps', 'seventeen');
--! TYPE_MISMATCH: snapshot_id
CALL system.rollback_to_snapshot('default', 'steps', snapshotid => 1);
--! INVALID_ARGUMENTS: Did you mean 'snapshot_id'?
CALL system.rollback_to_snapshot('default', 'steps', 1, snapshot_id => 1);
--! INVALID_ARGUMENTS: twice
CALL system.rollback_to_snapshot('default', 'steps', 1, true, 2);
--! INVALID_ARGUMENTS: Too many
CALL system.rollback_to_snapshot('defualt', 'steps', 1);
--! SCHEMA_NOT_FOUND
CALL system.rollback_to_snapshop('default', 'steps', 1);
--! PROCEDURE_NOT_FOUND: Did you mean 'rollback_to_snapshot'?
ALTER TABLE steps EXECUTE rollback_to_snapshot(${two}) WHERE n = 1;
--! NOT_SUPPORTED

-- The schema stays as it is unless it is asked for.
CREATE TABLE wide AS SELECT 1 AS a, 'kept' AS b;
SELECT snapshot_id FROM "wide$refs";
--= whole
ALTER TABLE wide DROP COLUMN b;
CALL system.rollback_to_snapshot('default', 'wide', ${whole});
TABLE wide;
--> 1
ALTER TABLE wide EXECUTE rollback_to_snapshot(${whole}, restore_schema => true);
TABLE wide;
--> 1 | kept

-- Restoring a dropped column must not narrow the values that a branch still holds of it.
CREATE TABLE widths AS SELECT 1 AS a, 1 AS b;
ALTER TABLE widths CREATE TAG narrow;
ALTER TABLE widths ALTER COLUMN b SET DATA TYPE bigint;
INSERT INTO widths VALUES (2, 5000000000);
ALTER TABLE widths DROP COLUMN b;
ALTER TABLE widths CREATE BRANCH wide;
CALL system.set_current_snapshot('default', 'widths', ref => 'narrow', restore_schema => true);
--! NOT_SUPPORTED: branch 'wide' would not fit them: column 'b' has type int, but is long
SELECT sum(a) FROM widths@wide;
--> 3

-- A time may be spelled as in ISO 8601.
SELECT sum(a) FROM widths FOR TIMESTAMP AS OF '2999-01-01T10:00:00.5+02:00';
--> 3
SELECT error FROM rollback_iceberg_view_to_snapshot() AS outcome
WHERE database_name = 'default' AND view_name = 'widths' AND timestamp = '2001-01-01T00:00:00.000Z';
--> true
CALL system.expire_snapshots(table => 'default.widths', snapshot_ids => array(12));
--! INVALID_ARGUMENTS: Snapshot 12 does not exist
