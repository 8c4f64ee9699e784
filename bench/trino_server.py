"""A real Trino on free ports of this machine, alone or as a coordinator with workers."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from trino.exceptions import TrinoQueryError

from bench.server import LOOPBACK, Client

STARTUP_SECONDS = 180


@dataclass(frozen=True)
class Node:
    # The folder under $VARVE_DEPS that has Trino and its Java.
    dependency: str
    java_options: Sequence[str]
    # Each is named after its connector.
    catalogs: Mapping[str, Mapping[str, str]]
    settings: Mapping[str, object]
    more_plugins: Sequence[str] = ()


def write_settings(path: Path, settings: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def configure(folder: Path, home: Path, node: Node) -> None:
    (folder / "plugin").mkdir(parents=True)
    for name in [*node.catalogs, *node.more_plugins]:
        (folder / "plugin" / name).symlink_to(home / "plugin" / name)
    for name, settings in node.catalogs.items():
        write_settings(folder / f"etc/catalog/{name}.properties", {"connector.name": name, **settings})
    server = {
        "http-server.log.enabled": "false",
        "node.environment": "test",
        "node.bind-ip": LOOPBACK,
        "node.internal-address": LOOPBACK,
        "node.external-address": LOOPBACK,
        # Trino keeps the plans of past queries, and thousands of them would fill its heap.
        "query.min-expire-age": "30s",
        # It also reports on each past task several times a second, which is slow for those that failed.
        "task.info.max-age": "30s",
        "plugin.dir": folder / "plugin",
    }
    write_settings(folder / "etc/config.properties", {**server, **node.settings})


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
def trino_node(folder: Path, node: Node) -> Iterator[Callable[[], bool]]:
    """Starts one JVM, and gives a function that says whether it is up."""
    prefix = Path(os.environ["VARVE_DEPS"]) / node.dependency
    home = prefix / "opt/trino-server"
    java = [
        str(prefix / "bin/java"),
        "-XX:+UseG1GC",
        "-XX:ReservedCodeCacheSize=512M",
        "-Djdk.attach.allowAttachSelf=true",
        *node.java_options,
    ]
    command = [*java, "-Dconfig=etc/config.properties", "-cp", str(home / "lib/*"), "io.trino.server.TrinoServer"]
    environment = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true"}
    configure(folder, home, node)
    log = folder / "server.log"
    deadline = time.monotonic() + STARTUP_SECONDS

    def is_up() -> bool:
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Trino did not start:\n{log.read_text()[-4000:]}")
        return "SERVER STARTED" in log.read_text()

    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            yield is_up
        finally:
            server.kill()


@contextmanager
def trino_server(
    *, timed: bool = False, iceberg: Mapping[str, str] | None = None, workers: int = 0, port: int = 0
) -> Iterator[int]:
    """Gives the port of a new Trino, or of the one at $TRINO_PORT on this machine if any will do.

    `iceberg` holds the catalog's settings; by default it has a metastore of its own. With `workers`, that many other
    processes do all the work. Unless it is to be timed, the JVM skips its slow, optimizing compiler.
    """
    if (running := os.environ.get("TRINO_PORT")) and not iceberg and not workers:
        yield int(running)
        return
    port = port or free_port()
    nodes: list[dict[str, object]] = [
        {"http-server.http.port": port, "node-scheduler.include-coordinator": str(not workers).lower()},
        *({"http-server.http.port": free_port(), "coordinator": "false"} for _ in range(workers)),
    ]
    with tempfile.TemporaryDirectory(prefix="trino-") as name, ExitStack() as running_nodes:
        folder = Path(name)
        iceberg = iceberg or {
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
            "iceberg.register-table-procedure.enabled": "true",
        }
        discovery = {"discovery.uri": f"http://{LOOPBACK}:{port}"}
        java_options = ["-Xmx8G"] if timed else ["-Xmx8G", "-XX:TieredStopAtLevel=1"]
        checks = []
        for number, settings in enumerate(nodes):
            node = Node(
                "trino", java_options, {"iceberg": iceberg, "tpcds": {}}, settings | discovery, ["teradata-functions"]
            )
            checks.append(running_nodes.enter_context(trino_node(folder / f"node{number}", node)))
        while not all(is_up() for is_up in checks) or not has_workers(port):
            time.sleep(0.2)
        yield port
