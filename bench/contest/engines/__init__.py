"""The interface to an engine. Each adapter is imported only in its own process, with its own packages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.contest.tasks import (
    Compact,
    CreateRef,
    Delete,
    Insert,
    JoinHistory,
    Load,
    Merge,
    Query,
    Rollback,
    Scan,
    Task,
    Update,
    Values,
)
from bench.varve import Row, literal

# What is timed. Rows that it gives lazily are decoded after the clock has stopped.
Work = Callable[[], Iterable[Row] | None]


@dataclass(frozen=True)
class Table:
    metadata_file: Path
    folder: Path
    # Each column's type, in SQL.
    columns: Mapping[str, str]
    partitioned_by: Sequence[str]
    # Oldest first.
    snapshots: Sequence[int]


@dataclass(frozen=True)
class Lake:
    """A job's tables, as a schema of a warehouse that `varve serve` has at `url`."""

    warehouse: Path
    url: str
    schema: str
    tables: Mapping[str, Table]
    # The table whose files may be changed in any way.
    lent: str | None = None
    memory_limit: str | None = None


class Engine(ABC):
    lake: Lake

    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        """`scratch` is a folder to spill into, and `resources` is closed when the process ends."""
        self.scratch = scratch
        self.resources = resources

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def attach(self, lake: Lake) -> None:
        """Makes these the tables that tasks name."""

    @abstractmethod
    def prepare(self, task: Task) -> Work:
        """Puts the task in the engine's words, before the clock starts."""

    def restart(self) -> None:  # noqa: B027
        """Forgets what earlier tasks read, if that is cheap."""

    def cancel(self) -> None:  # noqa: B027
        """Ends the running work from another thread. Without this, its process is killed."""


def values(rows: Values) -> str:
    listed = (", ".join(literal(value) if isinstance(value, str) else str(value) for value in row) for row in rows)
    return "VALUES " + ", ".join(f"({row})" for row in listed)


def scan_sql(scan: Scan, source: str) -> str:
    sums = ", ".join(f"sum({column})" for column in scan.columns)
    return f"SELECT count(*), {sums} FROM {source}" + (f" WHERE {scan.where}" if scan.where else "")


class SqlEngine(Engine):
    """Speaks Varve's SQL, which is Trino's, but for what a subclass words otherwise."""

    @abstractmethod
    def execute(self, sql: str) -> Iterable[Row]: ...

    @abstractmethod
    def file_rows(self, load: Load) -> str:
        """A query of the file, with the table's types."""

    def at_snapshot(self, table: str, snapshot_id: int) -> str:
        return f"{table} FOR VERSION AS OF {snapshot_id}"

    def metadata_table(self, table: str, kind: str) -> str:
        return f'"{table}${kind}"'

    def typed_columns(self, table: str) -> str:
        return ", ".join(f"CAST({name} AS {type})" for name, type in self.lake.tables[table].columns.items())

    def prepare(self, task: Task) -> Work:
        return partial(self.execute, self.sql(task))

    def sql(self, task: Task) -> str:
        match task:
            case Query(sql):
                return sql
            case Scan(table, snapshot=None):
                return scan_sql(task, table)
            case Scan(table, snapshot=int(snapshot)):
                return scan_sql(task, self.at_snapshot(table, self.lake.tables[table].snapshots[snapshot]))
            case JoinHistory(table):
                return f"""
                    SELECT s.operation, count(*) FROM {self.metadata_table(table, "snapshots")} s
                    JOIN {self.metadata_table(table, "history")} h ON h.snapshot_id = s.snapshot_id
                    WHERE h.is_current_ancestor GROUP BY s.operation"""
            case Insert(table, rows):
                return f"INSERT INTO {table} {values(rows)}"
            case Update(table, column, where):
                return f"UPDATE {table} SET {column} = {column} + 1 WHERE {where}"
            case Delete(table, where):
                return f"DELETE FROM {table} WHERE {where}"
            case Merge(table, source, keys, column):
                columns = self.lake.tables[table].columns
                names = ", ".join(columns)
                rows_sql = source if isinstance(source, str) else f"(SELECT * FROM ({values(source)}) v ({names}))"
                return f"""
                    MERGE INTO {table} t USING {rows_sql} s ON {" AND ".join(f"t.{key} = s.{key}" for key in keys)}
                    WHEN MATCHED THEN UPDATE SET {column} = s.{column}
                    WHEN NOT MATCHED THEN INSERT ({names}) VALUES ({", ".join(f"s.{name}" for name in columns)})"""
            case Load(table):
                return f"INSERT INTO {table} {self.file_rows(task)}"
            case Compact(table):
                return f"ALTER TABLE {table} EXECUTE optimize"
            case Rollback(table, snapshot):
                return (
                    f"ALTER TABLE {table} EXECUTE rollback_to_snapshot({self.lake.tables[table].snapshots[snapshot]})"
                )
            case CreateRef(table, kind, name):
                return f"ALTER TABLE {table} CREATE {kind} {name}"
        raise NotImplementedError(task)
