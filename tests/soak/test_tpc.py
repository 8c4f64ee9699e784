"""Every TPC-H and TPC-DS query gives the same result in Varve as in real Trino, on tables that Varve wrote.

$TPC_SCALE is the scale factor, 1 unless set.
"""

import os
import re
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from differential.comparison import same_answer
from differential.engines import Engine

from bench import tpcds, tpch
from bench.server import Server
from bench.trino_server import trino_server
from bench.varve import literal, open_catalog

SCALE = float(os.environ.get("TPC_SCALE", "1"))


class Engines(NamedTuple):
    trino: Engine
    varve: Engine


@pytest.fixture(scope="module")
def trino_port():
    with trino_server(timed=True) as port:
        yield port


@contextmanager
def trino_schema(port):
    schema = f"tpc_{uuid.uuid4().hex}"
    trino = Engine(port, schema)
    trino.headers["X-Trino-Session"] = "iterative_optimizer_timeout=20m"
    trino.rows(f"CREATE SCHEMA {schema}")
    yield trino
    trino.rows(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def shared_tables(files, folder, trino_port):
    """Varve loads each table from its Parquet files, and Trino registers the result."""
    warehouse = folder / "lake"
    with Server(warehouse) as server, open_catalog(warehouse) as catalog, trino_schema(trino_port) as trino:
        varve = Engine(server.port)
        for name, paths in files.items():
            parts = (f"SELECT * FROM read_parquet({literal(path)})" for path in paths)
            varve.rows(f"CREATE TABLE {name} AS {' UNION ALL '.join(parts)}")
            table = catalog.load_table(f"default.{name}")
            arguments = ", ".join(map(literal, [name, table.location(), Path(table.metadata_location).name]))
            trino.rows(f"CALL system.register_table(current_schema, {arguments})")
            trino.rows(f"ANALYZE {name}")
        yield Engines(trino, varve)


@pytest.fixture(scope="module")
def tpch_engines(tmp_path_factory, trino_port):
    folder = tmp_path_factory.mktemp("tpch")
    with shared_tables(tpch.generate(folder / "parquet", SCALE), folder, trino_port) as engines:
        yield engines


def generate_tpcds(trino, name):
    """The Parquet files of a table that Trino generates. Iceberg has no char type."""
    source = f'tpcds."sf{SCALE:g}".{name}'
    columns = (
        f"rtrim(CAST({column} AS varchar)) AS {column}" if type.startswith("char") else column
        for column, type, *_ in trino.rows(f"DESCRIBE {source}")
    )
    trino.rows(f"CREATE TABLE {name} AS SELECT {', '.join(columns)} FROM {source}")
    return [re.sub("^file:(//)?", "", path) for (path,) in trino.rows(f'SELECT file_path FROM "{name}$files"')]


@pytest.fixture(scope="module")
def tpcds_engines(tmp_path_factory, trino_port):
    with trino_schema(trino_port) as trino:
        files = {}
        for (name,) in trino.rows("SHOW TABLES FROM tpcds.tiny"):
            if name != "dbgen_version":
                files[name] = generate_tpcds(trino, name)
        with shared_tables(files, tmp_path_factory.mktemp("tpcds"), trino_port) as engines:
            yield engines


def without_ties(sql, width):
    """The query, sorted by all of its columns after its own keys."""
    body, limit = re.fullmatch(r"(.*?)(\s+LIMIT\s+\d+)?\s*", sql, re.DOTALL | re.IGNORECASE).groups("")
    outermost = body
    while "(" in outermost:
        outermost = re.sub(r"\([^()]*\)", "", outermost)
    columns = ", ".join(str(i + 1) for i in range(width))
    return f"{body}{',' if 'ORDER BY' in outermost.upper() else ' ORDER BY'} {columns}{limit}"


def check(engines, sql):
    expected, actual = (engine.ask(sql) for engine in engines)
    # At a small scale, some queries divide by a sum of nothing.
    assert not expected.error or (SCALE < 1 and expected.error == "DIVISION_BY_ZERO"), f"Trino fails with {expected}"
    if not expected.error and not actual.error and not same_answer(expected, actual):
        # Rows that tie may come in any order, and a LIMIT may keep any of them.
        expected, actual = (engine.ask(without_ties(sql, len(expected.types))) for engine in engines)
        assert not expected.error, f"Trino fails with {expected}"
    assert same_answer(expected, actual), f"\nTrino gives {expected}\nVarve gives {actual}"


@pytest.mark.parametrize("number", tpch.QUERIES)
def test_tpch(tpch_engines, number):
    check(tpch_engines, tpch.query(number))


@pytest.mark.parametrize("number", tpcds.QUERIES)
def test_tpcds(tpcds_engines, number):
    check(tpcds_engines, tpcds.query(number))
