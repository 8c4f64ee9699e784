from backups import back_up_under_load
from interruptions import cut_backups, cut_relocations, kill_relocations


def test_a_relocation_cut_at_every_step(tmp_path):
    count = cut_relocations(tmp_path, seed=2)
    print(f"{count} states of a relocation")
    assert count > 200


def test_relocations_killed(tmp_path):
    kills = sum(kill_relocations(tmp_path, seed) for seed in range(20))
    print(f"{kills} kills")
    assert kills > 40


def test_a_backup_cut_at_every_step():
    count = cut_backups(seed=2)
    print(f"{count} states of a backup")
    assert count > 200


def test_backups_under_load(tmp_path):
    transfers = back_up_under_load(tmp_path, count=200, seed=2)
    print(f"{transfers} transfers beside 200 backups")
    assert transfers > 20
