CREATE TABLE t (a int, b varchar, c date);
PREPARE put FROM INSERT INTO t VALUES (?, ?, ?);
EXECUTE put USING 1, 'it''s', DATE '2024-02-29';
--> 1
EXECUTE put USING 1 + 1, NULL, NULL;
--> 1
EXECUTE put USING 1;
--! INVALID_PARAMETER_USAGE: has 3 parameters
EXECUTE put USING 'one', 'x', NULL;
--! TYPE_MISMATCH

PREPARE pick FROM SELECT a AS n, b FROM t WHERE a >= ? ORDER BY a LIMIT ?;
EXECUTE pick USING 0, 1;
--> 1 | it's

-- A parameter is a value, wherever it stands.
SELECT snapshot_id FROM "t$snapshots" WHERE summary['total-records'] = '1';
--= one_row
EXECUTE IMMEDIATE 'SELECT count(*), ? FROM t FOR VERSION AS OF ?' USING ''' OR ''', ${one_row};
--> 1 | ' OR '
EXECUTE IMMEDIATE 'CALL system.rollback_to_snapshot(?, ?, ?)' USING 'default', 't', ${one_row};
SELECT count(*) FROM t;
--> 1

DEALLOCATE PREPARE pick;
EXECUTE pick USING 0, 1;
--! NOT_FOUND
SELECT ?;
--! INVALID_PARAMETER_USAGE
