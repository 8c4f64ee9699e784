"""The jobs of the contest, with their targets and the time that each may take."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bench import tpcds, tpch
from bench.contest.answers import Answer
from bench.contest.datasets import DELETES, PIECES, Dataset, Datasets, suppliers
from bench.contest.entrants import BARE, PYICEBERG, TRINO, VARVE, Entrant
from bench.contest.targets import (
    Faster,
    FilesAtMost,
    Finishes,
    LinearDiskUse,
    NoSlowerThanUncached,
    NoStepSlower,
    PeakUnder,
    PlusOneWrite,
    Target,
    Within,
)
from bench.contest.tasks import (
    Compact,
    CreateRef,
    Delete,
    Insert,
    JoinHistory,
    Launch,
    Load,
    Merge,
    Query,
    Rollback,
    Scan,
    Task,
    Update,
)
from bench.varve import literal


@dataclass(frozen=True)
class Size:
    small_scale: float = 1
    large_scale: float = 10
    tpcds_scale: float = 1
    # Takes every nth query of a benchmark.
    stride: int = 1
    snapshots: int = 10_000
    files: int = 100_000
    partition_column: str = "l_shipdate"
    partitions: int = 2500
    # Only shows that every job works, and spends no time on good figures.
    hurried: bool = False


FULL = Size()
QUICK = Size(
    0.02,
    0.02,
    0.01,
    stride=11,
    snapshots=300,
    files=1000,
    partition_column="l_quantity",
    partitions=50,
    hurried=True,
)


@dataclass(frozen=True)
class Change:
    """Each engine finds the table as it was prepared. Its answer is what Varve's check then finds there."""

    # None if the job only makes new tables.
    table: str | None
    check: str
    # Every run finds it so. Otherwise each follows on the one before.
    anew: bool = False
    # For a job that no peer does.
    expected: Answer | None = None


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    data: tuple[Dataset, ...]
    # The task of each run of each step. A job's time is the sum of its steps'.
    steps: Mapping[str, Sequence[Task]]
    targets: Sequence[Target]
    change: Change | None = None
    # A step is repeated until it has taken this many seconds.
    budget: float = 1
    # No peer is stopped before the job has taken it this many seconds.
    patience: float = 5
    memory_limit: str | None = None
    # Only Varve runs.
    alone: bool = False
    # A job whose answers must be the same.
    like: str | None = None
    # For all engines but the JVMs.
    in_new_process: bool = True

    def names(self, entrant: Entrant) -> bool:
        return any(target.rival() is entrant for target in self.targets)

    def admits(self, entrant: Entrant) -> bool:
        return self.names(entrant) if entrant.is_yardstick else entrant is VARVE or not self.alone


def once(*runs: Task) -> dict[str, Sequence[Task]]:
    """The steps of a job that has only one."""
    return {"job": runs}


def rows_at(scale: float) -> str:
    return f"{6 * scale:g}M rows"


TWICE = Faster(2)
RUNS = range(1, 51)
SHORT_HISTORY = 100
EVENTS = "SELECT count(*), sum(id), sum(amount), sum(length(note)) FROM events"
LINEITEM_TOTALS = "count(*), sum(l_orderkey), sum(l_quantity), sum(l_extendedprice)"
LINEITEM = f"SELECT {LINEITEM_TOTALS} FROM lineitem"
LOADED = f"SELECT {LINEITEM_TOTALS}, count(DISTINCT l_shipdate), sum(length(l_comment)) FROM lineitem"


def start(data: Datasets, size: Size) -> Iterator[Job]:
    steps = once(*[Launch(Scan("events", ("amount",)))] * 20)
    yield Job("start", "Start and read one row", (data.history(2),), steps, [TWICE, Faster(1 / 1.5, BARE)])


def one_row_changes(data: Datasets, size: Size) -> Iterator[Job]:
    tasks: dict[str, list[Task]] = {
        "insert": [Insert("events", ((-run, run, "new"),)) for run in RUNS],
        "update": [Update("events", "amount", f"id = {run}") for run in RUNS],
        "delete": [Delete("events", f"id = {run}") for run in RUNS],
        "merge": [Merge("events", ((run, 100, f"event {run}"),), ("id",), "amount") for run in RUNS],
    }
    change = Change("events", EVENTS)
    for name, runs in tasks.items():
        targets = [TWICE, Faster(20, PYICEBERG), Faster(20, TRINO)]
        title = f"{name.upper()} of one row"
        yield Job(f"row-{name}", title, (data.history(SHORT_HISTORY),), once(*runs), targets, change, budget=2)
    for name, runs in tasks.items():
        growth = [LinearDiskUse("row-insert", size.snapshots / SHORT_HISTORY)] if name == "insert" else []
        title = f"{name.upper()} of one row, at {size.snapshots:,} snapshots"
        history = (data.history(size.snapshots),)
        yield Job(
            f"long-{name}", title, history, once(*runs), [PlusOneWrite(1.5, f"row-{name}"), *growth], change, patience=2
        )


def versions(data: Datasets, size: Size) -> Iterator[Job]:
    short, long = (data.history(SHORT_HISTORY),), (data.history(size.snapshots),)
    steps = once(*(Rollback("events", -1 - run) for run in RUNS))
    yield Job("rollback", "Roll back", short, steps, [TWICE, Faster(10, TRINO)], Change("events", EVENTS), budget=2)
    refs = 'SELECT name, type, count(*) OVER (PARTITION BY snapshot_id) FROM "events$refs"'
    change = Change("events", refs)
    for kind in ("branch", "tag"):
        steps = once(*(CreateRef("events", kind, f"ref{run}") for run in RUNS))
        yield Job(kind, f"Create a {kind}", short, steps, [TWICE, Faster(10, TRINO)], change)

    targets, at = [TWICE, Faster(20, TRINO)], f"at {size.snapshots:,} snapshots"
    steps = once(*[Scan("events", ("amount",), snapshot=200)] * 20)
    yield Job("old-version", f"Query an old version, {at}", long, steps, targets, budget=3)
    yield Job("metadata", f"Join metadata tables, {at}", long, once(*[JoinHistory("events")] * 20), targets, budget=3)


def planning(data: Datasets, size: Size) -> Iterator[Job]:
    steps = once(*[Scan("readings", ("amount",), "id = 500")] * 20)
    targets: list[Target] = [Faster(2, run="first"), Faster(30, TRINO)]
    yield Job(
        "plan", f"Find a row among {size.files:,} files", (data.many_files(size.files),), steps, targets, budget=4
    )
    called = f"{size.files:,} files"
    targets = [Within(12, "plan", called, "first"), Within(12, "plan", called), PeakUnder(2**30)]
    files = size.files * 10
    yield Job(
        "plan-large",
        f"Find a row among {files:,} files",
        (data.many_files(files),),
        steps,
        targets,
        alone=True,
        like="plan",
    )


def queries(data: Datasets, size: Size) -> Iterator[Job]:
    tpch_steps = {f"Q{number}": [Query(tpch.query(number))] * 4 for number in tpch.QUERIES[:: size.stride]}
    tpcds_steps = {f"Q{number}": [Query(tpcds.query(number))] * 4 for number in tpcds.QUERIES[:: size.stride]}
    targets = [TWICE, Faster(2, BARE), Faster(1, run="first"), NoStepSlower(1.5)]
    for name, title, files, steps, patience in (
        ("tpch", f"TPC-H SF{size.small_scale:g}", data.tpch_files(size.small_scale), tpch_steps, 12),
        ("tpch-large", f"TPC-H SF{size.large_scale:g}", data.tpch_files(size.large_scale), tpch_steps, 5),
        ("tpcds", f"TPC-DS SF{size.tpcds_scale:g}", data.tpcds_files(size.tpcds_scale), tpcds_steps, 5),
    ):
        job = Job(name, title, (data.written_by_varve(files),), steps, targets, budget=0.1, patience=patience)
        yield job
        tables = (data.written_by_trino(files),)
        yield replace(job, name=f"{name}-trino", title=f"{title}, written by Trino", data=tables, patience=5, like=name)


def loads(data: Datasets, size: Size) -> Iterator[Job]:
    scale = size.small_scale
    files = data.lineitem_files(scale)
    targets = [TWICE, Faster(1, BARE), Faster(2, BARE), FilesAtMost(1.1, BARE)]
    for format, called in (("parquet", "Parquet"), ("csv", "CSV")):
        steps = once(*[Load("lineitem", files.folder / format / f"lineitem.{format}")] * 3)
        for column, layout in ((None, ""), (size.partition_column, f" into {size.partitions:,} partitions")):
            name = f"load-{format}{'-partitioned' if column else ''}"
            title = f"Load {rows_at(scale)} of {called}{layout}"
            tables = (data.empty_lineitem(scale, column), files)
            yield Job(name, title, tables, steps, targets, Change("lineitem", LOADED, anew=True), budget=4)
    check = f'SELECT *, (SELECT count(*) < {PIECES // 4} FROM "lineitem$files") FROM ({LOADED})'
    pieces, steps = (data.lineitem_in_pieces(scale),), once(*[Compact("lineitem")] * 3)
    title = f"Compact {rows_at(scale)} in {PIECES} files"
    yield Job("compact", title, pieces, steps, targets, Change("lineitem", check, anew=True), budget=4, patience=10)


def bulk_changes(data: Datasets, size: Size) -> Iterator[Job]:
    for suffix, scale, runs in (("", size.small_scale, 4), ("-large", size.large_scale, 1)):
        lineitem = data.written_by_varve(data.tpch_files(scale))
        for percent in (1, 30):
            tasks: dict[str, Task] = {
                "update": Update("lineitem", "l_quantity", suppliers(scale, percent)),
                "delete": Delete("lineitem", suppliers(scale, percent)),
                "merge": Merge("lineitem", "fixes", ("l_orderkey", "l_linenumber"), "l_quantity"),
            }
            for name, task in tasks.items():
                tables = (lineitem, data.fixes(scale, percent)) if name == "merge" else (lineitem,)
                title = f"{name.upper()} of {percent}% of {rows_at(scale)}"
                change = Change("lineitem", LINEITEM, anew=True)
                yield Job(f"{name}-{percent}{suffix}", title, tables, once(*[task] * runs), [TWICE], change, patience=2)


def scans(data: Datasets, size: Size) -> Iterator[Job]:
    scale = size.small_scale
    steps = once(*[Scan("lineitem", ("l_orderkey", "l_quantity", "l_extendedprice"))] * 20)
    yield Job(
        "scan", f"Scan {rows_at(scale)}", (data.written_by_varve(data.tpch_files(scale)),), steps, [TWICE], patience=3
    )
    targets = [TWICE, Within(1.15, "scan", "the clean table")]
    for kind, called in (("position", f"after {DELETES} scattered deletes"), ("equality", "with equality deletes")):
        tables = (data.lineitem_with_deletes(scale, kind),)
        yield Job(f"scan-{kind}", f"Scan {rows_at(scale)}, {called}", tables, steps, targets, patience=3)


def long_statements(data: Datasets, size: Size) -> Iterator[Job]:
    rows = tuple((id, id % 97, f"event {id}") for id in range(2, 10_002))
    steps = once(*[Insert("events", rows)] * 10)
    yield Job("values", "INSERT of 10,000 VALUES", (data.history(2),), steps, [TWICE], Change("events", EVENTS))
    last_key = round(6_000_000 * size.small_scale)
    keys = ", ".join(str(term * 7919 % last_key) for term in range(1000))
    steps = once(*[Scan("orders", ("o_totalprice",), f"o_orderkey IN ({keys})")] * 20)
    yield Job(
        "in-list", "IN list of 1,000 terms", (data.written_by_varve(data.tpch_files(size.small_scale)),), steps, [TWICE]
    )


def with_little_memory(data: Datasets, size: Size) -> Iterator[Job]:
    def limited(name: str, job: Job) -> Job:
        steps = {step: runs[:1] for step, runs in job.steps.items()}
        title = f"{job.title}, in 2 GiB"
        return replace(
            job,
            name=name,
            title=title,
            steps=steps,
            targets=[Finishes()],
            memory_limit="2GB",
            alone=True,
            like=job.name,
        )

    jobs = {job.name: job for job in [*queries(data, size), *bulk_changes(data, size)]}
    yield limited("memory-tpch", jobs["tpch-large"])
    yield limited("memory-merge", jobs["merge-30-large"])

    scale, files = size.large_scale, data.tpch_files(size.large_scale)
    sources = {table: f"read_parquet({literal(files.folder / f'{table}.parquet')})" for table in tpch.TABLES}
    steps = {table: [Query(f"CREATE TABLE {table} AS SELECT * FROM {source}")] for table, source in sources.items()}
    counts = " AND ".join(
        f"(SELECT count(*) FROM {table}) = (SELECT count(*) FROM {source})" for table, source in sources.items()
    )
    change = Change(None, f"SELECT {counts}", expected=[["True"]])
    yield limited("memory-load", Job("", f"Load TPC-H SF{scale:g}", (files,), steps, [], change))

    columns = ("l_orderkey", "l_partkey", "l_suppkey", "l_quantity", "l_extendedprice", "l_discount", "l_tax")
    title = f"Scan {rows_at(scale)}, in 512 MiB"
    tables, scan = (data.written_by_varve(files),), once(*[Scan("lineitem", columns)] * 4)
    yield Job("memory-scan", title, tables, scan, [NoSlowerThanUncached()], memory_limit="512MB", alone=True)


def hurry(job: Job) -> Job:
    runs = 1 if job.change and job.change.anew else 2
    return replace(
        job, steps={step: tasks[:runs] for step, tasks in job.steps.items()}, patience=1.5, in_new_process=False
    )


def all_jobs(data: Datasets, size: Size) -> list[Job]:
    # The start comes first, since it leaves a JVM running for the others. Long queries then warm it up for short ones.
    groups = (
        start,
        queries,
        scans,
        planning,
        one_row_changes,
        versions,
        long_statements,
        loads,
        bulk_changes,
        with_little_memory,
    )
    return [hurry(job) if size.hurried else job for group in groups for job in group(data, size)]
