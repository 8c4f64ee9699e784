CREATE USER ann;
CREATE USER bob;
GRANT CREATE ON SCHEMA default TO ann;
CREATE TABLE t AS SELECT * FROM (VALUES (1, '1'), (2, 'secret'), (3, '3')) v (k, b);
CREATE TABLE shown AS SELECT * FROM (VALUES 1, 3) v (k);

-- A reader's condition never meets a row that the view hides, so its error cannot quote one.
CREATE VIEW filtered AS SELECT * FROM t WHERE k % 2 = 1;
CREATE VIEW joined AS SELECT t.* FROM t JOIN shown ON t.k = shown.k;
CREATE VIEW listed AS SELECT * FROM t WHERE k IN (SELECT k FROM shown) ORDER BY k;
CREATE VIEW rest AS SELECT b FROM t EXCEPT SELECT b FROM t WHERE k = 2;
CREATE VIEW named AS WITH w AS (SELECT t.* FROM t JOIN shown ON t.k = shown.k) SELECT * FROM w;
CREATE VIEW outermost SECURITY INVOKER AS SELECT * FROM joined;
GRANT SELECT ON filtered TO bob;
GRANT SELECT ON joined TO bob;
GRANT SELECT ON listed TO bob;
GRANT SELECT ON rest TO bob;
GRANT SELECT ON named TO bob;
GRANT SELECT ON outermost TO bob;
--@ bob
SELECT b FROM filtered WHERE CAST(b AS int) = 1;
--> 1
SELECT b FROM joined WHERE CAST(b AS int) = 1;
--> 1
SELECT b FROM listed WHERE CAST(b AS int) = 1;
--> 1
SELECT b FROM rest WHERE CAST(b AS int) = 1;
--> 1
SELECT b FROM named WHERE CAST(b AS int) = 1;
--> 1
SELECT b FROM outermost WHERE CAST(b AS int) = 1;
--> 1
SELECT n, b FROM (VALUES 1, 3) v (n) JOIN joined ON CAST(b AS int) = n ORDER BY n;
--> 1 | 1
--> 3 | 3
SELECT n, (SELECT count(*) FROM joined WHERE k > n AND CAST(b AS int) > 0) FROM (VALUES 0, 1) v (n) ORDER BY n;
--> 0 | 2
--> 1 | 1

-- A description names the view, and not what is behind it.
PREPARE p FROM SELECT b FROM joined;
DESCRIBE OUTPUT p;
--> b | iceberg | default | joined | varchar | 0 | false
PREPARE p FROM SELECT b FROM t WHERE k = ?;
DESCRIBE OUTPUT p;
--! PERMISSION_DENIED
DESCRIBE INPUT p;
--! PERMISSION_DENIED

-- An invoker's view gets the privileges of a view that reads it only as far as its own author could lend them.
--@ main
CREATE VIEW own SECURITY INVOKER AS SELECT k FROM shown;
CREATE VIEW over_own AS SELECT * FROM own;
GRANT SELECT ON over_own TO bob;
GRANT SELECT ON t TO ann;
--@ ann
CREATE VIEW theirs SECURITY INVOKER AS SELECT b FROM t;
--@ main
CREATE VIEW over_theirs AS SELECT * FROM theirs;
GRANT SELECT ON over_theirs TO bob;
--@ bob
SELECT count(*) FROM over_own;
--> 2
SELECT count(*) FROM over_theirs;
--! PERMISSION_DENIED
--@ main
GRANT SELECT ON t TO ann WITH GRANT OPTION;
--@ bob
SELECT count(*) FROM over_theirs;
--> 3
