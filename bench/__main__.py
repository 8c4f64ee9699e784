import argparse
import signal
import sys
import tempfile
import textwrap
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from bench import s3, serving, versions
from bench.contest import referee
from bench.contest.datasets import Datasets
from bench.contest.entrants import ENTRANTS
from bench.contest.jobs import FULL, QUICK, Job, all_jobs
from bench.contest.publish import publish
from bench.contest.results import Records
from bench.contest.stage import open_stage
from bench.contest.tables import aligned, judge, overview, targets_grid

ROOT = Path(__file__).parent.parent
# Not /tmp, which may be in memory, where a sync costs nothing.
HOME = ROOT / "build/bench"


def compare_in_process(folder: Path, scale: float, runs: int) -> None:
    # Only this part needs the Python package.
    from bench import in_process

    in_process.compare(folder, scale, runs)


# What is timed outside the contest. Each takes a new folder, a scale and a number of runs, and prints its own figures.
PARTS: dict[str, Callable[[Path, float, int], None]] = {
    "server": lambda folder, _, runs: serving.compare(folder, duration=12 * runs),
    "versions": versions.compare,
    "s3": s3.compare,
    "python": compare_in_process,
}


def parse_options() -> argparse.Namespace:
    names = [job.name for job in all_jobs(Datasets(HOME), QUICK)]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times Varve beside its peers. docs/performance.md has the method.",
        epilog=f"jobs:\n{textwrap.indent(textwrap.fill(' '.join(names), 76, break_on_hyphens=False), '  ')}\n\n"
        f"parts, which run only when named:\n  {' '.join(PARTS)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--only", nargs="+", default=["*"], metavar="JOB", help="jobs or parts, or patterns of jobs such as 'load-*'")
    add("--skip", nargs="+", default=[], metavar="JOB", help="jobs to leave out, or patterns of them")
    add("--engines", nargs="+", choices=ENTRANTS, default=ENTRANTS, metavar="ENGINE", help=f"of: {' '.join(ENTRANTS)}")
    add("--quick", action="store_true", help="every job at a small size")
    add("--data", type=Path, metavar="DIR", help="keeps the prepared tables here, for later runs")
    add("--results", type=Path, metavar="DIR", help="of the JSON files (default: build/bench/full or quick)")
    add("--patience", type=float, default=1, metavar="N", help="multiplies the time for repeats and for slow peers")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--prepare", action="store_true", help="only prepares the tables")
    action("--report", action="store_true", help="only prints the results of earlier runs")
    action("--publish", action="store_true", help="also writes those into docs/performance.md")
    options = parser.parse_args()
    for pattern in [*options.only, *options.skip]:
        if pattern not in PARTS and not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no job or part is named {pattern}")
    if options.publish and (options.quick or options.skip or options.only != ["*"]):
        parser.error("--publish takes every job, at its full size")
    if options.prepare and not options.data:
        parser.error("--prepare needs --data")
    return options


def matches(job: Job, patterns: list[str]) -> bool:
    return any(fnmatch(job.name, pattern) for pattern in patterns)


def main(options: argparse.Namespace, scratch: Path) -> bool:
    """Whether Varve did every job, with the same rows each time."""
    size = QUICK if options.quick else FULL
    datasets = Datasets((options.data or scratch / "data").resolve())
    jobs = [job for job in all_jobs(datasets, size) if matches(job, options.only) and not matches(job, options.skip)]
    records = Records(options.results or HOME / ("quick" if options.quick else "full"))
    if jobs and not (options.report or options.publish):
        with open_stage(scratch / "stage") as stage:
            referee.prepare(stage, jobs)
            if options.prepare:
                return True
            entrants = [entrant for name, entrant in ENTRANTS.items() if name in options.engines]
            referee.hold(stage, jobs, entrants, records, options.patience)
    if lines := list(judge(jobs, records)):
        print(f"\n{aligned(targets_grid(lines, by_name=True))}\n\n{overview(jobs, records)}")
    if options.publish:
        publish(jobs, records, ROOT / "docs")
    for name in options.only:
        if name in PARTS:
            PARTS[name](scratch / name, size.small_scale, 1 if options.quick else 5)
    ours = (records[job.name].results.get("varve") for job in jobs)
    return all(result.is_whole and not result.differences for result in ours if result)


if __name__ == "__main__":
    # So that the engines' processes and the scratch folder are cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("bench: terminated"))
    chosen = parse_options()
    HOME.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=HOME) as name:
        sys.exit(0 if main(chosen, Path(name).resolve()) else 1)
