"""What an engine can be asked to do, in no engine's own words.

A condition is in the SQL that every engine reads alike, PyIceberg included. A snapshot is a place in a table's history.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Values = tuple[tuple[int | str, ...], ...]


@dataclass(frozen=True)
class Query:
    sql: str


@dataclass(frozen=True)
class Scan:
    """Gives the number of rows, and the sum of each column."""

    table: str
    columns: tuple[str, ...]
    where: str = ""
    snapshot: int | None = None


@dataclass(frozen=True)
class Launch:
    """Starts the engine, and then scans."""

    scan: Scan


@dataclass(frozen=True)
class JoinHistory:
    """Counts the current snapshot's ancestors by operation, from the metadata tables of snapshots and of history."""

    table: str


@dataclass(frozen=True)
class Insert:
    table: str
    rows: Values


@dataclass(frozen=True)
class Update:
    """Adds one to a column."""

    table: str
    column: str
    where: str


@dataclass(frozen=True)
class Delete:
    table: str
    where: str


@dataclass(frozen=True)
class Merge:
    """Sets a column where the keys match, and inserts the other rows. The source is a table's name, or rows."""

    table: str
    source: str | Values
    keys: tuple[str, ...]
    column: str


@dataclass(frozen=True)
class Load:
    """Appends a Parquet file, or a CSV file with a header. The file is alone in its folder."""

    table: str
    file: Path

    @property
    def is_csv(self) -> bool:
        return self.file.suffix == ".csv"


@dataclass(frozen=True)
class Compact:
    table: str


@dataclass(frozen=True)
class Rollback:
    table: str
    snapshot: int


@dataclass(frozen=True)
class CreateRef:
    table: str
    kind: Literal["branch", "tag"]
    name: str


Task = Query | Scan | Launch | JoinHistory | Insert | Update | Delete | Merge | Load | Compact | Rollback | CreateRef
