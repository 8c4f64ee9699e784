"""ClickHouse in this process. It reads a table's folder, and commits by adding a metadata file there."""

import importlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from bench.contest.engines import Lake, SqlEngine
from bench.contest.tasks import Compact, Delete, JoinHistory, Load, Scan, Task, Update
from bench.varve import Row, literal

SETTINGS = {
    # Standard SQL, as in ClickHouse's own runs of TPC-H and TPC-DS.
    "data_type_default_nullable": 1,
    "group_by_use_nulls": 1,
    "intersect_default_mode": "'DISTINCT'",
    "join_use_nulls": 1,
    "joined_subquery_requires_alias": 0,
    "union_default_mode": "'DISTINCT'",
    "allow_experimental_iceberg_compaction": 1,
    "allow_insert_into_iceberg": 1,
    "iceberg_insert_max_partitions": 10_000,
    "write_full_path_in_iceberg_metadata": 1,
    "output_format_decimal_trailing_zeros": 1,
    "output_format_json_quote_decimals": 1,
}


def decode(output: bytes) -> Iterator[Row]:
    for line in output.splitlines():
        yield tuple(json.loads(line))


def renumber(metadata_file: Path) -> None:
    """ClickHouse commits more than once only to a table whose metadata files are all named in its own way."""
    if metadata_file.exists():
        renamed = metadata_file.rename(metadata_file.with_name("v1.metadata.json"))
        for older in set(metadata_file.parent.glob("*.metadata.json")) - {renamed}:
            older.unlink()


class ClickHouse(SqlEngine):
    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        super().__init__(scratch, resources)
        self._session = resources.enter_context(closing(importlib.import_module("chdb.session").Session()))
        self.execute("SET " + ", ".join(f"{name} = {value}" for name, value in SETTINGS.items()))

    def version(self) -> str:
        ((version,),) = self.execute("SELECT version()")
        return ".".join(version.split(".")[:2])

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        self.execute(f"CREATE DATABASE {lake.schema}; USE {lake.schema}")
        for name, table in lake.tables.items():
            if name == lake.lent:
                renumber(table.metadata_file)
            self.execute(f"CREATE TABLE {name} ENGINE = IcebergLocal({literal(table.folder)})")

    def execute(self, sql: str) -> Iterable[Row]:
        return decode(self._session.query(sql, "JSONCompactEachRow").bytes())

    def at_snapshot(self, table: str, snapshot_id: int) -> str:
        return table

    def file_rows(self, load: Load) -> str:
        if load.is_csv:
            structure = ", ".join(f"{name} {type}" for name, type in self.lake.tables[load.table].columns.items())
            return f"SELECT * FROM file({literal(load.file)}, CSVWithNames, {literal(structure)})"
        return f"SELECT * FROM file({literal(load.file)}, Parquet)"

    def sql(self, task: Task) -> str:
        match task:
            case Scan(table, snapshot=int(snapshot)):
                return (
                    f"{super().sql(task)} SETTINGS iceberg_snapshot_id = {self.lake.tables[table].snapshots[snapshot]}"
                )
            case JoinHistory(table):
                # One table has the columns of both.
                return f"""
                    SELECT lower(toString(operation)), count(*) FROM system.iceberg_history
                    WHERE database = currentDatabase() AND table = '{table}' AND is_current_ancestor GROUP BY 1"""
            case Update(table, column, where):
                return f"ALTER TABLE {table} UPDATE {column} = {column} + 1 WHERE {where}"
            case Delete(table, where):
                return f"ALTER TABLE {table} DELETE WHERE {where}"
            case Compact(table):
                return f"OPTIMIZE TABLE {table}"
        return super().sql(task)
