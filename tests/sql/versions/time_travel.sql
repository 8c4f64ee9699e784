CREATE TABLE prices (item varchar, cost int);
INSERT INTO prices VALUES ('tea', 3);
SELECT snapshot_id FROM "prices$refs";
--= first
UPDATE prices SET cost = 4;
SELECT snapshot_id FROM "prices$refs";
--= second
UPDATE prices SET cost = 5;
SELECT committed_at FROM "prices$snapshots" WHERE snapshot_id = ${second};
--= at
SELECT CAST(committed_at AS timestamp(3)) FROM "prices$snapshots" WHERE snapshot_id = ${second};
--= local
SELECT committed_at AT TIME ZONE 'America/Los_Angeles' FROM "prices$snapshots" WHERE snapshot_id = ${second};
--= pacific

-- Each table of a query travels on its own.
SELECT a.cost, b.cost, c.cost, d.cost, e.cost
FROM prices FOR VERSION AS OF ${first} a, prices FOR SYSTEM_VERSION BEFORE ${second} b, prices VERSION AS OF ${second} c,
     "prices@${first}" d, prices e;
--> 3 | 3 | 4 | 3 | 5
SELECT a.cost, b.cost, c.cost, d.cost, e.cost
FROM prices FOR TIMESTAMP AS OF TIMESTAMP '${at}' a, prices FOR SYSTEM_TIME BEFORE '${local}' b,
     prices FOR SYSTEM_TIME AS OF "${local}" c, prices TIMESTAMP AS OF TIMESTAMP '${pacific}' d,
     prices FOR TIMESTAMP AS OF current_date + INTERVAL '2' DAY e;
--> 4 | 3 | 4 | 4 | 5
SELECT cost FROM prices FOR TIMESTAMP AS OF current_timestamp;
--> 5

-- A time without a zone is in the session's.
SET TIME ZONE '+02:00';
SELECT cost FROM prices FOR TIMESTAMP AS OF TIMESTAMP '${local}' + INTERVAL '2' HOUR;
--> 4
SET TIME ZONE LOCAL;

SELECT * FROM prices FOR TIMESTAMP AS OF current_timestamp(6) - INTERVAL '1' HOUR;
--! INVALID_ARGUMENTS: earliest
SELECT * FROM prices FOR TIMESTAMP AS OF 17;
--! TYPE_MISMATCH
SELECT * FROM prices FOR TIMESTAMP AS OF "cost";
--! EXPRESSION_NOT_CONSTANT: column
SELECT * FROM prices FOR TIMESTAMP AS OF (SELECT now());
--! EXPRESSION_NOT_CONSTANT: subquer
SELECT * FROM prices FOR VERSION AS OF 17;
--! INVALID_ARGUMENTS: 17
SELECT * FROM "prices@${first}" FOR VERSION AS OF ${second};
--! INVALID_ARGUMENTS: more than one
INSERT INTO "prices@${first}" VALUES ('jam', 1);
--! NOT_SUPPORTED
CREATE VIEW menu AS SELECT * FROM prices FOR VERSION AS OF ${first};
TABLE menu;
--> tea | 3
SELECT * FROM menu FOR VERSION AS OF ${first};
--! NOT_SUPPORTED: not an Iceberg table
SELECT * FROM read_csv('prices.csv') FOR VERSION AS OF 1;
--! NOT_SUPPORTED: not an Iceberg table
SHOW SNAPSHOTS FOR menu;
--! NOT_SUPPORTED: not an Iceberg table

CREATE TABLE once AS SELECT 1 AS a;
SELECT snapshot_id FROM "once$snapshots";
--= only
SELECT committed_at FROM "once$snapshots";
--= made
SHOW SNAPSHOTS FOR once;
--: snapshot_id bigint | snapshot_timestamp timestamp(3) with time zone
--> ${only} | ${made}
