"""Whether two engines gave the same rows."""

import math
import re
from collections.abc import Iterable

from bench.varve import Row

Value = str | None
Answer = list[list[Value]]

NUMBER = re.compile(r"-?\d+(?:\.(\d+))?(?:[eE][-+]?\d+)?")


def to_answer(rows: Iterable[Row]) -> Answer:
    return [[None if value is None else str(value) for value in row] for row in rows]


def same_value(one: Value, other: Value) -> bool:
    """Engines give a quotient or an average to different numbers of places, so a fraction's last may differ."""
    if one == other:
        return True
    numbers = [NUMBER.fullmatch(value or "") for value in (one, other)]
    if not numbers[0] or not numbers[1]:
        return False
    places = [len(number[1] or "") for number in numbers if number]
    if places[0] == places[1] <= 2:
        return False
    last_place = 10.0 ** -max(2, min(places))
    return math.isclose(float(numbers[0][0]), float(numbers[1][0]), rel_tol=1e-12, abs_tol=last_place)


def sort_key(row: list[Value]) -> tuple[list[str], list[float]]:
    """Numbers come last, since their rounding differs."""
    texts = [value or "" for value in row if not NUMBER.fullmatch(value or "")]
    return texts, [float(value) for value in row if value and NUMBER.fullmatch(value)]


def same_rows(one: Answer, other: Answer) -> bool:
    pairs = zip(one, other, strict=True)
    return all(len(ours) == len(theirs) and all(map(same_value, ours, theirs)) for ours, theirs in pairs)


def same_answer(one: Answer, other: Answer) -> bool:
    """In any order, since rows that tie have none."""
    if len(one) != len(other):
        return False
    return one == other or same_rows(one, other) or same_rows(sorted(one, key=sort_key), sorted(other, key=sort_key))
