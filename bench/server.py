"""A `varve serve` process on a free port of this machine."""

import subprocess
import time
from pathlib import Path
from typing import Any, Self

import trino

from bench.varve import PROGRAM, Row

LOOPBACK = "127.0.0.1"


class Client:
    """One session of Trino's Python client, which gives values as the protocol encodes them."""

    def __init__(self, port: int, **options: Any) -> None:
        defaults: dict[str, Any] = {"user": "admin", "catalog": "iceberg", "schema": "default", "timezone": "UTC"}
        self.connection = trino.dbapi.Connection(LOOPBACK, port, legacy_primitive_types=True, **defaults | options)

    def rows(self, sql: str) -> list[Row]:
        return [tuple(row) for row in self.connection.cursor().execute(sql).fetchall()]

    def value(self, sql: str) -> Any:
        ((value,),) = self.rows(sql)
        return value


class Server:
    def __init__(self, warehouse: Path, *arguments: str) -> None:
        self.log = warehouse.with_name(warehouse.name + ".log")
        with self.log.open("w") as log:
            command = [str(PROGRAM), "serve", "--warehouse", str(warehouse), "--port", "0", *arguments]
            self.process = subprocess.Popen(command, stderr=log)
        while not (text := self.log.read_text()).startswith("Serving on ") or "\n" not in text:
            if self.process.poll() is not None:
                raise RuntimeError(f"varve serve ended:\n{self.log.read_text()}")
            time.sleep(0.01)
        self.url = text.splitlines()[0].removeprefix("Serving on ")
        self.port = int(self.url.rsplit(":", 1)[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.process.terminate()
        if self.process.wait(timeout=60) != 0:
            raise RuntimeError(
                f"varve serve ended with status {self.process.returncode}:\n{self.log.read_text()[-2000:]}"
            )

    def client(self, **options: Any) -> Client:
        return Client(self.port, **options)
