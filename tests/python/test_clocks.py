"""Processes whose clock is shifted by libfaketime."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from histories.sessions import NO_RETENTION

from bench.varve import PROGRAM, Shell

DAY = timedelta(days=1)


def shifted(days):
    """Only the time of day moves. Files keep the times that the system gives them."""
    return {
        "LD_PRELOAD": f"{os.environ['VARVE_DEPS']}/faketime/lib/faketime/libfaketimeMT.so.1",
        "FAKETIME": f"{days:+}d",
        "DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }


def on_day(days, statements):
    """Runs statements with a clock that is so many days from the true one, and gives their rows as lines of TSV."""
    command = [PROGRAM, "--output-format", "TSV", "--timezone", "UTC", "--execute", statements]
    result = subprocess.run(command, env=os.environ | shifted(days), capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def day(days):
    return f"TIMESTAMP '{datetime.now(UTC) + days * DAY:%Y-%m-%d %H:%M:%S} UTC'"


def at(time, travel="AS OF"):
    return f"SELECT n FROM t FOR TIMESTAMP {travel} {time};"


def write(*days):
    """Version n of the table's one row is written on the nth of the days."""
    on_day(days[0], "CREATE TABLE t AS SELECT 0 AS n")
    for each in days[1:]:
        on_day(each, "UPDATE t SET n = n + 1")


@pytest.mark.parametrize("days", [(-2, 0, -1, -1), (-3, 400, -2, -1), (0, -10_000, -10_000, 0)])
def test_each_commit_is_found_by_its_time(days, catalog):
    write(*days)
    now = days[-1]
    times = [f"TIMESTAMP '{time}'" for time in on_day(now, 'SELECT made_current_at FROM "t$snapshot_log"')]
    assert times == sorted(set(times))
    assert on_day(now, "".join(map(at, times))) == ["0", "1", "2", "3"]
    assert on_day(now, "".join(at(time, "BEFORE") for time in times[1:])) == ["0", "1", "2"]
    assert (
        on_day(now, at("current_timestamp") + at("current_timestamp + INTERVAL '1' HOUR") + at(day(1000))) == ["3"] * 3
    )
    assert on_day(now, f"ALTER TABLE t EXECUTE rollback_to_timestamp({times[2]}); TABLE t") == ["1"]
    on_day(now, "CALL system.verify_table('default', 't')")
    assert catalog.load_table("default.t").scan().to_arrow()["n"].to_pylist() == [1]


def test_times_after_the_clock_has_returned_mean_what_they_say():
    write(-40, 400, -30, -20)
    (first,) = on_day(-10, 'SELECT min_by(snapshot_id, committed_at) FROM "t$snapshots"')
    on_day(-10, f"ALTER TABLE t EXECUTE rollback_to_snapshot({first})")
    assert on_day(0, "".join(at(day(days)) for days in (-35, -25, -15, -5))) == ["0", "2", "3", "0"]


def test_expiry_goes_by_true_age_after_the_clock_has_returned():
    write(-40, 400, -30, -3, -2)
    on_day(0, "ALTER TABLE t EXECUTE expire_snapshots; CALL system.verify_table('default', 't')")
    ids = on_day(0, 'SELECT snapshot_id FROM "t$snapshots" ORDER BY committed_at')
    assert on_day(0, "".join(f"SELECT n FROM t FOR VERSION AS OF {id};" for id in ids)) == ["3", "4"]


def test_a_clock_that_is_behind_makes_nothing_look_old(warehouse):
    write(-2, -1, -1000)
    (stray := next(warehouse.rglob("data")) / "stray.parquet").touch()
    clean_up = "ALTER TABLE t EXECUTE expire_snapshots; ALTER TABLE t EXECUTE remove_orphan_files"
    for days in -1000, 0:
        on_day(days, clean_up)
        assert on_day(days, 'SELECT count(*) FROM "t$snapshots"') == ["3"]
        assert stray.exists()
    on_day(10, clean_up)
    assert on_day(10, 'SELECT count(*) FROM "t$snapshots"') == ["1"]
    assert not stray.exists()


def test_a_clock_that_is_ahead_takes_nothing_from_a_running_transaction(shell):
    shell.run("CREATE TABLE t (p, n) WITH (partitioning = ARRAY['p']) AS VALUES (1, 0), (2, 0)")
    shell.run("START TRANSACTION; UPDATE t SET n = 1 WHERE p = 1")
    on_day(
        400,
        "DELETE FROM t WHERE p = 2; ALTER TABLE t EXECUTE expire_snapshots; ALTER TABLE t EXECUTE remove_orphan_files",
    )
    shell.run("COMMIT; CALL system.verify_table('default', 't')")
    assert shell.rows("TABLE t") == [(1, 1)]


def test_the_clock_jumps_under_a_running_process(warehouse, tmp_path, monkeypatch):
    offset = tmp_path / "offset"
    offset.write_text("+0d")
    variables = shifted(0) | {"FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1"}
    del variables["FAKETIME"]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with Shell(warehouse) as shell:
        shell.run(f"{NO_RETENTION}; CREATE TABLE t AS SELECT 0 AS n")
        for n, days in enumerate([-1, 400, 0, -400], 1):
            shell.run("START TRANSACTION; UPDATE t SET n = n + 1")
            (new := tmp_path / "new").write_text(f"{days:+}d")
            new.replace(offset)
            shell.run(
                "COMMIT; ALTER TABLE t EXECUTE expire_snapshots('0s'); ALTER TABLE t EXECUTE remove_orphan_files('0s')"
            )
            assert shell.rows(f"SELECT round(date_diff('hour', {day(0)}, now()) / 24e0)") == [(days,)]
            assert shell.rows(at("current_timestamp").rstrip(";")) == [(n,)]
            assert shell.rows('SELECT count(*) FROM "t$snapshots"') == [(1,)]
        shell.run("CALL system.verify_table('default', 't')")
