"""A real Trino on a free port of this machine, with an Iceberg catalog of its own."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from trino.exceptions import TrinoQueryError

from bench.server import LOOPBACK, Client

STARTUP_SECONDS = 180


def write_settings(path: Path, settings: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


def configure(folder: Path, home: Path, port: int) -> None:
    catalogs: dict[str, dict[str, str]] = {
        "iceberg": {
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
            "iceberg.register-table-procedure.enabled": "true",
        },
        "tpcds": {},
    }
    (folder / "plugin").mkdir()
    for name, settings in catalogs.items():
        (folder / "plugin" / name).symlink_to(home / "plugin" / name)
        write_settings(folder / f"etc/catalog/{name}.properties", {"connector.name": name, **settings})
    server = {
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://{LOOPBACK}:{port}",
        "node.environment": "test",
        "node.bind-ip": LOOPBACK,
        "node.internal-address": LOOPBACK,
        "node.external-address": LOOPBACK,
        # Trino keeps the plans of past queries, and thousands of them would fill its heap.
        "query.min-expire-age": "30s",
        "plugin.dir": folder / "plugin",
    }
    write_settings(folder / "etc/config.properties", server)


def has_workers(port: int) -> bool:
    """For some seconds after it starts, Trino finds no node for a partitioned write."""
    client = Client(port, schema="probe")
    try:
        client.rows("CREATE SCHEMA IF NOT EXISTS probe")
        client.rows("CREATE TABLE t WITH (partitioning = ARRAY['bucket(n, 2)']) AS SELECT 1 AS n")
    except TrinoQueryError:
        return False
    client.rows("DROP SCHEMA probe CASCADE")
    return True


@contextmanager
def trino_server(*, timed: bool = False) -> Iterator[int]:
    """Gives the port of the Trino at $TRINO_PORT on this machine, or else of a new one.

    Unless it is to be timed, the JVM skips its slow, optimizing compiler.
    """
    if running := os.environ.get("TRINO_PORT"):
        yield int(running)
        return
    prefix = Path(os.environ["VARVE_DEPS"]) / "trino"
    home = prefix / "opt/trino-server"
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    java = [
        str(prefix / "bin/java"),
        "-Xmx8G",
        "-XX:+UseG1GC",
        "-XX:ReservedCodeCacheSize=512M",
        "-Djdk.attach.allowAttachSelf=true",
    ]
    java += [] if timed else ["-XX:TieredStopAtLevel=1"]
    command = [*java, "-Dconfig=etc/config.properties", "-cp", str(home / "lib/*"), "io.trino.server.TrinoServer"]
    environment = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true"}
    with tempfile.TemporaryDirectory(prefix="trino-") as folder:
        configure(Path(folder), home, port)
        log = Path(folder) / "server.log"
        with (
            log.open("w") as output,
            subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as server,
        ):
            try:
                deadline = time.monotonic() + STARTUP_SECONDS
                while "SERVER STARTED" not in log.read_text() or not has_workers(port):
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"Trino did not start:\n{log.read_text()[-4000:]}")
                    time.sleep(0.2)
                yield port
            finally:
                server.kill()
