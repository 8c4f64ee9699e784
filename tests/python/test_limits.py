"""Each limit in docs/guarantees.md: what is just below it works, and what is past it is refused, within caps."""

import json
import resource
import subprocess
import zlib
from pathlib import Path

import pytest
import requests

from bench.varve import PROGRAM

MIB = 1 << 20
CAPS = {resource.RLIMIT_DATA: 4096 * MIB, resource.RLIMIT_CPU: 30}
ROW = " FROM (VALUES 1) t(x)"


def cap(pid=0):
    for kind, most in CAPS.items():
        resource.prlimit(pid, kind, (most, most))


def run(script, refusal=None):
    """`script` is text or an open file."""
    source = {"input": script} if isinstance(script, str) else {"stdin": script}
    command = [PROGRAM, "--output-format", "TSV"]
    result = subprocess.run(command, **source, capture_output=True, text=True, preexec_fn=cap, timeout=300)
    assert result.returncode == (1 if refusal else 0), result.stderr[:1000]
    assert (refusal or "") in result.stderr
    return result.stdout


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(n, n + 1) for n in range(count))


def chained(step, count):
    queries = listed("w{1}(x) AS (SELECT " + step + " FROM w{0})", count)
    return f"WITH w0(x) AS (VALUES 1), {queries} SELECT 1 FROM w{count}"


def deep_table(kind, value, step):
    def make(n):
        create = f"CREATE TABLE t{n} (a {kind * n}int{')' * n}, b int)"
        return f"{create}; INSERT INTO t{n} VALUES ({value[:-1] * n}1{value[-1] * n}, 0); SELECT a{step * n} FROM t{n}"

    return make


def views(depth):
    script = listed(
        f"CREATE VIEW v{depth}_{{1}} AS SELECT * FROM {'(SELECT * FROM ' * 9}v{depth}_{{0}}{')' * 9}", depth, ";"
    )
    return f"CREATE VIEW v{depth}_0 AS SELECT 1 AS x; {script}; TABLE v{depth}_{depth}"


def nonempty(call):
    """`call` can use `a`, a text of 1 MiB."""
    return f"SELECT sign(length({call})) FROM (SELECT x, lpad('', {MIB - 1} + x, 'a') AS a{ROW})"


# What makes a script that prints 1, a size that works, one that does not, and part of the message.
STATEMENTS = {
    "bytes": (lambda n: f"SELECT 1 /*{'x' * n}*/ + 0", 16 * MIB - 20, 16 * MIB, "16777216 bytes"),
    "tokens": (lambda n: f"SELECT 1 WHERE 1 IN (1{',1' * n})", 999_990, 1_000_000, "2000000 tokens"),
    "name": (lambda n: f"SELECT 1 AS {'a' * n}", 4096, 4097, "limit is 4096"),
    "nesting": (lambda n: "SELECT x" + " + 0" * n + ROW, 490, 500, "500 levels"),
    "views": (views, 20, 120, "1000 levels"),
    "joins": (lambda n: f"SELECT least({listed('(SELECT {1})', n)})", 150, 151, "150 joins"),
    "tables": (
        lambda n: f"SELECT min(x) FROM ({listed('SELECT {1}', n, ' UNION ALL ')}) t(x)",
        4000,
        4001,
        "4000 tables",
    ),
    "operations": (lambda n: f"SELECT least({listed('x + {0}' + ' + 0' * 99, n)}){ROW}", 490, 501, "50000 operations"),
    "parts": (
        lambda n: (
            f"WITH w AS (SELECT 1 x, {listed('{0}', 999)}) SELECT min(x) FROM ({listed('TABLE w', n, ' UNION ALL ')})"
        ),
        40,
        400,
        "200000 parts",
    ),
    # The most that are allowed need more memory than the cap.
    "grouping sets": (lambda n: f"SELECT DISTINCT 1{ROW} GROUP BY CUBE ({listed('x', n)})", 8, 12, "2048 grouping"),
    "type depth": (lambda n: chained("ARRAY[" * 50 + "x" + "]" * 50, n), 10, 200, "500 levels"),
    "type parts": (lambda n: chained("ROW(x, x)", n), 13, 100, "20000 parts"),
    "column of rows": (deep_table("row(f ", "ROW()", ".f"), 48, 49, "48 levels"),
    "column of arrays": (deep_table("array(", "ARRAY[]", "[1]"), 16, 17, "16 arrays"),
    "columns": (lambda n: f"CREATE TABLE t{n} ({listed('c{0} int', n)}); SELECT 1", 20_000, 100_000, "20000 columns"),
    "json": (lambda n: f"SELECT json_array_length(json_parse('{'[' * n}{']' * n}'))", 1000, 1002, "1000"),
    "json path nesting": (lambda n: f"SELECT json_value('1', 'lax {'(' * n}${')' * n}')", 49, 50, "50 deep"),
    "json path steps": (lambda n: f"SELECT json_value('1', 'lax ${'[0]' * n}')", 500, 501, "500 steps"),
    "regular expression": (lambda n: f"SELECT regexp_count('a', '{'(' * n}a{')' * n}')", 99, 101, "nest"),
    "sequence": (lambda n: f"SELECT sequence(1, {n})[1]", 10_000, 10**18, "10000 entries"),
    "repeat": (lambda n: f"SELECT repeat(1, {n})[1]", 10_000, 2 * 10**9, "to 10000"),
    "repeat bytes": (lambda n: f"SELECT sign(cardinality(repeat('{'x' * n}', 1000)))", 900, 1001, "1000000 bytes"),
    "lpad": (lambda n: nonempty(f"lpad(a, {n}, a)"), 10**8, 10**8 + 1, "to 100000000"),
    "replace": (lambda n: nonempty(f"replace('{'b' * n}', 'b', a)"), 256, 100_000, "256 MiB"),
    "regexp_replace": (lambda n: nonempty(f"regexp_replace(a, '^(?=(.*))', '{'$1' * n}')"), 254, 100_000, "256 MiB"),
    "array_join": (lambda n: nonempty(f"array_join(repeat('', {n}), a)"), 257, 10_000, "256 MiB"),
    "concat_ws": (lambda n: nonempty(f"concat_ws(a, repeat('', {n}))"), 257, 10_000, "256 MiB"),
}


@pytest.mark.parametrize(("make", "below", "past", "refusal"), STATEMENTS.values(), ids=STATEMENTS)
def test_statement(make, below, past, refusal):
    assert run(make(below)) == "1\n"
    run(make(past), refusal)


def test_a_statement_that_never_ends():
    with Path("/dev/zero").open() as endless:
        run(endless, "16777216 bytes")


def test_a_line_of_csv():
    Path("below.csv").write_text(f"a,b\n1,{'x' * (15 * MIB)}\n")
    assert run("SELECT length(b) FROM read_csv('below.csv')") == f"{15 * MIB}\n"
    Path("past.csv").write_text(f"a,b\n1,{'x' * (64 * MIB)}\n")
    run("SELECT length(b) FROM read_csv('past.csv')", "16 MiB")


def deflated(byte, mebibytes):
    """A deflate stream of one byte, made without compressing it all. It is left open."""
    compressor = zlib.compressobj(wbits=-15)
    return (compressor.compress(byte * MIB) + compressor.flush(zlib.Z_FULL_FLUSH)) * mebibytes


def avro_number(number):
    bits, encoded = number * 2, b""
    while bits >= 0x80:
        encoded += bytes([bits & 0x7F | 0x80])
        bits >>= 7
    return encoded + bytes([bits])


def avro_file(schema, count, block):
    header = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", b"deflate"]
    block += b"\x03\x00"
    marker = bytes(16)
    start = b"Obj\x01\x04" + b"".join(avro_number(len(text)) + text for text in header) + b"\0" + marker
    return start + avro_number(count) + avro_number(len(block)) + block + marker


@pytest.fixture
def files(warehouse):
    """The newest metadata file of a table `t` with one row, and its manifest list."""
    run("CREATE TABLE t AS SELECT 1 AS x")
    metadata = max(warehouse.rglob("*.metadata.json"))
    return metadata, Path(json.loads(metadata.read_text())["snapshots"][-1]["manifest-list"].removeprefix("file:"))


def test_the_json_of_metadata(files):
    metadata, _ = files
    start = metadata.read_text().rstrip().removesuffix("}")
    for below, past, refusal in [
        ("[" * 400 + "]" * 400, "[" * 1_000_000, "400 deep"),
        ("[0" + ",0" * 9_999_000 + "]", "[0" + ",0" * 20_000_000 + "]", "10000000 values"),
    ]:
        metadata.write_text(f'{start},"other":{below}}}')
        assert run("TABLE t") == "1\n"
        metadata.write_text(f'{start},"other":{past}}}')
        run("TABLE t", refusal)


def test_the_size_of_metadata(files, monkeypatch):
    metadata, _ = files
    text = metadata.read_bytes().rstrip()
    spaces = b" " * MIB
    checksum = zlib.crc32(text)
    for _ in range(1023):
        checksum = zlib.crc32(spaces, checksum)
    compressor = zlib.compressobj(wbits=31)
    start = compressor.compress(text) + compressor.flush(zlib.Z_FULL_FLUSH)
    end = b"\x03\x00" + checksum.to_bytes(4, "little") + (len(text) + 1023 * MIB).to_bytes(4, "little")
    metadata.write_bytes(start + deflated(b" ", 1023) + end)
    with monkeypatch.context() as roomy:
        # The JSON parser reserves several times the size of the text.
        roomy.setitem(CAPS, resource.RLIMIT_DATA, 16_384 * MIB)
        assert run("TABLE t") == "1\n"
    metadata.write_bytes(start + deflated(b" ", 16_000) + end)
    run("TABLE t", "1 GiB")
    with metadata.open("wb") as sparse:
        sparse.truncate(16_000 * MIB)
    run("TABLE t", "1 GiB")


def test_avro(files):
    _, manifest_list = files
    nested = "int"
    for level in range(40):
        nested = {
            "type": "record",
            "name": f"r{level}",
            "fields": [{"type": nested}, {"type": f"r{level - 1}" if level else "int"}],
        }
    for content, refusal in [
        (avro_file({"type": "int"}, 1, deflated(b"\0", 16_000)), "1 GiB"),
        (avro_file({"type": "int"}, 5_000_001, deflated(b"\0", 5)), "5000000 records"),
        (avro_file(nested, 1, deflated(b"\0", 1)), "schema is too large"),
    ]:
        manifest_list.write_bytes(content)
        run("TABLE t", refusal)


def test_requests(server):
    cap(server.process.pid)

    def statement(path="", body="SELECT 1", **headers):
        headers["X-Trino-User"] = "admin"
        return requests.post(f"{server.url}/v1/statement{path}", data=body, headers=headers, timeout=300).status_code

    def rest(value):
        body = f'{{"updates":{{}},"other":{value}}}'
        return requests.post(f"{server.url}/iceberg/v1/namespaces/default/properties", data=body, timeout=300)

    assert statement("?" + "x" * 8000) == 200
    assert statement("?" + "x" * 9000) == 414
    assert statement(Other="x" * (MIB - 100)) == 200
    assert statement(Other="x" * MIB) == 400
    assert statement(**{f"H{n}": "x" for n in range(90)}) == 200
    assert statement(**{f"H{n}": "x" for n in range(101)}) == 400
    assert rest(json.dumps("x" * (64 * MIB - 100))).status_code == 200
    assert rest(json.dumps("x" * 64 * MIB)).status_code == 413
    for below, past, refusal in [
        ("[" * 199 + "]" * 199, "[" * 1_000_000, "200 deep"),
        ("[{}" + ",{}" * 2_499_000 + "]", "[{}" + ",{}" * 20_000_000 + "]", "5000000 values"),
    ]:
        assert rest(below).status_code == 200
        assert refusal in rest(past).text
