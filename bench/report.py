"""Timing, and the tables that show it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec

Parameters = ParamSpec("Parameters")


def seconds(work: Callable[Parameters, object], *args: Parameters.args, **kwargs: Parameters.kwargs) -> float:
    start = time.perf_counter()
    work(*args, **kwargs)
    return time.perf_counter() - start


@dataclass(frozen=True)
class Timing:
    """Seconds that the same work took in Varve and in a peer."""

    varve: float
    peer: float


def print_heading(title: str, peer: str, *groups: str) -> None:
    print(f"\n{title}")
    if groups:
        print(" " * 24 + "".join(f"{group:>36}" for group in groups))
    print(" " * 24 + f"{'Varve':>14}{peer:>14}{'ratio':>8}" * max(len(groups), 1), flush=True)


def print_row(name: str, *timings: Timing) -> None:
    cells = (f"{t.varve * 1e3:11.1f} ms{t.peer * 1e3:11.1f} ms{t.varve / t.peer:8.3f}" for t in timings)
    print(f"{name:24}{''.join(cells)}", flush=True)
