"""What was measured, as a JSON file for each job."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Literal

from bench.contest.answers import Answer, same_answer

Run = Literal["first", "warm"]


@dataclass
class Result:
    """One engine at one job."""

    version: str = ""
    measured_at: str = ""
    # Why it did not take part.
    cannot: str = ""
    # The seconds of each run of each step, the first run first.
    times: dict[str, list[float]] = field(default_factory=dict)
    # If so, the last step's one time is how long it was given, and later steps were not tried.
    stopped: bool = False
    failures: dict[str, str] = field(default_factory=dict)
    # For each answer that was compared with an earlier one, whether they were the same.
    agrees: dict[str, bool] = field(default_factory=dict)
    peak_bytes: int = 0
    # Of the Parquet files that its first run wrote.
    written_bytes: int = 0
    # With all that was not timed.
    wall_seconds: float = 0

    def seconds(self, step: str, run: Run) -> float:
        """A step that ran once has only its first run to show."""
        first, *repeats = self.times[step]
        return median(repeats) if run == "warm" and repeats else first

    def total(self, run: Run) -> float:
        return sum(self.seconds(step, run) for step in self.times)

    @property
    def is_whole(self) -> bool:
        return bool(self.times) and not self.stopped and not self.failures

    @property
    def differences(self) -> list[str]:
        return [name for name, same in self.agrees.items() if not same]


@dataclass(frozen=True)
class Comparison:
    """Varve's seconds and another engine's, for the same runs of the steps that both tried."""

    varve: float
    other: float
    steps: int

    @property
    def ratio(self) -> float:
        return self.other / self.varve


def compare(varve: Result, other: Result, run: Run) -> Comparison | None:
    steps = [step for step in other.times if step in varve.times]
    runs: dict[str, Run] = {s: run if min(len(varve.times[s]), len(other.times[s])) > 1 else "first" for s in steps}
    ours, theirs = (sum(result.seconds(step, runs[step]) for step in steps) for result in (varve, other))
    return Comparison(ours, theirs, len(steps)) if steps else None


@dataclass
class Record:
    """Every engine at one job."""

    results: dict[str, Result] = field(default_factory=dict)
    # The first that any engine gave, which is Varve's if it ran.
    answers: dict[str, Answer] = field(default_factory=dict)
    # Of the job's datasets.
    disk_bytes: int = 0

    def check(self, result: Result, name: str, answer: Answer) -> None:
        if name in self.answers:
            result.agrees[name] = result.agrees.get(name, True) and same_answer(self.answers[name], answer)
        else:
            self.answers[name] = answer


class Records:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[str, Record] = {}

    def __getitem__(self, job: str) -> Record:
        if job not in self._loaded:
            file = self._folder / f"{job}.json"
            stored = json.loads(file.read_text()) if file.exists() else {"results": {}}
            results = {name: Result(**result) for name, result in stored.pop("results").items()}
            self._loaded[job] = Record(results, **stored)
        return self._loaded[job]

    def save(self, job: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        record = self[job]
        stored = vars(record) | {"results": {name: asdict(result) for name, result in record.results.items()}}
        draft = self._folder / f"{job}.draft"
        draft.write_text(json.dumps(stored))
        draft.replace(self._folder / f"{job}.json")
