"""Kills shells and a server while they write, and fails the disk under a server that goes on running."""

import re
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest
import requests
import trino

from bench.server import Server
from bench.varve import PROGRAM, Shell
from faults.faulty_disk import FaultyDisk, Kind
from faults.ledger import SETUP, TABLES, VERIFY, Rows, next_step, read_ledger, run_on_server
from faults.sweeps import FAULTS, noting
from faults.writes import NO_RETENTION

SHELLS = 2
STEPS_IN_A_SCRIPT = 100
ROUNDS_IN_A_WAREHOUSE = 20
LONGEST_LIFE_SECONDS = 0.04
# Compaction and expiry run beside the other writers.
LOST_RACE = re.compile("TRANSACTION_CONFLICT|dropped or renamed|Snapshot .* does not exist")
REFUSALS = (trino.exceptions.Error, trino.exceptions.HttpError)


@dataclass
class Life:
    was_killed: bool
    acknowledged: int
    # What the writer's rows may now be.
    allowed: list[Rows]


def kill_shell(warehouse: Path, writer: int, rows: Rows, random: Random) -> Life:
    states, script = [rows], []
    for _ in range(STEPS_IN_A_SCRIPT):
        step = next_step(writer, states[-1], random)
        states.append(step.rows)
        # The status line of USE shows that the step has been acknowledged.
        script.append(f"{step.script}; USE default")
    command = [str(PROGRAM), "--warehouse", str(warehouse), "--execute", ";\n".join(script)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as shell:
        assert shell.stderr
        # Some are killed while they open the warehouse.
        lines = [shell.stderr.readline()] if random.random() < 0.9 else []
        time.sleep(random.uniform(0, LONGEST_LIFE_SECONDS))
        shell.kill()
        lines += shell.stderr.readlines()
    done = lines.count("USE\n")
    was_killed = shell.returncode == -signal.SIGKILL
    errors = [line for line in lines if line.startswith("Error")]
    assert all(LOST_RACE.search(error) for error in errors), errors
    assert was_killed or shell.returncode == bool(errors), lines
    return Life(was_killed, done, states[done : done + (1 if errors else 2)])


def kill_server(server: Server, writer: int, rows: Rows, random: Random) -> Life:
    killer = threading.Timer(random.uniform(0, 2 * LONGEST_LIFE_SECONDS), server.process.kill)
    killer.start()
    done = 0
    try:
        while True:
            step = next_step(writer, rows, random)
            try:
                run_on_server(server, step)
                rows, done = step.rows, done + 1
            except (*REFUSALS, requests.RequestException) as error:
                if LOST_RACE.search(str(error)):
                    continue
                # The server itself has refused.
                if re.search(r"type=\w+, name=", str(error)):
                    raise
                return Life(True, done, [rows, step.rows])
    finally:
        killer.join()
        assert server.process.wait() == -signal.SIGKILL, server.log.read_text()


def kill_under_load(folder: Path, kills: int, random: Random) -> Counter[str]:
    """In each round, shells and a server write together until each has been killed. A new shell then checks."""
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(SHELLS + 1) as pool:
        while counts["shells"] + counts["servers"] < kills:
            warehouse = folder / f"lake{counts['rounds']}"
            with Shell(warehouse) as shell:
                shell.run(SETUP)
                ledger = read_ledger(shell.rows)
            for _ in range(min(ROUNDS_IN_A_WAREHOUSE, -(-kills // (SHELLS + 1)))):
                server = Server(warehouse)
                seeds = [Random(random.random()) for _ in range(SHELLS + 1)]
                running = [pool.submit(kill_shell, warehouse, n, ledger[n], seeds[n]) for n in range(SHELLS)]
                running.append(pool.submit(kill_server, server, SHELLS, ledger[SHELLS], seeds[SHELLS]))
                lives = [life.result() for life in running]
                with Shell(warehouse) as shell:
                    ledger = read_ledger(shell.rows)
                    if random.random() < 0.2:
                        removals = (f"ALTER TABLE {name} EXECUTE remove_orphan_files('0s')" for name in TABLES)
                        shell.run("; ".join([NO_RETENTION, *removals]))
                    shell.run("; ".join(VERIFY))
                for writer, life in enumerate(lives):
                    assert ledger[writer] in life.allowed, f"writer {writer} in {warehouse}"
                    counts["servers" if writer == SHELLS else "shells"] += life.was_killed
                    counts["acknowledged"] += life.acknowledged
                    counts["made but not acknowledged"] += ledger[writer] != life.allowed[0]
                counts["rounds"] += 1
    return counts


def fail_disk_under_server(disk: FaultyDisk, steps: int, random: Random) -> Counter[str]:
    """Once the disk works again, so must the same process, and a new one must see what it did."""
    counts: Counter[str] = Counter()
    with Shell(disk.warehouse) as shell:
        shell.run(SETUP)
    with pytest.MonkeyPatch.context() as environment:
        for name, value in disk.environment.items():
            environment.setenv(name, value)
        # Its log is beside the warehouse, and must not fail with it.
        environment.setenv("FAULTY_DISK", str(disk.warehouse))
        server = Server(disk.warehouse)
    rows: Rows = frozenset()
    with server:
        while counts.total() < steps:
            step, kind = next_step(0, rows, random), random.choice(FAULTS)
            disk.plan(kind, call := random.randint(1, 60 if kind <= Kind.ERRORS_FROM_THEN else 20))
            try:
                run_on_server(server, step)
                allowed, message = [step.rows], ""
            except REFUSALS as error:
                message = str(error)
                allowed = [rows, step.rows] if "may or may not" in message else [rows]
            counts[kind.name] += disk.calls_left() <= 0
            disk.plan(Kind.NONE)
            with noting(f"{kind.name} at call {call} of {step.script}: {message}"):
                assert "INTERNAL_ERROR" not in message
                rows = read_ledger(server.client().rows)[0]
                assert rows in allowed
    with Shell(disk.warehouse) as shell:
        assert read_ledger(shell.rows)[0] == rows
        shell.run("; ".join(VERIFY))
    return counts
