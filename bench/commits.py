"""One-row commits, beside PyIceberg on the same kind of catalog."""

from pathlib import Path
from statistics import median

import pyarrow as pa

from bench.report import Timing, print_heading, print_row, seconds
from bench.varve import Shell, open_catalog


def compare(folder: Path, count: int) -> None:
    print_heading("Committing one row (Varve syncs its files to disk; PyIceberg does not)", "PyIceberg")
    (folder / "pyiceberg").mkdir(parents=True)
    catalog = open_catalog(folder / "pyiceberg")
    catalog.create_namespace("default")
    rows = [pa.table({"id": [number], "note": ["event"]}) for number in range(count)]
    table = catalog.create_table("default.events", rows[0].schema)
    with Shell(folder / "varve") as shell:
        shell.run("CREATE TABLE events (id bigint, note varchar)")
        ours = [seconds(shell.run, f"INSERT INTO events VALUES ({number}, 'event')") for number in range(count)]
        theirs = [seconds(table.append, row) for row in rows]
        if shell.rows("SELECT id FROM events ORDER BY id") != [(number,) for number in range(count)]:
            raise AssertionError("Varve's table does not hold the rows that were committed")
    print_row(f"median of {count}", Timing(median(ours), median(theirs)))
