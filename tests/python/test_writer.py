"""Rows of every pattern that the writer treats apart come back whole, through other engines' readers."""

import random
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 130_000


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A Parquet file of a little more than a row group."""
    draw = random.Random(1)

    def column(value, kind=None):
        return pa.array([value(n) for n in range(ROWS)], kind)

    def words(n):
        return [None if i == 2 else "w" * (n % 20) for i in range(n % 4)] if n % 7 else None

    columns = {
        "id": column(lambda n: n),
        "part": column(lambda n: None if n % 41 == 0 else 0 if n % 2 else n % 37, pa.int32()),
        **{f"bits{bits}": column(lambda _, bits=bits: draw.getrandbits(bits)) for bits in (16, 24, 32, 40, 41, 63)},
        "negative": column(lambda n: None if n % 5 == 0 else -1 - draw.getrandbits(24)),
        "extremes": column(lambda n: (-(2**63), 2**63 - 1, 0)[n % 3]),
        "widening": column(lambda n: draw.getrandbits(16 + n // 3000)),
        "rare": column(lambda n: None if n % 900 else draw.getrandbits(24)),
        "few_then_many": column(lambda n: n % 10 if n < 70_000 else draw.getrandbits(30)),
        "thousands": column(lambda _: draw.randrange(9000), pa.int32()),
        "noise": column(lambda n: draw.random() if n % 3 else None),
        "money": column(lambda _: Decimal(draw.getrandbits(24)) / 100, pa.decimal128(15, 2)),
        "wide": column(lambda n: Decimal(n % 50 - 25) * 10**25, pa.decimal128(38, 0)),
        "flag": column(lambda n: (True, False, None)[n % 3]),
        # These differ in one byte, at every place of every short length.
        "near": column(lambda n: "".join("b" if i == n // 20 % 20 else "a" for i in range(n % 20))),
        "label": column(lambda n: ("red", "a label of some length", None, "")[n % 4]),
        "text": column(lambda n: "x" * 700_000 if n % 50_000 == 7 else f"row {n}"),
        "numbers": column(lambda n: [draw.getrandbits(24) for _ in range(n % 3)]),
        "nest": column(lambda n: {"words": words(n), "n": n} if n % 11 else None),
    }
    path = tmp_path_factory.mktemp("source") / "rows.parquet"
    pq.write_table(pa.table(columns), path)
    return path


def live_files(sql, name="t"):
    return [line.removeprefix("file://") for line in sql(f'SELECT file_path FROM "{name}$files" WHERE content = 0')]


def assert_same_rows(files, expected):
    """`expected` is an Arrow table in the order of its ids."""
    for rows in (
        pa.concat_tables(pq.ParquetFile(file, page_checksum_verification=True).read() for file in files),
        pl.read_parquet(files, hive_partitioning=False).to_arrow(),
        duckdb.connect().read_parquet(files, hive_partitioning=False).to_arrow_table(),
    ):
        assert rows.cast(expected.schema).sort_by("id").equals(expected)


@pytest.mark.parametrize(
    ("layout", "file_count"),
    [
        ("format = 'PARQUET'", 1),
        ("partitioning = ARRAY['part']", 38),
        ("partitioning = ARRAY['part', 'bucket(id, 2)'], sorted_by = ARRAY['noise']", 76),
        ("""extra_properties = MAP(ARRAY['write.parquet.page-size-bytes'], ARRAY['1000000'])""", 1),
    ],
)
def test_other_readers_get_every_value(sql, source, layout, file_count):
    sql(f"CREATE TABLE t WITH ({layout}) AS SELECT * FROM read_parquet('{source}')")
    files = live_files(sql)
    assert len(files) == file_count
    assert_same_rows(files, pq.read_table(source))


def test_scattered_integers_take_just_their_low_bytes(sql, source):
    sql(f"CREATE TABLE t AS SELECT bits24 FROM read_parquet('{source}')")
    assert int(*sql('SELECT file_size_in_bytes FROM "t$files"')) < 3.05 * ROWS


def test_the_two_zeros_are_partitions_apart(sql):
    sql("CREATE TABLE t WITH (partitioning = ARRAY['x']) AS SELECT * FROM (VALUES 0e0, -0e0, 0e0, nan(), NULL) t (x)")
    assert sql('SELECT record_count FROM "t$files" ORDER BY 1') == ["1", "1", "1", "2"]


def row_groups(files):
    """Each one's count of rows, and the size of its first column."""
    footers = [pq.read_metadata(file) for file in files]
    groups = [footer.row_group(i) for footer in footers for i in range(footer.num_row_groups)]
    return {(group.num_rows, group.column(0).total_compressed_size) for group in groups}


def load_in_thirds(sql, source, properties="format = 'PARQUET'"):
    """Afterwards rows that are encoded anew get other pages, and so differ in size from those that are copied."""
    rows = f"SELECT * FROM read_parquet('{source}')"
    inserts = "; ".join(f"INSERT INTO t {rows} WHERE id / 45000 = {third}" for third in range(3))
    sql(f"""CREATE TABLE t WITH ({properties}) AS {rows} WITH NO DATA; {inserts};
            ALTER TABLE t SET PROPERTIES "write.parquet.page-size-bytes" = '1000000'""")
    return row_groups(live_files(sql))


def test_compaction_copies_the_row_groups_that_lose_no_row(sql, source):
    before = load_in_thirds(sql, source)
    sql("DELETE FROM t WHERE id = 50000; ALTER TABLE t EXECUTE optimize")
    files = live_files(sql)
    assert len(files) == 1
    assert sorted(rows for rows, _ in row_groups(files) & before) == [40_000, 45_000]
    assert_same_rows(files, pq.read_table(source, filters=[("id", "!=", 50_000)]))

    metrics = "record_count, value_counts, null_value_counts, nan_value_counts, lower_bounds, upper_bounds"
    sql("CREATE TABLE anew AS SELECT * FROM t")
    assert sql(f'SELECT {metrics} FROM "t$files"') == sql(f'SELECT {metrics} FROM "anew$files"')
    # A difference takes single rows from the pages that the offset indexes point to.
    sql("ALTER TABLE t CREATE TAG 'whole'; DELETE FROM t WHERE id IN (44001, 129999)")
    assert sql("SELECT id, text FROM TABLE(system.table_diff('default', 't', 'whole', 'main')) ORDER BY id") == [
        "44001\trow 44001",
        "129999\trow 129999",
    ]


def test_copy_on_write_copies_the_row_groups_that_it_does_not_change(sql, source):
    before = load_in_thirds(sql, source)
    sql("""ALTER TABLE t EXECUTE optimize; ALTER TABLE t SET PROPERTIES "write.delete.mode" = 'copy-on-write';
           DELETE FROM t WHERE id = 7""")
    assert sorted(rows for rows, _ in row_groups(live_files(sql)) & before) == [40_000, 45_000]
    assert_same_rows(live_files(sql), pq.read_table(source, filters=[("id", "!=", 7)]))


@pytest.mark.parametrize(
    ("change", "copies"),
    [
        ("ADD COLUMN added int", False),
        ("ALTER COLUMN n SET DATA TYPE bigint", False),
        ("""SET PROPERTIES "write.parquet.compression-codec" = 'snappy'""", False),
        ("SET PROPERTIES sorted_by = ARRAY['n']", False),
        ("SET PROPERTIES partitioning = ARRAY[]", False),
        ("SET PROPERTIES format_version = 3", False),
        ("""SET PROPERTIES "write.metadata.metrics.default" = 'full'""", True),
    ],
)
def test_compaction_encodes_anew_what_the_table_now_wants_otherwise(shell, sql, change, copies):
    rows = "SELECT CAST(n AS int) AS n, CAST(n % 2 AS int) AS odd FROM TABLE(sequence(1, 70000)) t (n)"
    shell.run(f"""CREATE TABLE t WITH (partitioning = ARRAY['odd']) AS {rows}; INSERT INTO t {rows};
                  ALTER TABLE t {change}; ALTER TABLE t EXECUTE optimize""")
    assert ({count for count, _ in row_groups(live_files(sql))} == {35_000}) == copies
    assert shell.rows("SELECT count(*), sum(n) FROM t WHERE odd = 0") == [(70_000, 2 * 35_000 * 35_001)]
