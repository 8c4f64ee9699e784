"""Each fuzzer for ten minutes of CPU time."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "name", sorted(path.stem.removesuffix("_fuzzer") for path in ROOT.glob("tests/fuzz/*_fuzzer.cpp"))
)
def test_fuzzer_finds_nothing(name):
    result = subprocess.run([ROOT / "dev", "fuzz", name], capture_output=True, text=True, errors="replace")
    print(result.stderr[-20_000:])
    assert result.returncode == 0
