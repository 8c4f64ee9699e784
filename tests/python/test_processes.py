"""Several processes on one warehouse at once."""

import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
from pyiceberg.exceptions import CommitFailedException

from bench.varve import PROGRAM


def at_once(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        for future in [pool.submit(job) for job in jobs]:
            future.result()


def test_processes_make_one_warehouse_together(varve):
    script = "CREATE TABLE IF NOT EXISTS t (n int); INSERT INTO t VALUES {0}; CREATE TABLE own{0} (n int)"
    at_once(*(lambda n=n: varve("--execute", script.format(n)) for n in range(6)))
    assert varve("--output-format", "TSV", "--execute", "SELECT count(*), sum(n) FROM t").stdout == "6\t15\n"
    assert len(varve("--output-format", "TSV", "--execute", "SHOW TABLES").stdout.split()) == 7


def test_no_commit_is_lost(varve, shell, catalog, server):
    """Shells, a server and PyIceberg append, while a reader sees the table only grow."""
    each = 15
    shell.run("CREATE TABLE t (id bigint)")

    def inserts(writer):
        return [f"INSERT INTO t VALUES {writer * each + n}" for n in range(each)]

    def through_server():
        client = server.client()
        for statement in inserts(3):
            client.rows(statement)

    def through_pyiceberg():
        pending = list(range(4 * each, 5 * each))
        while pending:
            try:
                catalog.load_table("default.t").append(pa.table({"id": pending[-1:]}))
                pending.pop()
            except (CommitFailedException, FileNotFoundError):  # Its metadata file may be superseded and deleted.
                continue

    def read():
        counts = [shell.rows("SELECT count(*) FROM t") for _ in range(40)]
        assert counts == sorted(counts)

    shells = [lambda writer=writer: varve(stdin=";\n".join(inserts(writer))) for writer in range(3)]
    at_once(*shells, through_server, through_pyiceberg, read)

    assert shell.rows("SELECT id FROM t ORDER BY id") == [(id,) for id in range(5 * each)]
    table = catalog.load_table("default.t")
    snapshots = table.snapshots()
    assert [snapshot.sequence_number for snapshot in snapshots] == list(range(1, 5 * each + 2))
    assert [snapshot.parent_snapshot_id for snapshot in snapshots[1:]] == [s.snapshot_id for s in snapshots[:-1]]
    assert table.scan().to_arrow().num_rows == 5 * each


def test_updates_of_one_row_succeed_or_conflict(shell):
    shell.run("CREATE TABLE t AS SELECT 0 AS n")
    succeeded = []

    def increment():
        for _ in range(5):
            result = subprocess.run([PROGRAM, "--execute", "UPDATE t SET n = n + 1"], capture_output=True, text=True)
            assert result.returncode == 0 or "TRANSACTION_CONFLICT" in result.stderr, result.stderr
            succeeded.append(result.returncode == 0)

    at_once(*[increment] * 4)
    assert shell.rows("SELECT n FROM t") == [(sum(succeeded),)]
    assert sum(succeeded) >= 5


def test_replacing_a_table_with_itself_loses_no_insert(varve):
    varve("--execute", "CREATE TABLE t (n int)")

    def replace():
        for _ in range(10):
            sql = "CREATE OR REPLACE TABLE t AS TABLE t"
            result = subprocess.run([PROGRAM, "--execute", sql], capture_output=True, text=True)
            assert result.returncode == 0 or "TRANSACTION_CONFLICT" in result.stderr, result.stderr

    at_once(replace, lambda: varve(stdin="INSERT INTO t VALUES 1;" * 200))
    assert varve("--output-format", "TSV", "--execute", "SELECT count(*) FROM t").stdout == "200\n"


def test_maintenance_beside_writers_loses_nothing(varve):
    """With no minimum retention, a running statement may lose its files and fail. What is committed must not."""
    varve("--execute", "CREATE TABLE t (id, n) AS VALUES (0, 0), (1, 0)")
    commits = [0, 0]

    def succeeds(sql):
        result = subprocess.run([PROGRAM, "--execute", sql], capture_output=True, text=True)
        assert result.returncode == 0 or re.search("TRANSACTION_CONFLICT|FILESYSTEM_ERROR", result.stderr), (
            result.stderr
        )
        return result.returncode == 0

    def write(id):
        for _ in range(15):
            commits[id] += succeeds(f"UPDATE t SET n = n + 1 WHERE id = {id}")

    def maintain(procedure):
        for _ in range(15):
            succeeds(f"SET SESSION iceberg.expire_snapshots_min_retention = '0s'; ALTER TABLE t EXECUTE {procedure}")

    writers = [partial(write, id) for id in range(2)]
    at_once(*writers, *(partial(maintain, name) for name in ["optimize", *["expire_snapshots('0s', 2)"] * 2]))
    assert varve("--output-format", "TSV", "--execute", "SELECT n FROM t ORDER BY id").stdout.split() == list(
        map(str, commits)
    )
    assert sum(commits) > 0


def test_a_killed_writer_leaves_whole_commits(shell, tmp_path):
    shell.run("CREATE TABLE t (n int) WITH (partitioning = ARRAY['n'])")
    script = tmp_path / "inserts.sql"
    script.write_text("INSERT INTO t VALUES 1, -1;\n" * 10_000)
    for _ in range(5):
        before = shell.rows("SELECT count(*) FROM t")
        with subprocess.Popen([PROGRAM, "--file", script], stderr=subprocess.DEVNULL) as writer:
            while shell.rows("SELECT count(*) FROM t") == before and writer.poll() is None:
                time.sleep(0.01)
            writer.kill()
        assert writer.returncode == -signal.SIGKILL
        ((rows, total),) = shell.rows("SELECT count(*), sum(n) FROM t")
        assert total == 0
        assert shell.rows('SELECT count(*) FROM "t$snapshots"') == [(rows // 2 + 1,)]
