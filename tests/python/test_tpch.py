"""TPC-H's queries give DuckDB's answers at a small scale."""

import pytest

from bench import tpch
from bench.varve import Shell


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    files = tpch.generate(folder / "parquet", 0.02)
    with Shell(folder / "warehouse") as shell:
        tpch.load(shell, files)
    with tpch.open_duckdb(files) as reference:
        yield folder / "warehouse", reference


@pytest.mark.parametrize("number", tpch.QUERIES)
def test_query(engines, number):
    warehouse, reference = engines
    with Shell(warehouse) as shell:
        assert tpch.check_answer(shell, reference, number) > 0
