"""The referee's end of a worker. Whatever befalls the engine comes out as an EngineError."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self

from bench.contest.answers import Answer
from bench.contest.engines import Lake
from bench.contest.entrants import Entrant, Home
from bench.contest.errors import CannotAttach, EngineError, OutOfTime
from bench.contest.tasks import Launch, Task
from bench.memory import memory_share, process_bytes

ROOT = Path(__file__).parents[2]
SETUP_SECONDS = 200
# Beyond a task's limit, for the untimed work around it, and for a JVM to heed a cancellation and spare us its restart.
GRACE_SECONDS = {Home.LIBRARY: 0.5, Home.PROGRAM: 5, Home.JVM: 15}


def environment(packages: str | None) -> dict[str, str]:
    """For a Python that finds this dependency's packages first."""
    paths = [Path(os.environ["VARVE_DEPS"]) / packages, ROOT] if packages else [ROOT]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths)), "AWS_EC2_METADATA_DISABLED": "true"}


class Contestant:
    """Starts its worker when that is first needed, and again after it was lost."""

    def __init__(self, entrant: Entrant, folder: Path) -> None:
        self.entrant = entrant
        self._scratch = folder / entrant.name
        self._log = folder / f"{entrant.name}.log"
        self._worker: subprocess.Popen[bytes] | None = None
        self._lake: Lake | None = None
        self._failed_start: CannotAttach | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def attach(self, lake: Lake) -> None:
        if self._failed_start:
            raise self._failed_start
        if lake is self._lake:
            return
        is_new = not self._worker
        if is_new:
            self._start()
        try:
            self._call(SETUP_SECONDS, "attach", lake)
        except EngineError as error:
            failure = CannotAttach(str(error))
            # Trying again for every job would take hours.
            if is_new and self.entrant.home == Home.JVM:
                self._failed_start = failure
            raise failure from None
        self._lake = lake

    def restart(self) -> None:
        self._call(SETUP_SECONDS, "restart")

    def version(self) -> str:
        return str(self._call(SETUP_SECONDS, "version"))

    def run(self, lake: Lake, task: Task, limit: float = 3600) -> tuple[float, Answer | None]:
        """The seconds that the task took, and its rows if it gives any."""
        if isinstance(task, Launch) and self.entrant.home != Home.PROGRAM and not self.entrant.is_yardstick:
            self.stop()
            start = time.perf_counter()
            _, answer = self.run(lake, task.scan, SETUP_SECONDS)
            return time.perf_counter() - start, answer
        self.attach(lake)
        seconds, answer = self._call(limit + GRACE_SECONDS[self.entrant.home], "run", task, limit)
        return seconds, answer

    def stop(self) -> None:
        if not self._worker:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._worker.pid, signal.SIGKILL)
        self._worker.wait()
        self._socket.close()
        self._worker = self._lake = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    def reset_peak(self) -> None:
        for pid in self._processes():
            with suppress(OSError):
                Path(f"/proc/{pid}/clear_refs").write_text("5")

    def peak_bytes(self) -> int:
        return sum(process_bytes(pid, "VmHWM") for pid in self._processes())

    def _processes(self) -> list[int]:
        """Those in which the engine runs."""
        if not self._worker:
            return []
        if self.entrant.home == Home.LIBRARY:
            return [self._worker.pid]
        found = []
        for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
            with suppress(ProcessLookupError):
                if os.getpgid(pid) == self._worker.pid != pid:
                    found.append(pid)
        return found

    def _start(self) -> None:
        self._scratch.mkdir(exist_ok=True)
        self._socket, theirs = Pipe()
        arguments = [self.entrant.adapter, str(theirs.fileno()), str(self._scratch)]
        with theirs, self._log.open("a") as log:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "bench.contest.worker", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._scratch,
                env=environment(self.entrant.packages) | {"TMPDIR": str(self._scratch)},
                pass_fds=[theirs.fileno()],
                process_group=0,
            )

    def _call(self, seconds: float, *request: object) -> Any:
        try:
            self._socket.send(request)
            self._wait(time.monotonic() + seconds)
            reply = self._socket.recv()
        except (EOFError, OSError):
            self.stop()
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise EngineError.of(RuntimeError(f"its process ended. {last_words}")) from None
        if isinstance(reply, EngineError):
            # A JVM that has run out of memory is gone, though its worker lives.
            if self.entrant.home == Home.JVM and not self.peak_bytes():
                self.stop()
            raise reply
        return reply

    def _wait(self, deadline: float) -> None:
        while not self._socket.poll(max(0, min(0.5, deadline - time.monotonic()))):
            if time.monotonic() >= deadline:
                self.stop()
                raise OutOfTime("no answer in time")
            if (used := sum(process_bytes(pid, "VmRSS") for pid in self._processes())) > memory_share(0.9):
                self.stop()
                raise EngineError(f"out of memory, at {used >> 30} GiB")
