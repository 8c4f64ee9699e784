"""TPC-H's data and queries."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.varve import Shell, literal, local_path

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
QUERIES = range(1, 23)

Files = Mapping[str, Sequence[str]]


def query(number: int) -> str:
    """A query from DuckDB's source package, in SQL that all engines accept."""
    text = (Path(os.environ["VARVE_DEPS"]) / f"duckdb/tpch/q{number:02}.sql").read_text()
    # Trino's dialect does not group by a column's alias.
    return re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", text).strip().removesuffix(";")


def generate(folder: Path, scale: float, format: str = "parquet", tables: Sequence[str] = TABLES) -> Files:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    options = ["--scale-factor", str(scale), "--tables", ",".join(tables), "--output-dir", str(folder)]
    subprocess.run([generator, format, *options], check=True, capture_output=True)
    return {table: [str(folder / f"{table}.{format}")] for table in tables}


def load(shell: Shell, files: Files) -> None:
    for table, (path,) in files.items():
        shell.run(f"CREATE TABLE {table} AS SELECT * FROM read_parquet({literal(path)})")


def data_files(shell: Shell, table: str) -> list[str]:
    return [str(local_path(path)) for (path,) in shell.rows(f'SELECT file_path FROM "{table}$files"')]
