"""Varve's shell, with its defaults."""

import json
import subprocess
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from bench.contest.engines import Lake, SqlEngine, Work
from bench.contest.tasks import Launch, Load, Task
from bench.varve import PROGRAM, Row, Shell, literal


def decode_row(line: str) -> Row:
    """Two columns may have one name."""
    return tuple(value for _, value in json.loads(line, object_pairs_hook=list))


class Varve(SqlEngine):
    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        super().__init__(scratch, resources)
        self._shell: Shell | None = None

    def version(self) -> str:
        return subprocess.check_output([PROGRAM, "--version"], text=True).split()[1]

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        if self._shell:
            self._shell.use(lake.schema)

    def restart(self) -> None:
        self._stop()
        self._start()

    def _stop(self) -> None:
        self._shell = None
        self.resources.close()

    def _start(self) -> None:
        limit = ["--memory-limit", self.lake.memory_limit] if self.lake.memory_limit else []
        self._shell = self.resources.enter_context(Shell(self.lake.warehouse, *limit, schema=self.lake.schema))

    def execute(self, sql: str) -> Iterable[Row]:
        assert self._shell
        return (decode_row(line) for line in self._shell.run(sql) if line.startswith("{"))

    def prepare(self, task: Task) -> Work:
        if not isinstance(task, Launch):
            return super().prepare(task)
        self._stop()

        def launch() -> Iterable[Row]:
            self._start()
            return self.execute(self.sql(task.scan))

        return launch

    def file_rows(self, load: Load) -> str:
        if load.is_csv:
            return f"SELECT {self.typed_columns(load.table)} FROM read_csv({literal(load.file)})"
        return f"SELECT * FROM read_parquet({literal(load.file)})"
