"""Real Trino reads tables that Varve has changed, and the reverse."""

import base64
import json
import uuid
from itertools import zip_longest
from pathlib import Path

import pytest
from differential.engines import Engine
from pyiceberg.catalog.rest import RestCatalog
from samples import SAMPLES, partition_field


@pytest.fixture
def ask_trino(trino_port):
    """A function that returns a statement's rows, in a schema of its own."""
    schema = f"test_{uuid.uuid4().hex}"
    trino = Engine(trino_port, schema)
    trino.rows(f"CREATE SCHEMA {schema}")
    return trino.rows


def register(ask_trino, catalog, name):
    table = catalog.load_table(f"default.{name}")
    metadata = Path(table.metadata_location).name
    ((schema,),) = ask_trino("SELECT current_schema")
    ask_trino(f"CALL system.register_table('{schema}', '{name}', '{table.location()}', '{metadata}')")
    return table


def test_trino_reads_every_version_of_an_updated_table(ask_trino, shell, catalog):
    shell.run("""
        CREATE TABLE readings WITH (partitioning = ARRAY['month(day)', 'bucket(id, 3)']) AS
          SELECT n AS id, date_add('day', n, DATE '2024-01-01') AS day, 'new' AS state
          FROM UNNEST(sequence(1, 100)) t (n);
        UPDATE readings SET state = 'checked' WHERE id % 7 = 0;
        DELETE FROM readings WHERE id % 10 = 0;
        MERGE INTO readings r USING (VALUES 14, 200) s (id) ON r.id = s.id
          WHEN MATCHED THEN UPDATE SET day = DATE '2025-06-01'
          WHEN NOT MATCHED THEN INSERT VALUES (s.id, NULL, 'late')""")
    table = register(ask_trino, catalog, "readings")
    counts = ask_trino("SELECT state, count(*) FROM readings GROUP BY state ORDER BY state")
    assert counts == [("checked", 13), ("late", 1), ("new", 77)]
    assert ask_trino("SELECT id FROM readings WHERE day = DATE '2025-06-01' AND id = 14") == [(14,)]
    for sql in [
        *(f"SELECT * FROM readings FOR VERSION AS OF {s.snapshot_id} ORDER BY id" for s in table.snapshots()),
        'SELECT snapshot_id, parent_id, operation FROM "readings$snapshots" ORDER BY committed_at',
    ]:
        assert ask_trino(sql) == shell.rows(sql)


def test_trino_reads_every_type(ask_trino, shell, catalog):
    columns = ", ".join(f'"{name}" {sample.type}' for name, sample in SAMPLES.items())
    values = ", ".join(f"CAST({list(sample.values)[0]} AS {sample.type})" for sample in SAMPLES.values())
    shell.run(
        f"CREATE TABLE types (id int, {columns}); INSERT INTO types VALUES (1, {values}); UPDATE types SET id = 2"
    )
    register(ask_trino, catalog, "types")
    expected = {name: next(iter(sample.values.values())) for name, sample in SAMPLES.items()}
    expected["binary"] = base64.b64encode(bytes.fromhex(expected["binary"])).decode()
    assert json.dumps(ask_trino("SELECT * FROM types")) == json.dumps([[2, *expected.values()]])


@pytest.mark.parametrize("transform", sorted({name for sample in SAMPLES.values() for name in sample.transforms}))
def test_each_prunes_the_partitions_of_the_other(ask_trino, shell, catalog, transform):
    samples = {f"{name}_": sample for name, sample in SAMPLES.items() if transform in sample.transforms}
    columns = ", ".join(f"{name} {sample.type}" for name, sample in samples.items())
    fields = ", ".join(f"'{partition_field(transform, name)}'" for name in samples)
    values = [[f"CAST({value} AS {sample.type})" for value in sample.values] for sample in samples.values()]
    rows = ", ".join(f"({id}, {', '.join(row)})" for id, row in enumerate(zip_longest(*values, fillvalue="NULL")))
    shell.run(f"CREATE TABLE t (id int, {columns}) WITH (partitioning = ARRAY[{fields}]); INSERT INTO t VALUES {rows}")
    table = register(ask_trino, catalog, "t")
    lookups = [
        (id, f"{name} = {value}") for name, each in zip(samples, values, strict=True) for id, value in enumerate(each)
    ]
    sql = (
        " UNION ALL ".join(f"SELECT {n}, id FROM t WHERE {test}" for n, (_, test) in enumerate(lookups)) + " ORDER BY 1"
    )
    assert ask_trino(sql) == [(n, id) for n, (id, _) in enumerate(lookups)]

    # Trino cannot write buckets or prefixes of bytes, even to its own tables.
    copied = ", ".join(name for name in samples if name != "binary_")
    ask_trino(f"INSERT INTO t (id, {copied}) SELECT id + 10, {copied} FROM t")
    catalog.drop_table("default.t")
    newest = max(Path(table.location().removeprefix("file://")).glob("metadata/*.metadata.json"))
    catalog.register_table("default.t", newest.as_uri())
    shell.run("DELETE FROM t WHERE id < 10")
    assert shell.rows(sql) == [(n, id + 10) for n, (id, test) in enumerate(lookups) if "binary_" not in test]


MERGES = {
    "into main": ("ALTER TABLE t MERGE BRANCH b", 1234),
    "from main": ("ALTER TABLE t MERGE BRANCH main INTO b; INSERT INTO t@b VALUES 0", 1200),
    "again after a rollback": (
        """ALTER TABLE t MERGE BRANCH b; ALTER TABLE t EXECUTE set_current_snapshot(ref => 'unmerged');
           INSERT INTO t@b VALUES 5; ALTER TABLE t MERGE BRANCH b""",
        1239,
    ),
}


@pytest.mark.parametrize("over_rest", [False, True])
@pytest.mark.parametrize("merge", MERGES)
def test_trinos_expiry_spares_the_files_of_a_dropped_branch(
    ask_trino, trino_port, shell, catalog, server, merge, over_rest
):
    statements, total = MERGES[merge]
    shell.run(f"""
        CREATE TABLE t AS SELECT 1000 AS n; ALTER TABLE t CREATE BRANCH b; INSERT INTO t VALUES 200;
        INSERT INTO t@b VALUES 30; INSERT INTO t@b VALUES 4; ALTER TABLE t CREATE TAG unmerged; {statements};
        ALTER TABLE t DROP TAG unmerged; INSERT INTO t VALUES 0""")
    if over_rest:
        client = RestCatalog("iceberg", uri=f"{server.url}/iceberg")
        client.load_table("default.t").manage_snapshots().remove_branch("b").commit()
    else:
        shell.run("ALTER TABLE t DROP BRANCH b")
    # The merge's own source does not protect it once that has expired.
    ((source,),) = shell.rows("""SELECT snapshot_id FROM "t$snapshot_log" ORDER BY made_current_at OFFSET 1 LIMIT 1""")
    shell.run(f"CALL system.expire_snapshots('default', 't', snapshot_ids => ARRAY[{source}])")

    register(ask_trino, catalog, "t")
    ((schema,),) = ask_trino("SELECT current_schema")
    eager = Engine(trino_port, schema, "iceberg.expire_snapshots_min_retention=0s")
    eager.rows("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')")
    assert ask_trino('SELECT sum(n), (SELECT count(*) FROM "t$snapshots") FROM t') == [(total, 1)]


def test_trino_filters_a_file_of_many_pages(ask_trino, shell, catalog):
    shell.run("CREATE TABLE paged AS SELECT n, CAST(n AS varchar) AS text FROM TABLE(sequence(1, 200000)) s(n)")
    register(ask_trino, catalog, "paged")
    found = ask_trino("SELECT text FROM paged WHERE n IN (1, 70000, 199999) ORDER BY n")
    assert [text for (text,) in found] == ["1", "70000", "199999"]


def test_trino_reads_pages_that_were_compressed_without_a_search(ask_trino, shell, catalog):
    noise = "from_big_endian_64(xxhash64(to_big_endian_64(n)))"
    values = [f"bitwise_and({noise}, {2**bits - 1})" for bits in (16, 24, 32, 40, 63)]
    values += [f"if(n % 3 > 0, -1 - {values[1]})", f"{noise} % 100"]
    columns = ", ".join(f"{value} AS c{i}" for i, value in enumerate(values))
    shell.run(f"CREATE TABLE t AS SELECT n, {columns} FROM TABLE(sequence(1, 100000)) t (n)")
    register(ask_trino, catalog, "t")
    is_right = " AND ".join(f"c{i} IS NOT DISTINCT FROM {value}" for i, value in enumerate(values))
    assert ask_trino(f"SELECT count(DISTINCT n) FROM t WHERE {is_right}") == [(100000,)]


def distinct_counts(ask, table):
    return {name: count for name, _, count, *_ in ask(f"SHOW STATS FOR {table}") if name}


def test_each_reads_and_extends_the_statistics_of_the_other(ask_trino, shell, catalog):
    """Were a value hashed otherwise by the two, a sketch that both add it to would count it twice."""
    columns = {
        "i": "CAST(n - 500 AS integer)",
        "l": "n * 3000000000",
        "r": "CAST(n AS real)",
        "d": "n * 0.5e0",
        "short": "CAST(n - 500 AS decimal(7, 2))",
        "wide": "CAST((n - 500) * 1000000007 AS decimal(30, 10))",
        "day": "date_add('day', n, DATE '1969-01-01')",
        "moment": "date_add('hour', n, TIMESTAMP '2024-01-01 00:00:00.000000')",
        "text": "lpad(CAST(n AS varchar), 4 + n % 40, 'é')",
        "bytes": "to_big_endian_64(n)",
        "id": "CAST(to_big_endian_64(n) || to_big_endian_64(-n) AS uuid)",
        "yes": "n % 2 = 0",
    }
    select = "SELECT " + ", ".join(f'{value} AS "{name}"' for name, value in columns.items())

    def rows(first, last):
        return f"{select} FROM UNNEST(sequence({first}, {last})) u (n)"

    def expected(count):
        return dict.fromkeys(columns, count) | {"yes": 2}

    shell.run(f"CREATE TABLE t AS {rows(1, 1000)}")
    table = register(ask_trino, catalog, "t")
    assert distinct_counts(ask_trino, "t") == expected(1000)

    ask_trino(f"INSERT INTO t {rows(501, 2000)}")
    assert distinct_counts(ask_trino, "t") == expected(2000)
    catalog.drop_table("default.t")
    newest = max(Path(table.location().removeprefix("file://")).glob("metadata/*.metadata.json"))
    catalog.register_table("default.t", newest.as_uri())
    assert distinct_counts(shell.rows, "t") == expected(2000)
    shell.run(f"INSERT INTO t {rows(1001, 3000)}")
    assert distinct_counts(shell.rows, "t") == expected(3000)

    # Beyond what is counted exactly, and from ANALYZE.
    shell.run(f"CREATE TABLE big AS {rows(1, 10000)}; ANALYZE big")
    register(ask_trino, catalog, "big")
    ours = distinct_counts(shell.rows, "big")
    assert ours == pytest.approx(expected(10000), rel=0.05)
    ask_trino(f"INSERT INTO big {rows(1, 10000)}")
    assert distinct_counts(ask_trino, "big") == pytest.approx(ours, rel=0.05)
