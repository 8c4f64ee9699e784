"""Real Trino reads tables that Varve has changed."""

import base64
import json
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
import trino
from samples import SAMPLES

LOOPBACK = "127.0.0.1"


def write_settings(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


def configure(folder, home, port):
    (folder / "plugin").mkdir()
    (folder / "plugin/iceberg").symlink_to(home / "plugin/iceberg")
    server = {
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://{LOOPBACK}:{port}",
        "node.environment": "test",
        "node.bind-ip": LOOPBACK,
        "node.internal-address": LOOPBACK,
        "node.external-address": LOOPBACK,
        "plugin.dir": folder / "plugin",
    }
    write_settings(folder / "etc/config.properties", server)
    catalog = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "TESTING_FILE_METASTORE",
        "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
        "iceberg.register-table-procedure.enabled": "true",
    }
    write_settings(folder / "etc/catalog/iceberg.properties", catalog)


@pytest.fixture(scope="module")
def ask_trino(tmp_path_factory):
    """Starts a server, and gives a function that returns a statement's rows as the protocol encodes them."""
    prefix = Path(os.environ["VARVE_DEPS"]) / "trino"
    home, folder = prefix / "opt/trino-server", tmp_path_factory.mktemp("trino")
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    configure(folder, home, port)
    java = [
        prefix / "bin/java",
        "-Xmx2G",
        "-XX:+UseG1GC",
        "-XX:TieredStopAtLevel=1",
        "-Djdk.attach.allowAttachSelf=true",
    ]
    command = [*java, "-Dconfig=etc/config.properties", "-cp", home / "lib/*", "io.trino.server.TrinoServer"]
    environment = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true"}
    log = folder / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 180
            while "SERVER STARTED" not in log.read_text():
                assert server.poll() is None, log.read_text()[-4000:]
                assert time.monotonic() < deadline, log.read_text()[-4000:]
                time.sleep(0.2)
            options = {"user": "test", "catalog": "iceberg", "schema": "shared", "legacy_primitive_types": True}
            with trino.dbapi.connect(LOOPBACK, port, timezone="UTC", **options) as connection:
                connection.cursor().execute("CREATE SCHEMA shared").fetchall()
                yield lambda sql: [tuple(row) for row in connection.cursor().execute(sql).fetchall()]
        finally:
            server.kill()


def register(ask_trino, catalog, name):
    table = catalog.load_table(f"default.{name}")
    metadata = Path(table.metadata_location).name
    ask_trino(f"CALL system.register_table('shared', '{name}', '{table.location()}', '{metadata}')")
    return table


def test_trino_reads_every_version_of_an_updated_table(ask_trino, shell, catalog):
    shell.run("""
        CREATE TABLE readings WITH (partitioning = ARRAY['month(day)', 'bucket(id, 3)']) AS
          SELECT n AS id, date_add('day', n, DATE '2024-01-01') AS day, 'new' AS state
          FROM UNNEST(sequence(1, 100)) t (n);
        UPDATE readings SET state = 'checked' WHERE id % 7 = 0;
        DELETE FROM readings WHERE id % 10 = 0;
        MERGE INTO readings r USING (VALUES 14, 200) s (id) ON r.id = s.id
          WHEN MATCHED THEN UPDATE SET day = DATE '2025-06-01'
          WHEN NOT MATCHED THEN INSERT VALUES (s.id, NULL, 'late')""")
    table = register(ask_trino, catalog, "readings")
    counts = ask_trino("SELECT state, count(*) FROM readings GROUP BY state ORDER BY state")
    assert counts == [("checked", 13), ("late", 1), ("new", 77)]
    assert ask_trino("SELECT id FROM readings WHERE day = DATE '2025-06-01' AND id = 14") == [(14,)]
    for sql in [
        *(f"SELECT * FROM readings FOR VERSION AS OF {s.snapshot_id} ORDER BY id" for s in table.snapshots()),
        'SELECT snapshot_id, parent_id, operation FROM "readings$snapshots" ORDER BY committed_at',
    ]:
        assert ask_trino(sql) == shell.rows(sql)


def test_trino_reads_every_type(ask_trino, shell, catalog):
    columns = ", ".join(f'"{name}" {sample.type}' for name, sample in SAMPLES.items())
    values = ", ".join(f"CAST({list(sample.values)[0]} AS {sample.type})" for sample in SAMPLES.values())
    shell.run(
        f"CREATE TABLE types (id int, {columns}); INSERT INTO types VALUES (1, {values}); UPDATE types SET id = 2"
    )
    register(ask_trino, catalog, "types")
    expected = {name: next(iter(sample.values.values())) for name, sample in SAMPLES.items()}
    expected["binary"] = base64.b64encode(bytes.fromhex(expected["binary"])).decode()
    assert json.dumps(ask_trino("SELECT * FROM types")) == json.dumps([[2, *expected.values()]])
