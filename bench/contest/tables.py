"""The results as text, for a terminal and in Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bench.contest.entrants import ENTRANTS, VARVE
from bench.contest.jobs import Job
from bench.contest.results import Record, Records, Result
from bench.contest.targets import Target, Verdict
from bench.contest.units import duration, size

Grid = list[list[str]]


@dataclass(frozen=True)
class Line:
    job: Job
    target: Target
    verdict: Verdict | None


def judge(jobs: Sequence[Job], records: Records) -> Iterator[Line]:
    for job in jobs:
        record = records[job.name]
        if not (varve := record.results.get(VARVE.name)):
            continue
        for target in job.targets:
            if varve.is_whole and not varve.differences:
                yield Line(job, target, target.judge(varve, record, records))
            else:
                yield Line(job, target, Verdict("other rows" if varve.is_whole else "fails", "", "", met=False))


def targets_grid(lines: Sequence[Line], by_name: bool) -> Grid:
    grid = [["Job", "Target", "Varve", "Against", "Varve is", "Met"]]
    for before, line in zip([None, *lines], lines, strict=False):
        title = "" if before and before.job is line.job else line.job.name if by_name else line.job.title
        if verdict := line.verdict:
            cells = [verdict.ours, verdict.theirs, verdict.outcome, "yes" if verdict.met else "NO"]
        else:
            cells = ["", "no figure", "", ""]
        grid.append([title, str(line.target), *cells])
    return grid


def runs_made(result: Result) -> str:
    counts = [len(times) - 1 for times in result.times.values()]
    return str(counts[0]) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"


def figures(job: Job, result: Result) -> list[str]:
    """The first run, the warm one, how many were warm, the peak of memory, and the bytes written."""
    first, warm = (duration(result.total(run)) for run in ("first", "warm"))
    if result.stopped:
        first, warm = f"over {first}", f"over {warm}"
    if len(result.times) < len(job.steps):
        first += f" for {len(result.times)} of {len(job.steps)}"
    is_repeated = any(len(times) > 1 for times in result.times.values())
    sizes = (result.peak_bytes, result.written_bytes if job.change and job.change.anew else 0)
    return [first, *([warm, runs_made(result)] if is_repeated else ["", ""]), *(size(n) if n else "" for n in sizes)]


def remarks(result: Result) -> str:
    said = [f"cannot: {result.cannot}"] if result.cannot else []
    if result.failures:
        steps = " ".join(step for step in result.failures if step != "job")
        said.append(f"fails{' ' if steps else ''}{steps}: {next(iter(result.failures.values()))}")
    if result.differences:
        said.append(f"other rows in {' '.join(result.differences)}")
    return re.sub(r":? https?://\S+", "", "; ".join(said))


def summary(job: Job, result: Result) -> str:
    labels = ("first", "warm", "repeats", "peak", "wrote")
    shown = zip(labels, figures(job, result), strict=True) if result.times else []
    return ", ".join(filter(None, [*(f"{label} {cell}" for label, cell in shown if cell), remarks(result)]))


def engines_grid(jobs: Sequence[Job], records: Records) -> Grid:
    grid = [["Job", "Engine", "First run", "Warm", "Warm runs", "Peak memory", "Files written", "Remarks"]]
    for job in jobs:
        results = records[job.name].results
        entrants = [
            entrant for entrant in ENTRANTS.values() if entrant.name in results and not results[entrant.name].cannot
        ]
        for entrant in entrants:
            result = results[entrant.name]
            cells = figures(job, result) if result.times else [""] * 5
            grid.append([job.title if entrant is entrants[0] else "", entrant.title, *cells, remarks(result)])
    return grid


def absences_grid(jobs: Sequence[Job], records: Records) -> Grid:
    absent = defaultdict(list)
    for entrant in ENTRANTS.values():
        for job in jobs:
            if reason := records[job.name].results.get(entrant.name, Result()).cannot:
                absent[entrant.title, reason].append(f"`{job.name}`")
    return [["Peer", "Reason", "Jobs"], *([*key, ", ".join(names)] for key, names in absent.items())]


def unconfirmed(job: Job, record: Record) -> list[str]:
    """The answers that other engines gave too, and none of them as Varve did."""
    others = [result for name, result in record.results.items() if name != VARVE.name]
    disputed = {name for result in others for name in result.differences}
    confirmed = {name for result in others for name, same in result.agrees.items() if same}
    return [f"{job.name} {name}" for name in record.answers if name in disputed - confirmed]


def overview(jobs: Sequence[Job], records: Records) -> str:
    lines = list(judge(jobs, records))
    verdicts = [line.verdict for line in lines if line.verdict]
    results = [(name, result) for job in jobs for name, result in records[job.name].results.items()]
    versions = {name: result.version for name, result in results if result.version}
    named = ", ".join(f"{entrant.title} {versions[name]}" for name, entrant in ENTRANTS.items() if name in versions)
    text = f"{sum(verdict.met for verdict in verdicts)} of {len(verdicts)} targets are met."
    if unjudged := len(lines) - len(verdicts):
        text += f" Another {unjudged} had no figure to compare with."
    text += f" The engines were {named}."
    if doubts := [name for job in jobs for name in unconfirmed(job, records[job.name])]:
        text += f" No peer gave Varve's rows in: {', '.join(doubts)}."
    return text


def omissions(jobs: Sequence[Job], records: Records) -> list[str]:
    """A sentence for each engine that was left out of jobs that it belongs in."""
    sentences = []
    for name, entrant in ENTRANTS.items():
        if left_out := [job.name for job in jobs if job.admits(entrant) and name not in records[job.name].results]:
            sentences.append(f"{entrant.title} was not run at {', '.join(f'`{job}`' for job in left_out)}.")
    return sentences


def aligned(grid: Grid) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)


def markdown(grid: Grid) -> str:
    heading, *rows = ([cell.replace("|", "\\|").replace("<", "&lt;") for cell in row] for row in grid)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])
