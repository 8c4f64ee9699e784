"""Tables and files on a real S3 store, reached through a proxy that records, delays and spoils requests."""

import gzip
import itertools
import json
import os
import random
import ssl
import subprocess
import threading
import time
from dataclasses import replace
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.fs import FileSelector
from pyiceberg.catalog.sql import SqlCatalog

from bench.proxy import Fault, Proxy, reply
from bench.s3 import bytes_fetched_twice, ranges, round_trips
from bench.server import Server
from bench.varve import Shell, literal

# Long beside the work between two requests that do not wait for each other.
DELAY = 0.25
# About 20 MB that do not compress.
NOISE = """SELECT a * 1000 + b AS n, sha512(to_utf8(CAST(a * 1000 + b AS varchar))) AS noise
           FROM UNNEST(sequence(0, 299)) x (a), UNNEST(sequence(0, 999)) y (b)"""
NOISE_SUMS = "count(*), sum(n), checksum(noise)"


def error(status, code, message="Refused"):
    return reply(status, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>")


@pytest.fixture
def proxy(s3, monkeypatch):
    with Proxy(s3.port) as running:
        for name, value in replace(s3, port=running.port).environment().items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def bucket(s3, proxy, varve):
    """The tables of the schema `default` go there."""
    name = s3.create_bucket()
    varve("--execute", f"DROP SCHEMA default; CREATE SCHEMA default WITH (location = 's3://{name}/lake')")
    return name


@pytest.fixture
def shell(bucket, warehouse):
    with Shell(warehouse) as running:
        yield running


@pytest.fixture
def keys(s3, bucket):
    def listed():
        found = s3.files().get_file_info(FileSelector(bucket, recursive=True))
        return {file.path.removeprefix(f"{bucket}/") for file in found if file.is_file}

    return listed


@pytest.fixture
def read_row(s3, bucket, varve):
    """Reads a small file in a new process, and gives its one value or the error."""
    s3.request("PUT", f"/{bucket}/one.csv", body=b"n\n7\n")
    query = f"SELECT n FROM read_csv('s3://{bucket}/one.csv')"

    def run(status=0):
        result = varve("--output-format", "JSON", "--execute", query, status=status)
        return result.stderr if status else json.loads(result.stdout)["n"]

    return run


def test_a_run_without_s3_loads_and_contacts_nothing(proxy, warehouse):
    with Shell(warehouse) as shell:
        shell.run("CREATE TABLE t AS SELECT 1 AS n; SELECT * FROM t")
        loaded = Path(f"/proc/{shell.pid}/maps").read_text()
    assert "libduckdb" in loaded
    assert [name for name in ["libcurl", "libaws", "libexpat", "libpq"] if name in loaded] == []
    assert proxy.take() == []


def test_pyiceberg_reads_a_table_with_odd_keys(s3, shell, warehouse):
    names = ["a b", "a+b", "100%", "é/ü", "x=1&y?#", "..", "<*>"]
    rows = ", ".join(f"({literal(name)}, {n})" for n, name in enumerate(names))
    shell.run(f"CREATE TABLE t WITH (partitioning = ARRAY['name']) AS SELECT * FROM (VALUES {rows}) v (name, n)")
    shell.run("UPDATE t SET n = n + 10 WHERE n < 2")
    expected = sorted((name, n + 10 * (n < 2)) for n, name in enumerate(names))
    assert sorted(shell.rows("SELECT * FROM t")) == expected
    access = {"s3.access-key-id": s3.access_key, "s3.secret-access-key": s3.secret_key}
    with SqlCatalog("iceberg", uri=f"sqlite:///{warehouse}/catalog.db", **s3.properties(), **access) as catalog:
        read = catalog.load_table("default.t").scan().to_arrow().to_pylist()
    assert sorted((row["name"], row["n"]) for row in read) == expected


@pytest.mark.parametrize("name", ["a b+c", "50%25 é☃", "q?x=1&y#", "[a]*", "it's;~=@:$,"])
@pytest.mark.parametrize("ending", ["parquet", "csv", "json", "csv.gz"])
def test_files_go_both_ways_under_any_name(shell, bucket, keys, name, ending):
    key = f"{name}/{name}.{ending}"
    shell.run(f"COPY (SELECT 1 AS n, 'é' AS s) TO {literal(f's3a://{bucket}/{key}')}")
    assert keys() == {key}
    for pattern in [key, "*/*", "**"]:
        source = f"read_{ending.removesuffix('.gz')}({literal(f's3://{bucket}/{pattern}')})"
        assert shell.rows(f"SELECT * FROM {source}") == [(1, "é")]


def test_patterns_match_as_on_disk(s3, shell, bucket):
    for n, key in enumerate(["a.json", "b.json", "ab.json", "d/a.json", "d/e/a.json"]):
        s3.request("PUT", f"/{bucket}/{key}", body=json.dumps({"n": n}).encode())
    s3.request("PUT", f"/{bucket}/d/")
    cases = {"*.json": [0, 1, 2], "?.json": [0, 1], "*/a.json": [3], "**/a.json": [0, 3, 4], "d/**": [3, 4]}
    for pattern, expected in cases.items():
        found = shell.rows(f"SELECT n FROM read_json('s3://{bucket}/{pattern}') ORDER BY n")
        assert found == [(n,) for n in expected], pattern


def test_missing_things_are_named(bucket, varve):
    for location, message in [
        (f"s3://{bucket}/no.parquet", f"No file matches 's3://{bucket}/no.parquet'"),
        (f"s3://{bucket}/*.parquet", "No file matches"),
        (f"s3://{bucket}", "It is a bucket"),
        (f"s3://{bucket}/a/../b.parquet", "the folder . or .."),
        (f"s3://{bucket}-not/a.parquet", "NoSuchBucket"),
    ]:
        assert message in varve("--execute", f"SELECT * FROM read_parquet('{location}')", status=1).stderr


def test_a_replaced_file_is_read_anew(shell, bucket):
    for n in range(3):
        shell.run(f"COPY (SELECT {n} AS n) TO 's3://{bucket}/f.parquet'")
        assert shell.rows(f"SELECT n FROM read_parquet('s3://{bucket}/f.parquet')") == [(n,)]


def test_large_text_files_stream(s3, shell, bucket, proxy):
    text = "n,s\n" + "".join(f"{n},{'x' * 90}\n" for n in range(200_000))
    for key, body in [("big.csv", text.encode()), ("big.csv.gz", gzip.compress(text.encode(), 1))]:
        s3.request("PUT", f"/{bucket}/{key}", body=body)
        assert shell.rows(f"SELECT sum(n) FROM read_csv('s3://{bucket}/{key}')") == [(sum(range(200_000)),)]
    assert len(proxy.take()) < 25


def test_large_files_go_up_in_parts(s3, shell, bucket, proxy):
    shell.run(f"CREATE TABLE t AS {NOISE}; COPY ({NOISE}) TO 's3://{bucket}/noise.parquet'")
    assert sum("partNumber=2" in request.target for request in proxy.take()) == 2
    expected = shell.rows(f"SELECT {NOISE_SUMS} FROM ({NOISE})")
    assert shell.rows(f"SELECT {NOISE_SUMS} FROM t") == expected
    assert shell.rows(f"SELECT {NOISE_SUMS} FROM read_parquet('s3://{bucket}/noise.parquet')") == expected
    assert pq.read_table(f"{bucket}/noise.parquet", filesystem=s3.files()).num_rows == 300_000


def test_a_table_larger_than_the_cache_is_read_in_large_pieces(shell, proxy, warehouse):
    shell.run(f"CREATE TABLE t AS {NOISE}" + f"; INSERT INTO t {NOISE}" * 2)
    query = f"SELECT {NOISE_SUMS} FROM t"
    expected = shell.rows(query)
    proxy.take()
    with Shell(warehouse, "--memory-limit", "120MB") as small:
        assert [small.rows(query), small.rows(query)] == [expected, expected]
    assert len(proxy.take()) < 70


def test_a_failed_upload_in_parts_is_aborted(s3, bucket, proxy, varve, keys):
    proxy.spoil = lambda request: error(403, "AccessDenied") if "partNumber=2" in request.target else None
    assert "AccessDenied" in varve("--execute", f"CREATE TABLE t AS {NOISE}", status=1).stderr
    assert any(request.method == "DELETE" and "uploadId" in request.target for request in proxy.take())
    assert b"<Upload>" not in s3.request("GET", f"/{bucket}", {"uploads": ""})
    assert keys() == set()


@pytest.mark.parametrize("fault", [Fault.LOSE_REPLY, error(200, "InternalError")])
def test_an_upload_in_parts_survives_a_bad_last_answer(shell, proxy, fault):
    faults = [fault]
    proxy.spoil = lambda r: faults.pop() if faults and r.method == "POST" and "uploadId" in r.target else None
    shell.run(f"CREATE TABLE t AS {NOISE}")
    assert not faults
    assert shell.rows("SELECT count(DISTINCT noise) FROM t") == [(300_000,)]


@pytest.mark.parametrize("ending", [".parquet", "-m0-", "/snap-", ".metadata.json"])
def test_a_commit_that_lacks_a_file_changes_nothing(shell, proxy, varve, keys, ending):
    shell.run("CREATE TABLE t AS SELECT 1 AS n")
    before = keys()
    proxy.spoil = lambda r: error(403, "AccessDenied") if r.method == "PUT" and ending in r.target else None
    assert "Cannot write s3://" in varve("--execute", "INSERT INTO t VALUES 2", status=1).stderr
    assert keys() == before
    assert shell.rows("SELECT n FROM t") == [(1,)]


def test_listings_are_paged_and_deletes_batched(s3, shell, bucket, proxy, keys):
    shell.run("CREATE TABLE t AS SELECT 1 AS n")
    (folder,) = {key.partition("/data/")[0] for key in keys() if "/data/" in key}
    s3.request("PUT", f"/{bucket}/{folder}-sibling/kept")
    before = keys()
    for n in range(1010):
        s3.request("PUT", f"/{bucket}/{folder}/data/stray <{n}> +%20&é.parquet")
    time.sleep(0.01)
    proxy.take()
    shell.run("SET SESSION iceberg.remove_orphan_files_min_retention = '0s'")
    shell.run("ALTER TABLE t EXECUTE remove_orphan_files(retention_threshold => '0s')")
    assert keys() == before
    requests = proxy.take()
    assert sum("list-type" in request.target for request in requests) == 2
    assert [request.method for request in requests if request.method != "GET"] == ["POST", "POST"]


def test_a_flaky_store_is_retried(shell, proxy, varve):
    chance = random.Random(1)
    faults = itertools.cycle(
        [*Fault, error(503, "SlowDown"), error(500, "InternalError"), error(400, "RequestTimeout")]
    )
    proxy.spoil = lambda _: next(faults) if chance.random() < 0.2 else None
    shell.run(f"CREATE TABLE t AS {NOISE}")
    for n in range(10):
        shell.run(f"INSERT INTO t VALUES ({-n}, NULL); DELETE FROM t WHERE n = {n + 1}")
    shell.run("ALTER TABLE t EXECUTE optimize")
    result = varve("--output-format", "JSON", "--execute", "SELECT count(DISTINCT noise) AS a, sum(n) AS b FROM t")
    assert json.loads(result.stdout) == {"a": 299_990, "b": sum(range(300_000)) - 100}


def test_retries_end(bucket, proxy, varve):
    varve("--execute", """CREATE CATALOG c USING iceberg WITH ("s3.max-error-retries" = '2'); CREATE SCHEMA c.s""")
    proxy.spoil = lambda request: error(503, "SlowDown") if ".metadata.json" in request.target else None
    failed = varve("--execute", f"CREATE TABLE c.s.t (n int) WITH (location = 's3://{bucket}/t')", status=1)
    assert "SlowDown: Refused (HTTP 503)" in failed.stderr
    assert sum(request.method == "PUT" and ".metadata.json" in request.target for request in proxy.take()) == 3


@pytest.mark.parametrize(("kind", "key", "header"), [("S3", "", "AES256"), ("KMS", "test-key", "aws:kms")])
def test_the_store_is_asked_to_encrypt(shell, bucket, proxy, kind, key, header):
    properties = f"""\"s3.sse.type" = '{kind}', "s3.sse.kms-key-id" = '{key}'"""
    shell.run(f"CREATE CATALOG c USING iceberg WITH ({properties})")
    shell.run(f"CREATE SCHEMA c.s WITH (location = 's3://{bucket}/s'); CREATE TABLE c.s.t AS SELECT 1 AS n")
    assert {r.headers.get("x-amz-server-side-encryption") for r in proxy.take() if r.method == "PUT"} == {header}
    assert shell.rows("SELECT * FROM c.s.t") == [(1,)]


def test_a_one_row_commit_takes_few_round_trips(shell, proxy, varve):
    # With so short a log, each commit also deletes an old metadata file.
    short_log = "MAP(ARRAY['write.metadata.previous-versions-max'], ARRAY['1'])"
    shell.run(f"CREATE TABLE t (n bigint) WITH (extra_properties = {short_log})")
    shell.run("INSERT INTO t VALUES 0")
    proxy.take()
    proxy.delay = DELAY
    shell.run("INSERT INTO t VALUES 1")
    requests = proxy.take()
    assert [request.method for request in requests] == ["PUT"] * 4 + ["DELETE"]
    assert round_trips(requests) == 2
    varve("--execute", "INSERT INTO t VALUES 2")
    assert round_trips(proxy.take()) <= 4


def test_many_small_files_are_read_at_once(shell, proxy, varve):
    for n in range(12):
        shell.run(f"{'INSERT INTO t' if n else 'CREATE TABLE t AS'} SELECT * FROM (VALUES {n}, 100) v (n)")
    shell.run("DELETE FROM t WHERE n = 100")
    proxy.take()
    proxy.delay = DELAY
    assert str(sum(range(12))) in varve("--execute", "SELECT sum(n) FROM t").stdout
    requests = proxy.take()
    # The metadata, the list, the manifests of deletes and of data, and the files.
    assert round_trips(requests) <= 6
    assert len({request.target for request in requests}) == len(requests) > 30


def test_the_tables_of_a_join_are_planned_together(shell, proxy, varve):
    for name in "abcd":
        shell.run(f"CREATE TABLE {name} AS SELECT * FROM (VALUES 1, 2, 4) v (n)")
    proxy.take()
    proxy.delay = DELAY
    query = "SELECT sum(n) * 111 FROM a JOIN b USING (n) JOIN c USING (n) JOIN d USING (n)"
    assert "777" in varve("--execute", query).stdout
    requests = proxy.take()
    assert len(requests) == 16
    # The metadata of each in turn, and then all lists, all manifests and all files.
    assert round_trips(requests) <= 8


@pytest.fixture
def wide_table(s3, bucket, warehouse):
    """Written by PyIceberg: 8 row groups, each with a nested column and three of 400 kB."""
    numbers = random.Random(2)
    columns = {name: [numbers.getrandbits(62) for _ in range(400_000)] for name in "abc"}
    rows = pa.table({"nested": [{"x": 1, "y": [2]}] * 400_000, **columns})
    access = {"s3.access-key-id": s3.access_key, "s3.secret-access-key": s3.secret_key}
    with SqlCatalog("iceberg", uri=f"sqlite:///{warehouse}/catalog.db", **s3.properties(), **access) as catalog:
        limit = {"write.parquet.row-group-limit": "50000"}
        catalog.create_table("default.t", rows.schema, properties=limit).append(rows)
    return columns


def test_a_scan_fetches_its_columns_ahead_and_only_once(wide_table, shell, proxy):
    proxy.delay = DELAY
    query, expected = "SELECT max(b % 1000003) FROM t", [(max(n % 1000003 for n in wide_table["b"]),)]
    assert shell.rows(query) == expected
    first = proxy.take()
    assert sum(last - start for target, start, last in ranges(first) if target.endswith(".parquet")) < 5_500_000
    # Four lead to the footer.
    assert round_trips(first) <= 8
    assert [shell.rows(query) for _ in range(3)] == [expected] * 3
    assert proxy.take() == []
    proxy.delay = 0
    shell.run("SELECT max(a % 7), max(b % 7), max(c % 7), max(nested.x % 7) FROM t")
    assert bytes_fetched_twice(first + proxy.take()) == 0


def test_a_wrong_size_in_a_manifest_does_no_harm(s3, shell, bucket, keys, varve):
    shell.run("CREATE TABLE t AS SELECT 1 AS n")
    (key,) = (key for key in keys() if key.endswith(".parquet"))
    rows = pq.read_table(f"{bucket}/{key}", filesystem=s3.files())
    for padding in [{"padding": "x" * 5000}, None]:
        pq.write_table(rows.replace_schema_metadata(padding), f"{bucket}/{key}", filesystem=s3.files())
        assert "8" in varve("--execute", "SELECT n + 7 FROM t").stdout
    s3.request("DELETE", f"/{bucket}/{key}")
    assert f"{key}: NoSuchKey" in varve("--execute", "SELECT n FROM t", status=1).stderr


def test_keys_can_be_temporary(s3, read_row, monkeypatch):
    for name, value in s3.temporary().environment().items():
        monkeypatch.setenv(name, value)
    assert read_row() == 7


@pytest.fixture
def profile(read_row, monkeypatch, tmp_path, proxy):
    """Leaves it to ~/.aws to name the keys and the region. The endpoint is in both places."""
    for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_PROFILE", "lake")
    (tmp_path / ".aws").mkdir()
    return tmp_path / ".aws"


def test_a_profile_gives_keys_and_region(s3, profile, read_row, proxy):
    (profile / "config").write_text("[default]\nregion = us-west-1\n[profile lake]\nregion = eu-north-1\n")
    keys = f"aws_access_key_id = {s3.access_key}\naws_secret_access_key = {s3.secret_key}\n"
    (profile / "credentials").write_text(f"[default]\naws_access_key_id = x\naws_secret_access_key = y\n[lake]\n{keys}")
    assert read_row() == 7
    assert "/eu-north-1/s3/" in proxy.take()[0].headers["authorization"]


def test_a_program_gives_keys_again_when_they_are_refused(s3, profile, read_row):
    fresh = s3.temporary()
    answer = {"Version": 1, "AccessKeyId": fresh.access_key, "SessionToken": fresh.session_token}
    (profile / "now").write_text(json.dumps(answer | {"SecretAccessKey": "stale"}))
    (profile / "next").write_text(json.dumps(answer | {"SecretAccessKey": fresh.secret_key}))
    (profile / "keys.sh").write_text(f"cd {profile}; cat now; cp next now")
    (profile / "config").write_text(f"[profile lake]\ncredential_process = sh {profile}/keys.sh\n")
    assert read_row() == 7


def test_a_container_gives_keys(s3, profile, read_row, monkeypatch):
    fresh = s3.temporary()
    answer = {"AccessKeyId": fresh.access_key, "SecretAccessKey": fresh.secret_key, "Token": fresh.session_token}
    with Proxy(s3.port) as agent:
        agent.spoil = lambda _: reply(200, json.dumps(answer | {"Expiration": "2099-01-01T00:00:00Z"}))
        monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"http://127.0.0.1:{agent.port}/keys")
        assert read_row() == 7
        assert len(agent.take()) == 1


def test_without_keys_only_public_buckets_are_tried(s3, bucket, profile, read_row, proxy, monkeypatch):
    assert "No AWS credentials were found" in read_row(status=1)
    assert proxy.take() == []
    monkeypatch.setenv("AWS_NO_SIGN_REQUEST", "true")
    assert "AccessDenied" in read_row(status=1)
    allow = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{bucket}/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
    s3.request("PUT", f"/{bucket}", {"policy": ""}, policy.encode())
    assert read_row() == 7


def test_errors_show_no_secret(s3, read_row, proxy, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    assert "SignatureDoesNotMatch" in read_row(status=1)
    monkeypatch.setenv("AWS_SESSION_TOKEN", "secret-token")
    proxy.spoil = lambda request: error(400, "Echo", " ".join(request.headers.values()))
    message = read_row(status=1)
    assert "Echo" in message
    assert [secret for secret in ["wrong-secret", "secret-token", s3.access_key] if secret in message] == []


def test_a_buckets_region_is_learnt_but_no_redirect_is_followed(s3, read_row, proxy):
    with Proxy(s3.port) as elsewhere:
        moved = reply(301, x_amz_bucket_region="eu-north-1", location=f"http://127.0.0.1:{elsewhere.port}/")
        proxy.spoil = lambda request: None if "/eu-north-1/" in request.headers["authorization"] else moved
        assert read_row() == 7
        proxy.spoil = lambda _: moved
        assert "HTTP 301" in read_row(status=1)
        assert elsewhere.take() == []


def test_a_certificate_must_be_trusted_and_name_the_host(bucket, read_row, tmp_path, monkeypatch):
    """The server here is a plain web server, which also ignores ranges."""
    (tmp_path / bucket).mkdir()
    (tmp_path / bucket / "one.csv").write_text("n\n8\n")
    openssl = [f"{os.environ['VARVE_DEPS']}/toolchain/bin/openssl", "req", "-x509", "-newkey", "ed25519", "-nodes"]
    for name, trusted in [("IP:127.0.0.1", False), ("DNS:other.example", True), ("IP:127.0.0.1", True)]:
        options = ["-keyout", "key.pem", "-out", "store.pem", "-subj", "/CN=store", "-addext", f"subjectAltName={name}"]
        subprocess.run([*openssl, *options], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("store.pem", "key.pem")
        with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{server.server_port}")
            monkeypatch.setenv("AWS_CA_BUNDLE", "store.pem" if trusted else "")
            if trusted and name.startswith("IP"):
                assert read_row() == 8
            else:
                assert "certificate" in read_row(status=1)
            server.shutdown()


def test_on_a_server_only_admins_name_places_on_s3(bucket, proxy, warehouse):
    with Server(warehouse) as server:
        for sql in ["CREATE USER ann", "GRANT CONNECT, CREATE ON SCHEMA default TO ann"]:
            server.client().rows(sql)
        for sql in [
            f"SELECT * FROM read_parquet('s3://{bucket}/a.parquet')",
            f"COPY (SELECT 1 AS n) TO 's3://{bucket}/a.csv'",
            f"CREATE TABLE t (n int) WITH (location = 's3://{bucket}/t')",
        ]:
            with pytest.raises(Exception, match="PERMISSION_DENIED"):
                server.client(user="ann").rows(sql)
    assert proxy.take() == []
