"""Varve agrees with the model of tests/python/model over 100,000 random steps.

$MODEL_STEPS changes their number, and $MODEL_SEED the first history's seed. With `-s` it prints what was drawn.
"""

import os
import tempfile
from pathlib import Path

from model.run import STEPS_PER_HISTORY, play, report

from bench.server import Server

STEPS = int(os.environ.get("MODEL_STEPS", "100000"))
FIRST_SEED = int(os.environ.get("MODEL_SEED", "1000"))
MEMORY = Path("/dev/shm")


def test_tables_agree_with_model():
    seeds = range(FIRST_SEED, FIRST_SEED - STEPS // -STEPS_PER_HISTORY)
    with (
        tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None) as folder,
        Server(Path(folder) / "lake") as server,
    ):
        print(report(play(server.port, seeds)))
