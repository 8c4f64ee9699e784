CREATE TABLE t AS SELECT 1 AS n;
SELECT snapshot_id FROM "t$refs";
--= first
SELECT committed_at AT TIME ZONE 'America/Los_Angeles' FROM "t$snapshots";
--= made
INSERT INTO t VALUES 2;

ALTER TABLE t CREATE TAG 'by-id' FOR SYSTEM_VERSION AS OF ${first} RETAIN 7 DAYS;
ALTER TABLE t CREATE TAG by_time FOR SYSTEM_TIME AS OF TIMESTAMP '${made}';
ALTER TABLE t CREATE BRANCH `kept` AS OF VERSION ${first} RETAIN 2 HOURS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 30 MINUTES;
CREATE BRANCH forked IN TABLE t FROM by_time;

-- Commits and replacements keep retention that they do not restate.
INSERT INTO t@kept VALUES 3;
INSERT INTO t VALUES 4;
ALTER TABLE t CREATE OR REPLACE BRANCH kept FOR VERSION BEFORE 'kept';
SELECT name, snapshot_id = ${first}, max_reference_age_in_ms, min_snapshots_to_keep, max_snapshot_age_in_ms FROM "t$refs";
--> main | false | NULL | NULL | NULL
--> by-id | true | 604800000 | NULL | NULL
--> by_time | true | NULL | NULL | NULL
--> kept | true | 7200000 | 3 | 1800000
--> forked | true | NULL | NULL | NULL
SHOW BRANCHES IN TABLE t;
--> forked
--> kept
--> main
SHOW TAGS FROM t;
--> by-id
--> by_time

ALTER TABLE t CREATE TAG kept;
--! ALREADY_EXISTS
ALTER TABLE t CREATE TAG IF NOT EXISTS kept;
ALTER TABLE t REPLACE TAG absent;
--! NOT_FOUND
ALTER TABLE t REPLACE TAG by_time;
SELECT count(*) FROM t VERSION AS OF 'by_time';
--> 3
ALTER TABLE t CREATE TAG brief RETAIN 0 DAYS;
--! INVALID_ARGUMENTS
ALTER TABLE IF EXISTS absent CREATE TAG x;
ALTER TABLE t DROP BRANCH main;
--! NOT_SUPPORTED
ALTER TABLE t DROP TAG kept;
--! NOT_FOUND
ALTER TABLE t DROP TAG IF EXISTS kept;
DROP BRANCH kept IN TABLE t;
DROP BRANCH IF EXISTS kept IN TABLE t;

-- Write, audit, publish.
CREATE BRANCH audit IN TABLE t;
INSERT INTO t@audit VALUES 10;
ALTER BRANCH main IN TABLE t FAST FORWARD TO audit;
SELECT sum(n) FROM t;
--> 17
CALL system.fast_forward('default', 't', 'forked', 'main');
SELECT sum(n) FROM t@forked;
--> 17
SELECT snapshot_id FROM "t$refs" WHERE name = 'main';
--= head
CALL system.fast_forward('t', 'fresh', 'main');
--> fresh | NULL | ${head}
INSERT INTO t@audit VALUES 20;
INSERT INTO t VALUES 30;
CALL system.fast_forward(table => 'default.t', branch => 'main', to => 'audit');
--! INVALID_ARGUMENTS
SELECT sum(n) FROM t;
--> 47
