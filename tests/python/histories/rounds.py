"""Draws rounds of concurrent transactions, runs them, and checks each round's history."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

from histories import steps
from histories.checker import History, Row, State, Transaction, serial_order
from histories.sessions import AnySession, perform
from histories.steps import BASE, SIDE

TABLES = ["a", "b", "c"]
BRANCHES = [*TABLES, SIDE]
PARTITIONS = ACCOUNTS = 3
TRANSACTIONS_PER_SESSION = 2
ROUNDS_PER_SEED = 10

# Each kind of transaction, with "committed" or "refused".
Tally = Counter[tuple[str, str]]


def create_tables(session: AnySession, properties: str = "") -> None:
    """Each has another way of changing rows. Account `k` is in partition `k`."""
    ways = ["format_version = 2", "format_version = 3", """"write.update.mode" = 'copy-on-write'"""]
    accounts = ", ".join(f"({k}, {k}, BIGINT '1000000000')" for k in range(ACCOUNTS))
    for table, way in zip(TABLES, ways, strict=True):
        settings = ", ".join(filter(None, ["partitioning = ARRAY['p']", way, properties]))
        session.rows(f"CREATE TABLE {table} (k, p, v) WITH ({settings}) AS VALUES {accounts}")
    session.rows("ALTER TABLE a CREATE BRANCH 'side'")


def read_state(session: AnySession) -> State:
    rows = session.rows(" UNION ALL ".join(f"SELECT '{name}' AS name, * FROM {name}" for name in BRANCHES))
    return {name: tuple(sorted(row[1:] for row in rows if row[0] == name)) for name in BRANCHES}


class Round:
    """It dwells on a few kinds of transaction, so that they meet."""

    def __init__(self, random: Random, keys: "count[int]", session: AnySession) -> None:
        self.random, self.keys = random, keys
        self.new_key = next(keys)
        session.rows("ALTER TABLE a CREATE OR REPLACE BRANCH 'side'")
        session.rows("ALTER SCHEMA default CREATE OR REPLACE TAG 'start'")
        self.before = read_state(session)
        self.before[BASE] = self.before["a"]
        self.kinds = [self.query, *random.sample(self.all_kinds(), random.randint(2, 5))]
        self.branches = random.sample(BRANCHES, random.randint(2, len(BRANCHES)))

    def all_kinds(self) -> list[Callable[[], Transaction]]:
        changes = [self.append, self.load, self.transfer, self.upsert, self.update, self.delete, self.check_and_set]
        upkeep = [self.compact, self.expire, self.remove_orphans, self.rollback, self.reset_branch]
        return [*changes, self.append, self.load, self.load, self.merge, self.merge, self.long_query, *upkeep]

    def draw(self) -> Transaction:
        return self.random.choice(self.kinds)()

    def branch(self) -> str:
        return self.random.choice(self.branches)

    def table(self) -> str:
        return self.branch().partition("@")[0]

    def partition(self) -> int:
        return self.random.randrange(PARTITIONS)

    def amount(self) -> int:
        return self.random.randrange(1, steps.MODULUS)

    def row(self, key: int) -> Row:
        return key, self.partition(), self.amount()

    def query(self) -> Transaction:
        step = steps.query(self.random.sample(self.branches, self.random.randint(1, len(self.branches))))
        return Transaction("query", [step], may_fail_with=())

    def long_query(self) -> Transaction:
        return Transaction("read-only transaction", [steps.query([self.branch()]) for _ in range(3)], True)

    def append(self) -> Transaction:
        is_explicit = self.random.random() < 0.3
        appends = [steps.append(self.branch(), self.row(next(self.keys))) for _ in range(1 + is_explicit)]
        return Transaction("append", appends, is_explicit, may_fail_with=())

    def load(self) -> Transaction:
        target, *sources = self.random.sample(self.branches, self.random.randint(2, len(self.branches)))
        if self.random.random() < 0.2:
            return Transaction("load", [steps.upsert(target, self.row(self.new_key), sources[0])], is_load=True)
        step = steps.load(target, self.row(next(self.keys)), sources[:2], self.random.choice([0, 0, 500]))
        return Transaction("load", [step], is_load=True, may_fail_with=())

    def transfer(self) -> Transaction:
        amount, ends = self.amount(), self.random.sample(self.branches, 2)
        legs = [
            steps.add(end, self.random.randrange(ACCOUNTS), sign * amount)
            for end, sign in zip(ends, (-1, 1), strict=True)
        ]
        return Transaction("transfer", legs, True)

    def check_and_set(self) -> Transaction:
        look = steps.query([self.branch()], self.partition())
        return Transaction(
            "check and set", [look, steps.add_to_partition(self.branch(), self.partition(), self.amount())], True
        )

    def upsert(self) -> Transaction:
        return Transaction("upsert", [steps.upsert(self.branch(), self.row(self.new_key))])

    def update(self) -> Transaction:
        return Transaction("update", [steps.add_to_partition(self.branch(), self.partition(), self.amount())])

    def delete(self) -> Transaction:
        return Transaction("delete", [steps.delete(self.branch(), self.partition(), ACCOUNTS)])

    def merge(self) -> Transaction:
        step = steps.merge(self.random.random() < 0.6)
        return Transaction("merge", [step], is_load=True, may_fail_with=("TRANSACTION_CONFLICT", "have expired"))

    def rollback(self) -> Transaction:
        table = self.table()
        if self.random.random() < 0.5:
            step = steps.restore("ALTER SCHEMA default ROLLBACK TO TAG 'start'", TABLES, self.before)
        else:
            step = steps.restore(
                f"ALTER TABLE {table} EXECUTE set_current_snapshot(ref => 'start')", [table], self.before
            )
        return Transaction("rollback", [step], may_fail_with=())

    def reset_branch(self) -> Transaction:
        return Transaction("replace branch", [steps.reset_branch()], may_fail_with=())

    def compact(self) -> Transaction:
        return Transaction("compaction", [steps.maintain(self.branch(), "optimize")])

    def expire(self) -> Transaction:
        return Transaction("expiry", [steps.maintain(self.table(), "expire_snapshots('0s')")], may_fail_with=())

    def remove_orphans(self) -> Transaction:
        step = steps.maintain(self.table(), "remove_orphan_files('0s')")
        return Transaction("orphan removal", [step], may_fail_with=())


def record(sessions: list[AnySession], before: State, work: list[list[Transaction]]) -> History:
    """Each session runs its list, all at once."""

    def run(session: AnySession, transactions: list[Transaction]) -> None:
        for transaction in transactions:
            perform(session, transaction)

    with ThreadPoolExecutor(len(work)) as pool:
        list(pool.map(run, sessions, work))
    return History(before, [each for transactions in work for each in transactions], read_state(sessions[0]))


def play(sessions: list[AnySession], seeds: Iterable[int]) -> Tally:
    """A seed fixes the statements of its rounds, but not how they interleave."""
    tally: Tally = Counter()
    first = sessions[0]
    for seed in seeds:
        random, keys = Random(seed), count(ACCOUNTS, steps.KEY_STEP)
        create_tables(first)
        for _ in range(ROUNDS_PER_SEED):
            round = Round(random, keys, first)
            work = [[round.draw() for _ in range(TRANSACTIONS_PER_SESSION)] for _ in sessions]
            history = record(sessions, round.before, work)
            for each in history.transactions:
                is_allowed = not each.error or any(text in each.error for text in each.may_fail_with)
                assert is_allowed, f"Seed {seed}: {each.error}\n{history}"
                tally[each.kind, "refused" if each.error else "committed"] += 1
            assert serial_order(history) is not None, f"Seed {seed} has no serial order:\n{history}"
        for table in TABLES:
            first.rows(f"CALL system.verify_table('default', '{table}')")
            first.rows(f"DROP TABLE {table} PURGE")
    return tally


def report(tally: Tally) -> str:
    kinds = sorted({kind for kind, _ in tally})
    lines = [f"{kind:24} {tally[kind, 'committed']:7} committed {tally[kind, 'refused']:6} refused" for kind in kinds]
    return "\n".join([*lines, f"{tally.total()} transactions"])
