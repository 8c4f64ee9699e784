"""Catalogs' definitions and secrets, embedded catalogs on S3, and catalogs on PostgreSQL."""

import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.exceptions import CommitFailedException
from relays import PostgresRelay

from bench import catalogs
from bench.catalogs import create_catalog
from bench.proxy import Fault
from bench.server import LOOPBACK
from bench.stores import Postgres, free_port
from bench.varve import Shell

SECRET = "hunter2"
PASSWORD = "iceberg.jdbc-catalog.connection-password"
IDS = pa.schema([("id", pa.int64())])


@pytest.fixture
def database(postgres):
    return postgres.create_database()


@pytest.fixture
def on_postgres(postgres, database, tmp_path):
    return catalogs.jdbc(postgres, database, str(tmp_path / "tables"))


@pytest.fixture
def pyiceberg(postgres, database, tmp_path):
    """Opens the same catalog, and makes its tables if they are missing."""

    def connect():
        uri = f"postgresql+psycopg2://{postgres.user}:{postgres.password}@{LOOPBACK}:{postgres.port}/{database}"
        return SqlCatalog("shared", uri=uri, warehouse=(tmp_path / "tables").as_uri())

    return connect


def append(table, *values):
    table.append(pa.table({"id": values}, schema=IDS))


def test_a_warehouse_of_the_first_layout_opens_whole(sql, warehouse):
    sql("CREATE CATALOG old USING iceberg; CREATE SCHEMA old.s; CREATE TABLE old.s.t AS SELECT 1 AS n")
    sql("CREATE TABLE gone AS SELECT 2 AS n; DROP TABLE gone")
    with closing(sqlite3.connect(warehouse / "catalog.db")) as database:
        database.executescript("DROP TABLE varve_catalog_properties; PRAGMA user_version = 1")
    assert sql("UNDROP TABLE gone; SELECT * FROM old.s.t, gone") == ["1\t2"]
    sql(create_catalog("new", {"s3.region": "eu-west-1"}))
    assert "eu-west-1" in sql("SHOW CREATE CATALOG new")[0]


def test_an_embedded_catalog_keeps_its_tables_on_s3(sql, s3, warehouse, monkeypatch):
    properties = catalogs.embedded_on_s3(s3) | {"s3.aws-secret-key": "${ENV:STORE_KEY}"}
    monkeypatch.setenv("STORE_KEY", s3.secret_key)
    sql(create_catalog("c", properties) + "; CREATE SCHEMA c.s; CREATE TABLE c.s.t AS SELECT 1 AS n")
    (path,) = sql('SELECT "$path" FROM c.s.t')
    assert s3.files().get_file_info(path.removeprefix("s3://")).size > 0
    assert not (warehouse / "c").exists()

    monkeypatch.delenv("STORE_KEY")
    assert "STORE_KEY, which is not set" in sql("SELECT * FROM c.s.t", status=1)
    sql("CREATE TABLE near AS SELECT 1 AS n; DROP TABLE near PURGE; DROP CATALOG c")


@pytest.mark.parametrize("kind", ["jdbc", "rest", "embedded"])
def test_a_catalog_that_is_down_spoils_no_other(sql, kind, s3):
    port = free_port()
    if kind == "embedded":
        properties = catalogs.embedded_on_s3(s3)
        sql(create_catalog("down", properties) + "; CREATE SCHEMA down.s; CREATE TABLE down.s.t (n integer)")
        sql("DROP CATALOG down")
        properties |= {"s3.endpoint": f"http://{LOOPBACK}:{port}", "s3.max-error-retries": "1"}
    elif kind == "jdbc":
        properties = catalogs.jdbc(Postgres(port, "ann", SECRET), "lake", "/lake")
    else:
        properties = catalogs.rest(f"http://{LOOPBACK}:{port}", {"oauth2.credential": f"ann:{SECRET}"})
    sql(create_catalog("down", properties))
    error = sql("SELECT * FROM down.s.t", status=1)
    assert str(port) in error
    assert SECRET not in error

    sql("CREATE TABLE t AS SELECT 1 AS n")
    assert sql("SHOW CATALOGS") == ["down", "iceberg", "system"]
    assert sql("SELECT table_cat, column_name FROM system.jdbc.columns WHERE table_name = 't'") == ["iceberg\tn"]
    assert sql("SELECT table_catalog FROM system.jdbc.schemas WHERE table_schem = 'default'") == ["iceberg"]
    sql("DROP TABLE t PURGE; DROP CATALOG down")


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key\" = '{}', oops = 'x')",
        "CREATE CATALOG c USING hive WITH (\"s3.aws-secret-key\" = '{}')",
        "CREATE CATALOG iceberg USING iceberg WITH (\"s3.aws-access-key\" = 'a', \"s3.aws-secret-key\" = '{}')",
        "CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key\" '{}')",
        "CREATE CATALOG c USING iceberg WITH (\n\"s3.aws-secret-key\" = 'a' {}\n)",
        'CREATE CATALOG c USING iceberg WITH ("s3.aws-secret-key" = {})',
        'CREATE CATALOG c USING iceberg WITH ("s3.aws-secret-key" = 9{})',
        'CREATE CATALOG c USING iceberg WITH ("s3.aws-secret-key" = "{}")',
        "CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key={}\" = 'x')",
        'CREATE CATALOG c USING iceberg WITH ("s3.aws-secret-key" = \'{})',
        "CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key\" = CAST('{}' AS integer))",
        "CRAETE CATALOG c USING iceberg WITH (\"iceberg.rest-catalog.oauth2.token\" = '{}')",
        "EXPLAIN CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key\" = '{}')",
        "PREPARE p FROM CREATE CATALOG c USING iceberg WITH (\"s3.aws-secret-key\" = '{}')",
        "EXECUTE IMMEDIATE 'CREATE CATALOG c USING iceberg WITH (oops = ?)' USING '{}'",
        create_catalog("c", catalogs.rest(f"http://ann:{{}}@{LOOPBACK}:1")),
        create_catalog("c", catalogs.rest(f"http://{LOOPBACK}:1", {"http-headers": "{}"})),
        create_catalog("c", catalogs.jdbc(Postgres(1, "ann", "x"), "lake?password=a&{}", "/lake")),
    ],
)
def test_a_mistake_gives_no_secret_away(sql, warehouse, statement):
    assert SECRET not in sql(statement.format(SECRET), status=1)
    assert not [path for path in warehouse.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_a_stored_secret_is_hidden_from_other_accounts_and_goes_with_its_catalog(sql, warehouse):
    sql(create_catalog("c", {"s3.aws-access-key": "key", "s3.aws-secret-key": SECRET}))
    database = warehouse / "catalog.db"
    assert SECRET.encode() in database.read_bytes()
    assert not database.stat().st_mode & stat.S_IRWXO
    sql("DROP CATALOG c")
    assert not [path for path in warehouse.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_a_wrong_password_is_not_repeated(sql, on_postgres):
    error = sql(create_catalog("pg", on_postgres | {PASSWORD: SECRET}) + "; SHOW SCHEMAS FROM pg", status=1)
    assert "password authentication failed" in error
    assert SECRET not in error


def test_the_url_may_hold_the_login_and_the_schema(sql, postgres, database, on_postgres):
    postgres.run('CREATE SCHEMA "a lake"', database)
    del on_postgres[PASSWORD], on_postgres["iceberg.jdbc-catalog.connection-user"]
    login = f"?user={postgres.user}&password={postgres.password}&currentSchema=%22a+lake%22&sslmode=disable"
    on_postgres["iceberg.jdbc-catalog.connection-url"] += login
    sql(create_catalog("pg", on_postgres) + "; CREATE SCHEMA pg.s")
    assert postgres.run('SELECT namespace FROM "a lake".iceberg_namespace_properties', database) == ["s"]


def test_pyiceberg_works_on_our_database(sql, on_postgres, pyiceberg):
    sql(create_catalog("pg", on_postgres) + "; CREATE SCHEMA pg.s; CREATE TABLE pg.s.t AS SELECT BIGINT '1' AS id")
    sql("CREATE VIEW pg.s.v AS SELECT * FROM pg.s.t; CREATE TABLE pg.s.gone (n integer); DROP TABLE pg.s.gone")
    theirs = pyiceberg()
    assert theirs.list_tables("s") == [("s", "t")]
    append(theirs.load_table("s.t"), 2)
    assert sql("SELECT id FROM pg.s.v ORDER BY id") == ["1", "2"]


@pytest.mark.parametrize("layout", ["V0", "V1"])
def test_we_work_on_pyicebergs_database(sql, postgres, database, on_postgres, pyiceberg, layout):
    pyiceberg()
    if layout == "V0":
        postgres.run("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type", database)
    theirs = pyiceberg()
    theirs.create_namespace("a.b")
    append(theirs.create_table("a.b.t", IDS), 1)
    columns = "SELECT column_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1"
    before = postgres.run(columns, database)

    sql(create_catalog("pg", on_postgres | {"iceberg.jdbc-catalog.schema-version": layout}))
    assert sql("SHOW SCHEMAS FROM pg") == ["a", "a.b", "information_schema"]
    sql('USE pg."a.b"; INSERT INTO t VALUES 2; CREATE TABLE u AS SELECT * FROM t; ALTER TABLE u RENAME TO w')
    assert sorted(theirs.load_table("a.b.w").scan().to_arrow()["id"].to_pylist()) == [1, 2]
    assert postgres.run(columns, database) == before

    view = 'CREATE VIEW pg."a.b".v AS SELECT 1 AS n'
    if layout == "V0":
        assert "schema-version is V0" in sql(view, status=1)
        sql("DROP CATALOG pg; " + create_catalog("pg", on_postgres))
    sql(view)
    assert sorted(pyiceberg().list_tables("a.b")) == [("a", "b", "t"), ("a", "b", "w")]


def test_a_user_who_may_only_select_can_read(sql, postgres, database, on_postgres, pyiceberg):
    theirs = pyiceberg()
    theirs.create_namespace("s")
    append(theirs.create_table("s.t", IDS), 1)
    reader = replace(postgres, user=f"reader_{database}")
    postgres.run(f"CREATE USER {reader.user} PASSWORD '{reader.password}'")
    postgres.run(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {reader.user}", database)
    sql(create_catalog("pg", on_postgres | {"iceberg.jdbc-catalog.connection-user": reader.user}))
    assert sql("SELECT * FROM pg.s.t; SHOW DROPPED TABLES FROM pg.s") == ["1"]
    assert "permission denied" in sql("INSERT INTO pg.s.t VALUES 2", status=1)


def test_writers_that_share_a_database_lose_nothing(sql, on_postgres, pyiceberg):
    sql(create_catalog("pg", on_postgres) + "; CREATE SCHEMA pg.s")
    sql("CREATE TABLE pg.s.t (id bigint) WITH (delete_after_commit_enabled = false)")
    theirs = pyiceberg()
    appended = 0
    with ThreadPoolExecutor() as pool:
        ours = [pool.submit(sql, "INSERT INTO pg.s.t VALUES 1;" * 20) for _ in range(3)]
        while appended < 2 or not all(writer.done() for writer in ours):
            with suppress(CommitFailedException):
                append(theirs.load_table("s.t"), 2)
                appended += 1
        for writer in ours:
            writer.result()
    assert sql("SELECT id, count(*) FROM pg.s.t GROUP BY id ORDER BY id") == ["1\t60", f"2\t{appended}"]


def test_a_broken_connection_is_made_anew(postgres, database, on_postgres, warehouse):
    with Shell(warehouse) as shell:
        shell.run(create_catalog("pg", on_postgres) + "; CREATE SCHEMA pg.s; CREATE TABLE pg.s.t (n integer)")
        for statement in ["INSERT INTO pg.s.t VALUES 1", "CREATE SCHEMA pg.other"]:
            end_all = f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{database}'"
            assert postgres.run(end_all) == ["t"]
            shell.run(statement)
        assert shell.rows("SELECT * FROM pg.s.t") == [(1,)]


@pytest.fixture
def relay(sql, postgres, database, on_postgres, tmp_path):
    """The catalog `relayed` is `pg` through it, with the tables s.t and s.u."""
    with PostgresRelay(postgres.port) as running:
        relayed = catalogs.jdbc(replace(postgres, port=running.port), database, str(tmp_path / "tables"))
        sql(f"{create_catalog('pg', on_postgres)}; {create_catalog('relayed', relayed)}; CREATE SCHEMA pg.s")
        sql("CREATE TABLE pg.s.t (n integer); CREATE TABLE pg.s.u (n integer)")
        yield running


@pytest.mark.parametrize("fault", [Fault.LOSE_REPLY, Fault.DROP])
@pytest.mark.parametrize("others", [0, 2])
def test_an_unanswered_commit_is_made_once(sql, relay, fault, others):
    relay.fault = fault
    relay.meanwhile = lambda: sql("INSERT INTO pg.s.t VALUES 0;" * others + "SELECT 1")
    sql("USE relayed.s; START TRANSACTION; INSERT INTO t VALUES 1; INSERT INTO u VALUES 1; COMMIT")
    assert relay.fault is None
    assert sql("SELECT sum(n), count(*) FROM (TABLE pg.s.t UNION ALL TABLE pg.s.u)") == [f"2\t{2 + others}"]


def test_a_database_that_falls_silent_is_given_up_on(sql, relay, postgres, database, tmp_path):
    properties = catalogs.jdbc(replace(postgres, port=relay.port), database, str(tmp_path / "tables"))
    properties["iceberg.jdbc-catalog.connection-url"] += "?socketTimeout=1"
    sql(create_catalog("impatient", properties))
    ended = threading.Event()
    relay.spoil = lambda message: b"UPDATE" in message and ended.wait() and Fault.DROP
    try:
        assert "gave no answer for 1 s" in sql("INSERT INTO impatient.s.t VALUES 1", status=1)
    finally:
        ended.set()
    assert sql("INSERT INTO pg.s.t VALUES 2; TABLE pg.s.t") == ["2"]


def test_an_unanswered_creation_is_found(sql, relay):
    relay.fault = Fault.LOSE_REPLY
    assert sql("CREATE TABLE relayed.s.made AS SELECT 1 AS n; TABLE pg.s.made") == ["1"]
    assert relay.fault is None


@pytest.mark.parametrize("cause", ["down", "buried"])
def test_a_commit_that_stays_in_doubt_deletes_nothing(sql, relay, cause):
    relay.fault = Fault.LOSE_REPLY
    if cause == "down":
        relay.meanwhile = lambda: setattr(relay, "is_down", True)
    else:
        relay.meanwhile = lambda: sql("INSERT INTO pg.s.t VALUES 0;" * 12)
    assert "may or may not" in sql("INSERT INTO relayed.s.t VALUES 1", status=3)
    assert sql("SELECT sum(n) FROM pg.s.t") == ["1"]
