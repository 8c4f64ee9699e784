"""The program's options, errors and exit statuses, away from a terminal."""

import csv
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bench.varve import PROGRAM, Shell

ENDLESS_ROWS = """
    SELECT a, b, c
    FROM UNNEST(sequence(1, 10000)) x (a), UNNEST(sequence(1, 10000)) y (b), UNNEST(sequence(1, 10000)) z (c)"""


def start(*arguments):
    return subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_version_and_help_make_no_warehouse(varve, warehouse):
    assert varve("--version").stdout.startswith("varve 0.")
    assert "varve --execute" in varve("--help").stdout
    assert not warehouse.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output-format", "XML"], "XML is not one of ALIGNED"),
        (["--file", "absent.sql"], "absent.sql"),
        (["--file", __file__, "--execute", "SELECT 1"], "excludes"),
        (["--colour"], "--colour"),
        (["--memory-limit", "plenty"], "--memory-limit"),
    ],
)
def test_bad_options_change_nothing(varve, warehouse, arguments, cause):
    assert cause in varve(*arguments, status=2).stderr
    assert not warehouse.exists()


def test_warehouse_comes_from_option_then_environment_then_default(varve, tmp_path, monkeypatch):
    def made_after(*arguments):
        varve(*arguments, "--execute", "SHOW TABLES")
        return {path.parent.name for path in tmp_path.glob("*/catalog.db")}

    assert made_after("--warehouse", "it's ü") == {"it's ü"}
    assert made_after() == {"it's ü", "lake"}
    monkeypatch.delenv("VARVE_WAREHOUSE")
    assert made_after() == {"it's ü", "lake", "warehouse"}


def test_warehouse_that_cannot_be_made(varve):
    Path("plain").write_text("")
    assert "plain" in varve("--warehouse", "plain", "--execute", "SELECT 1", status=1).stderr


def test_needs_no_environment():
    command = [PROGRAM, "--output-format", "TSV", "--execute", "SELECT 6 * 7"]
    assert subprocess.run(command, env={}, capture_output=True, check=True).stdout == b"42\n"


def test_session_options(varve):
    varve("--execute", "CREATE CATALOG other USING iceberg; CREATE SCHEMA other.sales")
    options = ["--catalog", "other", "--schema", "sales", "--user", "etl", "--timezone", "Asia/Tokyo"]
    sql = "SELECT current_catalog, current_schema, current_user, current_timezone()"
    assert varve(*options, "--output-format", "TSV", "--execute", sql).stdout == "other\tsales\tetl\tAsia/Tokyo\n"
    assert "Mars/Olympus" in varve("--timezone", "Mars/Olympus", "--execute", sql, status=1).stderr


@pytest.mark.parametrize("source", ["execute", "file", "pipe"])
def test_rows_go_to_stdout_and_status_to_stderr(varve, source):
    script = """
        CREATE TABLE t (v varchar); -- a comment; not a statement
        INSERT INTO t VALUES 'a;b', '--';;
        DELETE /* ; */ FROM t WHERE v = '--';
        SELECT v FROM t"""
    Path("script.sql").write_text(script)
    arguments = {"execute": ["--execute", script], "file": ["--file", "script.sql"], "pipe": []}[source]
    result = varve("--output-format", "TSV", *arguments, stdin=script if source == "pipe" else "")
    assert result.stdout == "a;b\n"
    assert result.stderr.splitlines() == ["CREATE TABLE", "INSERT: 2 rows", "DELETE: 1 row"]


def test_script_stops_at_its_first_error_and_shows_the_place(varve):
    script = "CREATE TABLE t (amount int);\n\nSELECT 1,\n  '湖', amuont FROM t;\nDROP TABLE t;"
    _, message, line, caret = varve(stdin=script, status=1).stderr.splitlines()
    assert message.startswith("Error COLUMN_NOT_FOUND: line 4:8: ")
    assert "Did you mean 'amount'?" in message
    assert line == "LINE 4:   '湖', amuont FROM t"
    assert caret == "                ^"
    assert varve("--output-format", "TSV", "--execute", "SHOW TABLES").stdout == "t\n"


def test_error_place_counts_from_the_start_of_the_line(varve):
    assert "line 1:18: " in varve("--execute", "SELECT 1; SELECT nothing", status=1).stderr


def test_error_shows_part_of_a_long_line(varve):
    _, line, caret = varve("--execute", f"SELECT {'1, ' * 500}nothing{', 1' * 500}", status=1).stderr.splitlines()
    assert len(line) < 160
    assert line[caret.index("^") :].startswith("nothing")


def test_error_at_the_end_of_the_text(varve):
    message, line, caret = varve("--execute", "SELECT 1 +", status=1).stderr.splitlines()
    assert message.startswith("Error SYNTAX_ERROR: line 1:11: ")
    assert caret.index("^") == len(line)


def test_error_while_running_names_the_line(varve):
    assert "Error DIVISION_BY_ZERO: line 2" in varve(stdin="\nSELECT 1 / n FROM (VALUES 0) t (n);", status=1).stderr


def test_script_may_begin_with_a_byte_order_mark(varve):
    assert "COLUMN_NOT_FOUND: line 1:8: " in varve(stdin="\ufeffSELECT nothing;", status=1).stderr


def test_error_with_no_place_of_its_own_points_at_the_subject(varve):
    for statement, subject in [
        ("ALTER TABLE t DROP TAG 'none'", "t DROP"),
        ("CALL system.rollback_to_snapshot('default', 't', 1)", "system"),
        ("CALL rollback_iceberg_view_to_snapshot('none', 't', 1)", "'none'"),
        ("USE nowhere", "nowhere"),
    ]:
        script = f"CREATE TABLE IF NOT EXISTS t (n int); {statement}"
        *_, line, caret = varve("--execute", script, status=1).stderr.splitlines()
        assert line[caret.index("^") :].startswith(subject)


def test_closed_pipe_ends_quietly():
    with start("--output-format", "CSV", "--execute", ENDLESS_ROWS) as process:
        assert len(next(csv.reader(process.stdout))) == 3
        process.stdout.close()
        assert process.wait(timeout=60) == 128 + signal.SIGPIPE
        assert process.stderr.read() == ""


def test_output_that_cannot_be_written_is_an_error():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([PROGRAM, "--execute", "SELECT 1"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert "Cannot write the output" in result.stderr


def test_interrupt_stops_a_script(varve):
    with start("--output-format", "CSV", "--execute", f"{ENDLESS_ROWS}; CREATE TABLE later (n int)") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "USER_CANCELED" in process.communicate(timeout=60)[1]
        assert process.returncode == 128 + signal.SIGINT
    assert varve("--output-format", "TSV", "--execute", "SHOW TABLES").stdout == ""


def test_processes_share_a_new_warehouse_and_lose_no_commit(varve, warehouse):
    def write(writer):
        inserts = "".join(f"INSERT INTO t VALUES ({writer}, {n});" for n in range(10))
        varve("--execute", f"CREATE TABLE IF NOT EXISTS t (writer int, n int); {inserts}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with Shell(warehouse) as shell:
        assert shell.rows("SELECT * FROM t ORDER BY 1, 2") == [(writer, n) for writer in range(4) for n in range(10)]
        assert shell.rows('SELECT count(*) FROM "t$history" WHERE is_current_ancestor') == [(41,)]


def test_running_shell_sees_another_process_commit(varve, shell):
    shell.run("CREATE TABLE t AS SELECT 1 AS n")
    assert shell.rows("SELECT n FROM t") == [(1,)]
    varve("--execute", "UPDATE t SET n = 2")
    assert shell.rows("SELECT n FROM t") == [(2,)]


def test_delete_files_are_read_before_any_query_has_run(varve):
    varve("--execute", "CREATE TABLE t (n) AS VALUES 1, 2, 3; DELETE FROM t WHERE n = 2")
    assert "DELETE: 2 rows" in varve("--execute", "DELETE FROM t").stderr


def test_tour_runs_twice(varve, shell, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    for _ in range(2):
        assert "DELETE: 6 rows" in varve("--file", "examples/tour.sql").stderr
        assert shell.rows("SELECT count(*), min(varves) FROM tour.cores") == [(9, 1185)]
        assert shell.rows('SELECT count(*) FROM tour."cores$history" WHERE NOT is_current_ancestor') == [(1,)]


def test_a_script_that_leaves_a_transaction_open_fails(varve, warehouse):
    script = "CREATE TABLE t (a int); START TRANSACTION; INSERT INTO t VALUES 1"
    assert "rolled back" in varve("--execute", script, status=1).stderr
    assert list(warehouse.rglob("*.parquet")) == []


def test_a_file_larger_than_memory_loads(varve, tmp_path):
    limit, rows = 200_000_000, 2_000_000
    query = f"SELECT n, lpad('x', 100, 'y') AS note FROM TABLE(sequence(1, {rows})) t (n)"
    varve("--execute", f"COPY ({query}) TO 'big.csv'")
    assert (tmp_path / "big.csv").stat().st_size > limit
    load = "CREATE TABLE t AS SELECT * FROM read_csv('big.csv'); SELECT sum(n) FROM t"
    result = varve("--memory-limit", str(limit), "--output-format", "TSV", "--execute", load)
    assert int(result.stdout) == rows * (rows + 1) // 2


def test_plain_cells_are_read_as_the_others_are(sql, tmp_path):
    rows = [
        ("-12", "-0.5", "2024-02-29"),
        ("999999999999999999", "0.3", "1969-12-31"),
        ("9223372036854775807", "0.12345678901234567", "0001-01-01"),
        ("0", "1234567890123.45", "2024-01-05"),
        ("7", "-0", "9999-12-31"),
    ]
    text = "whole,fraction,day\n" + "".join(",".join(row) + "\n" for row in rows)
    (tmp_path / "cells.csv").write_text(text + "null,N/A, \n")
    read = [line.split("\t") for line in sql("SELECT * FROM read_csv('cells.csv') WHERE whole IS NOT NULL")]
    assert [(whole, repr(float(fraction)), day) for whole, fraction, day in read] == [
        (whole, repr(float(fraction)), day) for whole, fraction, day in rows
    ]
    for late in [
        "007,1,2024-01-01",
        "9223372036854775808,1,2024-01-01",
        "1,01.5,2024-01-01",
        "1,1.,2024-01-01",
        "1,1,2023-02-29",
    ]:
        (tmp_path / "cells.csv").write_text(text + late)
        assert "is not of type" in sql("SELECT * FROM read_csv('cells.csv', sample_rows => 5)", status=1)
