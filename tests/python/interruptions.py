"""Stops a relocation or a backup at each of its changes to the disk, and looks at what is left."""

import os
import shutil
import subprocess
from random import Random

from faults.disk import Disk, by_chance, everything, nothing, read_tree, write_tree
from faults.faulty_disk import FaultyDisk
from warehouses import assert_whole, create, error, files_naming, history, run

from bench.varve import PROGRAM


def some(count, random, limit):
    return set(range(count) if limit is None else random.sample(range(count), min(limit, count)))


def states(disk, arguments, random, limit):
    """Leaves on the disk, in turn, what a kill or a power cut would at moments of the command. Yields whether it had
    ended."""
    model = Disk(read_tree(disk.root))
    done = disk.run(*arguments)
    assert done.status == 0, done.messages
    changes = [event for event in done.events if event.name != "said"]
    moments = some(len(changes), random, limit)
    for moment, change in enumerate(changes):
        if moment in moments:
            lucks = [everything, by_chance(random)]
            for luck in lucks if limit is None else [random.choice(lucks)]:
                write_tree(disk.root, model.cut_power(luck))
                yield False
        model.apply(change)
    write_tree(disk.root, model.cut_power(nothing))
    yield True


def finish(warehouse, expected_history):
    """Its former roots are gone, so it is whole afterwards only if nothing leads there."""
    assert_whole(warehouse)
    run(warehouse, "relocate")
    assert_whole(warehouse)
    assert history(warehouse) == expected_history


def cut_relocations(folder, seed, limit=None):
    """Half of the time the warehouse is moved again before it goes on. Gives the number of states."""
    random, count = Random(seed), 0
    first = create(folder / "first")
    before = history(first)
    with FaultyDisk() as disk:
        shutil.move(first, disk.warehouse)
        for has_ended in states(disk, ["relocate"], random, limit):
            count += 1
            if has_ended:
                assert "Nothing to relocate" in run(disk.warehouse, "relocate").stderr
            place = random.choice([disk.warehouse, disk.warehouse, folder / "third", first])
            if place != disk.warehouse:
                shutil.move(disk.warehouse, place)
            finish(place, before)
            shutil.rmtree(place)
    return count


def kill_relocations(folder, seed):
    """Kills one attempt after another, each a little further on, until one ends. Gives the number of kills."""
    random, kills = Random(seed), 0
    first = create(folder / "first")
    before = history(first)
    with FaultyDisk() as disk:
        shutil.move(first, disk.warehouse)
        command = [PROGRAM, "--warehouse", disk.warehouse, "relocate"]
        environment = os.environ | disk.environment | {"FAULTY_TRACE": "1"}
        while True:
            with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
                for _ in range(random.randrange(1, 20) + 20 * kills):
                    line = process.stderr.readline()
                process.kill()
            if not line.startswith(b"@disk"):
                break
            kills += 1
            assert_whole(disk.warehouse)
        finish(disk.warehouse, before)
        assert files_naming(disk.warehouse, first) == []
    return kills


def cut_backups(seed, limit=None):
    """Gives the number of states."""
    count = 0
    with FaultyDisk() as disk:
        create(disk.warehouse)
        backup = disk.root / "backup"
        for has_ended in states(disk, ["backup", str(backup)], Random(seed), limit):
            count += 1
            if (backup / ".unfinished-backup").exists() and not has_ended:
                assert "was not finished" in error(backup, "VALUES 1")
                run(disk.warehouse, "backup", backup)
            if has_ended or (backup.exists() and any(backup.iterdir())):
                assert_whole(backup)
    return count
