"""Runs one engine at a time through the jobs, checks its answers, and stops it once it is well behind."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from bench.contest.answers import Answer, to_answer
from bench.contest.contestant import Contestant
from bench.contest.datasets import Dataset, Workshop, borrow
from bench.contest.entrants import TRINO, VARVE, Entrant, Home
from bench.contest.errors import CannotAttach, EngineError, OutOfTime
from bench.contest.jobs import Change, Job
from bench.contest.loans import added_files
from bench.contest.results import Record, Records, Result, compare
from bench.contest.stage import Stage, register
from bench.contest.tables import summary
from bench.contest.targets import Faster, fastest, peers
from bench.contest.tasks import Compact, Launch, Task
from bench.varve import Shell

# Any longer is taken for a hang.
LONGEST_SECONDS = 300
# A peer is well behind once it has taken this multiple of the fastest peer's time for the steps so far,
BEHIND_SO_FAR = 2
# or this multiple of that peer's time for the whole job.
BEHIND_IN_ALL = 1.2
# Until a peer has finished, the fastest is taken to need this multiple of Varve's time.
FIRST_PACE = 4
# The second run of a query fills Varve's cache, so that its median needs two more.
VARVE_RUNS = 4
# A JVM gains speed as it repeats a task, so it has this multiple of the budget where a target names it.
JVM_BUDGETS = 3


def allowance(job: Job, record: Record, entrant: Entrant, steps: Sequence[str]) -> float:
    """The seconds that these steps may take the engine together."""
    varve = record.results.get(VARVE.name)
    if entrant is VARVE or entrant.is_yardstick or not varve or not varve.is_whole:
        return LONGEST_SECONDS
    pace: float = FIRST_PACE
    leader = fastest(record, "first", peers(record))
    if leader and not (result := record.results[leader.name]).stopped and (found := compare(varve, result, "first")):
        pace = found.ratio
    so_far = sum(varve.seconds(step, "first") for step in steps)
    behind = pace * min(BEHIND_SO_FAR * so_far, BEHIND_IN_ALL * varve.total("first"))
    needed = [1.1 * t.times * so_far for t in job.targets if isinstance(t, Faster) and t.than is entrant]
    return min(LONGEST_SECONDS, max(job.patience, behind, *needed))


class Attempt:
    """One engine at one job."""

    def __init__(self, stage: Stage, contestant: Contestant, job: Job, record: Record, generosity: float) -> None:
        self._stage = stage
        self._contestant = contestant
        self._entrant = contestant.entrant
        self._job = job
        self._record = record
        self._generosity = generosity
        self._result = Result()
        self._tables = ExitStack()

    def run(self) -> Result:
        result = self._result
        with self._tables:
            self._renew_tables()
            for step in self._job.steps:
                try:
                    self._run_step(step)
                except CannotAttach as error:
                    result.failures[step] = str(error)
                    break
                except EngineError as error:
                    result.times.pop(step, None)
                    result.failures[step] = str(error)
                except BaseException:
                    # Else it would go on writing while its table is put back.
                    self._contestant.stop()
                    raise
                if result.stopped:
                    break
        return result

    def _renew_tables(self) -> None:
        job = self._job
        self._tables.close()
        lent = job.change.table if job.change else None
        files = self._tables.enter_context(borrow(job.data, lent))
        self._lake = self._tables.enter_context(self._stage.lake(files, lent, job.memory_limit))

    def _run_step(self, step: str) -> None:
        job, result, contestant = self._job, self._result, self._contestant
        first, *repeats = job.steps[step]
        allowed = self._generosity * allowance(job, self._record, self._entrant, [*result.times, step])
        limit = max(allowed - result.total("warm"), 0.1)
        if not isinstance(first, Launch):
            contestant.attach(self._lake)
            contestant.restart()
        contestant.reset_peak()
        try:
            self._run_task(step, first, limit)
        except OutOfTime:
            result.times[step], result.stopped = [limit], True
            return
        times = result.times[step]
        budget = job.budget * self._generosity
        if self._entrant.home == Home.JVM and job.names(self._entrant):
            budget *= JVM_BUDGETS
        for task in repeats:
            if len(times) >= self._least_runs(task) and sum(times) >= budget:
                break
            if job.change and job.change.anew:
                self._renew_tables()
            try:
                self._run_task(step, task, max(limit, 3 * times[0]))
            except OutOfTime:
                if self._entrant is VARVE:
                    raise EngineError("a repeat gave no answer in time") from None
                break

    def _least_runs(self, task: Task) -> int:
        if isinstance(task, Launch) or (self._job.change and self._job.change.anew):
            return 1
        return VARVE_RUNS if self._entrant is VARVE else 2

    def _run_task(self, step: str, task: Task, limit: float) -> None:
        result = self._result
        seconds, answer = self._contestant.run(self._lake, task, limit)
        result.times.setdefault(step, []).append(seconds)
        # A yardstick that gives no rows has done its work outside the process that is measured, or needs no engine.
        if answer is not None or not self._entrant.is_yardstick:
            result.peak_bytes = max(result.peak_bytes, self._contestant.peak_bytes())
        result.version = result.version or self._contestant.version()
        if self._job.change:
            self._check_change(self._job.change, step)
        elif answer is not None:
            self._record.check(result, step, answer)

    def _check_change(self, change: Change, step: str) -> None:
        job, result = self._job, self._result
        runs = len(result.times[step])
        if runs == 1 and change.table:
            files = added_files(self._lake.tables[change.table].folder)
            result.written_bytes = sum(file.stat().st_size for file in files if file.suffix == ".parquet")
            if isinstance(job.steps[step][0], Compact) and not result.written_bytes:
                raise EngineError("it left the files as they were")
        if self._entrant.is_yardstick or step != list(job.steps)[-1]:
            return
        # Engines make different numbers of runs, so their tables can be compared only after the first and the last.
        if runs == 1:
            self._record.check(result, "table", self._read_back(change))
        elif runs == len(job.steps[step]) and not change.anew:
            self._record.check(result, "final table", self._read_back(change))

    def _read_back(self, change: Change) -> Answer:
        lake = self._lake
        if change.table and not self._entrant.uses_catalog:
            files = lake.tables[change.table].metadata_file.parent.glob("*.metadata.json")
            register(lake.warehouse, lake.schema, {change.table: max(files, key=lambda file: file.stat().st_mtime_ns)})
        try:
            with Shell(lake.warehouse, schema=lake.schema) as shell:
                return to_answer(shell.rows(change.check))
        except RuntimeError as error:
            raise EngineError.of(RuntimeError(f"Varve cannot read what it wrote: {error}")) from None


def read_into_page_cache(dataset: Dataset) -> int:
    """Gives its size. So no engine waits for the disk where another does not."""
    total = 0
    with dataset.locked(), Path(os.devnull).open("wb") as nowhere:
        for path in dataset.files():
            with path.open("rb") as file:
                while sent := os.sendfile(nowhere.fileno(), file.fileno(), None, 2**30):
                    total += sent
    return total


def prepare(stage: Stage, jobs: Sequence[Job]) -> None:
    with Contestant(TRINO, stage.folder) as trino:
        for job in jobs:
            for dataset in job.data:
                dataset.prepare(Workshop(stage, trino))


def open_record(records: Records, job: Job) -> Record:
    """With the answers that the engine's must match: those of any result that stays, or else of a like job."""
    record = records[job.name]
    if not any(result.times for result in record.results.values()):
        record.answers = dict(records[job.like].answers) if job.like else {}
    if job.change and job.change.expected:
        record.answers["table"] = job.change.expected
    return record


def hold(stage: Stage, jobs: Sequence[Job], entrants: Sequence[Entrant], records: Records, generosity: float) -> None:
    """Replaces these engines' results at these jobs, and keeps the others'."""
    for job in jobs:
        for entrant in entrants:
            records[job.name].results.pop(entrant.name, None)
    for entrant in entrants:
        cached: dict[Path, int] = {}
        with Contestant(entrant, stage.folder) as contestant:
            for job in (job for job in jobs if job.admits(entrant)):
                start = time.monotonic()
                record = open_record(records, job)
                if reason := entrant.lacks.get(type(next(iter(job.steps.values()))[0])):
                    result = Result(cannot=reason)
                else:
                    cached = {data.folder: cached.get(data.folder) or read_into_page_cache(data) for data in job.data}
                    record.disk_bytes = sum(cached.values())
                    result = Attempt(stage, contestant, job, record, generosity).run()
                    if job.in_new_process and entrant.home != Home.JVM:
                        contestant.stop()
                result.measured_at = datetime.now(UTC).isoformat(timespec="seconds")
                result.wall_seconds = time.monotonic() - start
                record.results[entrant.name] = result
                records.save(job.name)
                progress = f"{result.wall_seconds:5.1f} s  {entrant.name:11}{job.name:26}{summary(job, result)}"
                print(progress, file=sys.stderr, flush=True)
