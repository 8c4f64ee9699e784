"""Values of every type that a table can hold, for exchange with other engines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    type: str
    # Each value's SQL, and the value as Trino's protocol and the JSON format give it.
    values: dict
    transforms: tuple = ()


def spelled(keyword, *texts):
    return {f"{keyword} '{text}'": text for text in texts}


HASHED = ("identity", "bucket")
TRUNCATED = (*HASHED, "truncate")
DATED = (*HASHED, "year", "month", "day")
INSTANTS = ("1969-12-31 23:59:59.999999", "1970-01-01 00:00:00.000000", "2024-02-29 13:14:15.123456")


def partition_field(transform, column):
    return {"identity": "{}", "bucket": "bucket({}, 5)", "truncate": "truncate({}, 3)"}.get(
        transform, transform + "({})"
    ).format(column)


SAMPLES = {
    "boolean": Sample("boolean", {"true": True, "false": False}, ("identity",)),
    "int": Sample("integer", {str(n): n for n in (-2147483000, -1, 0, 2**31 - 1)}, TRUNCATED),
    "long": Sample("bigint", {str(n): n for n in (-(2**62), -7, 34, 2**63 - 1)}, TRUNCATED),
    "float": Sample("real", {"REAL '-1.5'": -1.5, "REAL '1024.25'": 1024.25}, ("identity",)),
    "double": Sample("double", {"-1e300": -1e300, "0.1e0": 0.1}, ("identity",)),
    "small_decimal": Sample("decimal(7, 2)", spelled("DECIMAL", "-0.05", "1.28", "99999.99"), TRUNCATED),
    "decimal": Sample("decimal(18, 3)", spelled("DECIMAL", "-123456789012345.678", "0.000"), TRUNCATED),
    "long_decimal": Sample("decimal(38, 4)", spelled("DECIMAL", "-12345678901234567890123.4567", "1.0001"), TRUNCATED),
    "date": Sample("date", spelled("DATE", "1969-12-31", "1970-01-01", "2024-02-29"), DATED),
    "time": Sample("time(6)", spelled("TIME", "00:00:00.000000", "23:59:59.999999"), HASHED),
    "timestamp": Sample("timestamp(6)", spelled("TIMESTAMP", *INSTANTS), (*DATED, "hour")),
    "timestamptz": Sample(
        "timestamp(6) with time zone",
        spelled("TIMESTAMP", *(f"{instant} UTC" for instant in INSTANTS))
        | {"TIMESTAMP '2024-01-01 03:00:00 Asia/Tokyo'": "2023-12-31 18:00:00.000000 UTC"},
        (*DATED, "hour"),
    ),
    "string": Sample("varchar", spelled("", "", "a/b=c %20", "湖の底の年縞", "z" * 40), TRUNCATED),
    "uuid": Sample(
        "uuid",
        spelled("UUID", "00000000-0000-4000-8000-000000000001", "f79c3e09-677c-4bbd-a479-3f349cb785e7"),
        HASHED,
    ),
    "binary": Sample("varbinary", {"X'00'": "00", "X'00ff807f01'": "00 ff 80 7f 01"}, TRUNCATED),
    "list": Sample("array(bigint)", {"ARRAY[1, NULL]": [1, None], "ARRAY[]": []}),
    "map": Sample("map(varchar, double)", {"MAP(ARRAY['a', 'b'], ARRAY[0.5e0, NULL])": {"a": 0.5, "b": None}}),
    "struct": Sample("row(n integer, day date)", {"ROW(1, DATE '2020-05-17')": [1, "2020-05-17"]}),
    # Within a row, because PyIceberg reads a NULL array of rows as an empty one, even from its own files.
    "nested": Sample(
        "row(items array(row(tags map(varchar, array(integer)), note varchar)))",
        {"ROW(ARRAY[ROW(MAP(ARRAY['k'], ARRAY[ARRAY[1, 2]]), 'x'), NULL])": [[[{"k": [1, 2]}, "x"], None]]},
    ),
}
