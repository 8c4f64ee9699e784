"""The server's tests, on a build under ThreadSanitizer."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTS = ["test_protocol.py", "test_rest.py", "test_privileges.py"]


def is_duckdbs(report):
    """Whether DuckDB itself made one of the two accesses, through a call such as memcpy or free.

    It is not instrumented, so the atomics that order its accesses are unseen. A suppression could only name all stacks
    that pass through it, and so would hide our scans, caches and writers, which it calls.
    """
    callers = re.findall(
        r"^  (?:Previous )?(?:atomic )?(?:read|write) of size .*\n +#0 .*\n +#1 (.*)", report, re.I | re.M
    )
    return any("libduckdb.so" in caller for caller in callers)


def test_the_server_has_no_races(tmp_path):
    subprocess.run([ROOT / "dev", "build", "tsan"], check=True)
    settings = {"VARVE": str(ROOT / "build/tsan/varve"), "TSAN_OPTIONS": f"log_path={tmp_path}/report exitcode=0"}
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", *TESTS], cwd=ROOT / "tests/python", env=os.environ | settings
    )
    reports = [report for log in tmp_path.glob("report.*") for report in log.read_text().split("==================\n")]
    assert "\n".join(report for report in reports if report.strip() and not is_duckdbs(report)) == ""
    assert tests.returncode == 0
