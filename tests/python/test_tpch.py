"""TPC-H's queries give DuckDB's answers at a small scale."""

import math
import re
from decimal import Decimal

import duckdb
import pytest

from bench import tpch
from bench.varve import Shell, literal


def open_duckdb(files):
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    for table, paths in files.items():
        connection.execute(f"CREATE VIEW {table} AS FROM read_parquet([{', '.join(map(literal, paths))}])")
    return connection


def same_value(ours, theirs):
    if isinstance(theirs, float) and isinstance(ours, str):
        # A quotient of decimals is a double in DuckDB, and in Varve a decimal, rounded at its last digit.
        half_unit = 0.5 * 10 ** -len(ours.partition(".")[2])
        return math.isclose(float(ours), theirs, rel_tol=1e-12, abs_tol=half_unit * 1.000001)
    if isinstance(theirs, Decimal):
        return isinstance(ours, str) and Decimal(ours) == theirs
    return str(ours) == str(theirs)


def check_answer(shell, reference, number):
    """Raises unless Varve's rows are DuckDB's, and returns how many there are."""
    ours = shell.rows(tpch.query(number))
    # In Trino's dialect the average of decimals keeps their scale.
    sql = re.sub(r"avg\((\w+)\)", r"CAST(avg(\1) AS decimal(15, 2))", tpch.query(number))
    theirs = reference.execute(sql).fetchall()
    if len(ours) != len(theirs):
        raise AssertionError(f"Q{number}: Varve gives {len(ours)} rows and DuckDB {len(theirs)}")
    for our_row, their_row in zip(ours, theirs, strict=True):
        if not all(same_value(*pair) for pair in zip(our_row, their_row, strict=True)):
            raise AssertionError(f"Q{number}: Varve gives {our_row} and DuckDB {their_row}")
    return len(ours)


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    files = tpch.generate(folder / "parquet", 0.02)
    with Shell(folder / "warehouse") as shell:
        tpch.load(shell, files)
    with open_duckdb(files) as reference:
        yield folder / "warehouse", reference


@pytest.mark.parametrize("number", tpch.QUERIES)
def test_query(engines, number):
    warehouse, reference = engines
    with Shell(warehouse) as shell:
        assert check_answer(shell, reference, number) > 0
