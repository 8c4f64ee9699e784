"""Writes that are larger than the memory limit finish, and stay near it."""

import re
from pathlib import Path

import pytest

from bench.varve import Shell

LIMIT = 64 << 20
ROWS = 1_000_000
SOURCE = f"SELECT n, n % 100 AS part, lpad(CAST(n AS varchar), 120, 'x') AS note FROM TABLE(sequence(1, {ROWS})) t (n)"


def peak_bytes(shell):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{shell.pid}/status").read_text())[1]) << 10


@pytest.mark.parametrize("layout", ["format = 'PARQUET'", "partitioning = ARRAY['part']", "sorted_by = ARRAY['part']"])
def test_a_load_and_a_merge_stay_near_the_limit(warehouse, layout):
    with Shell(warehouse, "--memory-limit", str(LIMIT)) as shell:
        shell.run("CREATE TABLE warm AS SELECT count(*) AS n FROM TABLE(sequence(1, 2))")
        at_rest = peak_bytes(shell)
        shell.run(f"""CREATE TABLE t WITH ({layout}) AS {SOURCE};
                      MERGE INTO t USING ({SOURCE} WHERE n % 10 < 3) s ON t.n = s.n
                      WHEN MATCHED THEN UPDATE SET n = -t.n, note = s.note""")
        assert peak_bytes(shell) - at_rest < 1.5 * LIMIT
        is_whole = "part = abs(n) % 100 AND ltrim(note, 'x') = CAST(abs(n) AS varchar)"
        counts = shell.rows(f"SELECT count(*), count_if(n < 0), count_if({is_whole}) FROM t")
        assert counts == [(ROWS, ROWS * 3 // 10, ROWS)]
    assert list(warehouse.glob(".spill*")) == []


@pytest.mark.parametrize("aggregate", ["map_agg(n, note)", "multimap_agg(part, note)"])
def test_the_states_of_aggregates_count(varve, aggregate):
    query = f"SELECT cardinality({aggregate}) FROM ({SOURCE})"
    assert "memory limit" in varve("--memory-limit", str(LIMIT), "--execute", query, status=1).stderr
    # What a query was charged is given back: ten of these would pass the limit together.
    varve("--memory-limit", str(LIMIT), "--execute", f"{query};".replace(str(ROWS), "30000") * 10)
