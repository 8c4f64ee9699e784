"""Concurrent histories are serializable, and clean-up takes nothing from what is running."""

import os
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path

import pytest
from histories import steps
from histories.appenders import append_at_once
from histories.checker import History, Transaction, serial_order
from histories.rounds import create_tables, play, read_state, record
from histories.sessions import NO_RETENTION, open_sessions, perform
from pyarrow.fs import FileSelector

from bench import catalogs
from bench.varve import PROGRAM, Shell

CLEAN_UP = (
    f"{NO_RETENTION}; ALTER TABLE t EXECUTE expire_snapshots('0s'); ALTER TABLE t EXECUTE remove_orphan_files('0s')"
)
SNAPSHOT_ISOLATION = """"write.merge.isolation-level" = 'snapshot', "write.insert.isolation-level" = 'snapshot'"""


def metadata_files(warehouse):
    return len(list(warehouse.rglob("*.metadata.json")))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def commits_held(warehouse):
    """Meanwhile, each commit writes all its files and then waits for the catalog."""
    with closing(sqlite3.connect(warehouse / "catalog.db", isolation_level=None, timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def stopped_before_commit(warehouse, sql):
    """Runs a statement in a process that stands still meanwhile, with all its files written."""
    with Shell(warehouse) as shell, ThreadPoolExecutor(1) as pool:
        with commits_held(warehouse):
            before = metadata_files(warehouse)
            outcome = pool.submit(shell.run, sql)
            wait_until(lambda: metadata_files(warehouse) > before)
            os.kill(shell.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, shell.pid, os.WSTOPPED)
        try:
            yield
        finally:
            os.kill(shell.pid, signal.SIGCONT)
        outcome.result()


def test_histories_are_serializable(warehouse):
    with open_sessions(warehouse, servers=2, each=2, shells=2) as sessions:
        tally = play(sessions, range(4))
    assert {"load", "transfer", "upsert", "merge", "rollback", "expiry", "compaction"} <= {
        kind for kind, outcome in tally if outcome == "committed"
    }


def test_appenders_all_succeed(warehouse):
    append_at_once(warehouse, processes=8, each=20)


def test_checker_refuses_doctored_histories(warehouse):
    transfer = Transaction("transfer", [steps.add("a", 0, -5), steps.add("b", 1, 5)], True)
    look = Transaction("query", [steps.query(["a", "b"])])
    load = Transaction("load", [steps.load("c", (9, 0, 0), ["a"])], is_load=True)
    with open_sessions(warehouse, servers=1, each=1, shells=0) as sessions:
        create_tables(sessions[0])
        history = record(sessions, read_state(sessions[0]), [[transfer, look, load]])
    assert serial_order(history) == [transfer, look, load]
    ((a, b),) = look.steps[0].seen

    def doctored(seen=(a, b), **after):
        copy = deepcopy(history)
        copy.transactions[1].steps[0].seen = [seen]
        copy.after |= after
        return serial_order(copy)

    assert doctored()
    assert doctored(seen=(a, b - 5)) is None, "half a transfer"
    assert doctored(seen=(a + 5, b - 5)) is None, "a read that misses an acknowledged commit"
    assert doctored(b=history.before["b"]) is None, "a lost update"
    assert doctored(c=(*history.after["c"], history.after["c"][-1])) is None, "a load that was applied twice"


@pytest.mark.parametrize("properties", ["", SNAPSHOT_ISOLATION], ids=["serializable", "snapshot"])
@pytest.mark.parametrize("kind", ["upserts", "loads"])
def test_checker_finds_the_skew_of_snapshot_isolation(warehouse, kind, properties):
    """Both statements have read before either commits."""
    pair = {
        "upserts": [steps.upsert("a", (7, 1, 10)), steps.upsert("a", (7, 2, 20))],
        "loads": [steps.load("a", (7, 1, 10), ["b"]), steps.load("b", (70, 1, 20), ["a"])],
    }[kind]
    transactions = [Transaction(kind, [step], is_load=kind == "loads") for step in pair]
    with open_sessions(warehouse, servers=0, each=0, shells=2) as sessions, ThreadPoolExecutor(2) as pool:
        create_tables(sessions[0], properties)
        before, files = read_state(sessions[1]), metadata_files(warehouse)
        with commits_held(warehouse):
            outcomes = [pool.submit(perform, sessions[0], transactions[0])]
            wait_until(lambda: metadata_files(warehouse) > files)
            written = {*warehouse.rglob("*.parquet")}
            outcomes.append(pool.submit(perform, sessions[1], transactions[1]))
            if kind == "loads" and not properties:
                # It is refused, removes its file and starts over, until the first has committed.
                wait_until(lambda: {*warehouse.rglob("*.parquet")} - written)
            else:
                wait_until(lambda: metadata_files(warehouse) > files + 1)
        for outcome in outcomes:
            outcome.result()
        history = History(before, transactions, read_state(sessions[0]))
    assert (serial_order(history) is None) == bool(properties), str(history)
    assert sum(bool(each.error) for each in transactions) == (kind == "upserts" and not properties)


def test_a_load_outlives_changes_of_its_source_and_target(warehouse, shell):
    shell.run("CREATE TABLE source AS SELECT 1 AS n; CREATE TABLE t (n int)")
    with stopped_before_commit(warehouse, "INSERT INTO t SELECT n FROM source"):
        shell.run("INSERT INTO source VALUES 2; DELETE FROM source WHERE n = 1; INSERT INTO t VALUES 10")
        assert shell.rows("TABLE t") == [(10,)]
    assert shell.rows("SELECT n FROM t ORDER BY n") == [(1,), (10,)]


def test_a_rollback_of_a_schema_covers_tables_that_needed_none_at_first(warehouse, shell):
    shell.run("CREATE TABLE a (n int); CREATE TABLE b (n int); ALTER SCHEMA default CREATE TAG empty")
    shell.run("INSERT INTO a VALUES 1")
    with stopped_before_commit(warehouse, "ALTER SCHEMA default ROLLBACK TO TAG empty"):
        shell.run("INSERT INTO b VALUES 2")
        # So the insert comes before the rollback.
        assert shell.rows("TABLE a UNION ALL TABLE b ORDER BY n") == [(1,), (2,)]
    assert shell.rows("TABLE a UNION ALL TABLE b") == []


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("INSERT INTO t VALUES (1, 5)", [10, 5, 30]),
        ("UPDATE t SET v = v + 1 WHERE p = 1", [11, 30]),
        ("ALTER TABLE t CREATE TAG kept", [10, 30]),
    ],
)
def test_clean_up_spares_a_statement_of_another_process(warehouse, shell, sql, statement, expected):
    shell.run("CREATE TABLE t (p, v) WITH (partitioning = ARRAY['p']) AS VALUES (1, 10), (2, 20)")
    with stopped_before_commit(warehouse, statement):
        shell.run(f"DELETE FROM t WHERE p = 2; INSERT INTO t VALUES (3, 30); {CLEAN_UP}")
    assert sorted(map(int, sql("SELECT v FROM t"))) == sorted(expected)
    shell.run(CLEAN_UP)
    sql("CALL system.verify_table('default', 't')")
    if "TAG" in statement:
        assert sql("SELECT sum(v) FROM t FOR VERSION AS OF 'kept'") == ["30"]


def test_expiry_spares_a_query_that_is_being_read(warehouse, shell):
    shell.run("CREATE TABLE t (p int, n bigint) WITH (partitioning = ARRAY['p'])")
    shell.run("INSERT INTO t SELECT p, n FROM UNNEST(sequence(1, 100)) a (p), UNNEST(sequence(1, 10000)) b (n)")
    command = [PROGRAM, "--output-format", "TSV", "--execute", "TABLE t"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        first = reader.stdout.read(1)
        shell.run(f"TRUNCATE TABLE t; {CLEAN_UP}")
        assert len(list(warehouse.rglob("*.parquet"))) >= 100
        assert (first + reader.stdout.read()).count(b"\n") == 1_000_000
    shell.run(CLEAN_UP)
    assert not list(warehouse.rglob("*.parquet"))


def test_a_killed_transaction_holds_nothing(warehouse, shell):
    shell.run("CREATE TABLE t AS SELECT 1 AS n")
    with Shell(warehouse) as doomed:
        doomed.run("START TRANSACTION; UPDATE t SET n = 2")
        os.kill(doomed.pid, signal.SIGKILL)
    shell.run(f"TRUNCATE TABLE t; {CLEAN_UP}")
    assert not list(warehouse.rglob("*.parquet"))


@pytest.fixture
def two_machines(tmp_path, postgres, s3):
    """Shells of two warehouses, which cannot see each other's statements, and the bucket of their shared catalog."""
    bucket = s3.create_bucket()
    properties = catalogs.jdbc(postgres, postgres.create_database(), f"s3://{bucket}/lake") | s3.properties()
    for name in "one", "other":
        with Shell(tmp_path / name) as shell:
            shell.run(catalogs.create_catalog("shared", properties) + "; CREATE SCHEMA IF NOT EXISTS shared.default")
    with Shell(tmp_path / "one", "--catalog=shared") as one, Shell(tmp_path / "other", "--catalog=shared") as other:
        one.run("CREATE TABLE t AS SELECT 1 AS n; START TRANSACTION; INSERT INTO t VALUES 2")
        other.run("SET SESSION shared.remove_orphan_files_min_retention = '0s'")
        yield one, other, bucket


def files_in(s3, bucket, ending):
    found = s3.files().get_file_info(FileSelector(bucket, recursive=True))
    return {file.path for file in found if file.is_file and file.path.endswith(ending)}


def test_a_commit_fails_if_another_machine_is_taking_its_files(two_machines, s3):
    one, other, bucket = two_machines
    # Uploads run in the background.
    wait_until(lambda: len(files_in(s3, bucket, ".parquet")) == 2 and len(files_in(s3, bucket, ".avro")) == 4)
    contents = {path: s3.files().open_input_stream(path).read() for path in files_in(s3, bucket, "")}
    other.run("ALTER TABLE t EXECUTE remove_orphan_files('0s')")
    assert len(files_in(s3, bucket, ".parquet")) == 1
    # With the files back, it is as if their removal were still on its way.
    for path, content in contents.items():
        with s3.files().open_output_stream(path) as file:
            file.write(content)
    with pytest.raises(RuntimeError, match="removed this one's files as orphans"):
        one.run("COMMIT")
    assert other.rows("TABLE t") == [(1,)]
    other.run("INSERT INTO t VALUES 3; CALL system.verify_table('default', 't')")


def test_a_commit_fails_if_another_engine_took_its_file_from_s3(two_machines, s3):
    one, other, bucket = two_machines
    wait_until(lambda: len(files_in(s3, bucket, ".parquet")) == 2)
    ((committed,),) = other.rows('SELECT "$path" FROM t')
    (new,) = files_in(s3, bucket, ".parquet") - {committed.removeprefix("s3://")}
    s3.files().delete_file(new)
    with pytest.raises(RuntimeError, match=Path(new).name):
        one.run("COMMIT")
    assert other.rows("TABLE t") == [(1,)]


def test_a_commit_fails_if_another_engine_took_its_file_from_the_disk(warehouse, shell, sql):
    shell.run("CREATE TABLE t (n int); START TRANSACTION; INSERT INTO t VALUES 1")
    (file,) = warehouse.rglob("*.parquet")
    file.unlink()
    with pytest.raises(RuntimeError, match=file.name):
        shell.run("COMMIT")
    assert sql("SELECT count(*) FROM t") == ["0"]
