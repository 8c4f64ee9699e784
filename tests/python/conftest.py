import os
import subprocess

import pytest

from bench.server import LOOPBACK, Server
from bench.stores import postgres_server, s3_server
from bench.trino_server import trino_server
from bench.varve import PROGRAM, Shell, open_catalog

pytest.register_assert_rewrite("histories", "model")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keeps the program away from the user's warehouse, AWS account, history and key bindings."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("VARVE_WAREHOUSE", str(tmp_path / "lake"))
    monkeypatch.delenv("VARVE_HISTORY_FILE", raising=False)
    monkeypatch.delenv("EDITRC", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def warehouse(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def varve():
    """Runs the program to its end, and checks its exit status."""

    def run(*arguments, stdin="", status=0):
        result = subprocess.run([PROGRAM, *arguments], input=stdin, capture_output=True, encoding="utf-8", timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def sql(varve):
    """Runs statements in a new process. Gives their rows as lines of TSV or, if they are to fail, the error."""

    def run(statements, status=0):
        result = varve("--output-format", "TSV", "--execute", statements, status=status)
        return result.stderr if status else result.stdout.splitlines()

    return run


@pytest.fixture
def server(warehouse):
    with Server(warehouse) as running:
        yield running


@pytest.fixture
def shell(warehouse):
    with Shell(warehouse) as running:
        yield running


@pytest.fixture
def catalog(shell, warehouse):
    """PyIceberg's view of the shell's warehouse."""
    with open_catalog(warehouse) as opened:
        yield opened


@pytest.fixture
def tls_files(tmp_path):
    """A certificate for this machine that nobody trusts, and its key."""
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    openssl = f"{os.environ['VARVE_DEPS']}/toolchain/bin/openssl"
    subject = ["-subj", "/CN=varve", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([openssl, *request, *subject], check=True, capture_output=True)
    return certificate, key


@pytest.fixture(scope="session")
def trino_port():
    with trino_server() as port:
        yield port


@pytest.fixture(scope="session")
def s3():
    with s3_server() as store:
        yield store


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as database:
        yield database
