CREATE USER ann;
CREATE TABLE t AS SELECT 1 AS a;
ALTER TABLE t CREATE BRANCH 'merger';

-- An error does not suggest the name of a branch to someone who may not list them.
--@ ann
ALTER TABLE "t.branch_merge" CREATE TAG 'g';
--! PERMISSION_DENIED
SELECT * FROM "t.branch_merge";
--! PERMISSION_DENIED

-- A branch cannot be carved out of a grant on the whole table.
--@ main
GRANT INSERT ON t TO ann;
REVOKE INSERT ON BRANCH main IN t FROM ann;
--! INVALID_PRIVILEGE: ann has INSERT on all of
REVOKE INSERT ON t FROM ann;

-- Someone who may read only one branch cannot point it at another's rows, even by taking roles in turn.
CREATE ROLE reading;
CREATE ROLE writing;
GRANT SELECT ON BRANCH merger IN t TO reading;
GRANT INSERT, UPDATE, DELETE ON BRANCH merger IN t TO writing;
GRANT reading, writing TO ann;
--@ ann
INSERT INTO t@merger VALUES 2;
SELECT count(*) FROM "t.branch_merger";
--> 2
SELECT count(*) FROM t;
--! PERMISSION_DENIED
ALTER TABLE t CREATE OR REPLACE BRANCH 'merger';
--! PERMISSION_DENIED: needs SELECT
SET ROLE writing;
ALTER TABLE t CREATE OR REPLACE BRANCH 'merger';
--! PERMISSION_DENIED: needs SELECT
