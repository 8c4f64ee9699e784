"""Runs the program with tests/support/faulty_disk.cpp preloaded."""

import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Self

from bench.varve import PROGRAM
from faults.disk import Event

PLAN = struct.Struct("qq")
MEMORY = Path("/dev/shm")


class Kind(IntEnum):
    NONE = 0
    ERROR_ONCE = 1
    ERRORS_FROM_THEN = 2
    FULL_DISK = 3
    SHORT_TRANSFER = 4


@dataclass
class Run:
    status: int
    messages: str
    # Each line that the program printed is among them too, as an event "said" with the text for a path.
    events: list[Event]


class FaultyDisk:
    """An empty folder, in memory if possible, for nothing here relies on real syncs."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="varve-", dir=MEMORY if os.access(MEMORY, os.W_OK) else None)
        self.root = Path(self._scratch.name).resolve() / "disk"
        self.root.mkdir()
        self.warehouse = self.root / "home/lake"
        self._plan = self.root.with_name("plan").open("w+b", buffering=0)
        self.plan(Kind.NONE)
        self.environment = {
            "LD_PRELOAD": str(PROGRAM.with_name("libfaulty_disk.so").resolve(strict=True)),
            "FAULTY_DISK": str(self.root),
            "FAULTY_PLAN": self._plan.name,
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._plan.close()
        self._scratch.cleanup()

    def plan(self, kind: Kind, call: int = 0) -> None:
        """From now, counts the calls to which `kind` can happen. The first is 1."""
        os.pwrite(self._plan.fileno(), PLAN.pack(kind, call), 0)

    def calls_left(self) -> int:
        """Before the fault. It is zero or less once that has struck."""
        return int(PLAN.unpack(os.pread(self._plan.fileno(), PLAN.size, 0))[1])

    def run(self, *arguments: str) -> Run:
        command = [str(PROGRAM), "--warehouse", str(self.warehouse), *arguments]
        environment = os.environ | self.environment | {"FAULTY_TRACE": "1"}
        # Unlike a pipe, a file takes a long line whole.
        with self.root.with_name("trace").open("a+") as trace:
            trace.truncate(0)
            status = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=trace, env=environment).returncode
            trace.seek(0)
            events = [self._event(line.rstrip("\n")) for line in trace]
        # What is done to a file that has lost its name does not matter.
        events = [event for event in events if not event.path.endswith(" (deleted)")]
        return Run(status, "\n".join(event.path for event in events if event.name == "said"), events)

    def _event(self, line: str) -> Event:
        if not line.startswith("@disk "):
            return Event("said", line)
        _, name, path, number, data = line.split(" ")
        start = len(bytes(self.root)) + 1
        content = bytes.fromhex(data)[start if name == "rename" else 0 :]
        return Event(name, bytes.fromhex(path)[start:].decode(), int(number), content)
