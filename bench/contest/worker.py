"""The process of one engine: python -m bench.contest.worker MODULE:CLASS SOCKET SCRATCH

It answers each request with a value or an EngineError. It imports little, since its start is timed.
"""

import importlib
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from bench.contest.answers import Answer, to_answer
from bench.contest.engines import Engine
from bench.contest.errors import EngineError, OutOfTime
from bench.contest.tasks import Task


def run(engine: Engine, task: Task, limit: float) -> tuple[float, Answer | None]:
    work = engine.prepare(task)
    alarm = threading.Timer(limit, engine.cancel)
    alarm.start()
    start = time.perf_counter()
    try:
        rows = work()
    except Exception:
        if time.perf_counter() - start < limit * 0.99:
            raise
        raise OutOfTime from None
    finally:
        seconds = time.perf_counter() - start
        alarm.cancel()
    # A canceled statement may end with no error, and some of its rows.
    if seconds >= limit * 0.99:
        raise OutOfTime
    return seconds, None if rows is None else to_answer(rows)


def serve(engine: Engine, referee: Connection) -> None:
    while True:
        method, *arguments = referee.recv()
        try:
            reply = run(engine, *arguments) if method == "run" else getattr(engine, method)(*arguments)
        except OutOfTime as error:
            reply = error
        except Exception as error:
            traceback.print_exc()
            reply = EngineError.of(error)
        referee.send(reply)


def main(adapter: str, socket: str, scratch: str) -> None:
    # If the machine runs out of memory, the kernel ends this process and not the referee.
    Path("/proc/self/oom_score_adj").write_text("1000")
    module, name = adapter.split(":")
    with ExitStack() as resources, suppress(EOFError):
        engine = getattr(importlib.import_module(f"bench.contest.engines.{module}"), name)(Path(scratch), resources)
        serve(engine, Connection(int(socket)))


if __name__ == "__main__":
    main(*sys.argv[1:])
