"""DuckDB with its Iceberg extension, and DuckDB on the bare Parquet files."""

import subprocess
import uuid
from abc import abstractmethod
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import duckdb

from bench.contest.engines import Lake, SqlEngine, Work
from bench.contest.tasks import Compact, Launch, Load, Task
from bench.varve import PROGRAM, Row, literal


class DuckDb(SqlEngine):
    _connection: duckdb.DuckDBPyConnection | None = None

    def version(self) -> str:
        return duckdb.__version__

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        self.restart()

    def restart(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = duckdb.connect(
            config={
                # The extensions are pinned, and checking their signatures would add a third of a second to each start.
                "allow_unsigned_extensions": True,
                "autoinstall_known_extensions": False,
                "preserve_insertion_order": False,
                "temp_directory": str(self.scratch),
            }
        )
        self.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
        self.open_tables()

    @abstractmethod
    def open_tables(self) -> None: ...

    def execute(self, sql: str) -> Iterable[Row]:
        assert self._connection
        return self._connection.execute(sql).fetchall()

    def file_rows(self, load: Load) -> str:
        if load.is_csv:
            return (
                f"FROM read_csv({literal(load.file)}, header = true, columns = {self.lake.tables[load.table].columns})"
            )
        return f"FROM read_parquet({literal(load.file)})"


def load_extension(name: str) -> str:
    """The statement that loads an extension from its package."""
    package = Path(str(files(f"duckdb_extension_{name}")))
    return f"LOAD {literal(next(package.rglob('*.duckdb_extension')))}"


class DuckDbIceberg(DuckDb):
    def open_tables(self) -> None:
        for name in ("avro", "httpfs", "iceberg"):
            self.execute(load_extension(name))
        self.execute(f"""
            ATTACH 'iceberg' AS lake (TYPE iceberg, ENDPOINT '{self.lake.url}/iceberg', AUTHORIZATION_TYPE 'none');
            USE lake.{self.lake.schema}""")

    def at_snapshot(self, table: str, snapshot_id: int) -> str:
        return f"{table} AT (VERSION => {snapshot_id})"


class BareDuckDb(DuckDb):
    def open_tables(self) -> None:
        for name, table in self.lake.tables.items():
            if paths := [str(path) for path in sorted(table.folder.rglob("*.parquet"))]:
                self.execute(f"CREATE VIEW {name} AS FROM read_parquet({paths})")

    def prepare(self, task: Task) -> Work:
        if not isinstance(task, Launch):
            return super().prepare(task)

        def launch() -> None:
            subprocess.run([PROGRAM.with_name("duckdb_start"), "SELECT 1"], check=True)

        return launch

    def sql(self, task: Task) -> str:
        match task:
            case Load(table):
                return self._copy(self.file_rows(task), table)
            case Compact(table):
                return self._copy(f"FROM {table}", table)
        return super().sql(task)

    def _copy(self, query: str, name: str) -> str:
        table = self.lake.tables[name]
        options = "FORMAT parquet, COMPRESSION zstd"
        if table.partitioned_by:
            options += f", PARTITION_BY ({', '.join(table.partitioned_by)}), WRITE_PARTITION_COLUMNS"
        return f"COPY ({query}) TO {literal(table.folder / f'{uuid.uuid4()}.parquet')} ({options})"
