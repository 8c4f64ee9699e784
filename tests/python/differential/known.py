"""The differences that are meant: Trino's own faults, and what Varve has decided to do otherwise."""

import re
from typing import NamedTuple


class Known(NamedTuple):
    """Regular expressions to find in the shrunk SQL and in the text of each answer."""

    reason: str
    sql: str = ""
    trino: str = ""
    varve: str = ""


KNOWN = [
    Known(
        "Trino fails inside", trino=r"^(GENERIC_INTERNAL_ERROR|COMPILER_ERROR)", varve=r"^(?!GENERIC_INTERNAL_ERROR)"
    ),
    Known(
        "Trino lets a small integer overflow, and then cannot read it",
        trino=r"^INVALID_LITERAL: '-?\d+' is not a valid",
        varve="^NUMERIC_VALUE_OUT_OF_RANGE",
    ),
    Known(
        "A string literal may stand for a date or a time",
        trino=r"^TYPE_MISMATCH.*(varchar.*(date|time)|(date|time).*varchar)",
    ),
    Known(
        "Trino casts a fractional timestamp before 1970 to a time one second off",
        sql=r"CAST\(TIMESTAMP '1969[^']*\.[^']*' AS time\b",
    ),
    Known("Trino overflows where a slice's length is near the limit of bigint", sql=r"slice\(.*'922337203685477"),
    Known(
        "Trino does not widen a lambda's result to the type that its function needs",
        sql=r"reduce|array_sort",
        trino=r"^FUNCTION_NOT_FOUND.*<function>",
    ),
    Known(
        "Rows whose keys tie may be picked in any order, and these counts are exact rather than estimates",
        sql=r"\b(m(ax|in)_by\(([^(),]*(\([^()]*\))?,){2}|approx_most_frequent\()",
        trino=r"^\[",
        varve=r"^\[",
    ),
]


def reason_for(sql, trino, varve):
    """Why the answers may differ, or None."""
    texts = (sql, str(trino), str(varve))
    return next((known.reason for known in KNOWN if all(map(re.search, known[1:], texts))), None)
