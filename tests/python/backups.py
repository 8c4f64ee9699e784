"""Takes backups of a warehouse in which others move money, compact and expire as fast as they can."""

import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from warehouses import rows, run, verifications

from bench.varve import Shell

SETUP = """
    CREATE TABLE a AS SELECT n AS id, 100 AS cents FROM UNNEST(sequence(0, 9)) t (n);
    CREATE TABLE b AS TABLE a;
    ALTER TABLE a SET PROPERTIES "write.metadata.previous-versions-max" = 1
"""
CLEAN_UP = """
    ALTER TABLE {0} EXECUTE optimize;
    ALTER TABLE {0} EXECUTE expire_snapshots(retention_threshold => '0s');
    CREATE TABLE passing AS TABLE {0};
    DROP TABLE passing PURGE
"""


def back_up_under_load(folder, count, seed):
    """Gives the number of transfers that were committed meanwhile."""
    warehouse, backup = folder / "lake", folder / "backup"
    rows(warehouse, SETUP)
    done, transfers = threading.Event(), 0

    def churn():
        nonlocal transfers
        choices = random.Random(seed)
        with Shell(warehouse) as shell:
            shell.run("SET SESSION iceberg.expire_snapshots_min_retention = '0s'")
            while not done.is_set():
                shell.run(f"""START TRANSACTION;
                              UPDATE a SET cents = cents - 1 WHERE id = {choices.randrange(10)};
                              UPDATE b SET cents = cents + 1 WHERE id = {choices.randrange(10)};
                              COMMIT""")
                transfers += 1
                shell.run(CLEAN_UP.format(choices.choice("ab")))

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(churn)
        try:
            for _ in range(count):
                acknowledged = transfers
                run(warehouse, "backup", backup)
                checks = verifications(["iceberg.default.a", "iceberg.default.b"])
                a, b, *_ = rows(backup, f"SELECT sum(cents) FROM a; SELECT sum(cents) FROM b; {checks}")
                assert int(a) + int(b) == 2000
                assert int(b) >= 1000 + acknowledged
                run(backup, "relocate")
                shutil.rmtree(backup)
        finally:
            done.set()
        writer.result()
    return transfers
