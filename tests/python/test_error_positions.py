"""An error in a query points at its cause."""

import pytest
from trino.exceptions import TrinoQueryError

# ^ stands before the place.
MISTAKES = [
    "SELECT n,\n  'é', ^m FROM (VALUES 1) t(n)",
    "SELECT 1 FROM (VALUES 1) t(n) JOIN ^nowhere ON true",
    "SELECT ^n FROM (VALUES 1) a(n), (VALUES 1) b(n)",
    "SELECT 1 ^+ 'a'",
    "SELECT abs(^nothing(1))",
    "SELECT CAST(1 AS array(^text))",
    "SELECT ^DATE '2023-02-29'",
    "SELECT 1 WHERE true AND ^2",
    "SELECT count(*), ^n FROM (VALUES 1) t(n)",
    "SELECT 1 WHERE ^count(*) > 0",
    "SELECT 1 ORDER BY ^2",
    "SELECT 1 UNION ^SELECT 'a'",
    "SELECT rank() OVER ^w",
    "SELECT transform(ARRAY[1], x -> ^y)",
    "WITH a AS (SELECT 1), ^a AS (SELECT 2) TABLE a",
    "SELECT (SELECT 1 FROM (VALUES 1) t(^a, b))",
    "SELECT 1,\n^FROM t",
]


def test_positions(server):
    client = server.client()
    for marked in MISTAKES:
        lines = marked.partition("^")[0].split("\n")
        with pytest.raises(TrinoQueryError) as raised:
            client.rows(marked.replace("^", ""))
        assert raised.value.error_location == (len(lines), len(lines[-1]) + 1), marked
