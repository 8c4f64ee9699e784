"""The output formats, which are those of Trino's CLI."""

import csv
import io
import json

import pytest

BIRDS = """
    SELECT * FROM (VALUES (1, 'wren', 0.5), (20, 'say "hi", | ok', NULL), (300, NULL, 12.5)) AS t (id, name, weight)
    ORDER BY id"""

EXPECTED = {
    "ALIGNED": [
        " id  |      name      | weight ",
        "-----+----------------+--------",
        "   1 | wren           |    0.5 ",
        '  20 | say "hi", | ok |   NULL ',
        " 300 | NULL           |   12.5 ",
        "(3 rows)",
    ],
    "VERTICAL": [
        "-[ RECORD 1 ]----------",
        "id     | 1",
        "name   | wren",
        "weight | 0.5",
        "-[ RECORD 2 ]----------",
        "id     | 20",
        'name   | say "hi", | ok',
        "weight | NULL",
        "-[ RECORD 3 ]----------",
        "id     | 300",
        "name   | NULL",
        "weight | 12.5",
    ],
    "MARKDOWN": [
        "|  id | name            | weight |",
        "| ---:| --------------- | ------:|",
        "|   1 | wren            |    0.5 |",
        '|  20 | say "hi", \\| ok |   NULL |',
        "| 300 | NULL            |   12.5 |",
    ],
    "CSV": ['"1","wren","0.5"', '"20","say ""hi"", | ok",""', '"300","","12.5"'],
    "CSV_HEADER": ['"id","name","weight"', '"1","wren","0.5"', '"20","say ""hi"", | ok",""', '"300","","12.5"'],
    "TSV": ["1\twren\t0.5", '20\tsay "hi", | ok\t', "300\t\t12.5"],
    "JSON": [
        '{"id":1,"name":"wren","weight":"0.5"}',
        '{"id":20,"name":"say \\"hi\\", | ok","weight":null}',
        '{"id":300,"name":null,"weight":"12.5"}',
    ],
    "NULL": [],
}

WITHOUT_ROWS = {
    "ALIGNED": [" id ", "----", "(0 rows)"],
    "VERTICAL": ["(no rows)"],
    "MARKDOWN": ["| id |", "| --:|"],
    "CSV_HEADER": ['"id"'],
}


@pytest.fixture
def output(varve):
    return lambda name, sql: varve("--output-format", name, "--execute", sql).stdout


@pytest.mark.parametrize("name", EXPECTED)
def test_format(output, name):
    assert output(name, BIRDS) == "".join(line + "\n" for line in EXPECTED[name])
    assert output(name.lower(), "SELECT 1 AS id WHERE false").splitlines() == WITHOUT_ROWS.get(name, [])


def test_default_is_aligned(varve):
    assert varve("--execute", "SELECT 7 AS n").stdout == " n \n---\n 7 \n(1 row)\n"


def test_columns_line_up_by_display_width(output):
    lines = output("ALIGNED", "SELECT * FROM (VALUES ('湖', 1), ('e\u0301', 2), ('abc', 3)) t (v, n) ORDER BY n")
    assert lines.splitlines()[2:5] == [" 湖  | 1 ", " e\u0301   | 2 ", " abc | 3 "]


def test_values_of_several_lines(output):
    sql = "SELECT * FROM (VALUES ('a\nbb', 1), ('c', 2)) t (v, n) ORDER BY n"
    assert output("ALIGNED", sql).splitlines()[2:5] == [" a +| 1 ", " bb |   ", " c  | 2 "]
    assert output("ALIGNED", sql + " LIMIT 1").splitlines()[2:4] == [" a  | 1 ", " bb |   "]
    assert output("VERTICAL", sql).splitlines()[1:4] == ["v | a", "  | bb", "n | 1"]
    assert output("MARKDOWN", sql).splitlines()[2] == "| a<br>bb | 1 |"


def test_binary_is_hexadecimal(output):
    sql = f"SELECT X'{bytes(range(17)).hex()}' AS b"
    assert [line.strip() for line in output("ALIGNED", sql).splitlines()[2:4]] == [bytes(range(16)).hex(" "), "10"]
    assert json.loads(output("JSON", sql)) == {"b": bytes(range(17)).hex(" ")}


def test_formats_for_programs_keep_every_character(output):
    text = 'tab\t line\n escape\x1b[2J \\ "é"'
    sql = f'SELECT \'{text}\' AS "a\\""\nb"'
    assert json.loads(output("JSON", sql)) == {'a\\"\nb': text}
    assert list(csv.reader(io.StringIO(output("CSV_HEADER", sql)))) == [['a\\"\nb'], [text]]
    assert output("TSV", sql) == 'tab\\t line\\n escape\x1b[2J \\\\ "é"\n'


def test_long_result_has_one_header_and_every_row(output):
    sql = "SELECT 10000 * a + b AS n FROM (VALUES 0, 1, 2) x (a), UNNEST(sequence(1, 10000)) y (b) ORDER BY n"
    _header, _rule, *rows, footer = output("ALIGNED", sql).splitlines()
    assert [int(row) for row in rows] == list(range(1, 30001))
    assert footer == "(30000 rows)"
