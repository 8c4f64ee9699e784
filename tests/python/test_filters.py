"""Random filters and joins find the rows that DuckDB finds in a copy of the table, streamed and cached alike."""

import os
import random

import duckdb
import pytest

from bench.varve import Shell, literal

ROUNDS = int(os.environ.get("VARVE_FILTER_ROUNDS", "12"))

# Each column's values in row i, and a constant near them for any number n from 0 to 1,000.
COLUMNS = {
    "id": ("i", lambda n: str(n * 90)),
    "small": ("CAST(nullif(hash(i, 1) % 200, 7) AS int) - 100", lambda n: str(n // 4 - 120)),
    "wide": ("CAST(hash(i, 2) % 1000 - 500.0 AS bigint) * 18000000000000000", lambda n: str((n - 500) * 18 * 10**15)),
    "sparse": ("CAST(if(i // 3000 % 3 = 0, i // 500, NULL) AS int)", lambda n: str(n // 5)),
    "price": ("CAST(hash(i, 3) % 9000 / 100 - 40 AS decimal(4, 2))", lambda n: f"{n / 10 - 50:.1f}"),
    "total": ("CAST(i // 7 - 5000 AS decimal(30, 3))", lambda n: f"{n * 13 - 5000}.000"),
    "ratio": ("nullif(hash(i, 4) % 64, 0) / 8", lambda n: f"{n // 14 / 8}e0"),
    "day": (
        "DATE '1969-06-01' + CAST(i // 100 AS int)",
        lambda n: f"DATE '{1969 + n // 336}-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}'",
    ),
    "moment": (
        "TIMESTAMP '1969-12-31' + to_seconds(CAST(hash(i, 5) % 172800 AS int))",
        lambda n: f"TIMESTAMP '1970-01-01 {n // 60:02}:{n % 60:02}:00'",
    ),
    "kind": ("'kind ' || nullif(hash(i, 6) % 12, 0)", lambda n: f"'kind {n % 14}'"),
    "note": ("'a long shared prefix ' || (hash(i, 7) % 100000)", lambda n: f"'a long shared prefix {n}'"),
    "flag": ("nullif(i // 5000 % 3, 0) = 1", lambda n: str(n % 2 == 0)),
}

NESTED = "if(i % 11 = 0, NULL, {'zip': nullif(i // 100, 5), 'tags': range(i % 3)}) AS place"

# The rows come in three parts, and between them the table changes in each way that a scan must see through.
CHANGES = (
    "ALTER TABLE t ALTER COLUMN small SET DATA TYPE bigint; ALTER TABLE t ADD COLUMN late int;"
    "ALTER TABLE t SET PROPERTIES partitioning = ARRAY['year(day)', 'flag']",
    "ALTER TABLE t ALTER COLUMN price SET DATA TYPE decimal(12, 2);"
    "ALTER TABLE t SET PROPERTIES partitioning = ARRAY['bucket(kind, 2)', 'truncate(id, 50000)']",
)
EDITS = ("DELETE FROM t WHERE id % 97 = 0 OR id BETWEEN 20000 AND 23000", "UPDATE t SET late = 5 WHERE small = 3")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    reference = duckdb.connect()
    values = ", ".join(f"{value} AS {name}" for name, (value, _) in COLUMNS.items())
    reference.execute(f"CREATE TABLE t AS SELECT {NESTED}, {values} FROM range(90000) AS r (i)")
    path = literal(folder / "rows.parquet")
    reference.execute(f"COPY t TO {path}; ALTER TABLE t ADD COLUMN late int")
    with Shell(folder / "warehouse") as shell:
        size = "extra_properties = MAP(ARRAY['write.parquet.row-group-size-bytes'], ARRAY['1500000'])"
        shell.run(f"CREATE TABLE t WITH ({size}) AS SELECT * FROM read_parquet({path}) WHERE id < 40000")
        for change, rows in zip(CHANGES, ("id BETWEEN 40000 AND 59999", "id >= 60000"), strict=True):
            shell.run(f"{change}; INSERT INTO t SELECT *, NULL FROM read_parquet({path}) WHERE {rows}")
        for edit in EDITS:
            shell.run(edit)
            reference.execute(edit)
    return folder / "warehouse", reference


def comparison(r):
    column, (_, constant) = r.choice(
        [*COLUMNS.items(), ("late", (None, lambda n: str(n % 8))), ("place.zip", (None, str))]
    )
    a, b, c = (constant(n) for n in sorted(r.randrange(1000) for _ in range(3)))
    operator = r.choice(("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"))
    tests = [f"{operator} {b}"] * 4 + [f"BETWEEN {a} AND {c}", f"IN ({a}, {b}, {c})", "IS NULL", "IS NOT NULL"]
    if column in ("kind", "note"):
        tests += [f"LIKE {b[:-1]}%'", "LIKE '%1_'"]
    return f"{column} {r.choice(tests)}"


def condition(r, depth=2):
    if depth == 0 or r.random() < 0.3:
        return comparison(r)
    return r.choice(("({} AND {})", "({} AND {})", "({} OR {})", "NOT ({} OR {})")).format(
        condition(r, depth - 1), condition(r, depth - 1)
    )


def query(r):
    column, where = r.choice(list(COLUMNS)), condition(r)
    few = f"(SELECT {column} AS k FROM t WHERE id BETWEEN {(n := r.randrange(90000))} AND {n + r.choice((3, 400))})"
    same = r.choice(("=", "IS NOT DISTINCT FROM"))
    rows = r.choice(
        (
            f"SELECT * FROM t WHERE {where}",
            f"SELECT * FROM t WHERE {where} AND {column} IN {few}",
            f"SELECT t.* FROM t JOIN (SELECT DISTINCT k FROM {few} AS f) AS u ON {column} {same} k WHERE {where}",
            f"SELECT * FROM t WHERE {where} ORDER BY {column} {r.choice(('ASC', 'DESC'))} NULLS LAST, id LIMIT 5",
        )
    )
    sums = "count(*) AS n, sum(id) AS ids, sum(sparse) AS sparse, sum(length(kind || note) * id) AS texts"
    return (
        f"SELECT {sums}, count({column}) AS present, sum(cardinality(place.tags) * id) AS tags FROM ({rows}) AS found"
    )


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_random_queries(tables, seed):
    warehouse, reference = tables
    r = random.Random(seed)
    for _ in range(4):
        with Shell(warehouse) as shell:
            for sql in (query(r) for _ in range(4)):
                expected = reference.execute(sql.replace("cardinality", "len")).fetchall()
                assert [shell.rows(sql) for _ in range(3)] == [expected] * 3, sql
