"""Random changes, after each of which every ref and snapshot must read as a plain model says."""

import os
import random

import pytest
from table_model import TableModel

from bench.server import Server

SEEDS = int(os.environ.get("VARVE_MODEL_SEEDS", "4"))
STEPS = 120


@pytest.mark.parametrize("seed", range(SEEDS))
def test_table_agrees_with_model(warehouse, seed):
    with Server(warehouse) as server:
        model = TableModel(server.client(), random.Random(seed))
        try:
            for _ in range(STEPS):
                model.step()
                model.check()
        finally:
            print(";\n".join(model.script))
