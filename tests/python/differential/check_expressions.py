"""Compares expressions. Varve computes each twice: on its literals, and with most of those read from columns."""

import itertools
import re
import zlib
from collections import Counter
from dataclasses import dataclass

from .comparison import same_answer
from .engines import Answer
from .expressions import Generator
from .known import reason_for

BATCH = 40
# These promise to leave some operands alone.
CONDITIONAL = re.compile(r"IF\(|CASE |COALESCE\(|TRY\(")


@dataclass
class Difference:
    sql: str
    trino: Answer
    varve: Answer

    def __str__(self):
        return f"{self.sql}\n    Trino: {self.trino}\n    Varve: {self.varve}"


def on_literals(terms):
    return "SELECT " + ", ".join(term.sql() for term in terms)


def on_columns(terms):
    cells = ["0"]

    def spell(literal):
        if zlib.crc32(f"{literal} {len(cells) - first}".encode()) % 4 == 0:
            return literal
        cells.append(literal)
        return f"c{len(cells) - 1}"

    items = []
    for term in terms:
        first = len(cells)
        items.append(term.sql(spell))
    names = ", ".join(f"c{index}" for index in range(len(cells)))
    return f"SELECT {', '.join(items)} FROM (VALUES ROW({', '.join(cells)})) t ({names})"


def ask_together(engine, query, terms):
    """An answer for each term. One failure fails a whole statement, so that is then asked in halves."""
    answer = engine.ask(query(terms))
    if not answer.error:
        return [answer.column(index) for index in range(len(terms))]
    if len(terms) == 1:
        return [answer]
    half = len(terms) // 2
    return ask_together(engine, query, terms[:half]) + ask_together(engine, query, terms[half:])


def ask_each(engine, query, terms, alone):
    together = [term for term, is_alone in zip(terms, alone, strict=True) if not is_alone]
    answers = iter(ask_together(engine, query, together) if together else [])
    return [
        engine.ask(query([term])) if is_alone else next(answers) for term, is_alone in zip(terms, alone, strict=True)
    ]


class Checker:
    def __init__(self, trino, varve):
        self.trino, self.varve = trino, varve

    def differences(self, terms):
        """For each term, a Difference or None."""
        folded = [self.varve.ask(on_literals([term])) for term in terms]
        alone = [
            bool(answer.error) or term.text.startswith("(SELECT") for term, answer in zip(terms, folded, strict=True)
        ]
        computed = ask_each(self.varve, on_columns, terms, alone)
        expected = ask_each(self.trino, on_literals, terms, alone)
        for term, trino, *varve in zip(terms, expected, folded, computed, strict=True):
            tried = zip((on_literals, on_columns), varve, strict=True)
            yield next(
                (Difference(query([term]), trino, each) for query, each in tried if not same_answer(trino, each)), None
            )

    def shrink(self, term, difference):
        for smaller in itertools.islice(itertools.chain(term.parts(), term.simpler()), 60):
            if smaller.type.name != "function" and (found := next(self.differences([smaller]))):
                return self.shrink(smaller, found)
        return term, difference

    def reason(self, term, difference):
        trino, varve = difference.trino, difference.varve
        if reason := reason_for(term.sql(), trino, varve):
            return reason
        if (trino.error or varve.error) and not CONDITIONAL.match(term.text):
            errors = {self.trino.ask(on_literals([part])).error for part in term.parts() if part.children}
            if errors & ({trino.error, varve.error} - {None}):
                return "SQL does not say whether an operand is computed when another decides the result"
        return None


def check_expressions(trino, varve, seed, count, names=None, report=print):
    """Reports each difference once, shrunk. Gives their number, and how often each known one was met."""
    checker, seen, known = Checker(trino, varve), set(), Counter()
    cases = Generator(varve).cases(seed, count, names)
    while terms := list(itertools.islice(cases, BATCH)):
        for term, difference in zip(terms, list(checker.differences(terms)), strict=True):
            if difference is None:
                continue
            if not (reason := reason_for("", difference.trino, difference.varve)):
                term, difference = checker.shrink(term, difference)
                reason = checker.reason(term, difference)
            if reason:
                known[reason] += 1
            elif difference.sql not in seen:
                seen.add(difference.sql)
                report(str(difference))
    return len(seen), known
