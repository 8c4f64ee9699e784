"""Answers recorded from Trino, which are kept beside the repository."""

import subprocess
import sys
from pathlib import Path

from bench.server import Server

SUITE = Path(__file__).resolve().parents[3] / "shared/conformance"


def test_answers_match_those_recorded_from_trino(tmp_path):
    with Server(tmp_path / "lake") as server:
        command = [sys.executable, SUITE / "run.py", "--port", str(server.port), *sorted(SUITE.glob("cases/*.jsonl"))]
        subprocess.run(command, check=True)
