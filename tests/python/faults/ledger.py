"""An endless mix of writes whose effect is known, for writers that share two tables."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from trino.transaction import IsolationLevel

from bench.server import Server
from bench.varve import Row
from faults.writes import NO_RETENTION

TABLES = {"a": 2, "b": 3}
SETUP = "; ".join(
    f"CREATE TABLE {name} (writer int, id int, n int) WITH (partitioning = ARRAY['writer'], format_version = {version})"
    for name, version in TABLES.items()
)
VERIFY = [f"CALL system.verify_table('default', '{name}')" for name in TABLES]

# One writer's rows, as (table, id, n).
Rows = frozenset[tuple[str, int, int]]


@dataclass(frozen=True)
class Step:
    # Only its last statement changes the rows of main.
    sql: str
    rows: Rows
    is_transaction: bool = False

    @property
    def script(self) -> str:
        return f"START TRANSACTION; {self.sql}; COMMIT" if self.is_transaction else self.sql


def next_step(writer: int, rows: Rows, random: Random) -> Step:
    table = random.choice(list(TABLES))
    new = max((id for _, id, _ in rows), default=0) + 1
    mine, values = f"writer = {writer}", f"VALUES ({writer}, {new}, 0)"
    added = rows | {(table, new, 0)}
    raised = frozenset((name, id, n + (name == table)) for name, id, n in rows)
    branch = f"w{writer}"
    return random.choice(
        [
            Step(f"INSERT INTO {table} {values}", added),
            Step(f"UPDATE {table} SET n = n + 1 WHERE {mine}", raised),
            Step(
                f"DELETE FROM {table} WHERE {mine} AND id < {new - 3}",
                frozenset(row for row in rows if row[0] != table or row[1] >= new - 3),
            ),
            Step(
                f"MERGE INTO {table} t USING (SELECT id FROM {table} WHERE {mine} UNION ALL VALUES {new}) s "
                f"ON t.{mine} AND t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 "
                f"WHEN NOT MATCHED THEN INSERT {values}",
                raised | {(table, new, 0)},
            ),
            Step(f"INSERT INTO a {values}; INSERT INTO b {values}", rows | {("a", new, 0), ("b", new, 0)}, True),
            Step(
                f"ALTER TABLE {table} CREATE OR REPLACE BRANCH '{branch}'; INSERT INTO {table}@{branch} {values}; "
                f"ALTER TABLE {table} MERGE BRANCH '{branch}'",
                added,
            ),
            Step(f"ALTER TABLE {table} EXECUTE optimize WHERE {mine}", rows),
            Step(f"{NO_RETENTION}; ALTER TABLE {table} EXECUTE expire_snapshots('0s', 5)", rows),
        ]
    )


def read_ledger(query: Callable[[str], list[Row]]) -> defaultdict[int, Rows]:
    found = query(" UNION ALL ".join(f"SELECT writer, '{name}', id, n FROM {name}" for name in TABLES))
    assert len(found) == len(set(found)), f"a row is there twice: {sorted(found)}"
    ledger: defaultdict[int, Rows] = defaultdict(frozenset)
    for writer, name, id, n in found:
        ledger[writer] |= {(name, id, n)}
    return ledger


def run_on_server(server: Server, step: Step) -> None:
    """Never repeats a request."""
    level = IsolationLevel.SERIALIZABLE if step.is_transaction else IsolationLevel.AUTOCOMMIT
    client = server.client(max_attempts=1, isolation_level=level)
    for statement in step.sql.split("; "):
        client.rows(statement)
    if step.is_transaction:
        client.connection.commit()
