"""What verify_table finds beyond our own checksums, and the ways back from damage."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record

VERIFY = "CALL system.verify_table('default', 't')"
SCHEMA = pa.schema([pa.field("id", pa.int32(), metadata={"PARQUET:field_id": "1"})])


def local(location):
    return Path(location.removeprefix("file://"))


def metadata_files(warehouse):
    return sorted(warehouse.rglob("*.metadata.json"))


@pytest.fixture
def append(shell, catalog, tmp_path):
    """Has PyIceberg commit a file with the ids 1, 2 and NULL, and say of it what it is told to."""
    shell.run("CREATE TABLE t (id int)")
    path = tmp_path / "theirs.parquet"
    rows = pa.table([[1, 2, None]], schema=SCHEMA)
    pq.write_table(
        rows, path, compression="none", use_dictionary=False, write_statistics=False, write_page_checksum=True
    )

    def commit(**claims):
        truth = {"file_size_in_bytes": path.stat().st_size, "record_count": 3}
        file = DataFile.from_args(
            content=DataFileContent.DATA,
            file_path=path.as_uri(),
            file_format=FileFormat.PARQUET,
            partition=Record(),
            **truth | claims,
        )
        with catalog.load_table("default.t").transaction() as change, change.update_snapshot().fast_append() as files:
            files.append_data_file(file)
        return path

    return commit


def bounds(lower, upper):
    return {"lower_bounds": {1: lower.to_bytes(4, "little")}, "upper_bounds": {1: upper.to_bytes(4, "little")}}


@pytest.mark.parametrize(
    ("claims", "complaint"),
    [
        ({"record_count": 2}, "has 3 rows, but its manifest says 2"),
        ({"file_size_in_bytes": 7}, "but should have 7"),
        ({"null_value_counts": {1: 0}}, "has 1 NULLs in 'id', but its manifest says 0"),
        (bounds(2, 2), "has a value of 'id' outside the bounds"),
        (bounds(1, 1), "has a value of 'id' outside the bounds"),
    ],
)
def test_a_file_must_be_what_its_manifest_says(sql, append, claims, complaint):
    path = append(**claims)
    error = sql(VERIFY, status=1)
    assert path.name in error
    assert complaint in error


def test_a_file_must_not_be_listed_twice(sql, append):
    append(**bounds(1, 2), null_value_counts={1: 1})
    assert "files_without_checksums_count\t0" in sql(VERIFY)
    path = append()
    assert f"reaches {path.as_uri()} twice (needed by 1 of 3 snapshots, and by main)" in sql(VERIFY, status=1)


def test_the_page_checksums_of_other_writers_are_verified(sql, append):
    path = append()
    path.write_bytes(path.read_bytes().replace(b"\1\0\0\0\2\0\0\0", b"\1\0\0\0\3\0\0\0"))
    assert f"{path.name}: it is corrupt" in sql(VERIFY, status=1)


def test_other_readers_accept_our_page_checksums(sql, warehouse):
    sql("CREATE TABLE t AS SELECT id, id % 7 AS small FROM UNNEST(sequence(1, 9999)) AS s (id)")
    (path,) = warehouse.rglob("*.parquet")
    assert len(pq.read_table(path, page_checksum_verification=True)) == 9999
    content = bytearray(path.read_bytes())
    content[100] ^= 1
    path.write_bytes(content)
    with pytest.raises(OSError, match="CRC checksum verification failed"):
        pq.read_table(path, page_checksum_verification=True)


@pytest.mark.parametrize("listed", ["manifest list", "manifest"])
def test_avro_of_other_writers_that_ends_after_its_header_is_not_taken_for_empty(sql, append, listed):
    append()
    (list_location,) = sql('SELECT manifest_list FROM "t$snapshots" WHERE parent_id IS NOT NULL')
    path = local(list_location if listed == "manifest list" else sql('SELECT path FROM "t$manifests"')[0])
    content = path.read_bytes()
    path.write_bytes(content[: content.index(content[-16:]) + 16])
    assert path.name in sql("TABLE t", status=1)


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (lambda last, _: last["summary"].update({"total-records": "5"}), "its total-records is 2, but the summary"),
        (lambda last, _: last.update({"sequence-number": 1}), "has no greater sequence number than its parent"),
        (lambda last, _: last.update({"schema-id": 9}), "the schema of snapshot"),
        (lambda _, table: table["snapshot-log"].pop(), "its snapshot log does not end with the current snapshot"),
    ],
)
def test_metadata_must_agree_with_itself(sql, warehouse, edit, complaint):
    sql("CREATE TABLE t (id) AS VALUES 1; INSERT INTO t VALUES 2")
    path = metadata_files(warehouse)[-1]
    table = json.loads(path.read_text())
    edit(table["snapshots"][-1], table)
    path.write_text(json.dumps(table))
    assert complaint in sql(VERIFY, status=1)


@pytest.mark.parametrize("pattern", ["*.parquet", "*-m0*.avro", "snap-*.avro"])
def test_rollback_and_expiry_get_rid_of_damage(sql, warehouse, pattern):
    (whole,) = sql('CREATE TABLE t (id) AS VALUES 1; SELECT snapshot_id FROM "t$snapshots"')
    earlier = set(warehouse.rglob(pattern))
    sql("INSERT INTO t VALUES 2")
    (path,) = set(warehouse.rglob(pattern)) - earlier
    path.write_bytes(path.read_bytes()[:-20])
    assert f"The newest snapshot of main that is whole is {whole}" in sql(VERIFY, status=1)
    sql(f"CALL system.rollback_to_snapshot('default', 't', {whole})")
    sql("SET SESSION iceberg.expire_snapshots_min_retention = '0s'; ALTER TABLE t EXECUTE expire_snapshots('0s')")
    assert sql(f"{VERIFY}; TABLE t")[-1] == "1"


def test_an_earlier_metadata_file_stands_in_for_a_damaged_one(sql, warehouse):
    sql("CREATE TABLE t (id) AS VALUES 1; INSERT INTO t VALUES 2; CREATE TABLE other (id) AS VALUES 3")
    earlier, newest = sorted(warehouse.rglob("t-*/metadata/*.json"))
    newest.write_text(newest.read_text().replace('"id":1,', '"id":2,'))
    assert f"{newest.name}': it is corrupt" in sql("TABLE t", status=1)
    assert sql("SHOW TABLES; TABLE other") == ["other", "t", "3"]
    sql("CALL system.unregister_table('default', 't')")
    sql(f"CALL system.register_table('default', 't', '{earlier.parent.parent}', '{earlier.name}', true)")
    assert sql(f"{VERIFY}; TABLE t")[-1] == "1"
