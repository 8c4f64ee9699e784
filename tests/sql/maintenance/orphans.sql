CREATE TABLE host WITH (location = '${dir}/host') AS SELECT 1 AS n;
CREATE TABLE guest WITH (location = '${dir}/host/data/guest') AS SELECT 2 AS n;
CREATE TABLE gone WITH (location = '${dir}/host/gone') AS SELECT 3 AS n;
DROP TABLE gone;
COPY (SELECT 4 AS n) TO '${dir}/host/data/stray.parquet';

ALTER TABLE host EXECUTE remove_orphan_files('1d');
--! INVALID_PROCEDURE_ARGUMENT: SET SESSION iceberg.remove_orphan_files_min_retention
CALL system.remove_orphan_files('default.host');
--> (none)
SET SESSION iceberg.remove_orphan_files_min_retention = '0s';
CALL system.remove_orphan_files(table => 'host', older_than => now(), dry_run => true);
--> file://${dir}/host/data/stray.parquet
SELECT * FROM read_parquet('${dir}/host/data/stray.parquet');
--> 4
ALTER TABLE host EXECUTE remove_orphan_files('0s');
CALL system.remove_orphan_files('host', now());
--> (none)

UNDROP TABLE gone;
SELECT * FROM host, guest, gone;
--> 1 | 2 | 3
