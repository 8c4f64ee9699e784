"""The least that any commit must do: write the table's metadata file anew, and sync it."""

import os
import uuid

from bench.contest.engines import Engine, Lake, Work
from bench.contest.tasks import Task


class Disk(Engine):
    def version(self) -> str:
        return ""

    def attach(self, lake: Lake) -> None:
        self.lake = lake

    def prepare(self, task: Task) -> Work:
        (table,) = self.lake.tables.values()
        content = table.metadata_file.read_bytes()

        def write() -> None:
            with table.metadata_file.with_name(str(uuid.uuid4())).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

        return write
