"""Writes the results into the manual."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from bench.contest import chart
from bench.contest.jobs import Job
from bench.contest.results import Records
from bench.contest.tables import absences_grid, engines_grid, judge, markdown, omissions, overview, targets_grid


def publish(jobs: Sequence[Job], records: Records, docs: Path) -> None:
    lines = list(judge(jobs, records))
    unmeasured = [f"`{job.name}`" for job in jobs if not any(line.job is job for line in lines)]
    jobs = [job for job in jobs if any(line.job is job for line in lines)]
    summary = [overview(jobs, records), *omissions(jobs, records)]
    if unmeasured:
        summary.append(f"These jobs have not been measured: {', '.join(unmeasured)}.")
    (docs / "performance.svg").write_text(chart.draw(lines))
    details = [
        "# Each engine at each job",
        "`./dev bench --publish` writes this page. [Performance](performance.md) has the targets and the method.",
        markdown(engines_grid(jobs, records)),
        "## What peers cannot do",
        markdown(absences_grid(jobs, records)),
    ]
    (docs / "performance-details.md").write_text("\n\n".join(details) + "\n")

    page = docs / "performance.md"
    before, _, after = re.split("<!-- /?results -->", page.read_text())
    blocks = [
        f"{before}<!-- results -->",
        textwrap.fill(" ".join(summary), 120, break_on_hyphens=False),
        "![Varve's speed at each job, as a multiple of the fastest peer's](performance.svg)",
        markdown(targets_grid(lines, by_name=False)),
        "[Each engine at each job](performance-details.md) has times, peak memory, file sizes and absent peers.",
        f"<!-- /results -->{after}",
    ]
    page.write_text("\n\n".join(blocks))
