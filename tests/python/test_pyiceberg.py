"""Varve and PyIceberg on one warehouse."""

import uuid

import pyarrow as pa
import pytest
from pyiceberg.expressions import EqualTo
from pyiceberg.schema import Schema
from pyiceberg.types import FixedType, LongType, NestedField
from samples import SAMPLES, partition_field

DAY_MS = 24 * 60 * 60 * 1000
PARTITIONINGS = [(name, transform) for name, sample in SAMPLES.items() for transform in (None, *sample.transforms)]
# PyIceberg cannot write these two; test_trino.py has them written by Trino.
APPENDABLE = [pair for pair in PARTITIONINGS if pair not in [("time", "bucket"), ("uuid", "identity")]]


def as_json(scalar):
    """An Arrow value as Varve's JSON format gives it."""
    value, kind = scalar.as_py(), scalar.type
    if value is None:
        return None
    if isinstance(scalar, pa.MapScalar):
        return {as_json(entry[0]): as_json(entry[1]) for entry in scalar.values}
    if isinstance(scalar, pa.ListScalar):
        return [as_json(element) for element in scalar.values]
    if isinstance(scalar, pa.StructScalar):
        return [as_json(field) for field in scalar.values()]
    if pa.types.is_timestamp(kind):
        return value.strftime("%Y-%m-%d %H:%M:%S.%f") + (" UTC" if kind.tz else "")
    if pa.types.is_time(kind):
        return value.isoformat("microseconds")
    if isinstance(value, bytes):
        return value.hex(" ")
    return str(value) if pa.types.is_date(kind) or pa.types.is_decimal(kind) or isinstance(value, uuid.UUID) else value


def rows_of(scan):
    columns = scan.to_arrow().columns
    return sorted(zip(*([as_json(value) for value in column] for column in columns), strict=True), key=lambda r: r[0])


def create_sample(shell, catalog, name, transform):
    """Makes table t (id, v), with the sample's values and a NULL, and returns it with its rows."""
    sample = SAMPLES[name]
    values = sample.values | {"NULL": None}
    partitioning = f"WITH (partitioning = ARRAY['{partition_field(transform, 'v')}'])" if transform else ""
    shell.run(f"CREATE TABLE t (id bigint, v {sample.type}) {partitioning}")
    shell.run("INSERT INTO t VALUES " + ", ".join(f"({n}, CAST({v} AS {sample.type}))" for n, v in enumerate(values)))
    return catalog.load_table("default.t"), list(enumerate(values.values()))


def assert_same_at_every_snapshot(shell, table):
    snapshots = [snapshot.snapshot_id for snapshot in table.refresh().snapshots()]
    assert sorted(shell.rows('SELECT snapshot_id FROM "t$snapshots"')) == sorted((id,) for id in snapshots)
    for id in snapshots:
        assert rows_of(table.scan(snapshot_id=id)) == shell.rows(f"SELECT * FROM t FOR VERSION AS OF {id} ORDER BY 1")


@pytest.mark.parametrize(("name", "transform"), PARTITIONINGS)
def test_pyiceberg_reads_every_snapshot(shell, catalog, name, transform):
    table, rows = create_sample(shell, catalog, name, transform)
    assert rows_of(table.scan()) == rows
    # Arrow cannot filter UUIDs, and PyIceberg misses partitions of doubles that no float equals, even its own.
    if SAMPLES[name].transforms and name != "uuid" and (name, transform) != ("double", "identity"):
        # PyIceberg prunes by its own transforms and by the bounds that Varve wrote.
        for row in table.scan().to_arrow().drop_null().to_pylist():
            assert rows_of(table.scan(EqualTo("v", row["v"]))) == [rows[row["id"]]]

    shell.run("""
        INSERT INTO t SELECT id + 10, v FROM t;
        UPDATE t SET id = id + 100 WHERE id IN (0, 11);
        DELETE FROM t WHERE id = 1;
        MERGE INTO t USING (SELECT id + 10 AS id, v FROM t WHERE id = 100 OR id = 0) s ON t.id = s.id
          WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v);
        MERGE INTO t USING (VALUES 10) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = NULL;
        TRUNCATE TABLE t""")
    assert_same_at_every_snapshot(shell, table)
    assert len(table.snapshots()) == 8


@pytest.mark.parametrize(("name", "transform"), APPENDABLE)
def test_varve_reads_what_pyiceberg_appends(shell, catalog, name, transform):
    table, rows = create_sample(shell, catalog, name, transform)
    data = table.scan().to_arrow()
    shell.run("TRUNCATE TABLE t")
    table.refresh().append(data)
    assert shell.rows("SELECT * FROM t ORDER BY id") == rows
    if SAMPLES[name].transforms:
        # Varve prunes by its own transforms and by the bounds that PyIceberg wrote.
        for id, value in enumerate(SAMPLES[name].values):
            assert shell.rows(f"SELECT id FROM t WHERE v = {value}") == [(id,)]


def test_table_that_pyiceberg_made(shell, catalog):
    schema = Schema(NestedField(1, "id", LongType(), required=True), NestedField(2, "v", FixedType(2)))
    table = catalog.create_table("default.t", schema)
    table.append(pa.table({"id": [1, 2, 3], "v": [b"\x00\x01", None, b"\xff\xfe"]}, schema=schema.as_arrow()))
    table.delete("id = 3")
    shell.run("UPDATE t SET v = X'0a0b' WHERE id = 2")
    assert shell.rows("SELECT * FROM t ORDER BY id") == [(1, "00 01"), (2, "0a 0b")]
    assert_same_at_every_snapshot(shell, table)


def test_schemas_and_tables_are_listed_alike(shell, catalog):
    shell.run("CREATE SCHEMA ours; CREATE TABLE ours.a (n int); CREATE VIEW ours.v AS SELECT 1 AS n")
    catalog.create_namespace("theirs")
    assert sorted(catalog.list_namespaces()) == [("default",), ("ours",), ("theirs",)]
    assert catalog.list_tables("ours") == [("ours", "a")]
    assert ("theirs",) in shell.rows("SHOW SCHEMAS")


def test_evolved_table(shell, catalog):
    table, _ = create_sample(shell, catalog, "int", "bucket")
    shell.run("""
        ALTER TABLE t ADD COLUMN note varchar;
        ALTER TABLE t ALTER COLUMN v SET DATA TYPE bigint;
        ALTER TABLE t SET PROPERTIES partitioning = ARRAY['note'];
        INSERT INTO t VALUES (9, 5000000000, 'wide');
        ALTER TABLE t RENAME COLUMN note TO remark;
        UPDATE t SET remark = 'changed' WHERE id = 1""")
    assert_same_at_every_snapshot(shell, table)


def assert_same_refs(shell, table, expected):
    """`expected` gives each ref's type, ids, and three retention settings."""
    refs = table.refresh().refs()
    columns = "name, type, snapshot_id, max_reference_age_in_ms, min_snapshots_to_keep, max_snapshot_age_in_ms"
    ours = {name: rest for name, *rest in shell.rows(f'SELECT {columns} FROM "t$refs"')}
    assert refs.keys() == ours.keys() == expected.keys()
    for name, (kind, ids, *retention) in expected.items():
        ref = refs[name]
        assert [ref.max_ref_age_ms, ref.min_snapshots_to_keep, ref.max_snapshot_age_ms] == retention
        assert ref.snapshot_ref_type.upper() == kind
        assert ours[name] == [kind, ref.snapshot_id, *retention]
        assert rows_of(table.scan().use_ref(name)) == [(id,) for id in ids]
        assert shell.rows(f"SELECT id FROM t FOR VERSION AS OF '{name}' ORDER BY id") == [(id,) for id in ids]


def test_pyiceberg_sees_branches_and_tags(shell, catalog):
    shell.run("""
        CREATE TABLE t AS SELECT * FROM (VALUES bigint '1', 2) v (id);
        ALTER TABLE t CREATE TAG 'Q1' RETAIN 30 DAYS;
        ALTER TABLE t CREATE BRANCH 'audit' RETAIN 7 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 DAYS;
        ALTER TABLE t CREATE BRANCH 'dropped';
        UPDATE "t.branch_audit" SET id = 20 WHERE id = 2;
        INSERT INTO t VALUES 3;
        ALTER TABLE t DROP BRANCH 'dropped'""")
    expected = {
        "main": ("BRANCH", [1, 2, 3], None, None, None),
        "Q1": ("TAG", [1, 2], 30 * DAY_MS, None, None),
        "audit": ("BRANCH", [1, 20], 7 * DAY_MS, 3, 2 * DAY_MS),
    }
    assert_same_refs(shell, catalog.load_table("default.t"), expected)


def test_varve_sees_branches_and_tags(shell, catalog):
    table = catalog.create_table("default.t", pa.schema([("id", pa.int64())]))
    table.append(pa.table({"id": [1, 2]}))
    first = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "Q1", max_ref_age_ms=DAY_MS).commit()
    table.append(pa.table({"id": [3]}))
    table.manage_snapshots().create_branch(first, "audit").commit()
    table.append(pa.table({"id": [4]}), branch="audit")
    head = table.refs()["audit"].snapshot_id
    retention = {"max_ref_age_ms": 5 * DAY_MS, "min_snapshots_to_keep": 4, "max_snapshot_age_ms": 3 * DAY_MS}
    table.manage_snapshots().create_branch(head, "audit", **retention).commit()
    shell.run('DELETE FROM "t.branch_audit" WHERE id = 1')
    expected = {
        "main": ("BRANCH", [1, 2, 3], None, None, None),
        "Q1": ("TAG", [1, 2], DAY_MS, None, None),
        "audit": ("BRANCH", [2, 4], *retention.values()),
    }
    assert_same_refs(shell, table, expected)
