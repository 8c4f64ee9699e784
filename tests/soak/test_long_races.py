"""The races of tests/python/test_races.py at length.

$RACE_SEEDS changes how many seeds are played, and $RACE_SEED the first. With `-s` it prints what was drawn.
"""

import os

from histories.appenders import append_at_once
from histories.rounds import play, report
from histories.sessions import open_sessions

SEEDS = int(os.environ.get("RACE_SEEDS", "50"))
FIRST_SEED = int(os.environ.get("RACE_SEED", "100"))


def test_histories_are_serializable(tmp_path):
    with open_sessions(tmp_path / "lake", servers=2, each=3, shells=2) as sessions:
        print(report(play(sessions, range(FIRST_SEED, FIRST_SEED + SEEDS))))


def test_appenders_all_succeed(tmp_path):
    append_at_once(tmp_path / "lake", processes=8, each=250)
