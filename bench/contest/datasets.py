"""The tables and files that jobs work on. Each set is made once, in a folder of its own."""

import fcntl
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import tpch
from bench.contest.contestant import Contestant, environment
from bench.contest.loans import folder_of, lend, put_back
from bench.contest.manifests import add_absent_files, add_equality_deletes
from bench.contest.stage import Stage, metadata_files, register
from bench.contest.tasks import Query
from bench.varve import Shell, literal, open_catalog

PIECES = 60
DELETES = 100


@dataclass(frozen=True)
class Workshop:
    """What a dataset may need in order to be made."""

    stage: Stage
    trino: Contestant


@dataclass(frozen=True)
class Dataset:
    folder: Path
    make: Callable[[Path, Workshop], object]
    needs: tuple["Dataset", ...] = ()

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with self.folder.with_name(f".{self.folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def prepare(self, workshop: Workshop) -> None:
        done = self.folder / "prepared"
        if done.exists():
            return
        for other in self.needs:
            other.prepare(workshop)
        with self.locked():
            if not done.exists():
                print(f"Preparing {self.folder.name}", file=sys.stderr, flush=True)
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
                self.make(self.folder, workshop)
                done.touch()

    def tables(self) -> dict[str, Path]:
        """The metadata file of each."""
        return metadata_files(self.folder) if (self.folder / "catalog.db").exists() else {}

    def files(self) -> list[Path]:
        """Those of its tables, if it has any."""
        folders = [folder_of(file) for file in self.tables().values()] or [self.folder]
        return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def run_script(warehouse: Path, *statements: str) -> None:
    with Shell(warehouse) as shell:
        for sql in statements:
            shell.run(sql)


def suppliers(scale: float, percent: int) -> str:
    """A condition that this share of lineitem's rows meet, evenly scattered."""
    return f"l_suppkey <= {round(10_000 * scale * percent / 100)}"


class Datasets:
    """A folder's name ends in the name of the engine that wrote its tables, if that bears on the results."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def tpch_files(self, scale: float) -> Dataset:
        return Dataset(self._root / f"tpch-{scale:g}-parquet", lambda folder, _: tpch.generate(folder, scale))

    def tpcds_files(self, scale: float) -> Dataset:
        def make(folder: Path, _: Workshop) -> None:
            command = [sys.executable, "-m", "bench.tpcds", str(scale), str(folder)]
            subprocess.run(command, env=environment("peer-duckdb"), check=True)

        return Dataset(self._root / f"tpcds-{scale:g}-parquet", make)

    def lineitem_files(self, scale: float) -> Dataset:
        """In csv/lineitem.csv and parquet/lineitem.parquet."""

        def make(folder: Path, _: Workshop) -> None:
            for format in ("csv", "parquet"):
                tpch.generate(folder / format, scale, format, ["lineitem"])

        return Dataset(self._root / f"lineitem-{scale:g}-files", make)

    def written_by_varve(self, files: Dataset) -> Dataset:
        def make(folder: Path, _: Workshop) -> None:
            with Shell(folder) as shell:
                tpch.load(shell, {path.stem: [str(path)] for path in sorted(files.folder.glob("*.parquet"))})

        return Dataset(self._root / files.folder.name.replace("parquet", "varve"), make, (files,))

    def written_by_trino(self, files: Dataset) -> Dataset:
        source = self.written_by_varve(files)

        def make(folder: Path, workshop: Workshop) -> None:
            originals = source.tables()
            with workshop.stage.lake({f"{name}_source": file for name, file in originals.items()}) as lake:
                for name in originals:
                    location = literal(f"file://{folder / name}")
                    sql = f"CREATE TABLE {name} WITH (location = {location}) AS SELECT * FROM {name}_source"
                    workshop.trino.run(lake, Query(sql))
                written = metadata_files(lake.warehouse, lake.schema)
            run_script(folder)
            register(folder, "default", {name: written[name] for name in originals})

        return Dataset(self._root / files.folder.name.replace("parquet", "trino"), make, (source,))

    def _from_lineitem(self, name: str, scale: float, make: Callable[[Path, str], None]) -> Dataset:
        files = self.tpch_files(scale)
        rows = f"read_parquet({literal(files.folder / 'lineitem.parquet')})"
        return Dataset(self._root / f"{name}-{scale:g}-varve", lambda folder, _: make(folder, rows), (files,))

    def fixes(self, scale: float, percent: int) -> Dataset:
        """The table fixes, a source to merge into lineitem. A tenth of its rows are new."""

        def make(folder: Path, rows: str) -> None:
            sql = f"""
                CREATE TABLE fixes AS
                SELECT l_orderkey, l_partkey, l_suppkey, l_linenumber + if(l_partkey % 10 = 0, 10, 0) AS l_linenumber,
                       CAST(l_quantity + 1 AS decimal(15, 2)) AS l_quantity, l_extendedprice, l_discount, l_tax,
                       l_returnflag, l_linestatus, l_shipdate, l_commitdate, l_receiptdate, l_shipinstruct, l_shipmode,
                       l_comment
                FROM {rows} WHERE {suppliers(scale, percent)}"""
            run_script(folder, sql)

        return self._from_lineitem(f"fixes{percent}", scale, make)

    def empty_lineitem(self, scale: float, partitioned_by: str | None) -> Dataset:
        def make(folder: Path, rows: str) -> None:
            layout = f"WITH (partitioning = ARRAY['{partitioned_by}'])" if partitioned_by else ""
            run_script(folder, f"CREATE TABLE lineitem {layout} AS SELECT * FROM {rows} WITH NO DATA")

        return self._from_lineitem(f"empty-by-{partitioned_by}" if partitioned_by else "empty", scale, make)

    def lineitem_in_pieces(self, scale: float) -> Dataset:
        def make(folder: Path, rows: str) -> None:
            keys = round(6_000_000 * scale / PIECES)
            ranges = (f"l_orderkey BETWEEN {piece * keys + 1} AND {(piece + 1) * keys}" for piece in range(PIECES))
            first, *rest = (f"SELECT * FROM {rows} WHERE {where}" for where in ranges)
            run_script(
                folder, f"CREATE TABLE lineitem AS {first}", *(f"INSERT INTO lineitem {query}" for query in rest)
            )

        return self._from_lineitem("pieces", scale, make)

    def lineitem_with_deletes(self, scale: float, kind: str) -> Dataset:
        """Has lost 1% of its rows, by position or by equality."""

        def make(folder: Path, rows: str) -> None:
            run_script(folder, f"CREATE TABLE lineitem AS SELECT * FROM {rows}")
            if kind == "position":
                run_script(
                    folder, *(f"DELETE FROM lineitem WHERE l_partkey % 10000 = {n * 100}" for n in range(DELETES))
                )
                return
            with Shell(folder) as shell:
                keys = [
                    key
                    for (key,) in shell.rows(
                        "SELECT l_orderkey FROM lineitem WHERE l_linenumber = 1 AND l_partkey % 100 = 0 ORDER BY 1"
                    )
                ]
            random.Random(0).shuffle(keys)
            each = len(keys) // DELETES
            files = [keys[n * each : (n + 1) * each] for n in range(DELETES)]
            add_equality_deletes(open_catalog(folder).load_table("default.lineitem"), "l_orderkey", files)

        return self._from_lineitem(f"{kind}-deletes", scale, make)

    def history(self, snapshots: int) -> Dataset:
        """The table events. After its creation, each snapshot has added one row, with the next id from 1."""

        def make(folder: Path, _: Workshop) -> None:
            inserts = (f"INSERT INTO events VALUES ({id}, {id % 97}, 'event {id}')" for id in range(1, snapshots))
            run_script(folder, "CREATE TABLE events (id bigint, amount bigint, note varchar)", *inserts)

        return Dataset(self._root / f"history-{snapshots}-varve", make)

    def many_files(self, count: int) -> Dataset:
        """The table readings, with 1,000 ids to a file. Only the first file exists."""

        def make(folder: Path, _: Workshop) -> None:
            sql = """
                CREATE TABLE readings AS
                SELECT id, id % 97 AS amount, id % 7 AS site, id * 3 AS total, DATE '2024-01-01' AS day,
                       'sensor ' || CAST(id % 50 AS varchar) AS sensor, 'ok' AS status, id * 5 AS serial
                FROM TABLE(sequence(0, 999)) AS t (id)"""
            run_script(folder, sql)
            add_absent_files(open_catalog(folder).load_table("default.readings"), count - 1)

        return Dataset(self._root / f"files-{count}", make)


@contextmanager
def borrow(datasets: Sequence[Dataset], changed: str | None) -> Iterator[dict[str, Path]]:
    """The metadata files of their tables, for this process alone. One table may be changed meanwhile."""
    with ExitStack() as stack:
        for dataset in datasets:
            stack.enter_context(dataset.locked())
        files = {name: file for dataset in datasets for name, file in dataset.tables().items()}
        # A run that was killed may have left one changed.
        for file in files.values():
            put_back(folder_of(file))
        if changed:
            stack.callback(put_back, folder_of(files[changed]))
            files[changed] = lend(files[changed])
        yield files
