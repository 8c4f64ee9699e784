"""Compares queries and changes. A change is judged by its count and by what the table then holds, and is undone."""

import itertools
import re
import uuid
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from .check_expressions import Difference
from .comparison import same_answer
from .engines import Engine
from .known import reason_for
from .statements import CLAUSE, FILLED_TABLES, FROM, Case, Statements
from .tables import definitions

# Trino may lose the order of a query that ends WITH TIES.
ENDS_ORDERED = re.compile(r"ORDER BY \d[^()]*(?<!WITH TIES)$")
MOST_TRIES = 300


class Lake:
    """The tables in one engine."""

    def __init__(self, engine, schema):
        self.engine, self.schema = engine, schema

    def fill(self, seed):
        for statement in definitions(Random(seed)):
            self.engine.rows(statement)
        newest = 'SELECT snapshot_id FROM "{}$snapshots" ORDER BY committed_at DESC LIMIT 1'
        self.snapshots = {table: self.engine.rows(newest.format(table))[0][0] for table in FILLED_TABLES}

    def answers(self, sql, table):
        answer = self.engine.ask(sql)
        if table is None or answer.error:
            return [answer]
        rows = self.engine.ask(f"SELECT * FROM {table}")
        self.engine.rows(f"CALL system.rollback_to_snapshot('{self.schema}', '{table}', {self.snapshots[table]})")
        return [answer, rows]


@contextmanager
def lake(port, seed):
    schema = f"differential_{uuid.uuid4().hex}"
    engine = Engine(port, schema)
    engine.rows(f"CREATE SCHEMA {schema}")
    try:
        filled = Lake(engine, schema)
        filled.fill(seed)
        yield filled
    finally:
        engine.ask(f"DROP SCHEMA {schema} CASCADE")


def smaller_cases(case):
    yield from (Case(part) for part in case.term.parts() if part.type.name == "query")
    yield from (Case(smaller, case.table) for smaller in simpler(case.term))


def simpler(term):
    """As Term.simpler, but only with parts that mean the same where they land."""
    if term.type != CLAUSE:
        near = term.children if term.type == FROM else term.parts()
        yield from (part for part in near if part.type == term.type)
    for index, child in enumerate(term.children):
        for smaller in simpler(child):
            children = (*term.children[:index], smaller, *term.children[index + 1 :])
            yield replace(term, children=children)


class Checker:
    def __init__(self, trino, varve):
        self.trino, self.varve = trino, varve

    def difference(self, case, like=None):
        """With `like`, only a difference in which Varve succeeds or fails as it does there."""
        sql = case.term.sql()
        actual = self.varve.answers(sql, case.table)
        if like and actual[-1].error != like.varve.error:
            return None
        ordered = case.table is None and bool(ENDS_ORDERED.search(sql))
        for trino, varve in zip(self.trino.answers(sql, case.table), actual, strict=False):
            if not same_answer(trino, varve, ordered):
                return Difference(sql, trino, varve)
        return None

    def shrink(self, case, difference):
        tried, limit = {difference.sql}, itertools.count()
        while True:
            for smaller in smaller_cases(case):
                if (sql := smaller.term.sql()) in tried or len(sql) >= len(difference.sql):
                    continue
                if next(limit) >= MOST_TRIES:
                    return difference
                tried.add(sql)
                found = self.difference(smaller, difference)
                if found and found.trino.error == difference.trino.error:
                    case, difference = smaller, found
                    break
            else:
                return difference

    def run(self, seed, numbers, report):
        found, known = 0, Counter()
        for number in numbers:
            case = Statements(Random(f"{seed} {number}")).case()
            if (difference := self.difference(case)) is None:
                continue
            if not (reason := reason_for("", difference.trino, difference.varve)):
                difference = self.shrink(case, difference)
                reason = reason_for(difference.sql, difference.trino, difference.varve)
            if reason:
                known[reason] += 1
            else:
                found += 1
                report(f"Statement {number}: {difference}")
        return found, known


def check_statements(trino_port, varve_port, seed, count, report=print):
    """Reports each difference, shrunk. Gives their number, and how often each known one was met."""
    with lake(trino_port, seed) as trino, lake(varve_port, seed) as varve:
        return Checker(trino, varve).run(seed, range(count), report)
