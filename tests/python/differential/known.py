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
        "Trino forgets the NULL in a list that has a column, if the value to find is constant",
        sql=r"\(([^ ]*'|[-\d.e]+|true|false|\w+ '[^']*') (NOT )?IN \((?=.*CAST\(NULL)(?=.*\b(c\d+|t\d+\.\w+)\b)",
        trino=r"^\[",
        varve=r"^\[",
    ),
    Known(
        "Trino fails inside",
        trino=r"^(GENERIC_INTERNAL_ERROR|COMPILER_ERROR|SERIALIZATION_ERROR)",
        varve=r"^(?!GENERIC_INTERNAL_ERROR)",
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
        trino=r"^FUNCTION_NOT_FOUND.*<function>",
    ),
    Known(
        "Rows whose keys tie may be picked in any order, and these counts are exact rather than estimates",
        sql=r"\b(m(ax|in)_by\(([^(),]*(\([^()]*\))?,){2}|approx_most_frequent\()",
        trino=r"^\[",
        varve=r"^\[",
    ),
    Known(
        "Trino finds only when it runs that there is no such cast",
        trino="^(OPERATOR_NOT_FOUND|INVALID_CAST)",
        varve="^TYPE_MISMATCH: .*Cannot cast",
    ),
    Known(
        "Trino finds only when it runs that there is no such cast",
        sql=r"^TRY_CAST\(",
        trino=r"^\[\[null",
        varve="^TYPE_MISMATCH: .*Cannot cast json",
    ),
    Known(
        "Trino makes some number of a NaN, a NULL or an overflow, which Varve refuses",
        sql=r"^(from_unixtime|human_readable_seconds|width_bucket)\(|INTERVAL.* [*/] "
        r"| \* .*INTERVAL|^(TRY_)?CAST\(REAL .* AS bigint",
        trino=r"^\[",
        varve=r"out of range|spelled out|finite bounds|Cannot cast",
    ),
    Known(
        "Trino overflows on the way when it rounds far left of the point", sql=r"^round\(", trino="numerical overflow"
    ),
    Known("Trino does not find a map's key that is NaN", sql=r"MAP\(ARRAY\[[^]]*'NaN'"),
    Known("Trino keeps only some types as the state of reduce_agg", trino="State type not supported"),
    Known("A map's key that is a map is sent as text, in no set order", trino=r'\{"[\[{]', varve=r'\{"[\[{]'),
    Known(
        "The sign of a NaN depends on the processor",
        sql=r"^to_ieee754",
        trino=r'"[/f][8/][Ag]A',
        varve=r'"[/f][8/][Ag]A',
    ),
    Known("Trino forgets the NULL in a list that has a TRY", sql=r" IN \(.*TRY\(", trino=r"^\[", varve=r"^\[\[null"),
    Known("Trino lets a small integer overflow, and then cannot read it", sql="^bitwise_", trino="^INVALID_LITERAL"),
    Known(
        "Trino skips a coercion that would overflow, where it can tell the answer without",
        trino=r"^\[",
        varve=r"Cannot cast .* to decimal\(38,",
        sql=r"^(?!(TRY_)?CAST\(|$)",
    ),
    Known(
        "Trino does not check an argument that it turns out not to need",
        trino=r"^\[",
        varve="Offset must be at least|two or more values|Not a valid Unicode code point",
        sql=r"nth_value|^concat\(CAST\(NULL|^from_utf8",
    ),
    Known(
        "Trino compares rows with NULL fields that Varve need not",
        sql=r"^array_m(ax|in)\(",
        trino="ROW comparison not supported",
        varve=r"^\[\[null",
    ),
    Known("Both lose all precision at such extremes", sql=r"beta_cdf\(.*'(4.9e-324|1e-30|1e19|3e38|1e308|9.22|9007)"),
    Known(
        "Java 17 does not always give the shortest digits of a number",
        sql=r"CAST\(REAL '2147483647.5' AS (decimal|varchar|json)",
    ),
]


def reason_for(sql, trino, varve):
    """Why the answers may differ, or None."""
    texts = (sql, str(trino), str(varve))
    return next((known.reason for known in KNOWN if all(map(re.search, known[1:], texts))), None)
