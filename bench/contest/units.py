"""Figures as people read them, to about three digits."""


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.95 else f"{value:.2f}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 0.9995 else f"{figure(seconds * 1000)} ms"


def size(count: float) -> str:
    if count < 2**20:
        return f"{figure(count / 2**10)} KiB"
    return f"{figure(count / 2**30)} GiB" if count >= 2**30 else f"{figure(count / 2**20)} MiB"


def speed(ratio: float, is_bound: bool = False) -> str:
    """`ratio` is the other's time over Varve's. A bound is the least that it can be."""
    if ratio >= 1:
        return f"{'over ' if is_bound else ''}{figure(ratio)}x as fast"
    return f"{'under ' if is_bound else ''}{figure(1 / ratio)}x as slow"
