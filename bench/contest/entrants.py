"""Who takes part, and what each cannot do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from bench.contest.tasks import Compact, CreateRef, JoinHistory, Merge, Query, Rollback


class Home(Enum):
    """Where an engine runs."""

    # In its worker, which is new for each job.
    LIBRARY = auto()
    # In a program that its worker starts at will.
    PROGRAM = auto()
    # In a JVM, which takes so long to start that it serves all jobs.
    JVM = auto()


@dataclass(frozen=True)
class Entrant:
    name: str
    title: str
    # A module of bench.contest.engines, and its class.
    adapter: str
    home: Home = Home.LIBRARY
    # The dependency that has its Python packages, if they are not the tests' own.
    packages: str | None = None
    # The reason for each kind of task that it has no way to do.
    lacks: Mapping[type, str] = field(default_factory=dict)
    # A yardstick is no peer: it does less than the job, and runs only where a target names it.
    is_yardstick: bool = False
    uses_catalog: bool = True


NO_REFS: dict[type, str] = {CreateRef: "cannot create a branch or tag"}
NO_ROLLBACK: dict[type, str] = {Rollback: "no rollback"}
NO_HISTORY: dict[type, str] = {JoinHistory: "no table of history"}
NO_MERGE: dict[type, str] = {Merge: "no MERGE"}
NO_COMPACTION: dict[type, str] = {Compact: "no compaction"}

VARVE = Entrant("varve", "Varve", "varve:Varve", Home.PROGRAM)
BARE = Entrant("bare", "Bare DuckDB", "duckdb:BareDuckDb", packages="peers", is_yardstick=True)
DISK = Entrant("disk", "Write and sync", "disk:Disk", is_yardstick=True)
DUCKDB = Entrant(
    "duckdb",
    "DuckDB",
    "duckdb:DuckDbIceberg",
    packages="peer-duckdb",
    lacks=NO_REFS | NO_ROLLBACK | NO_HISTORY | NO_COMPACTION,
)
POLARS = Entrant(
    "polars", "Polars", "polars:Polars", lacks=NO_REFS | NO_ROLLBACK | NO_HISTORY | NO_MERGE | NO_COMPACTION
)
CLICKHOUSE = Entrant(
    "clickhouse",
    "ClickHouse",
    "clickhouse:ClickHouse",
    packages="peers",
    lacks=NO_REFS | NO_ROLLBACK | NO_MERGE,
    uses_catalog=False,
)
PYICEBERG = Entrant("pyiceberg", "PyIceberg", "pyiceberg:PyIceberg", lacks={Query: "no SQL", **NO_COMPACTION})
TRINO = Entrant("trino", "Trino", "trino:Trino", Home.JVM, lacks=NO_REFS)
SPARK = Entrant("spark", "Spark", "spark:Spark", Home.JVM)

# In the order in which they run. Those likely to be fast go first, since they set the pace.
ENTRANTS = {
    entrant.name: entrant for entrant in (VARVE, BARE, DISK, DUCKDB, CLICKHOUSE, POLARS, TRINO, SPARK, PYICEBERG)
}
