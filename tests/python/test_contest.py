"""The contest of `./dev bench` is fair: it sees wrong rows, puts tables back, and outlives its engines."""

from dataclasses import replace

import pytest

from bench.contest import referee
from bench.contest.answers import same_answer
from bench.contest.contestant import Contestant
from bench.contest.datasets import Datasets, borrow
from bench.contest.entrants import BARE, DUCKDB, POLARS, PYICEBERG, TRINO, VARVE
from bench.contest.errors import OutOfTime
from bench.contest.jobs import QUICK, all_jobs
from bench.contest.loans import contents, folder_of
from bench.contest.results import Record, Records, Result
from bench.contest.stage import open_stage
from bench.contest.tables import judge, overview
from bench.contest.targets import Faster
from bench.contest.tasks import Scan


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with open_stage(tmp_path_factory.mktemp("stage")) as opened:
        yield opened


@pytest.fixture(scope="module")
def job(stage):
    (found,) = (job for job in all_jobs(Datasets(stage.folder / "data"), QUICK) if job.name == "row-update")
    referee.prepare(stage, [found])
    return found


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ([["a", "1"], ["b", None]], [["b", None], ["a", "1"]], True),
        ([["25.52"]], [["25.522005853257337"]], True),
        ([["25.52"]], [["25.53"]], False),
        ([["25.52"]], [["25.54001"]], False),
        ([["3"]], [["3.4"]], False),
        ([["9007199254740993"]], [["9007199254740992"]], False),
        ([["a", "1"], ["b", "2"]], [["a", "2"], ["b", "1"]], False),
        ([["a"], ["a"]], [["a"]], False),
        ([[""]], [[None]], False),
    ],
)
def test_answers(one, other, same):
    assert same_answer(one, other) == same


def test_engines_change_the_same_table_and_one_is_lost(stage, job, tmp_path):
    folder = folder_of(job.data[0].tables()["events"])
    before = contents(folder)
    broken = replace(POLARS, adapter="polars:Missing")
    referee.hold(stage, [job], [VARVE, broken, PYICEBERG], Records(tmp_path), generosity=100)

    record = Records(tmp_path)[job.name]
    amounts = sum(id % 97 for id in range(1, 100))
    assert [record.answers[name][0][2] for name in ("table", "final table")] == [str(amounts + 1), str(amounts + 2)]
    assert record.results["pyiceberg"].agrees == {"table": True, "final table": True}
    assert "its process ended" in record.results["polars"].failures["job"]
    assert contents(folder) == before

    # A later run of one engine keeps the others' results, and is held to their answers.
    other = replace(job, steps={"job": [replace(job.steps["job"][0], where="id < 3")]})
    records = Records(tmp_path)
    referee.hold(stage, [other], [VARVE], records, generosity=100)
    assert records[job.name].results["pyiceberg"] == record.results["pyiceberg"]
    assert {line.verdict.ours for line in judge([job], records)} == {"other rows"}


def test_engine_that_is_out_of_time_is_used_again(stage, job):
    scan = Scan("events", ("id",))
    with borrow(job.data, None) as files, stage.lake(files) as lake, Contestant(PYICEBERG, stage.folder) as peer:
        with pytest.raises(OutOfTime):
            peer.run(lake, scan, limit=0)
        assert peer.run(lake, scan)[1] == [["99", "4950"]]


def test_repeat_that_hangs_fails_varve(stage, job, tmp_path, monkeypatch):
    run = Contestant.run

    def run_only_the_first(contestant, lake, task, limit):
        if task is not job.steps["job"][0]:
            raise OutOfTime
        return run(contestant, lake, task, limit)

    monkeypatch.setattr(Contestant, "run", run_only_the_first)
    records = Records(tmp_path)
    referee.hold(stage, [job], [VARVE], records, generosity=100)
    assert {line.verdict.ours for line in judge([job], records)} == {"fails"}


def test_fastest_peer():
    varve = Result(times={"Q1": [4, 1], "Q2": [4, 1]})
    record = Record(
        {
            VARVE.name: varve,
            BARE.name: Result(times={"Q1": [1, 1], "Q2": [1, 1]}),
            DUCKDB.name: Result(times={"Q1": [5, 3], "Q2": [5, 3]}),
            POLARS.name: Result(times={"Q1": [6, 1.5]}, failures={"Q2": "no"}),
            TRINO.name: Result(times={"Q1": [20]}, stopped=True),
        }
    )
    verdicts = [target.judge(varve, record, None) for target in (Faster(2), Faster(1, run="first"), Faster(10, TRINO))]
    assert [(each.theirs, each.outcome, each.met) for each in verdicts] == [
        ("Polars: 1.50 s, for 1 of 2", "1.50x as fast", False),
        ("DuckDB: 10.0 s", "1.25x as fast", True),
        ("Trino: over 20.0 s, for 1 of 2", "over 5.00x as fast", False),
    ]


def test_answer_that_no_peer_gave_is_reported(job, tmp_path):
    records = Records(tmp_path)
    record = records[job.name]
    for entrant, rows in ((VARVE, [["1"]]), (DUCKDB, [["2"]])):
        record.results[entrant.name] = Result(times={"job": [1]})
        record.check(record.results[entrant.name], "table", rows)
    text = overview([job], records)
    assert "No peer gave Varve's rows in: row-update table." in text
    assert "0 of 1 targets are met. Another 2 had no figure" in text
