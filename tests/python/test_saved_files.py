"""CSV and JSON as people really save them: each reads as the clean file does, or is refused with the option to set."""

import gzip
import json
import random

import pytest

from bench.varve import Shell, literal

CLEAN = 'id,name,price,sold,zip\n1,Tromsø,1234.5,2024-01-31,01234\n2,"Desk, oak €",-0.25,2024-02-01,98765\n'
HEADER, FIRST, SECOND = CLEAN.splitlines()
TABLE = [
    {"id": 1, "name": "Tromsø", "price": 1234.5, "sold": "2024-01-31", "zip": "01234"},
    {"id": 2, "name": "Desk, oak €", "price": -0.25, "sold": "2024-02-01", "zip": "98765"},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in TABLE)


def dated(first, second):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-01", second)


@pytest.fixture
def read(varve, tmp_path):
    """Gives the rows or, with `status`, the error."""

    def run(kind, content, options="", status=0, select="*"):
        (tmp_path / f"saved.{kind}").write_bytes(content if isinstance(content, bytes) else content.encode())
        query = f"SELECT {select} FROM read_{kind}('saved.{kind}'{options and ', '}{options})"
        result = varve("--output-format", "JSON", "-e", query, status=status)
        return result.stderr if status else [json.loads(line) for line in result.stdout.splitlines()]

    return run


SAME = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "returns alone": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": f"{HEADER}\r\n{FIRST}\n{SECOND}\r",
    "no last line end": CLEAN.rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "lines of spaces": f"  \n{HEADER}\n \t \n{FIRST}\n , ,,,\n{SECOND}\n   ",
    "other letter case": CLEAN.replace(HEADER, "ID, Name ,PRICE,Sold,ZIP"),
    "title": "Sales, by item\n\n" + CLEAN,
    "title with a quoted word": '"Sales" by item\n\n' + CLEAN,
    "header with a quoted part": CLEAN.replace("id,", '"i"d,', 1),
    "padded title": "Sales,Q1,,,\n" + CLEAN,
    "joined files": f"\ufeff{HEADER}\n{FIRST}\n\ufeff{HEADER}\r\n{SECOND}\r\n",
    "delimiter after each row": f"{HEADER}\n{FIRST},\n{SECOND},\n",
    "delimiter after the header": f"{HEADER},\n{FIRST}\n{SECOND}\n",
    "spaces, and an empty row": "id, name, price, sold, zip\n1, Tromsø, 1234.5, 2024-01-31, 01234\n,,,,\n"
    '2, "Desk, oak €", -0.25, 2024-02-01, 98765\n',
    "spaces, but not before a quote": CLEAN.replace(",", ", ").replace(', "Desk,  ', ',"Desk, '),
    "semicolons and decimal commas": "sep=;\nid;name;price;sold;zip\n1;Tromsø;1.234,50;31.01.2024;01234\n"
    "2;Desk, oak €;-0,25;01.02.2024;98765\n",
    "Swiss thousands": CLEAN.replace("1234.5", "1\u2019234.5"),
    "spaced dates": dated("31. 1. 2024", "1. 2. 2024"),
    "weekdays": dated('"Wednesday, January 31, 2024"', "Thu 1. Feb 2024"),
}


@pytest.mark.parametrize("name", SAME)
def test_csv_reads_as_the_clean_file(read, name):
    assert read("csv", SAME[name]) == TABLE


SETTLED = {
    "Windows text": ("csv", CLEAN.encode("cp1252"), "encoding => 'latin-1'"),
    "UTF-16": ("csv", CLEAN.encode("utf-16"), "encoding => 'utf-16'"),
    "big-endian UTF-16": ("csv", ("\ufeff" + CLEAN).encode("utf-16-be"), "encoding => 'utf-16'"),
    "a footer": ("csv", CLEAN + "\n(2 rows)\n\n", "skip_last => 1"),
    "a row of totals": ("csv", CLEAN + "Total,,1234.25,,\n", "skip_last => 1"),
    "a title as wide as the table": ("csv", "Sales,2024,first,quarter,draft\n" + CLEAN, "skip => 1"),
    "short years": ("csv", dated("31/01/24", "01/02/24"), "date_order => 'dmy'"),
    "JSON in Windows text": ("json", LINES.encode("cp1252"), "encoding => 'windows-1252'"),
    "JSON in UTF-16": ("json", LINES.encode("utf-16"), "encoding => 'utf-16'"),
}


@pytest.mark.parametrize("name", SETTLED)
def test_a_doubt_names_the_option_that_settles_it(read, name):
    kind, content, option = SETTLED[name]
    assert option.split()[0] in read(kind, content, status=1).splitlines()[0]
    assert read(kind, content, option) == TABLE


@pytest.mark.parametrize(
    ("content", "option", "rows"),
    [
        ("name\nDoe, J\nRoe, K\n", "delimiter => '\\t'", [{"name": "Doe, J"}, {"name": "Roe, K"}]),
        ("price\n1,5\n2,25\n", "delimiter => '\\t'", [{"price": 1.5}, {"price": 2.25}]),
        (",a,\nx,y,z\n", "skip => 0", [{"_col0": "x", "a": "y", "_col2": "z"}]),
        ("a,b\nx,none\ny,1\nz,2\n", "skip => 0", [{"a": a, "b": b} for a, b in ["x none".split(), "y1", "z2"]]),
        ("a,b\nx,1\ny,2\nSum,3\n", "skip_last => 0", [{"a": "x", "b": 1}, {"a": "y", "b": 2}, {"a": "Sum", "b": 3}]),
        ('a,b\n1,"a \\"b\\",\r\\\\"\n', "escape => '\\'", [{"a": 1, "b": 'a "b",\r\\'}]),
    ],
)
def test_the_other_reading_can_be_chosen(read, content, option, rows):
    assert option in read("csv", content, status=1).splitlines()[0]
    assert read("csv", content, option) == rows


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["192.168.100.200", "10.100.100.101"], "", None),
        (["601 234 567", "700 800 900"], "", None),
        (["1,234 567"], "", None),
        (["Nan", "Inf"], "", None),
        (["1.0e+400", "1.5"], "", None),
        (["1.0e-400", "1.5"], "", None),
        (["(17.75)", "$3", "5%"], "", None),
        (["1 234 567", "601 234 567"], "", [1234567, 601234567]),
        (["9007199254740993", "0.5"], "", ["9007199254740993.0", "0.5"]),
        (["0.10000000000000001", "9007199254740992"], "", [0.1, 2.0**53]),
        (["01.02.24"], "date_order => 'mdy'", ["2024-01-02"]),
    ],
)
def test_no_cell_loses_what_it_says(read, cells, options, values):
    rows = read("csv", "k;v\n" + "".join(f"x;{cell}\n" for cell in cells), options)
    assert [row["v"] for row in rows] == (values or cells)


@pytest.mark.parametrize(
    ("kind", "content", "options", "message"),
    [
        ("csv", "v\n0.5\n9007199254740993\n", "sample_rows => 1", "'9007199254740993' in column v"),
        ("csv", "v\n13/01/2024\n", "date_order => 'mdy'", "in the other order than date_order says"),
        ("csv", "a,b\r\n1,2\n \r3\n4,5\n", "", "Line 4 of 'saved.csv' has 1 cell"),
        ("csv", 'a,"b\n1,2\n', "", "Line 1 of 'saved.csv' has a quote that is not closed"),
        ("csv", b"PK\x03\x04\x14\x00", "", "Save the table in it as CSV"),
        ("csv", CLEAN.encode("utf-16")[:-1], "encoding => 'utf-16'", "is not UTF-16 text"),
        ("csv", CLEAN, "encoding => 'ascii//IGNORE'", "There is no encoding"),
        ("json", '{"id": 1}\n{"ID": 2}', "", "has both the keys 'id' and 'ID'"),
        ("json", '{"a": 1, "a": 2}', "", "has the key 'a' twice"),
    ],
)
def test_refusals(read, kind, content, options, message):
    assert message in read(kind, content, options, status=1)


def test_a_row_of_text_may_equal_the_header(read):
    assert read("csv", "a,b\na,b\n") == [{"a": "a", "b": "b"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_untidy_lines_anywhere_in_a_large_file(varve, tmp_path, encoding):
    choices = random.Random(1)
    pieces = ["a", "湖", '"', ",", "\n", "\r\n", "\r", " ", "\n \n"]
    texts = ["x" + "".join(choices.choices(pieces, k=choices.randrange(20))) for _ in range(60_000)] + ["y" * 900_000]
    ends = ["\n", "\r\n", "\r", "\n  \r\n", "\nn,text\n"]
    lines = (f'{n},"{text.replace(chr(34), 2 * chr(34))}"{choices.choice(ends)}' for n, text in enumerate(texts))
    (tmp_path / "large.csv.gz").write_bytes(gzip.compress(("n,text\n" + "".join(lines)).encode(encoding), 1))
    query = f"SELECT text FROM read_csv('large.csv.gz', encoding => '{encoding}', sample_rows => 100) ORDER BY n"
    output = varve("--output-format", "JSON", "-e", query).stdout
    assert [json.loads(line)["text"] for line in output.split("\n")[:-1]] == texts


@pytest.mark.parametrize(
    ("values", "type_name", "texts"),
    [
        (['"1-2-3"', '"24-01-31"', '"epoch"'], "varchar", ["1-2-3", "24-01-31", "epoch"]),
        (['"2024-02-30"'], "varchar", ["2024-02-30"]),
        (['"2024-02-29"', "null"], "date", ["2024-02-29", None]),
        (['"10:00:00"'], "time(6)", ["10:00:00.000000"]),
        (['"n/a"', "1.5", "true", "[1]"], "varchar", ["n/a", "1.5", "true", "[1]"]),
        (["12345678901234567890123", "-1"], "decimal(38,0)", ["12345678901234567890123", "-1"]),
        (["9007199254740993", "0.1"], "decimal(38,1)", ["9007199254740993.0", "0.1"]),
        (
            ["9007199254740993", "12345678901234.5", "0.123457"],
            "varchar",
            ["9007199254740993", "12345678901234.5", "0.123457"],
        ),
        (["1e400"], "varchar", ["1e400"]),
        (["NaN", '"-Infinity"', "1"], "double", ["NaN", "-Infinity", "1.0E0"]),
        (['"NaN"'], "varchar", ["NaN"]),
        (["[" * 40 + "]" * 40], "array(" * 31 + "varchar" + ")" * 31, None),
        (['{"a\\"b": [1,],}', '{"c": {}}'], 'row(a"b array(bigint), c map(varchar, varchar))', None),
        (['{"k": 1, "K": 2.5}'], "map(varchar, double)", None),
        ([f'{{"k{n}": {{"x": {n}}}}}' for n in range(300)], "map(varchar, row(x bigint))", None),
    ],
)
def test_json_values_keep_what_they_say(read, values, type_name, texts):
    content = "\n".join(f'{{"v": {value}}}' for value in values)
    rows = read("json", content, select=f"typeof(v) AS type, {'CAST(v AS varchar)' if texts else 'v'} AS text")
    assert rows[0]["type"] == type_name
    assert len(rows) == len(values)
    assert texts is None or [row["text"] for row in rows] == texts


def test_json_layouts(read):
    assert read("json", "\ufeff" + json.dumps(TABLE, indent=2).replace("\n", "\r\n")) == TABLE
    assert read("json", "\n" + LINES.replace("\n", "\r\n \n")) == TABLE
    assert read("json", "[1, 2]") == [{"json": 1}, {"json": 2}]
    assert read("json", "") == []
    wide = {f"k{n}": n for n in range(300)}
    assert read("json", json.dumps(wide)) == [wide]


def test_copy_writes_json_that_any_parser_takes(sql, tmp_path):
    numbers = "nan() AS a, CAST(-infinity() AS real) AS b, ARRAY[infinity(), 1e-7, NULL] AS c, 0.1e0 AS d"
    sql(f"COPY (SELECT {numbers}) TO 'out.json'")
    written = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    assert written == {"a": "NaN", "b": "-Infinity", "c": ["Infinity", 1e-7, None], "d": 0.1}
    assert sql("SELECT c[1] > 1e308 FROM read_json('out.json')") == ["true"]


@pytest.mark.parametrize(
    ("kind", "contents"),
    [
        ("csv", ["id,Größe,ÄRGER\n1,2,x\n", "ärger,GRÖßE,ID\ny,4,3\n"]),
        ("json", ['{"id": 1, "Größe": 2, "Ärger": "x"}', '{"ÄRGER": "y", "GRÖßE": 4, "ID": 3}']),
    ],
)
def test_headers_in_any_case_load_into_a_table(warehouse, tmp_path, kind, contents):
    for number, content in enumerate(contents):
        (tmp_path / f"{number}.{kind}").write_text(content)
    files = f"read_{kind}({literal(tmp_path / f'*.{kind}')})"
    with Shell(warehouse) as shell:
        shell.run('CREATE TABLE t ("ärger" varchar, id int, "größe" int)')
        shell.run(f'INSERT INTO t (ID, "größe", "ärger") SELECT id, "größe", "ärger" FROM {files}')
        assert shell.rows("TABLE t ORDER BY id") == [("x", 1, 2), ("y", 3, 4)]
