"""A whole run of the program, beside a bare C++ program on the same DuckDB library."""

import subprocess
from pathlib import Path
from statistics import median

from bench.report import Timing, print_heading, print_row, seconds
from bench.tpch import data_files
from bench.varve import PROGRAM, Shell, literal


def process_seconds(*command: str | Path) -> float:
    return seconds(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


def compare(warehouse: Path, runs: int) -> None:
    print_heading(f"A whole `varve --execute` that reads a small table, median of {runs}", "DuckDB")
    with Shell(warehouse) as shell:
        shell.run("CREATE TABLE small AS SELECT n, 'row' AS note FROM UNNEST(sequence(1, 100)) AS t (n)")
        (path,) = data_files(shell, "small")
    for name, sql in (("DuckDB only starts", "SELECT 1"), ("DuckDB reads the file", f"FROM {literal(path)}")):
        ours, theirs = [], []
        for _ in range(runs):
            ours.append(process_seconds(PROGRAM, "--warehouse", warehouse, "--execute", "SELECT * FROM small"))
            theirs.append(process_seconds(PROGRAM.with_name("duckdb_start"), sql))
        print_row(name, Timing(median(ours), median(theirs)))
