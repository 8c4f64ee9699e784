"""One node of Trino, with the JVM options that its manual gives. It reads plain files through its Hive connector."""

import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from bench.contest.engines import Lake, SqlEngine
from bench.contest.tasks import Load
from bench.manual_settings import manual_settings
from bench.memory import memory_share
from bench.server import LOOPBACK, Client
from bench.trino_server import Node, free_port, trino_node
from bench.varve import Row, literal

JAVA_OPTIONS = [
    "-XX:G1HeapRegionSize=32M",
    "-XX:+ExplicitGCInvokesConcurrent",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:PerMethodRecompilationCutoff=10000",
    "-XX:PerBytecodeRecompilationCutoff=10000",
    "-Djdk.nio.maxCachedBufferSize=2000000",
    "-XX:+EnableDynamicAgentLoading",
]
LOCAL_DISK = {"fs.native-local.enabled": "true", "local.location": "/"}


class Trino(SqlEngine):
    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        super().__init__(scratch, resources)
        self._port = 0

    def version(self) -> str:
        return str(Client(self._port).value("SELECT version()"))

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        if not self._port:
            self._start()
        self._cursor = Client(self._port, schema=lake.schema).connection.cursor()

    def _start(self) -> None:
        self._port = free_port()
        heap = memory_share(0.7) >> 20
        iceberg = manual_settings("etc/catalog/iceberg.properties", self.lake.url)
        node = Node(
            dependency="peer-trino",
            java_options=[f"-Xmx{heap}M", *JAVA_OPTIONS],
            catalogs={
                "iceberg": iceberg | LOCAL_DISK | {"iceberg.max-partitions-per-writer": "10000"},
                "hive": {"hive.metastore": "file", "hive.metastore.catalog.dir": self.scratch.as_uri()} | LOCAL_DISK,
            },
            settings={
                "http-server.http.port": self._port,
                "discovery.uri": f"http://{LOOPBACK}:{self._port}",
                "query.max-memory-per-node": f"{heap * 2 // 3}MB",
            },
        )
        is_up = self.resources.enter_context(trino_node(self.scratch / "node", node))
        while not is_up():
            time.sleep(0.05)

    def execute(self, sql: str) -> Iterable[Row]:
        return map(tuple, self._cursor.execute(sql).fetchall())

    def cancel(self) -> None:
        self._cursor.cancel()

    def file_rows(self, load: Load) -> str:
        columns = self.lake.tables[load.table].columns.items()
        types = ", ".join(f"{name} {'varchar' if load.is_csv else type}" for name, type in columns)
        layout = "format = 'CSV', skip_header_line_count = 1" if load.is_csv else "format = 'PARQUET'"
        folder = literal(f"local://{load.file.parent}")
        source = f"hive.{self.lake.schema}.source"
        self.execute(f"CREATE SCHEMA hive.{self.lake.schema}")
        self.execute(f"CREATE TABLE {source} ({types}) WITH ({layout}, external_location = {folder})")
        return f"SELECT {self.typed_columns(load.table)} FROM {source}"
