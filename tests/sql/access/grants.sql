CREATE USER ann;
CREATE USER bob;
CREATE ROLE readers;
GRANT readers TO bob;
GRANT CREATE ON SCHEMA default TO ann;

--@ ann
CREATE TABLE t AS SELECT 1 AS a, 'private' AS b;
GRANT SELECT ON t TO readers;

--@ bob
SELECT a FROM t;
--> 1
GRANT SELECT ON t TO public;
--! PERMISSION_DENIED: WITH GRANT OPTION

-- A role counts only while it is set.
SET ROLE NONE;
SELECT a FROM t;
--! PERMISSION_DENIED
SET ROLE readers;
SELECT a FROM t;
--> 1
SET ROLE admin;
--! PERMISSION_DENIED
SET ROLE ALL;

-- Grants follow a rename, and a new table of the old name does not get them.
--@ ann
ALTER TABLE t RENAME TO u;
CREATE TABLE t AS SELECT 2 AS a;
--@ bob
SELECT a FROM u;
--> 1
SELECT a FROM t;
--! PERMISSION_DENIED
SHOW TABLES;
--> u

--@ ann
DROP TABLE u;
CREATE TABLE u AS SELECT 3 AS a, 'private' AS b;
--@ bob
SELECT a FROM u;
--! PERMISSION_DENIED

-- A view lends its owner's right to read, unless it runs as its invoker.
--@ ann
CREATE VIEW lent AS SELECT a FROM u;
CREATE VIEW unlent SECURITY INVOKER AS SELECT a FROM u;
GRANT SELECT ON lent TO bob;
GRANT SELECT ON unlent TO bob;
--@ bob
SELECT * FROM lent;
--> 3
SELECT * FROM unlent;
--! PERMISSION_DENIED

-- Nor does a view lend what its owner may not: the server's files, or other users' history.
--@ ann
CREATE VIEW files AS SELECT * FROM read_csv('${data}/files/clean.csv');
--! PERMISSION_DENIED
CREATE VIEW past AS SELECT DISTINCT user FROM system.runtime.queries;
SELECT * FROM past;
--> ann

-- An error does not tell the names of what the user may not see.
--@ main
CREATE TABLE salaries (amount int);
--@ bob
SELECT amont FROM salaries;
--! PERMISSION_DENIED
DESCRIBE salaries;
--! PERMISSION_DENIED
SELECT count(*) FROM information_schema.columns WHERE table_name = 'salaries';
--> 0

--@ main
SELECT grantee, privilege_type FROM information_schema.table_privileges WHERE table_name = 'lent' AND grantee = 'bob';
--> bob | SELECT
REVOKE SELECT ON lent FROM bob;
--@ bob
SELECT * FROM lent;
--! PERMISSION_DENIED

-- A new user of an old name starts with nothing.
--@ main
DROP USER ann;
CREATE USER ann;
--@ ann
SELECT * FROM u;
--! PERMISSION_DENIED
SELECT count(*) FROM system.runtime.queries WHERE query LIKE 'CREATE TABLE%';
--> 0
SELECT user_name FROM system.metadata.users;
--> ann

--@ main
SELECT user_name, has_password, cardinality(roles), contains(roles, 'readers') FROM system.metadata.users ORDER BY 1;
--> ann | false | 0 | false
--> bob | false | 1 | true
SHOW ROLES;
--> admin
--> public
--> readers
GRANT SELECT ON u TO bbo;
--! NOT_FOUND: There is no user or role 'bbo'
GRANT CONNECT ON u TO bob;
--! INVALID_PRIVILEGE
CREATE ROLE readers;
--! ROLE_ALREADY_EXISTS
