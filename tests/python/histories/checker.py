"""Decides whether a recorded history is serializable, by searching for the order. It knows nothing of Iceberg."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# Key, partition and value.
Row = tuple[int, int, int]
# The sorted rows of each table and branch.
State = dict[str, tuple[Row, ...]]


@dataclass
class Step:
    sql: str
    # Changes the state as the statement should, and gives the rows that it should return; None if any will do.
    model: Callable[[State], list[Any] | None]
    changes_rows: bool = True
    seen: list[Any] | None = None


@dataclass
class Transaction:
    kind: str
    steps: list[Step]
    is_explicit: bool = False
    # Whether it may count from its start, for it reads one branch and writes another.
    is_load: bool = False
    # The errors that it may meet beside others, as parts of their text.
    may_fail_with: tuple[str, ...] = ("TRANSACTION_CONFLICT",)
    began: float = 0
    ended: float = 0
    error: str | None = None

    @property
    def changes_rows(self) -> bool:
        return any(step.changes_rows for step in self.steps)

    def replay(self, before: State) -> State | None:
        """What it leaves if it runs alone on this state; None if it would have seen something else there."""
        state = dict(before)
        for step in self.steps:
            if (expected := step.model(state)) is not None and expected != step.seen:
                return None
        return state


@dataclass
class History:
    """`before` and `after` were read while nothing else ran."""

    before: State
    transactions: list[Transaction]
    after: State = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"before: {self.before}"]
        for each in sorted(self.transactions, key=lambda each: each.began):
            lines.append(f"{each.began:.4f} to {each.ended:.4f}: {each.kind}, {each.error or 'committed'}")
            lines += [f"    {step.sql} -> {step.seen}" for step in each.steps]
        return "\n".join([*lines, f"after: {self.after}"])


def precedes_in_time(one: Transaction, other: Transaction, loads: list[Transaction]) -> bool:
    """What has ended comes before what begins later, unless loads were running for all the time between."""
    quiet = one.ended
    for load in sorted(loads, key=lambda load: load.began):
        if load.began < quiet:
            quiet = max(quiet, load.ended)
    return quiet < other.began


def serial_order(history: History) -> list[Transaction] | None:
    """An order of the committed transactions in which each sees what it saw, and the last leaves what was left."""
    committed = [each for each in history.transactions if not each.error]
    # The likeliest is tried first. One that changes no rows may as well come as soon as it fits.
    committed.sort(key=lambda each: (each.changes_rows, each.began if each.is_load else each.ended))
    loads = [each for each in committed if each.is_load]
    earlier = [{i for i, one in enumerate(committed) if precedes_in_time(one, other, loads)} for other in committed]
    dead_ends = set()

    def extend(done: frozenset[int], state: State) -> list[Transaction] | None:
        if len(done) == len(committed):
            return [] if history.after.items() <= state.items() else None
        if (place := (done, frozenset(state.items()))) in dead_ends:
            return None
        for i, each in enumerate(committed):
            if i in done or not earlier[i] <= done or (after := each.replay(state)) is None:
                continue
            if (rest := extend(done | {i}, after)) is not None:
                return [each, *rest]
            if not each.changes_rows:
                break
        dead_ends.add(place)
        return None

    return extend(frozenset(), history.before)
