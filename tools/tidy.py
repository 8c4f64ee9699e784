"""Runs clang-tidy on the given C++ files, or on all, skipping those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parent.parent
DEPS = Path(os.environ["VARVE_DEPS"])
PASSED = DEPS / "tidy"
SETTINGS = [ROOT / ".clang-tidy", ROOT / "environments/clang.yml", ROOT / "environments/toolchain.yml"]


@functools.cache
def included_by(path: Path) -> list[Path]:
    names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    places = [folder / name for name in names for folder in (path.parent, ROOT / "src", ROOT / "tests")]
    return [place for place in places if place.is_file()]


def with_headers(source: Path) -> list[Path]:
    files = [source]
    for path in files:
        files += [header for header in included_by(path) if header not in files]
    return files


@dataclass(frozen=True)
class Settings:
    """How a source file is compiled."""

    flags: tuple[str, ...]
    precompiled: str | None

    @classmethod
    def of(cls, gcc_command: str) -> Self:
        words = shlex.split(gcc_command)
        flags = [word for word in words[1 : words.index("-o")] if word != "-fpch-preprocess"]
        header = None
        if "-include" in flags:
            at = flags.index("-include")
            header = flags[at + 1]
            del flags[at : at + 2]
        toolchain = DEPS / "toolchain"
        flags += [f"--sysroot={toolchain}/x86_64-conda-linux-gnu/sysroot", f"--gcc-toolchain={toolchain}"]
        return cls((*flags, "-Wno-pragma-system-header-outside-header"), header)

    def prepare(self, folder: str) -> list[str]:
        """All the flags for Clang, which cannot read GCC's precompiled header and so makes its own in `folder`."""
        if not self.precompiled:
            return [*self.flags]
        output = f"{folder}/{hash(self)}.pch"
        make = ["-x", "c++-header", self.precompiled, "-fpch-instantiate-templates", "-o", output]
        subprocess.run([DEPS / "clang/bin/clang-22", *make, *self.flags], check=True)
        return [*self.flags, "-include-pch", output]


def record_of(source: Path, settings: Settings) -> Path:
    """The file that says that these inputs passed. It is the same for any clone, wherever it is."""
    digest = hashlib.sha256(" ".join(settings.flags).replace(str(ROOT), "").encode())
    for path in [*SETTINGS, *with_headers(source)]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return PASSED / digest.hexdigest()


def passes(source: Path, flags: list[str], record: Path) -> bool:
    print(f"clang-tidy {source.relative_to(ROOT)}", file=sys.stderr, flush=True)
    tidy = subprocess.run(
        [DEPS / "clang/bin/clang-tidy", "--quiet", source, "--", *flags], capture_output=True, text=True, check=False
    )
    if tidy.returncode != 0:
        print(tidy.stdout + tidy.stderr, flush=True)
        return False
    record.touch()
    return True


def main(arguments: list[str]) -> int:
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    settings = {Path(entry["file"]).resolve(): Settings.of(entry["command"]) for entry in entries}
    sources = [Path(argument).resolve() for argument in arguments]
    sources = sources or sorted([*ROOT.glob("src/**/*.cpp"), *ROOT.glob("tests/**/*.cpp"), *ROOT.glob("bench/*.cpp")])
    records = {source: record_of(source, settings[source]) for source in sources}
    due = [source for source in sources if not records[source].exists()]
    PASSED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        flags = {each: pool.submit(each.prepare, folder) for each in {settings[source] for source in due}}
        results = pool.map(lambda source: passes(source, flags[settings[source]].result(), records[source]), due)
        failed = list(results).count(False)
    print(f"clang-tidy: {len(sources) - failed} files passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
