"""Scans give the rows that PyArrow wrote, however it laid out the pages, both when they decode and from the cache."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from bench.varve import Shell, literal

ROWS = 70_000


def sample():
    """More than two slices of each kind of column, with NULLs scattered, in long runs, and first."""
    draw = random.Random(1)
    start = datetime(2024, 1, 1)
    makers = {
        "yes": ("boolean", pa.bool_(), lambda _: draw.random() < 0.3),
        "digit": ("integer", pa.int32(), lambda _: draw.randrange(-3, 7)),
        "any": ("bigint", pa.int64(), lambda _: draw.randrange(-(2**63), 2**63)),
        "rising": ("bigint", pa.int64(), lambda row: row // 50),
        "cents": ("decimal(4, 2)", pa.decimal128(4, 2), lambda _: Decimal(draw.randrange(-9999, 9999)) / 100),
        "ratio": ("double", pa.float64(), lambda _: draw.randrange(500) / 8),
        "single": ("real", pa.float32(), lambda _: draw.randrange(500) / 8),
        "day": ("date", pa.date32(), lambda _: date(2024, 1, 1) + timedelta(draw.randrange(400))),
        "micros": ("timestamp", pa.timestamp("us"), lambda row: start + timedelta(seconds=row)),
        "millis": ("timestamp", pa.timestamp("ms"), lambda row: start + timedelta(seconds=row % 9)),
        "word": ("varchar", pa.string(), lambda _: draw.choice(["", "a", "湖", "longer than twelve bytes"])),
        "text": ("varchar", pa.string(), lambda row: f"{row % 3 if row < 40_000 else row}é" * (row % 5) ** 3),
    }
    patterns = [
        lambda _: False,
        lambda _: draw.random() < 0.1,
        lambda row: row < 35_000 or row // 3000 % 2 == 0,
    ]
    types, columns = {"id": "bigint"}, {"id": pa.array(range(ROWS))}
    for name, (sql_type, arrow_type, make) in makers.items():
        values = [make(row) for row in range(ROWS)]
        for number, is_null in enumerate(patterns):
            types[f"{name}_{number}"] = sql_type
            columns[f"{name}_{number}"] = pa.array(values, arrow_type, mask=[is_null(row) for row in range(ROWS)])
    return types, pa.table(columns)


@pytest.fixture(scope="module")
def rows():
    return sample()


LAYOUTS = {
    "dictionaries that overflow": {"dictionary_pagesize_limit": 4000, "data_page_size": 3000, "compression": "zstd"},
    "one page": {"data_page_size": 1 << 26, "max_rows_per_page": ROWS, "compression": "none"},
    "plain pages of version 2": {"use_dictionary": False, "data_page_version": "2.0", "write_batch_size": 777},
    "deltas": {"use_dictionary": False, "column_encoding": {"rising_1": "DELTA_BINARY_PACKED"}, "compression": "gzip"},
}


def read(shell, folder, sql):
    shell.run(f"COPY ({sql}) TO {literal(folder / 'result.parquet')}")
    result = pq.read_table(folder / "result.parquet").sort_by("id")
    (folder / "result.parquet").unlink()
    return result


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_value_comes_back(shell, tmp_path, rows, layout):
    types, table = rows
    (tmp_path / "files").mkdir()
    pq.write_table(table, tmp_path / "files/a.parquet", store_decimal_as_integer=True, **LAYOUTS[layout])
    shell.run(f"""CREATE TABLE t ({", ".join(f'"{name}" {type}' for name, type in types.items())})""")
    shell.run(f"ALTER TABLE t EXECUTE add_files({literal(tmp_path / 'files')}, 'PARQUET')")

    def check(condition, expected):
        assert read(shell, tmp_path, f"SELECT * FROM t WHERE {condition}").cast(table.schema).equals(expected)

    ids = pc.field("id")
    # The first leaves the earlier pages unread, and the last finds all in the cache.
    check("id > 66000", table.filter(ids > 66000))
    check("id > 66000", table.filter(ids > 66000))
    check("true", table)
    check("digit_1 <= 0 AND word_1 <> 'a'", table.filter((pc.field("digit_1") <= 0) & (pc.field("word_1") != "a")))

    # The first block loses many rows and the next two a few, their first and last among them.
    deleted = [*range(0, 2048, 3), 2048, 2049, 3000, 4095, 4096, 32767, 32768, ROWS - 1]
    shell.run(f"DELETE FROM t WHERE id IN ({', '.join(map(str, deleted))})")
    check("true", table.filter(~ids.isin(deleted)))
    check("digit_0 > -3", table.filter(~ids.isin(deleted) & (pc.field("digit_0") > -3)))


def test_threads_share_a_large_row_group(shell, tmp_path):
    count = 600_000
    words = pa.array([f"w{row % 7}" if row % 11 else None for row in range(count)])
    pq.write_table(pa.table({"n": range(count), "word": words}), tmp_path / "a.parquet", row_group_size=count)
    shell.run(f"""CREATE TABLE t (n bigint, word varchar);
                  ALTER TABLE t EXECUTE add_files({literal(tmp_path / "a.parquet")}, 'PARQUET');
                  DELETE FROM t WHERE n % 1000 = 3""")
    expected = [row for row in range(count) if row % 7 == 3 and row % 11 and row % 1000 != 3]
    for _ in range(3):
        assert shell.rows("SELECT count(*), sum(n) FROM t WHERE word = 'w3'") == [(len(expected), sum(expected))]


def test_text_that_is_not_utf8_is_refused(shell, sql, tmp_path):
    words = pa.array([b"good", b"also good", b"bad \xff", b"zzz"]).view(pa.string())
    pq.write_table(pa.table({"word": words}), tmp_path / "a.parquet")
    shell.run(f"""CREATE TABLE t (word varchar);
                  ALTER TABLE t EXECUTE add_files({literal(tmp_path / "a.parquet")}, 'PARQUET')""")
    assert "a.parquet" in sql("SELECT * FROM t", status=1)


def test_a_query_may_take_the_memory_that_the_cache_held(warehouse):
    """The array cannot spill, and would not fit beside a full cache."""
    with Shell(warehouse, "--memory-limit", "200MB") as shell:
        shell.run("""CREATE TABLE t AS SELECT a * 1000 + b AS n, CAST(a * 1000 + b AS varchar) AS text
                     FROM UNNEST(sequence(0, 2999)) x (a), UNNEST(sequence(0, 999)) y (b)""")
        for _ in range(2):
            assert shell.rows("SELECT sum(n), max(length(text)) FROM t") == [(4_499_998_500_000, 7)]
        assert shell.rows("SELECT cardinality(array_agg(n)) FROM t") == [(3_000_000,)]
