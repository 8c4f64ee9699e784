"""Brings a fault upon each call that a write makes in turn, and a power cut upon each moment between two."""

import itertools
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from random import Random
from typing import TypeVar

from bench.varve import Shell
from faults.disk import Disk, Event, Tree, by_chance, everything, nothing, read_tree, write_tree
from faults.faulty_disk import FaultyDisk, Kind, Run
from faults.writes import IN_DOUBT, SUCCEEDED, Outcomes, State, Write, observe_warehouse

T = TypeVar("T")
NEVER = 1 << 32
FAULTS = [kind for kind in Kind if kind != Kind.NONE]


def some(items: Sequence[T], random: Random, limit: int | None) -> Sequence[T]:
    return items if limit is None or len(items) <= limit else random.sample(items, limit)


@contextmanager
def noting(case: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"In the case of {case}")
        raise


def lasting_files(tree: Tree) -> frozenset[tuple[str, bytes]]:
    """SQLite's index is memory that it maps, and makes anew."""
    return frozenset((path, data) for path, data in tree.items() if data is not None and not path.endswith("-shm"))


class Sweep:
    """Each case starts from the same files, in a new process. Another process then looks at what is left."""

    def __init__(self, disk: FaultyDisk, write: Write, random: Random) -> None:
        self.disk, self.write, self.random = disk, write, random
        self._states: dict[int, State] = {}
        self._start: Tree = {}
        if write.setup:
            self._start = self._tree_after(write.setup)
        before = self._state_of(self._start)
        halfway = self._state_of(self._tree_after(write.halfway)) if write.halfway else None
        self.clean = self._run(Kind.NONE)
        assert self.clean.status == SUCCEEDED, self.clean.messages
        end = read_tree(disk.root)
        assert lasting_files(self._replay(self.clean.events).cut_power(everything)) == lasting_files(end), (
            "the trace misses some change"
        )
        after = self._state_of(end)
        assert after != before or self._start.keys() - end.keys(), "the write does nothing"
        self._outcomes = Outcomes(before, after, halfway, write.admission)

    def fail_calls(
        self, kinds: Sequence[Kind] = FAULTS, limit: int | None = None, whole_process: bool = False
    ) -> Counter[str]:
        """Gives the number of cases by kind. With `limit`, there are only so many of each.

        The calls by which a process opens and closes the warehouse are the same for all writes, so they are left out
        unless `whole_process` asks for them.
        """
        counts: Counter[str] = Counter()
        for kind in kinds:
            for call in some(self._calls(kind, whole_process or not self.write.setup), self.random, limit):
                run = self._run(kind, call)
                # With threads, the number of calls may vary.
                for fault in (event for event in run.events if event.name == "fault"):
                    with noting(f"{kind.name} at call {call}, {fault.data.decode()} of {fault.path}"):
                        self._check_failed(run, kind, fault)
                    counts[kind.name] += 1
        return counts

    def cut_power(self, events: list[Event], chances: int = 3, limit: int | None = None) -> int:
        """Gives the number of cuts. The moment of the acknowledgement is always among them."""
        acknowledged = self._acknowledged_at(events)
        moments = {acknowledged, *some(range(len(events) + 1), self.random, limit)}
        disk = Disk(self._start)
        for moment, event in enumerate([*events, Event("end", "")]):
            if moment in moments:
                for luck in nothing, everything, *(by_chance(self.random) for _ in range(chances)):
                    with noting(f"a power cut before event {moment}, {event.name} of {event.path}, with {luck}"):
                        self._check(SUCCEEDED if moment >= acknowledged else IN_DOUBT, "", disk.cut_power(luck))
            disk.apply(event)
        return len(moments) * (chances + 2)

    def _calls(self, kind: Kind, whole_process: bool) -> range:
        """The numbers of the calls to which `kind` can happen."""
        # Since a short transfer must do no harm, one run in which all are short stands for a run for each.
        if kind == Kind.SHORT_TRANSFER:
            return range(1, 2)
        events = self._run(kind, NEVER).events
        calls = [event for event in events if event.name == "call"]
        if whole_process:
            return range(1, len(calls) + 1)
        write_tree(self.disk.root, self._start)
        usual = set(self.disk.run("--execute", "").events)
        acknowledged = sum(event.name == "call" for event in events[: self._acknowledged_at(events)])
        opening = itertools.takewhile(usual.__contains__, calls)
        return range(len(list(opening)) + 1, acknowledged + 1)

    def _check_failed(self, run: Run, kind: Kind, fault: Event) -> None:
        self._check(run.status, run.messages, read_tree(self.disk.root))
        assert run.status == SUCCEEDED or kind != Kind.SHORT_TRANSFER, run.messages
        # To pass over a failure must not cost durability.
        if run.status == SUCCEEDED and kind != Kind.SHORT_TRANSFER:
            until_then = run.events[: self._acknowledged_at(run.events)]
            if fault in until_then and not fault.path.endswith(("-shm", ".jsonl")):
                self._check(SUCCEEDED, "then a power cut", self._replay(until_then).cut_power(nothing))

    def _check(self, status: int, messages: str, tree: Tree) -> None:
        self._outcomes.check(status, messages, self._state_of(tree))

    def _acknowledged_at(self, events: list[Event]) -> int:
        return max(i for i, event in enumerate(events) if event.name == "said")

    def _replay(self, events: list[Event]) -> Disk:
        disk = Disk(self._start)
        for event in events:
            disk.apply(event)
        return disk

    def _run(self, kind: Kind, call: int = 0) -> Run:
        write_tree(self.disk.root, self._start)
        self.disk.plan(kind, call)
        return self.disk.run("--user", self.write.user, "--execute", self.write.sql)

    def _tree_after(self, sql: str) -> Tree:
        write_tree(self.disk.root, self._start)
        with Shell(self.disk.warehouse) as shell:
            shell.run(sql)
        return read_tree(self.disk.root)

    def _state_of(self, tree: Tree) -> State:
        files = {(path, data) for path, data in lasting_files(tree) if data and "/." not in path}
        start = {(path, data) for path, data in lasting_files(self._start) if data and "/." not in path}
        # Nothing leads to new files while the catalog and all other files are as they were.
        is_untouched = start <= files and not any("catalog.db" in path for path, _ in files - start)
        key = 0 if is_untouched else hash(frozenset(files))
        if key not in self._states:
            write_tree(self.disk.root, tree)
            with Shell(self.disk.warehouse) as shell:
                self._states[key] = observe_warehouse(shell)
            with closing(sqlite3.connect(self.disk.warehouse / "catalog.db")) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return self._states[key]
