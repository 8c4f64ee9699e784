"""The Python package, as ./dev test has staged it."""

import datetime as dt
import math
import os
import signal
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy
import pandas
import polars
import pyarrow
import pytest
import varvedb

OSLO = ZoneInfo("Europe/Oslo")
NUMBERS = "TABLE(sequence(start => 1, stop => {})) AS t (n)"
ENDLESS = f"SELECT max(a.n * b.n % 7) FROM {NUMBERS.format(10**6)[:-5]} a (n), {NUMBERS.format(10**6)[:-5]} b (n)"


@pytest.fixture
def db():
    with varvedb.connect() as connection:
        yield connection


@pytest.mark.parametrize(
    ("value", "sql_type"),
    [
        (None, "unknown"),
        (True, "boolean"),
        (-(2**63), "bigint"),
        (1e-320, "double"),
        (-math.inf, "double"),
        (Decimal("-12345678901234567890.120"), "decimal(23,3)"),
        ("it's ?; -- \0 \\ å😀", "varchar(17)"),
        (b"\0'\xff", "varbinary"),
        (uuid.UUID(int=2**127 + 5), "uuid"),
        (dt.date(1, 1, 1), "date"),
        (dt.time(23, 59, 59, 999999), "time(6)"),
        (dt.time(0, 30, tzinfo=dt.timezone(dt.timedelta(hours=5, minutes=30))), "time(6) with time zone"),
        (dt.datetime(1969, 12, 31, 23, 59, 59, 1), "timestamp(6)"),
        (dt.datetime(2024, 10, 27, 2, 30, tzinfo=OSLO, fold=1), "timestamp(6) with time zone"),
        (dt.datetime(2024, 1, 1, tzinfo=dt.timezone(-dt.timedelta(hours=3))), "timestamp(6) with time zone"),
        (-dt.timedelta(days=3, milliseconds=5), "interval day to second"),
        ([[1, None], []], "array(array(integer))"),
        ({"a": (1, "x")}, "map(varchar(1), row(integer, varchar(1)))"),
        ({}, "map(unknown, unknown)"),
    ],
)
def test_a_parameter_comes_back_as_it_went(db, value, sql_type):
    [(back, name)] = db.execute("SELECT ?, typeof(?)", [value, value])
    assert (repr(back), name) == (repr(value), sql_type)


def test_parameters_of_numpy_and_pandas(db):
    values = [numpy.int32(4), numpy.bool_(True), numpy.array([0.5]), pandas.NaT, pandas.NA, 2**70]
    assert db.execute("SELECT ?, ?, ?, ?, ?, ?", values).fetchall() == [(4, True, [0.5], None, None, Decimal(2**70))]


@pytest.mark.parametrize(
    ("sql", "parameters", "error", "text"),
    [
        ("SELECT ?", [object()], varvedb.ProgrammingError, "of type object"),
        ("SELECT ?", [numpy.datetime64(1, "ns")], varvedb.ProgrammingError, "datetime64"),
        ("SELECT ?", "a", varvedb.ProgrammingError, "a sequence"),
        ("SELECT ?", [1, 2], varvedb.ProgrammingError, "has 1 parameters"),
        ("SELECT ?", [dt.timedelta(microseconds=1)], varvedb.DataError, "whole milliseconds"),
        ("SELECT 1 / ?", [0], varvedb.DataError, "Division by zero"),
        ("SELECT ?,\n  nope", [1], varvedb.ProgrammingError, "line 2:3: Column 'nope'"),
        ("SELECT DATE '+10000-01-01'", [], varvedb.DataError, "years 1 to 9999"),
        ("CREATE MATERIALIZED VIEW v AS SELECT 1", [], varvedb.NotSupportedError, "MATERIALIZED"),
    ],
)
def test_errors(db, sql, parameters, error, text):
    with pytest.raises(error, match=text):
        db.execute(sql, parameters).fetchall()


def test_an_error_has_a_name_and_a_place(db):
    with pytest.raises(varvedb.Error) as caught:
        db.execute("SELECT * FROM nowhere")
    assert (caught.value.name, caught.value.line, caught.value.column) == ("TABLE_NOT_FOUND", 1, 15)


def test_cursor(db):
    cursor = db.cursor()
    assert (cursor.description, cursor.rowcount) == (None, -1)
    cursor.execute(f"CREATE TABLE t AS SELECT n, 'x' AS s FROM {NUMBERS.format(5000)}")
    assert (cursor.description, cursor.rowcount, repr(cursor)) == (None, 5000, "CREATE TABLE: 5000 rows")
    with pytest.raises(varvedb.InterfaceError):
        cursor.fetchone()

    cursor.execute("SELECT * FROM t ORDER BY n")
    assert [column[:2] for column in cursor.description] == [("n", varvedb.NUMBER), ("s", varvedb.STRING)]
    assert cursor.description[0][1] != varvedb.STRING
    assert cursor.fetchone() == (1, "x")
    assert [n for n, _ in cursor.fetchmany(2500)] == list(range(2, 2502))
    assert cursor.to_arrow()["n"].to_pylist() == list(range(2502, 5001))
    assert (cursor.fetchone(), cursor.fetchall()) == (None, [])
    db.close()
    with pytest.raises(varvedb.InterfaceError):
        cursor.execute("SELECT 1")


def test_a_query_is_read_while_others_run(db):
    db.execute(f"CREATE TABLE t AS SELECT n FROM {NUMBERS.format(300_000)}")
    db.execute("SET TIME ZONE 'Europe/Oslo'")
    db.register("one", pyarrow.table({"n": [1]}))
    rows = db.execute("TABLE t")
    first = rows.fetchone()
    db.execute("DELETE FROM t")
    assert db.execute("SELECT current_timezone(), n FROM one").fetchall() == [("Europe/Oslo", 1)]
    assert first[0] + sum(n for (n,) in rows.fetchall()) == 300_000 * 300_001 // 2


def test_executemany_is_atomic_and_makes_one_snapshot(db):
    db.execute("CREATE TABLE t (n bigint NOT NULL, s varchar)")
    insert = "INSERT INTO t VALUES (?, ?)"
    assert db.executemany(insert, ((n, None if n % 2 else "?") for n in range(3000))).rowcount == 3000
    with pytest.raises(varvedb.IntegrityError):
        db.executemany(insert, [(1.0, "a"), (2, "b"), (None, "c")])
    with pytest.raises(varvedb.ProgrammingError):
        db.executemany(insert, [(1,), ("a", 2, "b")])
    assert db.execute('SELECT count(*), count(s), (SELECT count(*) FROM "t$snapshots") FROM t').fetchall() == [
        (3000, 1500, 2)
    ]
    db.executemany(insert, [(2**60 + 1, "exact"), (1.0, "float")])
    assert db.execute("SELECT max(n) FROM t").fetchone() == (2**60 + 1,)
    assert db.executemany("DELETE FROM t WHERE n = ?", [(5,), (6,), (-1,)]).rowcount == 2


def test_transactions(db):
    db.execute("CREATE TABLE t (n integer)")
    with varvedb.connect() as other:
        with db.transaction():
            db.execute("INSERT INTO t VALUES 1")
            assert other.execute("TABLE t").fetchall() == []
        with pytest.raises(KeyError), db.transaction():  # noqa: PT012
            db.execute("INSERT INTO t VALUES 2")
            raise KeyError
        other.execute("START TRANSACTION")
        other.execute("INSERT INTO t VALUES 3")
    assert db.execute("TABLE t").fetchall() == [(1,)]


def test_arrow_types(db):
    noon = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)
    cases = [
        ("TINYINT '1'", pyarrow.int8(), 1),
        ("REAL '0.5'", pyarrow.float32(), 0.5),
        ("1.50", pyarrow.decimal128(3, 2), Decimal("1.50")),
        ("CAST('a' AS char(2))", pyarrow.string(), "a "),
        ("X'00'", pyarrow.binary(), b"\0"),
        ("JSON '[1]'", pyarrow.string(), "[1]"),
        (f"UUID '{uuid.UUID(int=5)}'", pyarrow.string(), str(uuid.UUID(int=5))),
        ("DATE '2024-06-01'", pyarrow.date32(), noon.date()),
        ("TIME '12:00'", pyarrow.time64("us"), noon.time()),
        ("TIME '12:00+01:00'", pyarrow.string(), "12:00:00+01:00"),
        ("TIMESTAMP '2024-06-01 14:00 Europe/Oslo'", pyarrow.timestamp("us", "UTC"), noon),
        ("TIMESTAMP '1970-01-01 00:00:00.000000001'", pyarrow.timestamp("ns"), pandas.Timestamp(1)),
        ("INTERVAL '1' DAY", pyarrow.duration("ms"), dt.timedelta(days=1)),
        ("INTERVAL '14' MONTH", pyarrow.string(), "1-2"),
        ("ARRAY[TIMESTAMP '2024-06-01 12:00 UTC', NULL]", pyarrow.list_(pyarrow.timestamp("us", "UTC")), [noon, None]),
        ("MAP(ARRAY['k'], ARRAY[true])", pyarrow.map_(pyarrow.string(), pyarrow.bool_()), [("k", True)]),
        ("CAST(ROW(1) AS row(a bigint))", pyarrow.struct([("a", pyarrow.int64())]), {"a": 1}),
    ]
    columns = ", ".join(f"IF(n = 1, {sql})" for sql, _, _ in cases)
    query = f"SELECT {columns} FROM (VALUES 1, 2) AS t (n) ORDER BY n"
    table = db.execute(query).to_arrow()
    table.validate(full=True)
    assert [(column.type, column.to_pylist()) for column in table.columns] == [
        (kind, [value, None]) for _, kind, value in cases
    ]
    assert db.execute(query).to_polars().shape == db.execute(query).to_pandas().shape == (2, len(cases))
    assert db.execute(query + " LIMIT 0").to_arrow().schema == table.schema


@pytest.mark.parametrize("condition", ["true", "n % 50 = 0", "n % 20000 > 9000 OR n % 97 = 0"])
def test_a_large_result_in_arrow_has_the_rows_of_its_tuples(db, condition):
    db.execute(f"CREATE TABLE t AS SELECT n, IF(n % 7 = 0 AND n > 150000, NULL, n) AS m FROM {NUMBERS.format(300_000)}")
    query = f"""SELECT n, CAST(m % 100 AS tinyint), CAST(m AS real), CAST(-m AS decimal(9, 2)),
                       CAST(m AS decimal(30, 2)), rpad('', m % 30, 'é'), 'same', m % 3 = 0, ARRAY[m],
                       CAST(CAST(m % 9 AS varchar) AS char(1))
                FROM t WHERE {condition} ORDER BY n"""
    table = db.execute(query).to_arrow()
    table.validate(full=True)
    assert table.column(0).num_chunks < 10
    assert list(zip(*(column.to_pylist() for column in table.columns), strict=True)) == db.execute(query).fetchall()


def test_rows_that_a_stream_has_begun_to_read_are_not_given_as_tuples(db):
    cursor = db.execute(f"SELECT n FROM {NUMBERS.format(10**6)}")
    reader = pyarrow.RecordBatchReader.from_stream(cursor)
    first = reader.read_next_batch()
    with pytest.raises(varvedb.NotSupportedError, match="belong to an Arrow stream"):
        cursor.fetchone()
    assert first.num_rows + reader.read_all().num_rows == 10**6


def test_pandas_keeps_large_integers_beside_nulls(db):
    frame = db.execute("SELECT * FROM (VALUES 4611686018427387905, NULL) AS t (id)").to_pandas()
    assert frame["id"].tolist() == [4611686018427387905, pandas.NA]


def test_a_late_failure_is_raised_as_itself(db):
    for read in (varvedb.Cursor.to_arrow, varvedb.Cursor.to_polars, varvedb.Cursor.fetchall):
        with pytest.raises(varvedb.DataError, match="Division by zero"):
            read(db.execute(f"SELECT 1 / (n - 900000) FROM {NUMBERS.format(10**6)}"))


@pytest.mark.parametrize(
    "convert", [lambda table: table, pyarrow.Table.to_reader, polars.DataFrame, pyarrow.Table.to_pandas]
)
def test_a_data_frame_is_a_table(db, convert):
    count = 300_001
    numbers = numpy.arange(count)
    table = pyarrow.table(
        {
            "Id": numbers,
            "kind": pyarrow.array(numpy.where(numbers % 2, "odd, and not short", "even")).dictionary_encode(),
            "at": pyarrow.array(numbers * 1000, pyarrow.timestamp("ms", "Europe/Oslo")),
            "nested": pyarrow.array({"tags": [n, None]} if n % 3 else None for n in range(count)),
        }
    ).slice(1)
    db.register("Frame", convert(table))
    assert db.execute("CREATE TABLE t AS TABLE frame").rowcount == count - 1
    assert db.execute("SELECT count(*) FROM frame").fetchall() == [(count - 1,)]
    checks = """SELECT count_if(to_unixtime(a."at") = id AND (a.kind = 'even') = (id % 2 = 0)),
                       count_if(a.nested.tags[1] = id)
                FROM t AS a JOIN frame USING (id)"""
    assert db.execute(checks).fetchall() == [(count - 1, 200_000)]


def test_a_source_hides_a_table_only_from_this_session(db):
    db.execute("CREATE TABLE t AS SELECT 1 AS n")
    db.execute("CREATE VIEW v AS TABLE t")
    db.register("t", db.execute("SELECT 2 AS n"))
    assert db.execute("SELECT * FROM t, default.t AS stored, v").fetchall() == [(2, 1, 1)]
    with pytest.raises(varvedb.NotSupportedError, match="only this session"):
        db.execute("CREATE VIEW w AS TABLE t")
    db.unregister("t")
    assert db.execute("TABLE t").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ([1], "not Arrow data"),
        (pyarrow.chunked_array([[1]]), "must be a table"),
        (pyarrow.table({"a": [1], "A": [2]}), "two columns named 'a'"),
        (pyarrow.table({"gap": [dt.timedelta(1)]}), "Column gap of 'bad'"),
    ],
)
def test_bad_sources(db, data, text):
    with pytest.raises(varvedb.Error, match=text):
        db.register("bad", data)


def test_display_takes_no_rows_and_keeps_text_as_text(db):
    cursor = db.execute(f"""SELECT n, '<b>' || chr(27) AS "<i>" FROM {NUMBERS.format(30)} ORDER BY n""")
    assert repr(cursor).splitlines()[::11] == ["n  | <i>", "10 | <b>\\x1b", "(first 20 rows)"]
    page = cursor._repr_html_()
    assert (page.count("&lt;b&gt;"), "<b>" in page, "<i>" in page) == (20, False, False)
    assert len(cursor.fetchall()) == 30


def test_other_threads_run_meanwhile_and_may_cancel(db):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(db.execute, ENDLESS)
        with varvedb.connect() as other:
            watch = "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING'"
            while other.execute(watch).fetchone() != (2,):
                assert not running.done()
        while not running.done():
            db.cancel()
            time.sleep(0.01)
    assert running.exception().name == "USER_CANCELED"


@pytest.mark.parametrize("read", [varvedb.Cursor.fetchall, varvedb.Cursor.to_arrow, None])
def test_ctrl_c(db, read, request):
    # A process that was started in the background ignores the signal.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    # The first rows come at once, so that it is the reading that is interrupted.
    cursor = read and db.execute(f"SELECT n FROM {NUMBERS.format(2 * 10**8)} WHERE md5(to_big_endian_64(n)) < X'10'")
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        read(cursor) if read else db.execute(ENDLESS)
    assert db.execute("SELECT 1").fetchall() == [(1,)]
