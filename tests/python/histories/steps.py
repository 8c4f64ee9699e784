"""Statements, each with what it does when it runs alone."""

from collections.abc import Callable, Iterable
from typing import Any

from histories.checker import Row, State, Step

SIDE = "a@side"
# In a state: the rows from which `a` and its branch last parted.
BASE = "base"
MODULUS = 1_000_003
# New keys are this far apart.
KEY_STEP = 11


def put(state: State, table: str, rows: Iterable[Row]) -> None:
    state[table] = tuple(sorted(rows))


def condition(partition: int | None) -> str:
    return "true" if partition is None else f"p = {partition}"


def total(state: State, table: str, partition: int | None) -> int:
    return sum(value for _, p, value in state[table] if partition in (None, p)) % MODULUS


def total_sql(table: str, partition: int | None) -> str:
    return f"(SELECT coalesce(sum(v), 0) % {MODULUS} FROM {table} WHERE {condition(partition)})"


def query(tables: list[str], partition: int | None = None) -> Step:
    sql = "SELECT " + ", ".join(f"{total_sql(table, partition)} AS c{i}" for i, table in enumerate(tables))
    return Step(sql, lambda state: [tuple(total(state, table, partition) for table in tables)], changes_rows=False)


def append(table: str, row: Row) -> Step:
    def model(state: State) -> list[Any]:
        put(state, table, [*state[table], row])
        return [(1,)]

    return Step(f"INSERT INTO {table} VALUES {row}", model)


def load(table: str, row: Row, sources: list[str], work: int = 0) -> Step:
    """Inserts the row under some keys from its own on, with the totals of the sources added to its value.

    Its count of rows hints at what it read, which spares the checker most wrong orders. `work` makes it take longer.
    """

    def model(state: State) -> list[Any]:
        value = row[2] + sum(total(state, source, None) for source in sources)
        rows = [(row[0] + i, row[1], value) for i in range(1 + value % KEY_STEP)]
        put(state, table, [*state[table], *rows])
        return [(len(rows),)]

    value = " + ".join([str(row[2]), *(total_sql(source, None) for source in sources)])
    if work:
        pairs = f"UNNEST(sequence(1, {work})) x (i), UNNEST(sequence(1, 1000)) y (j)"
        value += f" + (SELECT count_if(i * j < 0) FROM {pairs})"
    offsets = f"UNNEST(sequence(0, {KEY_STEP - 1})) u (i) WHERE i <= v % {KEY_STEP}"
    sql = f"INSERT INTO {table} SELECT {row[0]} + CAST(i AS int), {row[1]}, v FROM (SELECT {value}) s (v), {offsets}"
    return Step(sql, model)


def change(table: str, picks: Callable[[Row], bool], amount: int | None) -> Callable[[State], list[Any]]:
    """Adds to the value of the rows picked or, with no amount, deletes them."""

    def model(state: State) -> list[Any]:
        picked = [row for row in state[table] if picks(row)]
        changed = [] if amount is None else [(key, p, value + amount) for key, p, value in picked]
        put(state, table, [*(row for row in state[table] if not picks(row)), *changed])
        return [(len(picked),)]

    return model


def add(table: str, key: int, amount: int) -> Step:
    return Step(
        f"UPDATE {table} SET v = v + {amount} WHERE k = {key}", change(table, lambda row: row[0] == key, amount)
    )


def add_to_partition(table: str, partition: int, amount: int) -> Step:
    sql = f"UPDATE {table} SET v = v + {amount} WHERE p = {partition}"
    return Step(sql, change(table, lambda row: row[1] == partition, amount))


def delete(table: str, partition: int, least_key: int) -> Step:
    sql = f"DELETE FROM {table} WHERE p = {partition} AND k >= {least_key}"
    return Step(sql, change(table, lambda row: row[1] == partition and row[0] >= least_key, None))


def upsert(table: str, row: Row, source: str | None = None) -> Step:
    """Matches by key alone, so it must see the key in whichever partition another writer puts it."""

    def model(state: State) -> list[Any]:
        amount = row[2] + (total(state, source, None) if source else 0)
        if change(table, lambda other: other[0] == row[0], amount)(state) == [(0,)]:
            put(state, table, [*state[table], (*row[:2], amount)])
        return [(1,)]

    value = f"{row[2]} + {total_sql(source, None)}" if source else row[2]
    sql = (
        f"MERGE INTO {table} t USING (SELECT {row[0]}, {row[1]}, {value}) s (k, p, v) ON t.k = s.k "
        "WHEN MATCHED THEN UPDATE SET v = t.v + s.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.p, s.v)"
    )
    return Step(sql, model)


def merge(into_main: bool) -> Step:
    source, target = (SIDE, "a") if into_main else ("a", SIDE)

    def model(state: State) -> None:
        changed = {key for key, _, _ in set(state[source]) ^ set(state[BASE])}
        kept = [row for row in state[target] if row[0] not in changed]
        put(state, target, [*kept, *(row for row in state[source] if row[0] in changed)])
        state[BASE] = state[source]

    names = "'side' INTO 'main'" if into_main else "'main' INTO 'side'"
    return Step(f"ALTER TABLE a MERGE BRANCH {names} KEY (k) ON CONFLICT KEEP SOURCE", model)


def restore(sql: str, tables: list[str], earlier: State) -> Step:
    """A rollback to a state in which `a` and its branch were the same."""

    def model(state: State) -> None:
        state.update({name: earlier[name] for name in [*tables, *[BASE] * ("a" in tables)]})

    return Step(sql, model)


def reset_branch() -> Step:
    return Step(
        "ALTER TABLE a CREATE OR REPLACE BRANCH 'side'",
        lambda state: state.update({SIDE: state["a"], BASE: state["a"]}),
    )


def maintain(table: str, procedure: str) -> Step:
    return Step(f"ALTER TABLE {table} EXECUTE {procedure}", lambda state: None, changes_rows=False)
