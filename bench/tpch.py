"""TPC-H's data and queries, in Varve and in DuckDB."""

import math
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from statistics import median

import duckdb

from bench.report import Timing, print_heading, print_row, seconds
from bench.varve import Row, Shell, literal

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
QUERIES = range(1, 23)

Files = Mapping[str, Sequence[str]]


def query(number: int) -> str:
    """A query from DuckDB's source package, in SQL that both engines accept."""
    text = (Path(os.environ["VARVE_DEPS"]) / f"duckdb/tpch/q{number:02}.sql").read_text()
    # Trino's dialect does not group by a column's alias.
    return re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", text).strip().removesuffix(";")


def generate(folder: Path, scale: float) -> Files:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", str(scale), "--output-dir", folder], check=True, capture_output=True)
    return {table: [str(folder / f"{table}.parquet")] for table in TABLES}


def load(shell: Shell, files: Files) -> None:
    for table, (path,) in files.items():
        shell.run(f"CREATE TABLE {table} AS SELECT * FROM read_parquet({literal(path)})")


def data_files(shell: Shell, table: str) -> list[str]:
    return [re.sub("^file:(//)?", "", path) for (path,) in shell.rows(f'SELECT file_path FROM "{table}$files"')]


def open_duckdb(files: Files) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    for table, paths in files.items():
        connection.execute(f"CREATE VIEW {table} AS FROM read_parquet([{', '.join(map(literal, paths))}])")
    return connection


def fetch(connection: duckdb.DuckDBPyConnection, sql: str) -> list[Row]:
    return connection.execute(sql).fetchall()


def same_value(ours: object, theirs: object) -> bool:
    if isinstance(theirs, float) and isinstance(ours, str):
        # A quotient of decimals is a double in DuckDB, and in Varve a decimal, rounded at its last digit.
        half_unit = 0.5 * 10 ** -len(ours.partition(".")[2])
        return math.isclose(float(ours), theirs, rel_tol=1e-12, abs_tol=half_unit * 1.000001)
    if isinstance(theirs, Decimal):
        return isinstance(ours, str) and Decimal(ours) == theirs
    return str(ours) == str(theirs)


def check_answer(shell: Shell, reference: duckdb.DuckDBPyConnection, number: int) -> int:
    """Raises unless Varve's rows are DuckDB's, and returns how many there are."""
    ours = shell.rows(query(number))
    # In Trino's dialect the average of decimals keeps their scale.
    theirs = fetch(reference, re.sub(r"avg\((\w+)\)", r"CAST(avg(\1) AS decimal(15, 2))", query(number)))
    if len(ours) != len(theirs):
        raise AssertionError(f"Q{number}: Varve gives {len(ours)} rows and DuckDB {len(theirs)}")
    for our_row, their_row in zip(ours, theirs, strict=True):
        if not all(same_value(*pair) for pair in zip(our_row, their_row, strict=True)):
            raise AssertionError(f"Q{number}: Varve gives {our_row} and DuckDB {their_row}")
    return len(ours)


def compare(folder: Path, scale: float, runs: int) -> None:
    sources = generate(folder / "parquet", scale)
    warehouse = folder / "warehouse"
    with Shell(warehouse) as shell, open_duckdb(sources) as reference:
        print_heading(f"Loading TPC-H at scale {scale:g} from Parquet (DuckDB copies it to Parquet)", "DuckDB")
        target = literal(folder / "copy.parquet")
        copies = (seconds(reference.execute, f"COPY {table} TO {target} (COMPRESSION zstd)") for table in TABLES)
        print_row("all tables", Timing(seconds(load, shell, sources), sum(copies)))
        for number in QUERIES:
            check_answer(shell, reference, number)
        files = {table: data_files(shell, table) for table in TABLES}

    title = "The 22 queries, whose answers agree. DuckDB reads the tables' data files. Each query starts new engines"
    print_heading(title, "DuckDB", "first run", f"median of the next {runs}")
    first_total = warm_total = Timing(0, 0)
    for number in QUERIES:
        sql = query(number)
        with Shell(warehouse) as shell, open_duckdb(files) as peer:
            first, *rest = (Timing(seconds(shell.run, sql), seconds(fetch, peer, sql)) for _ in range(runs + 1))
        warm = Timing(median(run.varve for run in rest), median(run.peer for run in rest))
        print_row(f"Q{number}", first, warm)
        first_total += first
        warm_total += warm
    print_row("total", first_total, warm_total)
