"""Every fault at every call of every kind of write, and 1,000 kills. $VARVE_SEED picks what is left to chance."""

import os
from collections import Counter, defaultdict
from random import Random

import pytest
from faults.damage import damage_files
from faults.faulty_disk import FaultyDisk
from faults.kills import fail_disk_under_server, kill_under_load
from faults.network import BACKENDS, REMOTE_WRITES, network
from faults.sweeps import Sweep
from faults.writes import WRITES

from bench.stores import postgres_server, s3_server


@pytest.fixture
def random(request):
    return Random(f"{os.environ.get('VARVE_SEED', 0)} {request.node.name}")


@pytest.fixture(scope="module")
def totals(request):
    """The counts that docs/guarantees.md gives, which are printed at the end."""
    counts = defaultdict(Counter)
    yield counts
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        for subject, count in counts.items():
            print(f"\n{subject}: {dict(count)}")


@pytest.fixture(scope="module")
def stores():
    with s3_server() as s3, postgres_server() as postgres:
        yield s3, postgres


@pytest.fixture
def disk():
    with FaultyDisk() as faulty:
        yield faulty


@pytest.mark.parametrize("name", WRITES)
def test_failed_calls_and_power_cuts(disk, name, random, totals):
    sweep = Sweep(disk, WRITES[name], random)
    totals["disk"]["power cuts"] += sweep.cut_power(sweep.clean.events, chances=2)
    totals["disk"] += sweep.fail_calls(whole_process=name == "insert")


def test_a_server_outlives_its_disks_failures(disk, random, totals):
    totals["server's disk"] += fail_disk_under_server(disk, 500, random)


def test_kills(tmp_path, random, totals):
    totals["kills"] += kill_under_load(tmp_path, 1000, random)


@pytest.mark.parametrize("name", REMOTE_WRITES)
@pytest.mark.parametrize("backend", BACKENDS)
def test_spoilt_requests(backend, name, tmp_path, stores, random, totals):
    with network(backend, tmp_path, *stores) as running:
        totals[backend] += running.sweep(name, random)


def test_damaged_files(tmp_path, random, totals):
    totals["damage"] += damage_files(tmp_path / "lake", random, flips=20)
