"""Ways to reach a Varve warehouse from Python: through a running shell, and through PyIceberg."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from pyiceberg.catalog.sql import SqlCatalog

PROGRAM = Path(os.environ.get("VARVE", Path(__file__).parent.parent / "build/varve")).resolve()

Row = tuple[Any, ...]


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def local_path(location: str) -> Path:
    return Path(re.sub("^file:(//)?", "", location))


def open_catalog(warehouse: Path) -> "SqlCatalog":
    # This takes most of a second, which would count in the start of every other engine.
    from pyiceberg.catalog.sql import SqlCatalog

    return SqlCatalog("iceberg", uri=f"sqlite:///{warehouse / 'catalog.db'}", warehouse=warehouse.as_uri())


class Shell:
    """One varve process that is given statements through a pipe."""

    def __init__(self, warehouse: Path, *arguments: str, schema: str = "default") -> None:
        self._process = subprocess.Popen(
            [PROGRAM, "--warehouse", warehouse, "--output-format", "JSON", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.pid = self._process.pid
        self.use(schema)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def use(self, schema: str) -> None:
        self._schema = schema
        self.run("")

    def run(self, sql: str) -> list[str]:
        """Runs statements to their end, and returns the lines printed."""
        assert self._process.stdin
        assert self._process.stdout
        # The status line of this last statement marks the end of the output.
        self._process.stdin.write(f"{sql};\nUSE {self._schema};\n")
        self._process.stdin.flush()
        lines: list[str] = []
        for line in self._process.stdout:
            if line == "USE\n":
                return lines
            lines.append(line)
        raise RuntimeError(f"varve ended with status {self._process.wait()}:\n{''.join(lines[-20:])}")

    def rows(self, sql: str) -> list[Row]:
        """A query's rows, with values as the JSON format gives them."""
        return [tuple(json.loads(line).values()) for line in self.run(sql)]
