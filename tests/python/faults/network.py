"""Spoils each request of a write to S3, PostgreSQL or a REST catalog in turn."""

import itertools
import struct
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from relays import PostgresRelay

from bench import catalogs
from bench.proxy import Fault, Proxy, reply
from bench.server import LOOPBACK, Server
from bench.stores import S3, Postgres
from bench.varve import PROGRAM, Shell
from faults.sweeps import noting, some
from faults.writes import SUCCEEDED, WRITES, Outcomes, State, Write, observe_schema

BACKENDS = ["s3", "postgres", "rest"]
# The others differ from these only in what they write into files, or concern the warehouse alone.
REMOTE_WRITES = [
    *["update_v2", "merge_v3_copying", "branch_merge", "transaction", "rollback", "compaction", "expiry"],
    *["orphan_removal", "create_table_as", "add_column", "rename", "drop_and_purge", "replace_view"],
]
SHUTTING_DOWN = b"SFATAL\0C57P01\0Mthe server is shutting down\0\0"


@dataclass(frozen=True)
class Mishap:
    name: str
    # What happens to the chosen request.
    fault: Fault | bytes | None
    # Whether all later requests are lost too.
    is_lasting: bool = False


def mishaps(backend: str) -> list[Mishap]:
    refusal = b"E" + struct.pack("!i", len(SHUTTING_DOWN) + 4) + SHUTTING_DOWN if backend == "postgres" else reply(503)
    return [
        *(Mishap(fault.name, fault) for fault in Fault),
        Mishap("REFUSE", refusal),
        Mishap("OUTAGE", Fault.LOSE_REPLY, is_lasting=True),
    ]


@dataclass
class Network:
    """One catalog, which `warehouse` reaches through `relay`, and `witness` directly."""

    backend: str
    warehouse: Path
    relay: Proxy | PostgresRelay
    witness: Shell

    def sweep(self, name: str, random: Random, limit: int | None = None) -> Counter[str]:
        """Gives the number of cases by mishap. With `limit`, there are only so many in all."""
        write = WRITES[name]
        halfway = self._prepare(f"{write.setup}; {write.halfway}")
        before = self._prepare(write.setup)
        status, messages, requests = self._run(write, Mishap("NONE", None), 0)
        assert status == SUCCEEDED, messages
        outcomes = Outcomes(before, self._observe(), halfway, write.admission)
        counts: Counter[str] = Counter()
        is_spent = True
        for mishap, number in some([*itertools.product(mishaps(self.backend), range(1, requests + 1))], random, limit):
            if is_spent:
                self._prepare(write.setup, observe=False)
            with noting(f"{name} on {self.backend}, {mishap.name} at request {number} of {requests}"):
                status, messages, _ = self._run(write, mishap, number)
                found = self._observe()
                outcomes.check(status, messages, found)
                # Every request to S3 may be repeated.
                assert status == SUCCEEDED or mishap.is_lasting or self.backend != "s3", messages
            is_spent = found != before or outcomes.after == before
            counts[mishap.name] += 1
        return counts

    def _prepare(self, setup: str, observe: bool = True) -> State:
        clear = "DROP SCHEMA default CASCADE; CALL system.purge_dropped_tables('0s'); CREATE SCHEMA default"
        self.witness.run(f"{clear}; {setup}")
        return self._observe() if observe else ()

    def _observe(self) -> State:
        return tuple(observe_schema(self.witness, "default"))

    def _run(self, write: Write, mishap: Mishap, number: int) -> tuple[int, str, int]:
        """Gives the exit status, the messages and the number of requests."""
        numbers = itertools.count(1)

        def spoil(_: object) -> Fault | bytes | None:
            this = next(numbers)
            return mishap.fault if this == number else Fault.DROP if this > number and mishap.is_lasting else None

        self.relay.spoil = spoil
        command = [str(PROGRAM), "--warehouse", str(self.warehouse), "--execute", write.sql]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        with self.relay.in_transit:
            return result.returncode, result.stderr, next(numbers) - 1


@contextmanager
def network(backend: str, folder: Path, s3: S3, postgres: Postgres) -> Iterator[Network]:
    with ExitStack() as stack:
        relay: Proxy | PostgresRelay
        if backend == "rest":
            server = stack.enter_context(Server(folder / "served"))
            relay = stack.enter_context(Proxy(server.port))
            direct, relayed = (catalogs.rest(f"http://{LOOPBACK}:{end.port}/iceberg") for end in (server, relay))
        elif backend == "postgres":
            relay = stack.enter_context(PostgresRelay(postgres.port))
            database = postgres.create_database()
            direct, relayed = (
                catalogs.jdbc(replace(postgres, port=end.port), database, str(folder / "tables"))
                for end in (postgres, relay)
            )
        else:
            relay = stack.enter_context(Proxy(s3.port))
            stored = catalogs.jdbc(postgres, postgres.create_database(), f"s3://{s3.create_bucket()}/lake")
            direct, relayed = (
                stored | replace(s3, port=end.port).properties() | {"s3.max-error-retries": "1"} for end in (s3, relay)
            )
        for name, properties in ("witness", direct), ("victim", relayed):
            sql = f"DROP CATALOG iceberg; {catalogs.create_catalog('iceberg', properties)}"
            with Shell(folder / name) as shell:
                shell.run(f"{sql}; CREATE SCHEMA IF NOT EXISTS default")
        yield Network(backend, folder / "victim", relay, stack.enter_context(Shell(folder / "witness")))
