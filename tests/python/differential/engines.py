"""A real Trino server, and a client that asks it and Varve alike."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"


@dataclass
class Answer:
    """A statement's column types and rows as the protocol encodes them, or the name of its error."""

    types: list[str] = field(default_factory=list)
    rows: list[list] = field(default_factory=list)
    error: str | None = None
    message: str = ""

    def column(self, index):
        return Answer([self.types[index]], [[row[index]] for row in self.rows])

    def __str__(self):
        if self.error:
            return f"{self.error}: {self.message.splitlines()[0][:200] if self.message else ''}"
        return f"{json.dumps(self.rows, ensure_ascii=False)[:400]} as {', '.join(self.types)}"


class Engine:
    """A session in UTC. It speaks the protocol itself, because Trino's client takes longer than most statements."""

    def __init__(self, port, schema="default"):
        self.port = port
        self.connection = http.client.HTTPConnection(LOOPBACK, port, timeout=300)
        self.last_used = time.monotonic()
        self.headers = {
            "X-Trino-User": "admin",
            "X-Trino-Catalog": "iceberg",
            "X-Trino-Schema": schema,
            "X-Trino-Time-Zone": "UTC",
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
        }

    def ask(self, sql):
        answer = Answer()
        page = self._page("POST", "/v1/statement", sql.encode())
        while "error" not in page:
            answer.types = [column["type"] for column in page.get("columns") or []] or answer.types
            answer.rows += page.get("data") or []
            if "nextUri" not in page:
                return answer
            page = self._page("GET", urlsplit(page["nextUri"])._replace(scheme="", netloc="").geturl())
        return Answer(error=page["error"]["errorName"], message=page["error"].get("message") or "")

    def rows(self, sql):
        answer = self.ask(sql)
        assert not answer.error, f"{answer} in {sql}"
        return [tuple(row) for row in answer.rows]

    def _page(self, method, path, body=None):
        if time.monotonic() - self.last_used > 1:
            self.connection.close()  # The server may have closed its end meanwhile.
        self.connection.request(method, path, body, self.headers)
        page = json.loads(self.connection.getresponse().read())
        self.last_used = time.monotonic()
        return page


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


@contextmanager
def trino_server():
    """Gives the port of a Trino with a catalog `iceberg`: the one at $TRINO_PORT on this machine, or else a new one."""
    if port := os.environ.get("TRINO_PORT"):
        yield int(port)
        return
    prefix = Path(os.environ["VARVE_DEPS"]) / "trino"
    home = prefix / "opt/trino-server"
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    options = ["-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]
    java = [prefix / "bin/java", *options, "-Dconfig=etc/config.properties"]
    command = [*java, "-cp", home / "lib/*", "io.trino.server.TrinoServer"]
    environment = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true"}
    with tempfile.TemporaryDirectory(prefix="trino") as folder:
        configure(Path(folder), home, port)
        log = Path(folder) / "server.log"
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
                yield port
            finally:
                server.kill()
