"""A short stretch of the random histories that tests/soak plays at length."""

from model.run import ANYWHERE, play


def test_tables_agree_with_model(server):
    tally = play(server.port, range(10))
    assert {step for step, _ in tally} >= {"transaction", *(step.__name__ for step in ANYWHERE)}
