"""Installs dependencies, each into the folder of its name under $VARVE_DEPS.

Beside each folder, NAME.state says what it holds, and is empty while it is being made. A folder without that file
was put there by the user, and is used as it is.

This runs on the machine's own Python, so it needs only the standard library of version 3.8.
"""

from __future__ import annotations

import asyncio
import ctypes
import fcntl
import hashlib
import importlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

PINS = Path(__file__).resolve().parent.parent / "environments"
RATTLER = "py-rattler==0.30.0"
CHANNEL = "conda-forge"
RESUME = "Run ./dev again to resume."

# The files in environments/ that decide what each dependency holds.
DEPENDENCIES = {
    "toolchain": ["toolchain.yml"],
    "duckdb": ["duckdb.json"],
    "web": ["web.yml", "../web/package-lock.json"],
    "python": ["python.yml", "requirements.txt"],
    "runtime": ["runtime.yml"],
    "packaging": ["packaging.yml"],
    "python311": ["python311.yml"],
    "dbt": ["python.yml", "dbt.txt"],
    "trino": ["trino.yml"],
    "servers": ["servers.yml"],
    "faketime": ["faketime.yml"],
    "shells": ["shells.yml"],
    "jars": ["jars.json"],
    "peers": ["peers.txt"],
    "peer-duckdb": ["peer-duckdb.txt"],
    "peer-trino": ["peer-trino.yml", "peer-trino.json"],
    "reference": ["reference-jars.json"],
    "spark": ["spark.txt", "spark-jars.json"],
}


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Shows a dot for each second that the command takes, and its output only if it fails."""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env
    ) as process:
        while process.returncode is None:
            try:
                output = process.communicate(timeout=1)[0]
            except subprocess.TimeoutExpired:
                print(".", end="", file=sys.stderr, flush=True)
    if process.returncode != 0:
        sys.exit(f"\n{output.decode(errors='replace')}\ndev: this failed: {' '.join(map(str, command))}\n{RESUME}")


def with_programs_of(prefix: Path) -> dict[str, str]:
    return {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def pip(python: str | Path, *arguments: str | Path) -> None:
    run(python, "-m", "pip", *arguments)


def create_with_rattler(prefix: Path, specs: list[str]) -> None:
    """For a machine without micromamba, mamba or conda."""
    home = prefix.parent / "rattler"
    if str(home) not in sys.path:
        pip(sys.executable, "install", "--upgrade", "--target", home, RATTLER)
        sys.path.insert(0, str(home))
    rattler = importlib.import_module("rattler")

    async def create() -> None:
        records = await rattler.solve([CHANNEL], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=sys.stderr.isatty())

    asyncio.run(create())


def create_environment(prefix: Path, name: str) -> None:
    dependencies = (PINS / f"{name}.yml").read_text().partition("dependencies:")[2]
    specs = re.findall(r"^ *- (.+)", dependencies, re.MULTILINE)
    client = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if client:
        run(client, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", CHANNEL, *specs)
    else:
        create_with_rattler(prefix, specs)


def verify(download: Path, sha256: str) -> None:
    found = hashlib.sha256(download.read_bytes()).hexdigest()
    if found != sha256:
        sys.exit(f"\ndev: {download.name} has the checksum {found}, but {sha256} is pinned")


def unpack(archive: Path, sha256: str, places: dict[str, Path]) -> None:
    """Writes each file whose name, below the archive's top folder, starts with a key of `places` under that place."""
    verify(archive, sha256)
    with tarfile.open(archive) as tar:
        for member in tar:
            name = member.name.partition("/")[2]
            for start, place in places.items():
                if name.startswith(start) and (content := tar.extractfile(member)):
                    target = place / Path(name).relative_to(start)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content.read())


def install_duckdb(prefix: Path) -> None:
    """Its makers publish the library on npm, and its headers and TPC's queries in the source package on PyPI."""
    pins = json.loads((PINS / "duckdb.json").read_text())
    version, library, source = pins["version"], pins["library"], pins["source"]
    clients = prefix.with_name("clients")
    shutil.rmtree(clients, ignore_errors=True)
    create_environment(clients, "clients")
    with tempfile.TemporaryDirectory() as folder:
        downloads = Path(folder)
        run("npm", "pack", "--pack-destination", downloads, library["npm"], env=with_programs_of(clients))
        unpack(next(downloads.glob("*.tgz")), library["sha256"], {"libduckdb.so": prefix / "lib/libduckdb.so"})

        # pip runs a source package's build script to learn its name, so it must check the hash first.
        wanted = downloads / "source.txt"
        wanted.write_text(f"{source['pypi']}=={version} --hash=sha256:{source['sha256']}\n")
        pip(clients / "bin/python", "download", "--no-deps", "--no-binary=duckdb", "--dest", downloads, "-r", wanted)
        places = {
            "external/duckdb/src/include/": prefix / "include",
            "external/duckdb/extension/tpch/dbgen/queries/": prefix / "tpch",
            "external/duckdb/extension/tpcds/dsdgen/queries/": prefix / "tpcds",
        }
        archive = next(downloads.glob("*.tar.gz"))
        with tarfile.open(archive) as tar:
            for name in tar.getnames():
                if found := re.search(r"external/duckdb/((third_party/[\w/]+/)?(LICENSE|NOTICES))$", name):
                    places[found[0]] = prefix / "licenses" / found[1]
        unpack(archive, source["sha256"], places)
    shutil.rmtree(clients)

    library_version = ctypes.CDLL(str(prefix / "lib/libduckdb.so")).duckdb_library_version
    library_version.restype = ctypes.c_char_p
    if library_version().decode() != f"v{version}":
        sys.exit(f"\ndev: DuckDB's library is {library_version().decode()}, but its headers are v{version}")


def install_jars(prefix: Path, pins: str) -> None:
    prefix.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        downloads = Path(folder)
        # The machine's own Maven comes first, since it knows the machine's mirrors and certificates.
        if not shutil.which("mvn"):
            create_environment(downloads / "maven", "maven")
        for name, pin in json.loads((PINS / pins).read_text()).items():
            options = [f"-Dartifact={pin['maven']}", f"-DoutputDirectory={downloads}"]
            run("mvn", "--batch-mode", "dependency:copy", *options, env=with_programs_of(downloads / "maven"))
            verify(next(downloads.glob("*.*")).rename(prefix / name), pin["sha256"])


def install_packages(prefix: Path) -> None:
    """A folder of packages for the tests' own Python, which must be installed first."""
    pins = PINS / f"{prefix.name}.txt"
    pip(prefix.with_name("python") / "bin/python", "install", "--no-deps", "--target", prefix, "-r", pins)


def install_spark(prefix: Path) -> None:
    install_packages(prefix)
    install_jars(prefix / "pyspark/jars", "spark-jars.json")


def install_peer_trino(prefix: Path) -> None:
    """Laid out as conda-forge's package of Trino is."""
    create_environment(prefix, prefix.name)
    home = prefix / "opt/trino-server"
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        downloads = Path(folder)
        install_jars(downloads, "peer-trino.json")
        for archive in [downloads / "server.tar.gz", *downloads.glob("*.zip")]:
            shutil.unpack_archive(archive, downloads / "unpacked")
            place = home / "plugin" / archive.stem if archive.suffix == ".zip" else home
            place.parent.mkdir(exist_ok=True)
            next((downloads / "unpacked").iterdir()).rename(place)


def install_web(prefix: Path) -> None:
    create_environment(prefix, "web")
    for name in ("package.json", "package-lock.json"):
        shutil.copy(PINS.parent / "web" / name, prefix)
    options = ["--prefix", str(prefix), "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
    run("npm", "ci", *options, env=with_programs_of(prefix))


def install(prefix: Path) -> None:
    if prefix.name == "duckdb":
        install_duckdb(prefix)
    elif prefix.name in ("jars", "reference"):
        install_jars(prefix, DEPENDENCIES[prefix.name][0])
    elif prefix.name == "web":
        install_web(prefix)
    elif prefix.name == "spark":
        install_spark(prefix)
    elif prefix.name == "peer-trino":
        install_peer_trino(prefix)
    elif prefix.name in ("peers", "peer-duckdb"):
        install_packages(prefix)
    else:
        environment, *requirements = DEPENDENCIES[prefix.name]
        create_environment(prefix, Path(environment).stem)
        for name in requirements:
            pip(prefix / "bin/python", "install", "--no-deps", "-r", PINS / name)


def ensure(prefix: Path) -> None:
    state = prefix.with_suffix(".state")
    pins = "".join((PINS / name).read_text() for name in DEPENDENCIES[prefix.name])
    if prefix.exists() and (not state.exists() or state.read_text() == pins):
        return
    print(f"dev: installing {prefix} ", end="", file=sys.stderr, flush=True)
    start = time.monotonic()
    state.write_text("")
    shutil.rmtree(prefix, ignore_errors=True)
    install(prefix)
    state.write_text(pins)
    print(f" {time.monotonic() - start:.0f} s", file=sys.stderr)


def main(names: list[str]) -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        sys.exit("dev: Varve builds on Linux for x86-64 only")
    root = Path(os.environ["VARVE_DEPS"])
    root.mkdir(parents=True, exist_ok=True)
    with (root / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            for name in names:
                ensure(root / name)
        except KeyboardInterrupt:
            sys.exit(f"\ndev: interrupted. {RESUME}")


if __name__ == "__main__":
    main(sys.argv[1:])
