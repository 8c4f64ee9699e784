"""TPC-DS's queries and data. `python -m bench.tpcds SCALE FOLDER` needs the packages of peer-duckdb.txt."""

import os
import re
import sys
from pathlib import Path

import duckdb

from bench.contest.engines.duckdb import load_extension
from bench.varve import literal

QUERIES = range(1, 100)

# DuckDB's wording of TPC-DS, and what Trino's dialect needs in its place.
ADJUSTMENTS = {
    r"('\d{4}-\d\d-\d\d')(?! AS date)": r"DATE \1",
    r"d_date \+ (\d+)": r"d_date + INTERVAL '\1' DAY",
    r"WHEN grouping\(\w+\)\+grouping\(\w+\) = 0": "WHEN lochierarchy = 0",
    r",\s+grouping \(\w+\) NULLS FIRST": "",
}


def query(number: int) -> str:
    text = (Path(os.environ["VARVE_DEPS"]) / f"duckdb/tpcds/{number:02}.sql").read_text()
    for pattern, replacement in ADJUSTMENTS.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text.strip().removesuffix(";")


def generate(folder: Path, scale: float) -> None:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute(f"SET enable_progress_bar = false; {load_extension('tpcds')}; CALL dsdgen(sf = {scale})")
        for (table,) in connection.execute("SHOW TABLES").fetchall():
            connection.execute(f"COPY {table} TO {literal(folder / f'{table}.parquet')}")


if __name__ == "__main__":
    generate(Path(sys.argv[2]), float(sys.argv[1]))
