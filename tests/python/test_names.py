"""Names and values stay text, whatever is in them: in paths, in SQL for a cluster, in headers and on a terminal."""

import json
import re
import shutil
from pathlib import Path

import pytest
from pyiceberg.catalog.rest import RestCatalog
from test_cluster_guards import cluster, start  # noqa: F401
from test_terminal import Terminal
from trino.exceptions import TrinoQueryError

from bench.server import Server
from bench.varve import Shell, literal, open_catalog

# Each is in lower case, as SQL keeps names.
TEXTS = [
    'it\'s "x"; -- `y`',
    "../../../up",
    "/from/the/root\\",
    "..",
    ".",
    "a.b",
    "100%25 %2e%2f %s {0} ?*[a]#+",
    "${env:home} $1",
    "me@example",
    " edges ",
    "bell\x07\x1b[2j\x9b\t",
    "two\r\nx-header: lines",
    "湖 озеро بحيرة 🌊",
    "long" * 100,
]
every_text = pytest.mark.parametrize("text", TEXTS, ids=[repr(text[:12]) for text in TEXTS])


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def table_for(text):
    """A $ in a table's name starts the name of a metadata table."""
    return text.replace("$", "")


def create(text):
    name, table = quoted(text), quoted(table_for(text))
    return f"""CREATE CATALOG {name} USING iceberg; CREATE SCHEMA {name}.{name};
               CREATE TABLE {name}.{name}.{table} (n int, {name} varchar)
               WITH (partitioning = ARRAY[{literal(name)}]);
               INSERT INTO {name}.{name}.{table} VALUES (1, {literal(text)}), (2, {literal(text)}), (3, 'plain');
               ALTER TABLE {name}.{name}.{table} CREATE BRANCH {literal(text)};
               DELETE FROM {name}.{name}.{table} WHERE n = 2"""


@every_text
def test_in_paths(tmp_path, varve, text):
    warehouse = tmp_path / "a/b/c/d/lake"
    name = quoted(text)
    table = f"{name}.{name}.{quoted(table_for(text))}"
    with Shell(warehouse) as shell:
        shell.run(create(text))
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert all(file.is_relative_to(warehouse) for file in files)
    data = [file.relative_to(warehouse) for file in files if file.suffix == ".parquet"]
    assert [len(file.parts) for file in data] == [len(Path("catalog/schema/table/data/partition/file").parts)] * 3
    assert all(re.fullmatch(r"[\w%=./-]+", str(file), re.ASCII) for file in data)

    # The warehouse's own path is text too.
    moved = tmp_path / ("to " + text.replace("/", "|")[:40])
    varve("--warehouse", warehouse, "backup", moved)
    shutil.rmtree(warehouse)
    with Shell(moved) as shell:
        shell.run(f"INSERT INTO {table} VALUES (4, {literal(text)})")
        assert shell.rows(f"SELECT n FROM {table} WHERE {name} = {literal(text)} ORDER BY n") == [(1,), (4,)]
        assert shell.rows(f"SELECT count(*) FROM {table} FOR VERSION AS OF {literal(text)}") == [(3,)]
        assert (text,) in shell.rows("SHOW CATALOGS")
        assert (text,) in shell.rows(f"SHOW SCHEMAS FROM {name}")
        assert shell.rows(f"SHOW TABLES FROM {name}.{name}") == [(table_for(text),)]
        shell.run(f"CALL {name}.system.verify_table({literal(text)}, {literal(table_for(text))})")
        ((definition,),) = shell.rows(f"SHOW CREATE TABLE {table}")
        shell.run(f"DROP TABLE {table} PURGE; {definition}")
        assert [row[0] for row in shell.rows(f"DESCRIBE {table}")] == ["n", text]
    assert not list(moved.rglob("*.parquet"))


def test_a_dollar_in_a_new_table_name_is_refused(sql):
    assert "takes a plain name" in sql('CREATE TABLE "a$b" (n int)', status=1)


def test_a_zero_byte_does_not_end_a_text(shell):
    shell.run("CREATE TABLE \"t\0a\" WITH (partitioning = ARRAY['v']) AS SELECT 'x' || chr(0) || '/../y' AS v")
    shell.run('CREATE TABLE "t\0b" AS SELECT 1 AS n')
    assert shell.rows("SHOW TABLES") == [("t\0a",), ("t\0b",)]
    assert shell.rows('TABLE "t\0a"') == [("x\0/../y",)]


def test_pyiceberg_reads_columns_values_and_refs(shell, warehouse):
    columns = ", ".join(f"{literal(text)} AS {quoted(text)}" for text in TEXTS)
    shell.run(f"CREATE TABLE wide AS SELECT {columns}")
    shell.run(f"""CREATE TABLE parts WITH (partitioning = ARRAY['v']) AS
                  SELECT * FROM (VALUES {", ".join(map(literal, TEXTS))}) t (v)""")
    shell.run("; ".join(f"ALTER TABLE parts CREATE TAG {literal(text)}" for text in TEXTS))
    with open_catalog(warehouse) as catalog:
        assert catalog.load_table("default.wide").scan().to_arrow().to_pylist() == [{text: text for text in TEXTS}]
        parts = catalog.load_table("default.parts")
        assert sorted(parts.scan().to_arrow()["v"].to_pylist()) == sorted(TEXTS)
        assert set(parts.refs()) == {"main", *TEXTS}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("names") / "lake"
    with Shell(warehouse) as shell:
        shell.run("; ".join(map(create, TEXTS)))
    with Server(warehouse) as server:
        yield server


def fits_a_header(text):
    return text == text.strip() and not re.search(r"[\x00-\x08\n-\x1f\x7f]", text)


@every_text
def test_in_headers(served, text):
    client, name, table = served.client(), quoted(text), quoted(table_for(text))
    client.rows(f"SET SESSION commit_message = {literal(text)}")
    client.rows(f"SET SESSION branch = {literal(text)}")
    client.rows(f"PREPARE {name} FROM SELECT max({name}), count(*) FROM {name}.{name}.{table} WHERE n < 3")
    assert client.rows(f"EXECUTE {name}") == [(text, 2)]
    assert client.rows("SHOW SESSION LIKE 'commit_message'")[0][1] == text
    if fits_a_header(text):
        client.rows(f"USE {name}.{name}")
    else:
        with pytest.raises(TrinoQueryError, match="header"):
            client.rows(f"USE {name}.{name}")
    expected = (text, text) if fits_a_header(text) else ("iceberg", "default")
    assert client.rows("SELECT current_catalog, current_schema") == [expected]


@every_text
def test_of_users_and_roles(warehouse, varve, text):
    name = quoted(text)
    if re.search(r"[\x00-\x1f:}]", text):
        assert "cannot be empty or hold" in varve("-e", f"CREATE USER {name}", status=1).stderr
        return
    role = quoted(text + " role")
    script = f"""CREATE USER {name}; CREATE ROLE {role}; GRANT {role} TO USER {name};
                 CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE other AS TABLE t;
                 GRANT SELECT, INSERT ON t TO ROLE {role}"""
    varve("-e", script)
    assert varve("--user", text, "--output-format", "CSV", "-e", "TABLE t; TABLE other", status=1).stdout == '"1"\n'
    if not fits_a_header(text):
        return
    with Server(warehouse) as server:
        # The client sends a header's characters as single bytes.
        client = server.client(user=text.encode().decode("latin-1"))
        client.rows(f"SET ROLE {role}")
        client.rows("INSERT INTO t VALUES 2")
        assert client.value("SELECT current_user") == text
        assert (text,) in client.rows("""SELECT summary['trino_user'] FROM "t$snapshots" """)
        with pytest.raises(TrinoQueryError, match="Access Denied"):
            client.rows("TABLE other")


@pytest.mark.parametrize("text", [text for text in TEXTS if "." not in text], ids=lambda text: repr(text[:12]))
def test_in_the_addresses_of_the_rest_catalog(served, tmp_path, text):
    """Dots part the levels of a namespace."""
    catalog = RestCatalog("lake", uri=f"{served.url}/iceberg", warehouse=text if "/" not in text else "iceberg")
    if "/" not in text:
        assert catalog.load_table((text, table_for(text))).scan().to_arrow().num_rows == 2
    name = quoted(text)
    with Shell(tmp_path / "client") as shell:
        shell.run(f"""CREATE CATALOG far USING iceberg WITH ("iceberg.catalog.type" = 'rest',
                        "iceberg.rest-catalog.uri" = '{served.url}/iceberg');
                      CREATE SCHEMA far.{name};
                      CREATE TABLE far.{name}.{quoted(table_for(text))} AS SELECT {literal(text)} AS {name}""")
    assert served.client().rows(f"TABLE {name}.{quoted(table_for(text))}") == [(text,)]


@every_text
def test_in_sql_for_a_cluster(cluster, warehouse, text):  # noqa: F811
    name = quoted(text)
    table = f"{name}.{name}.{quoted(table_for(text))}"
    cluster.answers = [{"columns": [{"name": text, "type": "varchar"}], "data": [[text]]}]
    with Shell(warehouse) as shell:
        shell.run(create(text))
        shell.run(f"SET SESSION cluster_uri = '{cluster.uri}'")
        query = f"SELECT {name} FROM {table} FOR VERSION AS OF {literal(text)} WHERE {name} = {literal(text)}"
        assert shell.rows(query) == [(text,)]
    ((_, sent, _),) = cluster.requests
    quotation = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
    assert {name, literal(text)} <= set(quotation.findall(sent))
    assert table in sent
    assert re.fullmatch(r"[\w (),.=*]*", quotation.sub("", sent), re.ASCII), sent
    assert ".." not in quotation.sub("q", sent)


def test_a_user_cannot_add_a_header_for_a_cluster(cluster, varve):  # noqa: F811
    statements = f"CREATE TABLE t (n int); SET SESSION cluster_uri = '{cluster.uri}'; TABLE t"
    assert "line break" in varve("--user", "me\r\nX-Trino-Role: admin", "-e", statements, status=1).stderr
    assert cluster.requests == []


def test_on_a_terminal(varve, tmp_path):
    text = "bell\x07\x1b[2j\x9b\u202e"
    name = quoted(text)
    table = f"{name}.{name}.{name}"
    varve("-e", f"{create(text)}; CREATE TABLE {name}.{name}.far (n int) WITH (location = '{tmp_path}/far')")
    statements = [
        "SHOW CATALOGS",
        f"USE {name}.{name}",
        "SHOW TABLES",
        f"SHOW CREATE TABLE {table}",
        f"SELECT name FROM {quoted(text + '$refs')}",
        f"SELECT partition FROM {quoted(text + '$partitions')}",
        f"EXPLAIN SELECT * FROM {table} WHERE {name} = {literal(text)}",
        "SELECT current_user",
        f"SELECT * FROM {table} FOR VERSION AS OF {literal(text + 's')}",
    ]
    with Terminal("--user", text, "--execute", "; ".join(statements)) as terminal:
        shown = terminal.expect(r"Error.*\^\r\n")
    with Terminal("backup", text) as terminal:
        shown += terminal.expect(r"\.far\r\n")
    with Terminal("--catalog", text, "--schema", text) as terminal:
        shown += terminal.expect("> ")
        terminal.type("SELECT * FROM b\t")
        shown += terminal.expect("bell.*[jJ]")
    assert shown.count("u009b") >= len(statements)
    assert not re.search("\x1b\\[2j|[\x07\x9b\u202e]", shown)
    assert json.loads(varve("--output-format", "JSON", "-e", f"SELECT {literal(text)} AS v").stdout) == {"v": text}
