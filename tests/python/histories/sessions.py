"""Sessions in shells and in servers, which give results and errors alike."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from model.session import RefusedError, Session

from bench.server import Server
from bench.varve import Shell
from histories.checker import Transaction

NO_RETENTION = "; ".join(
    f"SET SESSION iceberg.{name}_min_retention = '0s'" for name in ("expire_snapshots", "remove_orphan_files")
)


class ShellSession:
    """A shell ends at its first error, and the next statement starts another."""

    in_transaction = False

    def __init__(self, warehouse: Path) -> None:
        self.warehouse = warehouse
        self.shell: Shell | None = None

    def rows(self, sql: str) -> list[Any]:
        if not self.shell:
            self.shell = Shell(self.warehouse)
            self.shell.run(NO_RETENTION)
        try:
            lines = self.shell.run(sql)
        except RuntimeError as error:
            self.close()
            raise RefusedError("shell", str(error)) from None
        counts = [(int(found[1]),) for line in lines if (found := re.fullmatch(r"[A-Z ]+: (\d+) rows?\n", line))]
        return counts or [tuple(json.loads(line).values()) for line in lines if line.startswith("{")]

    def close(self) -> None:
        if self.shell:
            self.shell.__exit__()
        self.shell = None


AnySession = Session | ShellSession


@contextmanager
def open_sessions(warehouse: Path, servers: int, each: int, shells: int) -> Iterator[list[AnySession]]:
    with ExitStack() as stack:
        ports = [stack.enter_context(Server(warehouse)).port for _ in range(servers)]
        remote = [Session(port, "", []) for port in ports for _ in range(each)]
        local = [ShellSession(warehouse) for _ in range(shells)]
        for close in [*(session.connection.close for session in remote), *(session.close for session in local)]:
            stack.callback(close)
        yield [*remote, *local]


def perform(session: AnySession, transaction: Transaction) -> None:
    """Runs it, and records in it what came of that."""
    transaction.began = time.monotonic()
    try:
        if transaction.is_explicit:
            session.rows("START TRANSACTION")
        for step in transaction.steps:
            step.seen = session.rows(step.sql)
        if transaction.is_explicit:
            session.rows("COMMIT")
    except RefusedError as error:
        transaction.error = str(error)
        if session.in_transaction:
            with suppress(RefusedError):
                session.rows("ROLLBACK")
    transaction.ended = time.monotonic()
