"""Writes the results into the manual."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from bench.contest import chart
from bench.contest.jobs import Job
from bench.contest.results import Records
from bench.contest.tables import absences_grid, engines_grid, judge, markdown, overview, targets_grid


def fill(page: Path, name: str, *blocks: str) -> None:
    """Replaces what lies between the page's comments `<!-- name -->` and `<!-- /name -->`."""
    before, _, after = re.split(f"<!-- /?{name} -->", page.read_text())
    page.write_text("\n\n".join([f"{before}<!-- {name} -->", *blocks, f"<!-- /{name} -->{after}"]))


def publish(jobs: Sequence[Job], records: Records, docs: Path) -> None:
    lines = list(judge(jobs, records))
    (docs / "performance.svg").write_text(chart.draw(lines))
    page = docs / "performance.md"
    fill(
        page,
        "targets",
        textwrap.fill(overview(jobs, records), 120, break_on_hyphens=False),
        "![Varve's speed at each job, as a multiple of the fastest peer's](performance.svg)",
        markdown(targets_grid(lines, by_name=False)),
    )
    fill(page, "engines", markdown(engines_grid(jobs, records)))
    fill(page, "absences", markdown(absences_grid(jobs, records)))
