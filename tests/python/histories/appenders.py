"""Processes that append to one table as fast as they can."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.varve import PROGRAM, Shell
from histories.sessions import NO_RETENTION

WIDE_ROWS = 40


def append_at_once(warehouse: Path, processes: int, each: int) -> None:
    """All must succeed. The first makes commits of many files, which take longer than those that they race with."""

    def append(writer: int) -> None:
        statement = "INSERT INTO t VALUES ({writer}, {n}, 0);"
        if writer == 0:
            statement = f"INSERT INTO t SELECT 0, {{n}}, p FROM UNNEST(sequence(1, {WIDE_ROWS})) u (p);"
        elif writer == 1:
            statement = f"START TRANSACTION; {statement} INSERT INTO log VALUES {{n}}; COMMIT;"
        script = "".join(statement.format(writer=writer, n=n) for n in range(each))
        result = subprocess.run([PROGRAM, "--warehouse", warehouse], input=script, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-1000:]

    with Shell(warehouse) as shell, ThreadPoolExecutor(processes) as pool:
        shell.run(
            "CREATE TABLE t (writer int, n int, p int) WITH (partitioning = ARRAY['p']); CREATE TABLE log (n int)"
        )
        list(pool.map(append, range(processes)))
        counts = shell.rows(
            "SELECT count(DISTINCT n) AS commits, count(*) AS total FROM t GROUP BY writer ORDER BY writer"
        )
        assert counts == [(each, each * WIDE_ROWS)] + [(each, each)] * (processes - 1)
        assert shell.rows('SELECT count(*) FROM "t$snapshots"') == [(1 + processes * each,)]
        assert shell.rows("SELECT count(*) FROM log") == [(each,)]
        shell.run(f"{NO_RETENTION}; CALL system.verify_table('default', 't')")
        orphans = shell.run("CALL system.remove_orphan_files(table => 'default.t', older_than => now())")
        assert orphans == ["CALL\n"], orphans
