"""Compares expressions. Varve computes each twice: on its literals, and with most of those read from columns."""

import bisect
import itertools
import re
import zlib
from collections import Counter
from dataclasses import dataclass

from .comparison import same_answer
from .engines import Answer
from .expressions import Generator
from .known import reason_for

BATCH = 80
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
    return "SELECT " + ",\n".join(term.sql() for term in terms)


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


def computed_parts(term):
    """The parts that are expressions in their own right, and more than literals."""
    parts = (part for part in term.parts() if part.children and part.type.name not in ("function", "table"))
    return [part for part in parts if "->" in part.sql() or not re.search(r"\bx\d\b", part.sql())]


def ask_together(engine, query, terms):
    """An answer for each term. One failure fails a whole statement, so that is then asked in halves."""
    answer = engine.ask(query(terms))
    if not answer.error:
        return [answer.column(index) for index in range(len(terms))]
    if len(terms) == 1:
        return [answer]
    half = len(terms) // 2
    if query is on_literals and (place := re.match(r"line (\d+):", answer.message)):
        ends = list(itertools.accumulate(term.sql().count("\n") + 1 for term in terms))
        culprit = bisect.bisect_left(ends, int(place[1]))
        return ask_each(engine, query, terms, [index == culprit for index in range(len(terms))])
    return ask_together(engine, query, terms[:half]) + ask_together(engine, query, terms[half:])


def ask_each(engine, query, terms, alone):
    together = [term for term, is_alone in zip(terms, alone, strict=True) if not is_alone]
    answers = iter(ask_together(engine, query, together) if together else [])
    return [
        engine.ask(query([term])) if is_alone else next(answers) for term, is_alone in zip(terms, alone, strict=True)
    ]


class Checker:
    def __init__(self, trino, varve, memory):
        self.trino, self.varve, self.memory = trino, varve, memory
        self.failures = Counter()

    def is_worth_asking(self, term):
        """Trino must be asked about each failure alone, which is slow. So those that say nothing new are left out."""
        answer = self.varve.ask(on_literals([term]))
        if not answer.error or answer.error == "GENERIC_INTERNAL_ERROR":
            return True
        failure = re.sub(r"^line \d+:\d+: ", "", answer.message)
        if answer.error != "INVALID_CAST_ARGUMENT":
            failure = re.sub(r"-?\d[\d.eE+]*", "0", failure)
        self.failures[failure] += 1
        return self.failures[failure].bit_count() == 1  # The first, second, fourth and so on.

    def ask_trino(self, terms, alone):
        new = {term: is_alone for term, is_alone in zip(terms, alone, strict=True) if term.sql() not in self.memory}
        for term, answer in zip(new, ask_each(self.trino, on_literals, list(new), new.values()), strict=True):
            self.memory[term.sql()] = vars(answer)
        return [Answer(**self.memory[term.sql()]) for term in terms]

    def differences(self, terms):
        """For each term, a Difference or None."""
        folded = [self.varve.ask(on_literals([term])) for term in terms]
        alone = [
            bool(answer.error) or term.text.startswith("(SELECT") for term, answer in zip(terms, folded, strict=True)
        ]
        computed = ask_each(self.varve, on_columns, terms, alone)
        expected = self.ask_trino(terms, alone)
        for term, trino, *varve in zip(terms, expected, folded, computed, strict=True):
            tried = zip((on_literals, on_columns), varve, strict=True)
            yield next(
                (Difference(query([term]), trino, each) for query, each in tried if not same_answer(trino, each)), None
            )

    def shrink(self, term, difference):
        for smaller in itertools.chain(computed_parts(term), itertools.islice(term.simpler(), 12)):
            if smaller.children and (found := next(self.differences([smaller]))):
                return self.shrink(smaller, found)
        return term, difference

    def reason(self, term, difference):
        trino, varve = difference.trino, difference.varve
        if reason := reason_for(term.sql(), trino, varve):
            return reason
        if (trino.error or varve.error) and not CONDITIONAL.match(term.text):
            parts = computed_parts(term)
            errors = {answer.error for answer in self.ask_trino(parts, [False] * len(parts))}
            if errors & ({trino.error, varve.error} - {None}):
                return "SQL does not say whether an operand is computed when another decides the result"
        return None


def check_expressions(trino, varve, seed, count, names=None, report=print, memory=None):
    """Reports each difference once, shrunk. Gives their number, and how often each known one was met.

    `memory` keeps Trino's answers, by expression.
    """
    checker, seen, known = Checker(trino, varve, {} if memory is None else memory), set(), Counter()
    cases = itertools.islice(filter(checker.is_worth_asking, Generator(varve).cases(seed, names)), count)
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
