"""A statement of any depth or size is answered or refused, and the server lives on."""

import pytest
from trino.exceptions import TrinoQueryError


def nested(before, middle, after, count):
    return before * count + middle + after * count


def listed(pattern, separator, count):
    return separator.join(pattern.format(n, n + 1) for n in range(count))


# Each makes, for a depth, a query that gives 1.
DEEP = {
    "parentheses": lambda n: "SELECT " + nested("(", "x", ")", n) + " FROM (VALUES 1) t(x)",
    "sum": lambda n: "SELECT x" + " + 0" * n + " FROM (VALUES 1) t(x)",
    "calls": lambda n: "SELECT " + nested("abs(", "x", ")", n) + " FROM (VALUES 1) t(x)",
    "nullif": lambda n: "SELECT " + nested("nullif(", "x", ", 0)", n) + " FROM (VALUES 1) t(x)",
    "case": lambda n: "SELECT " + nested("CASE WHEN x = 0 THEN 0 ELSE ", "x", " END", n) + " FROM (VALUES 1) t(x)",
    "guards": lambda n: "SELECT " + nested("if(x > 0 AND 1 / ", "x", " = 1, 1)", n) + " FROM (VALUES 1) t(x)",
    "arrays": lambda n: "SELECT cardinality(" + nested("ARRAY[", "x", "]", n) + ") FROM (VALUES 1) t(x)",
    "lambdas": lambda n: "SELECT " + nested("reduce(ARRAY[1], 0, (s, e) -> ", "1", ", s -> s)", n),
    "derived tables": lambda n: nested("SELECT x + 0 AS x FROM (", "SELECT 1 AS x", ")", n),
    "scalar subqueries": lambda n: nested("SELECT (", "SELECT 1", ")", n),
    "in subqueries": lambda n: nested("SELECT x FROM (VALUES 1) t(x) WHERE x IN (", "SELECT 1", ")", n),
    "correlated subqueries": lambda n: (
        "SELECT "
        + nested("(SELECT max(y) FROM (VALUES 1) u(y) WHERE y = x AND y = ", "1", ")", n)
        + " FROM (VALUES 1) t(x)"
    ),
    "spread rows": lambda n: "SELECT a FROM (" + nested("SELECT (", "SELECT 1, 1", ").*", n // 4) + ") t(a, b)",
    "functions": lambda n: (
        "WITH FUNCTION f0(x int) RETURNS int RETURN x, "
        + listed("FUNCTION f{1}(x int) RETURNS int RETURN f{0}(x) * f{0}(x)", ", ", n // 2)
        + f" SELECT f{n // 2}(1)"
    ),
    "widening lambdas": lambda n: (
        "SELECT " + nested("reduce(ARRAY[1], TINYINT '0', (s, e) -> ", "1", ", s -> s)", n // 2)
    ),
    "joins": lambda n: "SELECT x FROM (VALUES 1) t(x) " + listed("JOIN (VALUES 1) t{0}(x) USING (x)", " ", n),
    "named queries": lambda n: f"WITH w0(x) AS (VALUES 1), {listed('w{1} AS (TABLE w{0})', ', ', n)} TABLE w{n}",
    "doubling named queries": lambda n: (
        f"WITH w0(x) AS (VALUES 1), {listed('w{1} AS (TABLE w{0} UNION TABLE w{0})', ', ', n)} TABLE w{n}"
    ),
    "intersections": lambda n: "SELECT 1" + " INTERSECT SELECT 1" * n,
}

# Each makes, for a length, a query that gives 1.
LONG = {
    "in list": lambda n: f"SELECT x FROM (VALUES 1) t(x) WHERE x IN ({listed('{0}', ', ', n)})",
    "or": lambda n: f"SELECT x FROM (VALUES 1) t(x) WHERE {listed('x = {0}', ' OR ', n)}",
    "case": lambda n: f"SELECT CASE x {listed('WHEN {0} THEN {0}', ' ', n)} END FROM (VALUES 1) t(x)",
    "coalesce": lambda n: f"SELECT coalesce({listed('nullif(x, {1})', ', ', n)}) FROM (VALUES 1) t(x)",
    "array": lambda n: f"SELECT ARRAY[{listed('x + {0}', ', ', n)}][1] FROM (VALUES 1) t(x)",
    "values": lambda n: f"SELECT min(x) FROM (VALUES {listed('{1}', ', ', n)}) t(x)",
    "columns": lambda n: f"SELECT c0 FROM (SELECT {listed('x + {0} AS c{0}', ', ', n)} FROM (VALUES 1) t(x))",
    "union": lambda n: f"SELECT min(x) FROM ({listed('SELECT {1}', ' UNION ALL ', n)}) t(x)",
    "subqueries": lambda n: f"SELECT least({listed('(SELECT {1})', ', ', n)})",
}


def outcome(client, sql):
    try:
        return client.value(sql)
    except TrinoQueryError as error:
        return error.error_name


@pytest.mark.parametrize(
    ("make", "usual", "extremes"),
    [pytest.param(make, 12, (45, 160, 30_000), id=f"deep {name}") for name, make in DEEP.items()]
    + [pytest.param(make, 100, (900, 100_000), id=f"long {name}") for name, make in LONG.items()],
)
def test_size(server, make, usual, extremes):
    client = server.client()
    assert outcome(client, make(usual)) == 1
    for size in extremes:
        assert outcome(client, make(size)) in (1, "STACK_OVERFLOW", "QUERY_TEXT_TOO_LARGE")
