CREATE TABLE notes WITH (location = '${dir}/older') AS SELECT 'older' AS which;
DROP TABLE notes;
CREATE TABLE notes WITH (location = '${dir}/newer') AS SELECT 'newer' AS which;
ALTER TABLE notes CREATE TAG kept;
UNDROP TABLE notes;
--! TABLE_ALREADY_EXISTS
DROP TABLE notes;
TABLE notes;
--! TABLE_NOT_FOUND: UNDROP TABLE
UNDROP TABLE note;
--! TABLE_NOT_FOUND: Did you mean 'notes'?

-- The last to be dropped comes back first, with its refs.
UNDROP TABLE notes;
SELECT * FROM notes FOR VERSION AS OF 'kept';
--> newer
DROP TABLE notes PURGE;
SELECT * FROM read_parquet('${dir}/newer/data/*.parquet');
--! NOT_FOUND

CALL system.purge_dropped_tables();
--> (none)
CALL system.purge_dropped_tables('0s', dry_run => true);
--> default | notes | 4
SELECT * FROM read_parquet('${dir}/older/data/*.parquet');
--> older
CALL system.purge_dropped_tables(retention_threshold => '0s');
--> default | notes | 4
SHOW DROPPED TABLES;
--: table_name varchar | dropped_at timestamp(3) with time zone | metadata_location varchar
--> (none)
UNDROP TABLE notes;
--! TABLE_NOT_FOUND
