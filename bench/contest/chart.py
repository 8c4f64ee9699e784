"""Varve's speed beside the fastest peer's, as an SVG image whose colours can be read on white and on black."""

import math
from collections.abc import Sequence
from html import escape

from bench.contest.tables import Line
from bench.contest.targets import Faster

WIDTH, ROW = 940, 18
LEFT, RIGHT, TOP = 345, 700, 58
TEXT, MET, MISSED = "#767d86", "#2f8fd8", "#e0701a"
SLOWEST, FASTEST = 1 / 4, 64


def place(ratio: float) -> float:
    share = math.log(min(max(ratio, SLOWEST), FASTEST) / SLOWEST, FASTEST / SLOWEST)
    return round(LEFT + share * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str = TEXT, opacity: float = 1) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}" opacity="{opacity}"/>'


def draw(lines: Sequence[Line]) -> str:
    bars = [
        (line.job, line.target, line.verdict)
        for line in lines
        if isinstance(line.target, Faster) and not line.target.than and line.verdict and line.verdict.ratio
    ]
    bottom = TOP + ROW * len(bars)
    parts = [text(LEFT - 10, 20, "Varve's speed, as a multiple of the fastest peer's", "end")]
    parts += [box(LEFT + 10, 10, 12, 12, MET), text(LEFT + 28, 20, "target met")]
    parts += [box(LEFT + 110, 10, 12, 12, MISSED), text(LEFT + 128, 20, "target missed")]
    parts += [box(LEFT + 232, 8, 2, 16), text(LEFT + 242, 20, "target")]
    for ratio, label in ((1 / 4, "¼"), (1 / 2, "½"), *((2**power, f"{2**power}x") for power in range(7))):
        parts += [text(place(ratio), TOP - 8, label, "middle")]
        parts += [box(place(ratio), TOP - 2, 1, bottom - TOP + 2, opacity=0.9 if ratio == 1 else 0.2)]
    for number, (job, target, verdict) in enumerate(bars):
        y = TOP + ROW * number
        start, end = sorted((place(1), place(verdict.ratio)))
        parts += [
            text(LEFT - 10, y + 13, job.title + (", first run" if target.run == "first" else ""), "end"),
            box(start, y + 3, max(end - start, 2), ROW - 6, MET if verdict.met else MISSED),
            box(place(target.times) - 0.5, y + 1, 2, ROW - 2),
            text(RIGHT + 12, y + 13, f"{verdict.outcome} as {verdict.theirs.partition(':')[0]}"),
        ]
    style = f"text {{ font: 12px sans-serif; fill: {TEXT} }}"
    size = f'viewBox="0 0 {WIDTH} {bottom + 10}" width="{WIDTH}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', f"<style>{style}</style>", *parts, "</svg>\n"]
    )
