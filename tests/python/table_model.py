"""A table with versions, held in plain lists, beside the same table in Varve. Each step changes both."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from trino.exceptions import TrinoUserError

WORDS = ["", "a", "it's", "ä/%", "long enough to be cut in the bounds 1", "long enough to be cut in the bounds 2"]


@dataclass(frozen=True)
class Column:
    id: int
    name: str
    type: str


@dataclass(frozen=True)
class Version:
    parent: int | None
    columns: tuple[Column, ...]
    rows: list[dict]
    changes_rows: bool


def literal(value):
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


def project(rows, columns):
    return Counter(tuple(row.get(column.id) for column in columns) for row in rows)


class TableModel:
    """Rows map column ids to values. The first column, `k`, is never dropped, and may repeat or be NULL."""

    def __init__(self, client, random):
        self.client, self.random = client, random
        self.numbers = itertools.count(3)
        self.key = Column(0, "k", "integer")
        self.columns = (self.key, Column(1, "c1", "varchar"), Column(2, "c2", "integer"))
        self.partition_sources = set()
        # Dropped columns whose values compaction may have left out of some files, which the model cannot tell.
        self.compacted_away = set()
        self.versions, self.branches, self.tags = {}, {}, {}
        self.script = []
        self.run("SET SESSION iceberg.expire_snapshots_min_retention = '0s'")
        self.run("SET SESSION iceberg.remove_orphan_files_min_retention = '0s'")
        self.run("CREATE TABLE t (k integer, c1 varchar, c2 integer)")
        self.committed("main", [])

    def run(self, sql):
        self.script.append(sql)
        return self.client.rows(sql)

    def run_if_rows_fit(self, sql, ids, columns):
        """A statement that would leave a branch at one of these snapshots, with narrower columns, may be refused."""
        wide = {column.id for id in ids for column in self.versions[id].columns if column.type == "bigint"}
        try:
            self.run(sql)
        except TrinoUserError as error:
            if error.error_name != "NOT_SUPPORTED" or not any(c.id in wide and c.type == "integer" for c in columns):
                raise
            return False
        return True

    def committed(self, branch, rows, changes_rows=True):
        """Records the snapshot that the last statement made on a branch, if it made one."""
        head = self.client.value(f"""SELECT snapshot_id FROM "t$refs" WHERE name = '{branch}'""")
        if head == self.branches.get(branch):
            assert project(rows, self.columns) == project(self.versions[head].rows, self.columns)
            return
        assert head not in self.versions
        self.versions[head] = Version(self.branches.get(branch), self.columns, rows, changes_rows)
        self.branches[branch] = head

    def check(self):
        refs = self.client.rows('SELECT name, type, snapshot_id FROM "t$refs"')
        kinds = {"BRANCH": self.branches, "TAG": self.tags}
        assert set(refs) == {(name, kind, head) for kind, heads in kinds.items() for name, head in heads.items()}
        history = self.client.rows('SELECT snapshot_id, parent_id, is_current_ancestor FROM "t$history"')
        on_main = self.ancestry(self.branches["main"])
        assert sorted(history) == sorted((id, v.parent, id in on_main) for id, v in self.versions.items())

        for id, version in self.versions.items():
            self.check_read(f"t FOR VERSION AS OF {id}", version.rows, version.columns)
        for name, id in self.tags.items():
            self.check_read(f"t FOR VERSION AS OF '{name}'", self.versions[id].rows, self.versions[id].columns)
        for name, id in self.branches.items():
            self.check_read(self.table(name), self.versions[id].rows, self.columns)

    def check_read(self, table, rows, columns):
        assert Counter(self.client.rows(f"SELECT * FROM {table}")) == project(rows, columns), table
        condition, holds = self.condition(columns)
        assert self.client.value(f"SELECT count(*) FROM {table} WHERE {condition}") == sum(map(holds, rows)), condition

    def ancestry(self, id):
        return [id, *self.ancestry(self.versions[id].parent)] if id in self.versions else []

    @staticmethod
    def table(branch):
        return "t" if branch == "main" else f'"t.branch_{branch}"'

    def any_branch(self):
        branch = self.random.choice(["main", *self.branches])
        return branch, self.versions[self.branches[branch]].rows

    def any_snapshot(self):
        return self.random.choice(list(self.versions))

    def value(self, column):
        return self.random.choice(WORDS) if column.type == "varchar" else self.random.randint(-6, 12)

    def new_row(self):
        return {column.id: self.value(column) if self.random.random() < 0.85 else None for column in self.columns}

    def values(self, rows):
        cast = (", ".join(f"CAST({literal(row[c.id])} AS {c.type})" for c in self.columns) for row in rows)
        return "VALUES " + ", ".join(f"ROW({row})" for row in cast)

    def condition(self, columns):
        """A condition in SQL, and as a function of a row."""
        column = self.random.choice(columns)
        name, value, other = column.name, self.value(column), self.value(column)
        choices = [
            ("true", lambda _: True),
            (f"{name} IS NULL", lambda x: x is None),
            (f"{name} = {literal(value)}", lambda x: x == value),
            (f"{name} <> {literal(value)}", lambda x: x not in (None, value)),
            (f"NOT {name} >= {literal(value)}", lambda x: x is not None and x < value),
            (f"{name} IN ({literal(value)}, {literal(other)})", lambda x: x in (value, other)),
            (f"{name} > {literal(value)} OR {name} IS NULL", lambda x: x is None or x > value),
        ]
        if column.type != "varchar":
            choices.append((f"{name} % 3 = 0", lambda x: x is not None and x % 3 == 0))
        sql, holds = self.random.choice(choices)
        return sql, lambda row: holds(row.get(column.id))

    # Changes of rows.

    def insert(self):
        branch, rows = self.any_branch()
        added = [self.new_row() for _ in range(self.random.randint(1, 6))]
        assert self.run(f"INSERT INTO {self.table(branch)} {self.values(added)}") == [(len(added),)]
        self.committed(branch, rows + added)

    def update(self):
        branch, rows = self.any_branch()
        column = self.random.choice(self.columns)
        value = self.new_row()[column.id]
        condition, holds = self.condition(self.columns)
        count = self.run(f"UPDATE {self.table(branch)} SET {column.name} = {literal(value)} WHERE {condition}")
        assert count == [(sum(map(holds, rows)),)]
        # A row that is written again loses the values of dropped columns.
        updated = [
            {c.id: row.get(c.id) for c in self.columns} | {column.id: value} if holds(row) else row for row in rows
        ]
        self.committed(branch, updated)

    def delete(self):
        branch, rows = self.any_branch()
        condition, holds = self.condition(self.columns)
        assert self.run(f"DELETE FROM {self.table(branch)} WHERE {condition}") == [(sum(map(holds, rows)),)]
        self.committed(branch, [row for row in rows if not holds(row)])

    def truncate(self):
        branch, _ = self.any_branch()
        self.run(f"TRUNCATE TABLE {self.table(branch)}")
        self.committed(branch, [])

    def merge(self):
        branch, rows = self.any_branch()
        source = {key: self.new_row() | {self.key.id: key} for key in self.random.sample(range(-6, 13), 4)}
        names = [column.name for column in self.columns]
        self.run(
            f"MERGE INTO {self.table(branch)} t USING ({self.values(source.values())}) s({', '.join(names)}) "
            "ON t.k = s.k WHEN MATCHED AND s.k < 0 THEN DELETE "
            f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{name} = s.{name}' for name in names)} "
            f"WHEN NOT MATCHED THEN INSERT VALUES ({', '.join(f's.{name}' for name in names)})"
        )
        keys = [row.get(self.key.id) for row in rows]
        kept = [source.get(key, row) for key, row in zip(keys, rows, strict=True) if key not in source or key >= 0]
        self.committed(branch, kept + [row for key, row in source.items() if key not in keys])

    # Evolution.

    def evolve(self, action, columns):
        self.run(f"ALTER TABLE t {action}")
        self.columns = tuple(columns)
        self.committed("main", self.versions[self.branches["main"]].rows, changes_rows=False)

    def free_name(self):
        """Often one that a dropped or renamed column had."""
        taken = {column.name for column in self.columns}
        return self.random.choice([name for i in range(len(taken) + 2) if (name := f"c{i}") not in taken])

    def change_column(self):
        column = self.random.choice(self.columns)
        others = [c for c in self.columns if c != column]

        def swap(new):
            return [new if c == column else c for c in self.columns]

        name = self.free_name()
        if column == self.key or len(self.columns) < 3:
            added = Column(next(self.numbers), name, self.random.choice(["integer", "varchar"]))
            self.evolve(f"ADD COLUMN {name} {added.type}", [*self.columns, added])
        elif column.id in self.partition_sources or self.random.random() < 0.2:
            self.evolve(f"ALTER COLUMN {column.name} FIRST", [column, *others])
        elif column.type == "integer" and self.random.random() < 0.4:
            self.evolve(f"ALTER COLUMN {column.name} SET DATA TYPE bigint", swap(replace(column, type="bigint")))
        elif self.random.random() < 0.5:
            self.evolve(f"RENAME COLUMN {column.name} TO {name}", swap(replace(column, name=name)))
        else:
            self.evolve(f"DROP COLUMN {column.name}", others)

    def repartition(self):
        column = self.random.choice([c for c in self.columns if c.id <= 1])
        fields = self.random.choice([[], [column.name], [f"bucket({column.name}, 3)"], [f"truncate({column.name}, 4)"]])
        order = self.random.choice([[], ["k DESC"]])
        self.partition_sources.add(column.id)
        self.evolve(f"SET PROPERTIES partitioning = ARRAY{fields}, sorted_by = ARRAY{order}", self.columns)

    # Refs.

    def create_ref(self):
        kind, heads = self.random.choice([("BRANCH", self.branches), ("TAG", self.tags)])
        name, id = f"{kind[0]}{self.random.randint(1, 3)}", self.any_snapshot()
        sql = f"ALTER TABLE t CREATE OR REPLACE {kind} '{name}' FOR VERSION AS OF {id}"
        if self.run_if_rows_fit(sql, [id] if kind == "BRANCH" else [], self.columns):
            heads[name] = id

    def drop_ref(self):
        kind, heads = self.random.choice([("BRANCH", self.branches), ("TAG", self.tags)])
        name = f"{kind[0]}{self.random.randint(1, 3)}"
        self.run(f"ALTER TABLE t DROP {kind} IF EXISTS '{name}'")
        heads.pop(name, None)

    def fast_forward(self):
        (branch, _), (to, _) = self.any_branch(), self.any_branch()
        call = f"CALL system.fast_forward('default', 't', '{branch}', '{to}')"
        ahead = self.ancestry(self.branches[to])
        if self.branches[branch] in ahead:
            self.run(call)
            self.branches[branch] = self.branches[to]
        elif any(self.lost_rows(id) for id in self.ancestry(self.branches[branch]) if id not in ahead):
            with pytest.raises(TrinoUserError):
                self.run(call)

    def lost_rows(self, id):
        version = self.versions[id]
        return (
            version.changes_rows
            and version.parent in self.versions
            and self.versions[version.parent].rows != version.rows
        )

    def rollback(self):
        id = self.any_snapshot()
        restores = self.random.random() < 0.4 and self.compacted_away.isdisjoint(
            c.id for c in self.versions[id].columns
        )
        columns = self.versions[id].columns if restores else self.columns
        heads = self.branches | {"main": id}
        sql = f"CALL system.rollback_to_snapshot('default', 't', {id}, restore_schema => {restores})"
        if self.run_if_rows_fit(sql, heads.values(), columns):
            self.branches, self.columns = heads, columns

    # Maintenance.

    def optimize(self):
        branch, rows = self.any_branch()
        action = self.random.choice(
            ["optimize", f"optimize WHERE {self.condition(self.columns)[0]}", "optimize_manifests"]
        )
        self.run(f"ALTER TABLE {self.table(branch)} EXECUTE {action}")
        self.compacted_away |= {id for row in rows for id in row} - {column.id for column in self.columns}
        self.committed(branch, rows, changes_rows=False)

    def expire(self):
        last = self.random.randint(1, 3)
        self.run(f"ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s', retain_last => {last})")
        kept = {id for head in self.branches.values() for id in self.ancestry(head)[:last]} | set(self.tags.values())
        self.versions = {id: version for id, version in self.versions.items() if id in kept}
        # The server's caches would hide the loss of a file.
        for id in self.versions:
            files = self.client.rows(
                f'SELECT file_path FROM "t$files@{id}" UNION SELECT path FROM "t$manifests@{id}" '
                'UNION SELECT manifest_list FROM "t$snapshots"'
            )
            assert all(Path(location.removeprefix("file://")).exists() for (location,) in files)

    def remove_orphans(self):
        """Whatever stops being reachable is deleted by expiry, so there are never any."""
        metrics = dict(self.run("ALTER TABLE t EXECUTE remove_orphan_files(retention_threshold => '0s')"))
        assert metrics["deleted_files_count"] == 0

    def step(self):
        weights = {
            self.insert: 12,
            self.update: 7,
            self.delete: 5,
            self.merge: 5,
            self.truncate: 0.5,
            self.change_column: 5,
            self.repartition: 2,
            self.create_ref: 4,
            self.drop_ref: 2,
            self.fast_forward: 3,
            self.rollback: 2,
            self.optimize: 3,
            self.expire: len(self.versions) / 3,
            self.remove_orphans: 1,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()
