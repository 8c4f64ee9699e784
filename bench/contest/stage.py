"""A scratch warehouse, served over REST, in which each job finds its tables under a new schema."""

import itertools
import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from bench.contest.engines import Lake, Table
from bench.server import Server
from bench.varve import local_path

SQL_TYPES = {"long": "bigint", "int": "integer", "string": "varchar"}


@contextmanager
def catalog_of(warehouse: Path) -> Iterator[sqlite3.Connection]:
    """In the layout of Iceberg's JDBC catalog. Varve's register_table would write the table's metadata anew."""
    with closing(sqlite3.connect(warehouse / "catalog.db", timeout=60)) as catalog, catalog:
        yield catalog


def metadata_files(warehouse: Path, schema: str = "default") -> dict[str, Path]:
    with catalog_of(warehouse) as catalog:
        sql = "SELECT table_name, metadata_location FROM iceberg_tables WHERE table_namespace = ?"
        return {name: local_path(location) for name, location in catalog.execute(sql, [schema])}


def register(warehouse: Path, schema: str, files: Mapping[str, Path]) -> None:
    with catalog_of(warehouse) as catalog:
        catalog.execute("REPLACE INTO iceberg_namespace_properties VALUES ('iceberg', ?, 'exists', 'true')", [schema])
        rows = [(schema, name, f"file://{file}") for name, file in files.items()]
        catalog.executemany("REPLACE INTO iceberg_tables VALUES ('iceberg', ?, ?, ?, NULL, 'TABLE')", rows)


def describe(file: Path) -> Table:
    metadata = json.loads(file.read_bytes())
    fields = metadata["schemas"][-1]["fields"]
    return Table(
        metadata_file=file,
        folder=local_path(metadata["location"]),
        columns={field["name"]: SQL_TYPES.get(field["type"], field["type"]) for field in fields},
        partitioned_by=[field["name"] for field in metadata["partition-specs"][-1]["fields"]],
        snapshots=[snapshot["snapshot-id"] for snapshot in metadata["snapshots"]],
    )


class Stage:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder = folder
        self._warehouse = folder / "warehouse"
        self._url = url
        self._schemas = (f"s{number}" for number in itertools.count())

    @contextmanager
    def lake(
        self, files: Mapping[str, Path], lent: str | None = None, memory_limit: str | None = None
    ) -> Iterator[Lake]:
        """The tables with these metadata files. Any that is made beside them is gone afterwards."""
        schema = next(self._schemas)
        tables = {name: describe(file) for name, file in files.items()}
        register(self._warehouse, schema, files)
        try:
            yield Lake(self._warehouse, self._url, schema, tables, lent, memory_limit)
        finally:
            with catalog_of(self._warehouse) as catalog:
                catalog.execute("DELETE FROM iceberg_tables WHERE table_namespace = ?", [schema])
                catalog.execute("DELETE FROM iceberg_namespace_properties WHERE namespace = ?", [schema])
            shutil.rmtree(self._warehouse / "iceberg" / schema, ignore_errors=True)


@contextmanager
def open_stage(folder: Path) -> Iterator[Stage]:
    folder.mkdir(parents=True, exist_ok=True)
    with Server(folder / "warehouse", "--memory-limit", "1GB") as server:
        yield Stage(folder, server.url)
