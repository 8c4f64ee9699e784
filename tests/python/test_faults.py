"""A sample of the faults that tests/soak/test_all_faults.py brings in full."""

import signal
import subprocess
import time
from fnmatch import fnmatch
from random import Random

import pytest
from faults.damage import damage_files
from faults.faulty_disk import FaultyDisk
from faults.kills import fail_disk_under_server, kill_under_load
from faults.network import BACKENDS, network
from faults.sweeps import FAULTS, Sweep
from faults.writes import WRITES

from bench.varve import PROGRAM

SEED = 1


@pytest.fixture
def disk():
    with FaultyDisk() as faulty:
        yield faulty


@pytest.mark.parametrize("name", WRITES)
def test_failed_calls_and_power_cuts(disk, name):
    random = Random(f"{SEED} {name}")
    sweep = Sweep(disk, WRITES[name], random)
    sweep.cut_power(sweep.clean.events, chances=0, limit=1)
    sweep.fail_calls([random.choice(FAULTS)], limit=2)


@pytest.mark.parametrize(
    "pattern", ["*.parquet", "*-m0*.avro", "*/snap-*", "*.json", "*/p=3", "*/data", "*/metadata", "*-wal"]
)
def test_a_skipped_sync_is_noticed(disk, pattern):
    sweep = Sweep(disk, WRITES["insert"], Random(SEED))
    events = [event for event in sweep.clean.events if event.name != "sync" or not fnmatch(event.path, pattern)]
    with pytest.raises(
        (AssertionError, RuntimeError), match="the state is before|FILESYSTEM_ERROR|INVALID_METADATA|BAD_DATA"
    ):
        sweep.cut_power(events, chances=0, limit=0)


def test_a_server_outlives_its_disks_failures(disk):
    fail_disk_under_server(disk, 40, Random(SEED))


def test_kills(tmp_path):
    assert kill_under_load(tmp_path, 12, Random(SEED))["rounds"] >= 4


@pytest.mark.parametrize("backend", BACKENDS)
def test_spoilt_requests(backend, tmp_path, s3, postgres):
    with network(backend, tmp_path, s3, postgres) as running:
        for name in "transaction", "expiry":
            assert running.sweep(name, Random(SEED), limit=4).total() == 4


def test_damaged_files(warehouse):
    counts = damage_files(warehouse, Random(SEED), flips=4, limit=2)
    assert len(counts) == 7, counts


def test_what_a_killed_query_spilled_is_removed(sql, warehouse):
    query = "SELECT count(DISTINCT (a, b)) FROM UNNEST(sequence(1, 9999)) s (a), UNNEST(sequence(1, 9999)) t (b)"
    with subprocess.Popen([PROGRAM, "--memory-limit", "100MB", "--execute", query]) as spilling:
        while not (spilled := list(warehouse.glob(".spill-*/"))):
            assert spilling.poll() is None
            time.sleep(0.01)
        spilling.send_signal(signal.SIGSTOP)
        sql("SELECT 1")
        was_spared = spilled[0].exists()
        spilling.kill()
    assert was_spared
    sql("SELECT 1")
    assert not spilled[0].exists()
