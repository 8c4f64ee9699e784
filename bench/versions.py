"""Diff and merge of 1,000 changed rows a side, on a table and on one ten times its size, beside EXCEPT ALL."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from trino.exceptions import TrinoQueryError

from bench.contest.answers import same_answer, to_answer
from bench.contest.contestant import Contestant
from bench.contest.entrants import DUCKDB
from bench.contest.stage import Stage, metadata_files, open_stage
from bench.contest.tasks import Query
from bench.report import Timing, print_heading, print_row, seconds
from bench.server import Client
from bench.trino_server import trino_server
from bench.varve import Row, Shell, literal, open_catalog

CHANGED = 1000
PEER_RUNS = 2
COLUMNS = "id, account, amount, booked, note"
DIFF = "SELECT * FROM TABLE(system.table_diff('default', 'ledger', 'base', 'fixes'))"
MERGE = "ALTER TABLE ledger MERGE BRANCH 'fixes'"


@dataclass(frozen=True)
class Ledger:
    """A table whose branches main and fixes have each updated other rows since the tag base."""

    warehouse: Path
    rows: int
    snapshots: dict[str, int]
    # What fixes has and base lacks.
    updated: list[Row]

    @property
    def name(self) -> str:
        return f"{self.rows / 1e6:g}M rows"

    def metadata_location(self) -> str:
        with open_catalog(self.warehouse) as catalog:
            return catalog.load_table("default.ledger").metadata_location


def generate(warehouse: Path, rows: int) -> Ledger:
    ids = random.Random(rows).sample(range(rows), 2 * CHANGED)
    with Shell(warehouse) as shell:
        shell.run(f"""
            CREATE TABLE ledger WITH (identifier_fields = ARRAY['id']) AS
            SELECT id, mixed % 1000000 AS account, CAST(mixed % 99991 * 0.01 AS decimal(12, 2)) AS amount,
                   date_add('day', mixed % 2557, DATE '2020-01-01') AS booked,
                   'invoice ' || CAST(mixed % 5003 AS varchar) AS note
            FROM (SELECT id, id * 2654435761 % 2147483647 * 48271 % 2147483647 AS mixed
                  FROM TABLE(sequence(0, {rows - 1})) AS t (id));
            ALTER TABLE ledger CREATE TAG base;
            ALTER TABLE ledger CREATE BRANCH fixes""")
        for branch, chosen in (("fixes", ids[:CHANGED]), ("main", ids[CHANGED:])):
            shell.run(f"UPDATE ledger@{branch} SET note = '{branch}' WHERE id IN ({', '.join(map(str, chosen))})")
        snapshots: dict[str, int] = dict(shell.rows('SELECT name, snapshot_id FROM "ledger$refs"'))
        updated = sorted(shell.rows(f"SELECT {COLUMNS} FROM ledger@fixes WHERE note = 'fixes'"))
    return Ledger(warehouse, rows, snapshots, updated)


def check(holds: bool, what: str) -> None:
    if not holds:
        raise AssertionError(what)


def time_diff(ledger: Ledger, runs: int) -> list[float]:
    with Shell(ledger.warehouse) as shell:
        times = [seconds(shell.run, DIFF) for _ in range(runs + 1)]
        changes = shell.rows(DIFF)
    after = sorted(row[:-1] for row in changes if row[-1] == "update_after")
    check(after == ledger.updated and len(changes) == 2 * CHANGED, "The diff does not show the rows that were updated")
    return times


def time_merge(ledger: Ledger, runs: int) -> list[float]:
    undo = f"ALTER TABLE ledger EXECUTE rollback_to_snapshot({ledger.snapshots['main']})"
    times = []
    with Shell(ledger.warehouse) as shell:
        for _ in range(runs + 1):
            shell.run(undo)
            times.append(seconds(shell.run, MERGE))
        counts = shell.rows("SELECT count(*), sum(id), count_if(note = 'main'), count_if(note = 'fixes') FROM ledger")
    expected = (ledger.rows, ledger.rows * (ledger.rows - 1) // 2, CHANGED, CHANGED)
    check(counts == [expected], "The merge does not hold both sides' changes")
    return times


def except_all(ledger: Ledger, version: Callable[[int], str]) -> str:
    newer, older = (f"SELECT {COLUMNS} FROM {version(ledger.snapshots[ref])}" for ref in ("fixes", "base"))
    return f"{newer} EXCEPT ALL {older}"


def time_duckdb(stage: Stage, ledger: Ledger) -> tuple[str, float]:
    query = Query(except_all(ledger, lambda snapshot: f"ledger AT (VERSION => {snapshot})"))
    with stage.lake(metadata_files(ledger.warehouse)) as lake, Contestant(DUCKDB, stage.folder) as duckdb:
        times, answers = zip(*(duckdb.run(lake, query) for _ in range(PEER_RUNS)), strict=True)
        check(same_answer(answers[0], to_answer(ledger.updated)), "DuckDB finds other rows")
        return duckdb.version(), min(times)


def time_trino(client: Client, ledger: Ledger) -> float | None:
    """Nothing if Trino has too little memory."""
    table = f"ledger_{ledger.rows}"
    folder, _, name = ledger.metadata_location().rpartition("/metadata/")
    client.rows(f"CALL system.register_table('default', '{table}', {literal(folder)}, {literal(name)})")
    sql = except_all(ledger, lambda snapshot: f"{table} FOR VERSION AS OF {snapshot}")
    try:
        check(sorted(client.rows(sql)) == ledger.updated, "Trino finds other rows")
    except TrinoQueryError as error:
        if error.error_type != "INSUFFICIENT_RESOURCES":
            raise
        return None
    return seconds(client.rows, sql)


def first_and_warm(ours: list[float], theirs: list[float]) -> tuple[Timing, Timing]:
    return Timing(ours[0], theirs[0]), Timing(median(ours[1:]), median(theirs[1:]))


def compare(folder: Path, scale: float, runs: int) -> None:
    folder.mkdir(parents=True)
    ledgers = small, large = [generate(folder / str(rows), round(rows * scale)) for rows in (6_000_000, 60_000_000)]
    groups = "first run", f"median of the next {runs}"
    diffs = {ledger.name: time_diff(ledger, runs) for ledger in ledgers}
    print_heading(f"{CHANGED:,} scattered rows changed on each side of {large.name}", small.name, *groups)
    print_row("diff", *first_and_warm(diffs[large.name], diffs[small.name]))
    print_row("merge", *first_and_warm(time_merge(large, runs), time_merge(small, runs)))

    title = f"The whole diff, beside the better of {PEER_RUNS} runs of EXCEPT ALL in one direction. The rows agree"
    print_heading(title, "peer", *groups)
    with open_stage(folder / "stage") as stage:
        for ledger in ledgers:
            version, peer = time_duckdb(stage, ledger)
            print_row(f"DuckDB {version}, {ledger.name}", *first_and_warm(diffs[ledger.name], [peer, peer]))
    with trino_server(timed=True) as port:
        client = Client(port)
        client.rows("CREATE SCHEMA IF NOT EXISTS default")
        for ledger in ledgers:
            if (took := time_trino(client, ledger)) is None:
                print(f"Trino, {ledger.name}: not enough memory", flush=True)
            else:
                print_row(f"Trino, {ledger.name}", *first_and_warm(diffs[ledger.name], [took, took]))
