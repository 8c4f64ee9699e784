"""Trino's and Presto's own clients, unchanged, against `varve serve`."""

import os
import shutil
import subprocess
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import pandas
import prestodb
import pytest
import sqlalchemy
import trino

from bench.server import LOOPBACK

DEPS = Path(os.environ["VARVE_DEPS"])
CLIENTS = Path(__file__).parent.parent / "clients"
JAVA = [DEPS / "trino/bin/java", "-XX:TieredStopAtLevel=1"]


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def engine(server):
    return sqlalchemy.create_engine(f"trino://admin@{LOOPBACK}:{server.port}/iceberg/default")


@pytest.mark.parametrize("legacy_prepared_statements", [False, True])
def test_db_api_gives_back_each_parameter(server, legacy_prepared_statements):
    values = [
        None,
        True,
        2**62,
        0.1,
        float("inf"),
        Decimal("-12.340"),
        "it's ünïcode",
        b"\x00\xff",
        date(2024, 2, 29),
        time(1, 2, 3, 456789),
        datetime(2024, 2, 29, 1, 2, 3, 456789),
        datetime(2024, 7, 1, 1, 2, 3, tzinfo=ZoneInfo("Europe/Oslo")),
        UUID(int=7),
        [1, None],
        {"k": 1},
    ]
    options = {"user": "admin", "legacy_prepared_statements": legacy_prepared_statements}
    cursor = trino.dbapi.connect(LOOPBACK, server.port, **options).cursor()
    assert cursor.execute("SELECT " + ", ".join("?" * len(values)), values).fetchall() == [values]


def test_db_api_counts_changes_and_keeps_the_session(server):
    cursor = trino.dbapi.connect(LOOPBACK, server.port, user="admin").cursor()
    for sql in ["CREATE SCHEMA iceberg.s", "USE iceberg.s", "CREATE TABLE t (a int)", "SET TIME ZONE 'Asia/Tokyo'"]:
        cursor.execute(sql)
    cursor.executemany("INSERT INTO t VALUES (?)", [[1], [2], [3]])
    assert cursor.execute("DELETE FROM t WHERE a > ?", [1]).rowcount == 2
    assert cursor.execute("SELECT a, current_timezone() FROM iceberg.s.t").fetchall() == [[1, "Asia/Tokyo"]]
    assert [(column.name, column.type) for column in cursor.describe("SELECT a FROM t")] == [("a", "integer")]
    with pytest.raises(trino.exceptions.TrinoUserError, match="TABLE_NOT_FOUND"):
        cursor.execute("SELECT * FROM u")


def test_sqlalchemy_reflects_tables_and_views(server, engine):
    client = server.client()
    client.rows("CREATE TABLE t (id bigint NOT NULL, price decimal(6, 2), tags array(varchar)) COMMENT 'stock'")
    client.rows("INSERT INTO t VALUES (1, 2.5, ARRAY['new'])")
    client.rows("CREATE VIEW v AS SELECT id FROM t")
    inspector = sqlalchemy.inspect(engine)
    assert "default" in inspector.get_schema_names()
    assert (inspector.get_table_names(), inspector.get_view_names()) == (["t"], ["v"])
    assert inspector.get_view_definition("v") == "SELECT id FROM t"
    assert (inspector.has_table("t"), inspector.has_table("u")) == (True, False)

    table = sqlalchemy.Table("t", sqlalchemy.MetaData(), autoload_with=engine)
    assert table.comment == "stock"
    assert [(column.name, column.type.compile(engine.dialect), column.nullable) for column in table.columns] == [
        ("id", "BIGINT", False),
        ("price", "DECIMAL(6, 2)", True),
        ("tags", "ARRAY(VARCHAR)", True),
    ]
    with engine.connect() as connection:
        query = sqlalchemy.select(table).where(table.c.id == 1).limit(5)
        assert connection.execute(query).all() == [(1, Decimal("2.50"), ["new"])]


def test_pandas_writes_and_reads_a_frame(engine):
    frame = pandas.DataFrame(
        {
            "id": [1, 2],
            "name": ["a'b", None],
            "share": [0.25, 1e-9],
            "kept": [True, False],
            "seen": pandas.to_datetime(["2024-01-02 03:04:05", "1969-12-31 23:59:59"]),
        }
    )
    frame.to_sql("frames", engine, index=False)
    frame.to_sql("frames", engine, index=False, if_exists="replace", method="multi")
    pandas.testing.assert_frame_equal(pandas.read_sql("SELECT * FROM frames ORDER BY id", engine), frame)


def test_presto_client(server):
    cursor = prestodb.dbapi.connect(LOOPBACK, server.port, user="admin", catalog="iceberg", schema="default").cursor()

    def rows(sql, *parameters):
        cursor.execute(sql, *parameters)
        return cursor.fetchall()

    assert rows("CREATE TABLE t AS SELECT 1 AS a, TIMESTAMP '2024-01-02 03:04:05' AS b") == [[1]]
    assert rows("SELECT * FROM t WHERE a = ?", [1]) == [[1, "2024-01-02 03:04:05.000"]]
    assert [column[:2] for column in cursor.description] == [("a", "integer"), ("b", "timestamp")]
    with pytest.raises(prestodb.exceptions.PrestoUserError, match="COLUMN_NOT_FOUND"):
        rows("SELECT c FROM t")


@pytest.mark.parametrize("explicit_prepare", ["true", "false"])
def test_jdbc(server, explicit_prepare):
    url = f"jdbc:trino://{LOOPBACK}:{server.port}/iceberg/default?explicitPrepare={explicit_prepare}"
    assert output_of(*JAVA, "-cp", DEPS / "jars/trino-jdbc.jar", CLIENTS / "JdbcCheck.java", url).splitlines() == [
        "inserted 2",
        "updated 1",
        "described price decimal(6,2)",
        "parameters 1",
        "rows [[2, it's 2, 9.00, 2024-02-29]]",
        "error 47",
        "version 434 user admin",
        "catalogs [[iceberg], [system]]",
        "schemas [[default], [information_schema]]",
        "table types [[TABLE], [VIEW]]",
        "tables [[items, TABLE], [cheap, VIEW]]",
        "columns [[id, -5, bigint, 19, NO, null], [name, 12, varchar, 2147483647, YES, as sold], "
        "[price, 3, decimal(6,2), 6, YES, null], [added, 91, date, 14, YES, null]]",
        "keys []",
        "procedures []",
        "udts []",
        "bigint -5",
    ]


def test_cli(server):
    script = """
        CREATE SCHEMA iceberg.s;
        USE iceberg.s;
        CREATE TABLE t AS SELECT 1 AS a, ARRAY['x'] AS b, MAP(ARRAY[1], ARRAY[0.5]) AS c, X'0aff' AS d;
        PREPARE p FROM SELECT *, CAST(ROW(a) AS row(e int)) FROM t WHERE a = ?;
        EXECUTE p USING 1;
        """
    cli = [*JAVA, "-jar", DEPS / "jars/trino-cli.jar", "--server", server.url]
    assert output_of(*cli, "--execute", script) == '"1","[x]","{1=0.5}","0a ff","{e=1}"\n'


def test_dbt(server, tmp_path):
    project = shutil.copytree(CLIENTS / "dbt", tmp_path / "project")
    environment = {**os.environ, "VARVE_PORT": str(server.port), "DO_NOT_TRACK": "1"}
    client = server.client(schema="built")

    def build():
        output_of(DEPS / "dbt/bin/dbt", "build", cwd=project, env=environment)
        return [client.rows(f"SELECT * FROM {model} ORDER BY 1") for model in ("sites", "deepest", "latest")]

    assert build() == [[("north", 4.0), ("south", 4.0)], [(4.0,)], [(1, 1.5), (2, 2.5), (3, 4.0)]]
    (project / "seeds/readings.csv").write_text("id,site,depth,taken\n1,east,9.5,\n2,east,0.5,\n4,west,1.0,\n")
    assert build() == [[("east", 10.0), ("west", 1.0)], [(9.5,)], [(1, 1.5), (2, 0.5), (3, 4.0), (4, 1.0)]]


@pytest.mark.parametrize("module", [trino, prestodb])
def test_transactions(server, module):
    other = server.client()
    other.rows("CREATE TABLE t (a int)")
    options = {"user": "admin", "catalog": "iceberg", "schema": "default"}
    level = module.transaction.IsolationLevel.SERIALIZABLE
    connection = module.dbapi.connect(LOOPBACK, server.port, isolation_level=level, **options)

    def rows(sql):
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall()

    for end, kept in [(connection.rollback, []), (connection.commit, [(1,)])]:
        rows("INSERT INTO t VALUES 1")
        assert (rows("SELECT * FROM t"), other.rows("SELECT * FROM t")) == ([[1]], [])
        end()
        assert other.rows("SELECT * FROM t") == kept
