"""What Varve aims for, and how the results are held against that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from bench.contest.entrants import DISK, ENTRANTS, VARVE, Entrant
from bench.contest.results import Record, Records, Result, Run, compare
from bench.contest.units import duration, figure, size, speed


@dataclass(frozen=True)
class Verdict:
    ours: str
    theirs: str
    outcome: str
    met: bool
    # The other's time over Varve's, if the target is one of speed.
    ratio: float = 0


class Target(ABC):
    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        """Varve did the whole job. Gives nothing if a result that the target needs is missing."""

    def rival(self) -> Entrant | None:
        """The engine that it names."""
        return None


def peers(record: Record) -> list[Entrant]:
    return [e for e in ENTRANTS.values() if e.name in record.results and e is not VARVE and not e.is_yardstick]


def fastest(record: Record, run: Run, among: Iterable[Entrant]) -> Entrant | None:
    """One that was stopped counts only if all were, since it was stopped for being behind."""
    varve = record.results.get(VARVE.name, Result())
    ranks = {}
    for entrant in among:
        if (result := record.results.get(entrant.name)) and (comparison := compare(varve, result, run)):
            ranks[entrant.name] = (result.stopped, comparison.ratio)
    return ENTRANTS[min(ranks, key=ranks.__getitem__)] if ranks else None


def other_result(records: Records, job: str) -> Result | None:
    result = records[job].results.get(VARVE.name)
    return result if result and result.is_whole else None


@dataclass(frozen=True)
class Faster(Target):
    """Than one engine, or else than the fastest peer."""

    times: float
    than: Entrant | None = None
    run: Run = "warm"

    def __str__(self) -> str:
        who = self.than.title if self.than else "the fastest peer"
        if self.times > 1:
            goal = f"{self.times:g}x {who}"
        else:
            goal = f"no slower than {who}" if self.times == 1 else f"within {1 / self.times:g}x of {who}"
        return f"first run: {goal}" if self.run == "first" else goal

    def rival(self) -> Entrant | None:
        return self.than

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        if not (rival := fastest(record, self.run, [self.than] if self.than else peers(record))):
            return None
        result = record.results[rival.name]
        comparison = compare(varve, result, self.run)
        assert comparison
        theirs = f"{rival.title}: {'over ' if result.stopped else ''}{duration(comparison.other)}"
        if comparison.steps < len(varve.times):
            theirs += f", for {comparison.steps} of {len(varve.times)}"
        ratio = comparison.ratio
        return Verdict(duration(comparison.varve), theirs, speed(ratio, result.stopped), ratio >= self.times, ratio)


@dataclass(frozen=True)
class NoStepSlower(Target):
    """On its first run, than in the peer that is fastest in total."""

    times: float

    def __str__(self) -> str:
        return f"first run: no query {self.times:g}x as slow"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        if not (rival := fastest(record, "first", peers(record))):
            return None
        result = record.results[rival.name]
        ratios = {step: result.seconds(step, "first") / varve.seconds(step, "first") for step in result.times}
        worst = min(ratios, key=ratios.__getitem__)
        ours, theirs = (duration(each.seconds(worst, "first")) for each in (varve, result))
        return Verdict(
            f"{worst}: {ours}", f"{rival.title}: {theirs}", speed(ratios[worst]), ratios[worst] * self.times > 1
        )


@dataclass(frozen=True)
class FilesAtMost(Target):
    times: float
    of: Entrant

    def __str__(self) -> str:
        return f"files at most {self.times:g}x as large"

    def rival(self) -> Entrant:
        return self.of

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        if not (theirs := record.results.get(self.of.name, Result()).written_bytes):
            return None
        ratio = varve.written_bytes / theirs
        return Verdict(
            size(varve.written_bytes),
            f"{self.of.title}: {size(theirs)}",
            f"{figure(ratio)}x as large",
            ratio <= self.times,
        )


@dataclass(frozen=True)
class Within(Target):
    """A multiple of Varve's own time at another job."""

    times: float
    job: str
    called: str
    run: Run = "warm"

    def __str__(self) -> str:
        return f"{'first run: ' if self.run == 'first' else ''}within {self.times:g}x of {self.called}"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        if not (base := other_result(records, self.job)):
            return None
        ours, theirs = varve.total(self.run), base.total(self.run)
        return Verdict(duration(ours), duration(theirs), speed(theirs / ours), ours <= self.times * theirs)


@dataclass(frozen=True)
class PlusOneWrite(Target):
    """Varve's time with a short history, plus a multiple of what it takes to write the long one's metadata file."""

    times: float
    job: str

    def __str__(self) -> str:
        return f"the time at 100, plus {self.times:g}x a write and sync of the metadata"

    def rival(self) -> Entrant:
        return DISK

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        base, disk = other_result(records, self.job), record.results.get(DISK.name)
        if not base or not disk or not disk.is_whole:
            return None
        ours, allowed = varve.total("warm"), base.total("warm") + self.times * disk.total("warm")
        theirs = f"{duration(base.total('warm'))} + {self.times:g} × {duration(disk.total('warm'))}"
        return Verdict(duration(ours), theirs, speed(allowed / ours), ours <= allowed)


@dataclass(frozen=True)
class LinearDiskUse(Target):
    """The table has `growth` times the snapshots of the other job's."""

    job: str
    growth: float

    def __str__(self) -> str:
        return "disk use grows linearly: at most 2x the bytes a snapshot"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict | None:
        if not (base := records[self.job].disk_bytes):
            return None
        ratio = record.disk_bytes / (base * self.growth)
        return Verdict(
            size(record.disk_bytes), f"{self.growth:g} × {size(base)}", f"{figure(ratio)}x as large", ratio <= 2
        )


@dataclass(frozen=True)
class PeakUnder(Target):
    limit: int

    def __str__(self) -> str:
        return f"under {self.limit / 2**30:g} GiB of memory"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict:
        return Verdict(size(varve.peak_bytes), "", "", varve.peak_bytes < self.limit)


class Finishes(Target):
    def __str__(self) -> str:
        return "finishes"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict:
        return Verdict(duration(varve.total("first")), "", f"peak of {size(varve.peak_bytes)}", True)


class NoSlowerThanUncached(Target):
    """A first run reads as if there were no cache, so no later one may be slower, but for 5% of noise."""

    def __str__(self) -> str:
        return "no slower than with no cache"

    def judge(self, varve: Result, record: Record, records: Records) -> Verdict:
        first, warm = varve.total("first"), varve.total("warm")
        return Verdict(duration(warm), f"first run: {duration(first)}", speed(first / warm), warm <= 1.05 * first)
