"""Literals of every type, most of them at some edge."""

# fmt: off

from .terms import Term, Type


def quoted(texts, prefix=""):
    return [prefix + "'" + text.replace("'", "''") + "'" for text in texts]


def integers(name, bits):
    top = 2 ** (bits - 1)
    numbers = [0, 1, -1, 2, 3, -3, 5, 7, 10, -10, 12, 64, 100, -100, top - 1, top - 2, -top, -top + 1, top // 2]
    return quoted(map(str, numbers), name + " ")


def decimals(*texts):
    return [f"CAST('{value}' AS decimal({size}))" for value, size in (text.split() for text in texts)]


def moments(name, *texts):
    return quoted(texts, name + " ")


FLOATS = "0 -0.0 1 -1 0.5 -0.5 1.5 2.5 -2.5 0.1 0.25 0.9 2 3 10 -7.75 123.456 1e-5 1e7 16777217 1e10 1e19 NaN".split()
FLOATS += ["Infinity", "-Infinity", "127.5", "-128.5", "2147483647.5", "1e-30", "3e38"]

TEXTS = [
    "", " ", "a", "b", "A", "ab", "abc", "abcabc", "aXbXc", "a,b,,c", "a=1,b=2", " pad ", "\ttab\n", "a b  c",
    "a%c",
]
TEXTS += [
    "Hello World", "it's", "é", "naïve café", "ß", "İ", "ǅ", "日本語", "😀x", "e\u0301", "\u2003wide\u00a0", "a_c\\",
]

# What casts from text may or may not take.
SPELLINGS = [
    "0", "1", "-1", "+7", " 12 ", "007", "12.7", "-0.5", ".5", "5.", "1e3", "1E-2", "1d", "0x1F", "1_000", "128",
]
SPELLINGS += ["2147483648", "9223372036854775808", "NaN", "-Infinity", "inf", "true", "FALSE", "t", "yes", "null"]
SPELLINGS += ["2020-02-29", "2021-02-29", "2020-1-2", " 2020-01-02 ", "20200102", "12:34", "12:34:56.789", "24:00:00"]
SPELLINGS += ["12:34:56+05:30", "2020-01-02 03:04", "2020-01-02 03:04:05.678901", "2020-01-02T03:04:05"]
SPELLINGS += ["2020-01-02 03:04:05 Europe/Oslo", "2020-01-02 03:04:05.6 -08:00", "10.0.0.1", "::1", "[1, 2]"]
SPELLINGS += ["12151fd2-7586-11e9-8f9e-2a86e4085a59"]

JSONS = [
    "null", "true", "0", "-1", "1.50", "1e2", "300", "12345678901234567890", '""', '"a"', '"12"', '"é\\n"', "[]",
    "{}",
]
JSONS += [
    "[1, 2, 3]", '[1, null, "a", true, 2.5]', "[[1], [2, 3]]", '{"a": 1, "b": 2}',
    '{"b": [1, {"c": null}], "a": "x"}',
]
JSONS += ['{"1": 1.5, "2": null}', '[{"a": 1}, {"a": 2}]']

LITERALS = {
    "boolean": ["true", "false"],
    "tinyint": integers("TINYINT", 8),
    "smallint": integers("SMALLINT", 16),
    "integer": integers("INTEGER", 32),
    "bigint": integers("BIGINT", 64),
    "real": quoted(FLOATS, "REAL "),
    "double": quoted([*FLOATS, "1e308", "-1e308", "4.9e-324", "9007199254740993", "9.223372036854776e18"], "DOUBLE "),
    "decimal": [
        *"0.0 1.0 0.5 1.5 2.5 0.05 0.001 3.14159 9.99 99.995 100.00 12345.678 (-0.5) (-2.5) (-1.25) (-99.99)".split(),
        *decimals("0 1,0", "7 3,0", "-1 18,0", "999999999999999999 18,0", "0.999999999999999999 18,18", "2.5 19,2"),
        *decimals("9223372036854775808 19,0", "-123456789012345.6789012345 25,10", "1 38,0", "0.3 38,38", "-7.5 38,10"),
        *decimals("9" * 38 + " 38,0", "-" + "9" * 28 + "." + "9" * 10 + " 38,10", "0.00000000000000000001 20,20"),
    ],
    "varchar": [*quoted(TEXTS), *quoted(TEXTS, "VARCHAR "), *quoted(SPELLINGS[:12])],
    "char": [
        f"CAST({text} AS char({length}))" for text in quoted(["", "a", "ab ", " b", "é日", "12"]) for length in (2, 5)
    ],
    "varbinary": quoted(
        ["", "00", "ff", "61", "616263", "c3a9", "c328", "80000000", "3ff0000000000000", "0102" * 9], "X"
    ),
    "json": quoted(JSONS, "JSON "),
    "uuid": quoted(
        [f"{head}-0000-4000-8000-00000000000{tail}" for head in ("00000000", "f0000000") for tail in "1f"], "UUID "
    ),
    "ipaddress": quoted(["0.0.0.0", "10.0.0.1", "255.255.255.255", "::1", "2001:db8::8:800:200c:417a"], "IPADDRESS "),
    "date": moments(
        "DATE",
        *[
            "1970-01-01", "1969-12-31", "2000-02-29", "2020-01-31", "2020-12-31", "2021-01-03", "2021-03-28",
            "2024-12-30",
        ],
        *["1900-03-01", "1582-10-10", "0001-01-01", "9999-12-31"],
    ),
    "time": moments(
        "TIME", "00:00:00", "03:04", "12:00:00.5", "13:14:15.678", "23:59:59.999999", "23:59:59.999999999999",
        "01:02:03.4567891",
    ),
    "time with time zone": moments(
        "TIME", "00:00:00+00:00", "01:00:00+01:00", "12:30:00.123-08:00", "23:59:59.999999+05:45",
        "03:04:05.123456789+14:00",
    ),
    "timestamp": moments(
        "TIMESTAMP",
        *["1970-01-01 00:00:00", "1969-12-31 23:59:59.999", "2000-02-29 12:00:00.5", "2020-01-31 13:14:15.678"],
        *["2020-12-31 23:59:59.999999", "2021-03-28 02:30:00", "2021-10-31 02:30:00.000", "2021-01-03 00:00:00.000001"],
        *[
            "2024-12-30 03:04:05.123456789", "1999-12-31 23:59:59.999999999999", "1900-03-01 06:07",
            "9999-12-31 23:59:59",
        ],
    ),
    "timestamp with time zone": moments(
        "TIMESTAMP",
        *["1970-01-01 00:00:00 UTC", "1970-01-01 01:00:00 +01:00", "1969-12-31 23:59:59.999 UTC"],
        *[
            "2021-03-27 02:30:00 Europe/Oslo", "2021-10-31 02:30:00.5 Europe/Oslo",
            "2020-02-29 23:45:00.123 Asia/Kathmandu",
        ],
        *["2020-11-01 01:30:00.123456 America/New_York", "2020-12-31 23:59:59.999999999 -08:00"],
        "2020-01-31 00:00:00.000000000001 Australia/Lord_Howe",
    ),
    "interval year to month": [
        *(f"INTERVAL '{count}' MONTH" for count in (0, 1, -1, 11, 13)),
        *["INTERVAL '1' YEAR", "INTERVAL '-100' YEAR", "INTERVAL '2-6' YEAR TO MONTH"],
    ],
    "interval day to second": [
        *(f"INTERVAL '{count}' DAY" for count in (0, 1, -1, 366)),
        *[
            "INTERVAL '1' HOUR", "INTERVAL '-90' MINUTE", "INTERVAL '0.001' SECOND",
            "INTERVAL '1 02:03:04.5' DAY TO SECOND",
        ],
    ],
}

# The ways to spell a type that takes parameters.
SIZES = {
    "decimal": ["decimal", "decimal(3, 1)", "decimal(5, 5)", "decimal(10, 2)", "decimal(18, 0)", "decimal(38, 10)"],
    "varchar": ["varchar", "varchar", "varchar(1)", "varchar(4)", "varchar(30)"],
    "char": ["char(1)", "char(4)", "char(30)"],
}
for kind in ("time", "timestamp"):
    for zone in ("", " with time zone"):
        SIZES[kind + zone] = [f"{kind}{precision}{zone}" for precision in ("", "(0)", "(2)", "(6)", "(9)", "(12)")]

SCALARS = [Type(name) for name in LITERALS]
COMMON = [Type(name) for name in ("integer", "bigint", "double", "decimal", "varchar", "boolean")]
UNORDERED = {"json", "map"}


def is_orderable(type):
    return type.name not in UNORDERED and all(map(is_orderable, type.children))


def any_type(random, orderable=False, depth=2):
    while True:
        shape = random.choice(["array", "array", "map", "row"]) if depth and random.random() < 0.2 else None
        children = [any_type(random, depth=depth - 1) for _ in range({None: 0, "array": 1}.get(shape, 2))]
        type = Type(shape, tuple(children)) if shape else random.choice(random.choice([SCALARS, COMMON]))
        if (not orderable or is_orderable(type)) and not (shape == "map" and children[0].children):
            return type


def spell(random, type):
    if type.children:
        return f"{type.name}({', '.join(spell(random, child) for child in type.children)})"
    return random.choice(SIZES.get(type.name, [type.name]))


def joined(type, prefix, children, suffix):
    return Term(type, prefix + ", ".join(["{}"] * len(children)) + suffix, tuple(children))


def literal(random, type, nulls=0.07):
    if random.random() < nulls:
        return Term(type, f"CAST(NULL AS {spell(random, type)})", is_literal=True)
    if not type.children:
        return Term(type, random.choice(LITERALS[type.name]), is_literal=True)
    if type.name == "row":
        return joined(type, "ROW(", [literal(random, child, 0.15) for child in type.children], ")")
    size = random.choice([0, 1, 2, 2, 3, 3, 4])
    if size == 0:
        return Term(
            type, f"CAST({'ARRAY[]' if type.name == 'array' else 'MAP()'} AS {spell(random, type)})", is_literal=True
        )
    if type.name == "array":
        elements = [literal(random, type.children[0], 0.12) for _ in range(size)]
        return Term(type, "ARRAY[{}]", (*elements, *elements[: random.choice([0, 0, 1])]), is_list=True)
    keys = list(dict.fromkeys(literal(random, type.children[0], 0) for _ in range(size)))
    values = [literal(random, type.children[1], 0.12) for _ in keys]
    arrays = [joined(Type("array", (items[0].type,)), "ARRAY[", items, "]") for items in (keys, values)]
    return Term(type, "MAP({}, {})", tuple(arrays))
