"""What ./dev package and ./dev install give."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from installed import DEPS, MACHINE_PYTHON, ROOT, as_user, check_module, check_program, outside, pip_install

from bench.server import LOOPBACK, Server

TRUSTED = Path("/etc/ssl/certs/ca-certificates.crt")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    version = subprocess.check_output([MACHINE_PYTHON, "--version"], text=True).split()[1]
    as_user(ROOT / "dev", "package", "--python", version, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def tree(dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("any where")
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.iterdir())


def test_tarball(tree):
    check_program(tree / "bin/varve")


def test_wheel(dist):
    check_module(pip_install(next(dist.glob("*.whl"))))


def test_every_library_has_a_licence(tree):
    folders = [folder for folder in (tree / "share/licenses/varve").iterdir() if folder.is_dir()]
    assert {"duckdb", "openssl", "libpq", "libcurl", "aws-c-auth", "nanobind"} <= {folder.name for folder in folders}
    assert "== @codemirror/view ==" in (tree / "share/licenses/varve/console/LICENSES").read_text()
    without_text = [folder.name for folder in folders if [path.name for path in folder.iterdir()] == ["ABOUT"]]
    assert without_text == ["libsqlite"]  # It is in the public domain.


def test_libraries_that_are_loaded_on_demand_are_whole(tree):
    for library in ("libpq.so.5", "libcurl.so.4", next(tree.glob("lib/varve/libaws-c-auth*")).name):
        assert "not found" not in outside("ldd", tree / "lib/varve" / library)


@pytest.mark.skipif(not TRUSTED.exists(), reason="this machine keeps its trusted certificates elsewhere")
def test_it_trusts_the_certificates_that_the_machine_does(tree, tls_files, warehouse):
    certificate, key = tls_files
    with Server(warehouse, "--tls-cert", str(certificate), "--tls-key", str(key)) as server:
        sql = f"""CREATE CATALOG IF NOT EXISTS remote USING iceberg WITH (
                    "iceberg.catalog.type" = 'rest', "iceberg.rest-catalog.uri" = 'https://{LOOPBACK}:{server.port}/iceberg');
                  SHOW SCHEMAS FROM remote"""
        assert "certificate" in outside(tree / "bin/varve", "--execute", sql, status=1)
        assert "default" in outside(tree / "bin/varve", "--execute", sql, mounts={TRUSTED: certificate})


def test_install_and_the_example_in_cpp(tmp_path):
    as_user(ROOT / "dev", "install", "--prefix", "first")
    Path("first").rename("moved")
    # With the machine's own compiler, as a user would.
    cmake = DEPS / "toolchain/bin/cmake"
    compiler = [] if shutil.which("c++") else [f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/toolchain.cmake"]
    settings = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={cmake.with_name('ninja')}", f"-DCMAKE_PREFIX_PATH={tmp_path}/moved"]
    subprocess.run([cmake, "-S", ROOT / "examples/cpp", "-B", "build", *settings, *compiler], check=True)
    subprocess.run([cmake, "--build", "build"], check=True)
    printed = outside("build/example").splitlines()
    assert printed[0] == "tea: 3 -> 4"
    assert printed[1].startswith("TABLE_NOT_FOUND at 1:15")


@pytest.mark.parametrize("order", ["duckdb, pyarrow, varvedb", "varvedb, pyarrow, duckdb"])
def test_one_process_with_duckdb_and_pyarrow(order):
    code = f"""
import {order}
db = varvedb.connect()
db.register("theirs", duckdb.sql("SELECT 20 AS n"))
ours = db.execute("SELECT n + 1 AS n FROM theirs").to_arrow()
print(duckdb.sql("SELECT n * 2 FROM ours").fetchall()[0][0])
for failing in (db.execute, duckdb.execute):
    try:
        failing("SELECT CAST(x AS integer) FROM (VALUES ('a'), ('1')) t (x)")
    except (duckdb.Error, varvedb.Error) as error:
        print(type(error).__name__)
"""
    site = ROOT / "build/package/cp312"
    printed = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONPATH": site}, text=True)
    assert printed.split() == ["42", "DataError", "ConversionException"]
