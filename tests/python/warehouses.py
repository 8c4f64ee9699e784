"""The warehouse of tests/data/warehouses/create.sql: what it reads as, and ways to see where a program has been."""

import ctypes
import gzip
import os
import re
import sqlite3
import struct
import subprocess
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow.parquet as pq

from bench.varve import PROGRAM, literal

SAVED = Path(__file__).parent.parent / "data/warehouses"
SAVED_ROOT = "/srv/warehouse"
TABLES = ["iceberg.default.stock", "iceberg.default.readings", "iceberg.archive.numbers", "second.notes.memo"]
LIBC = ctypes.CDLL(None, use_errno=True)

RESULTS = {
    "SELECT id, count FROM stock ORDER BY id": ["2 20", "3 30", "4 41", "5 50", "6 60"],
    "SELECT sum(count) FROM stock FOR VERSION AS OF 'opening'": ["150"],
    "SELECT id, count FROM stock@recount ORDER BY id": ["3 30", "4 41", "5 50"],
    'SELECT name FROM "stock$refs" ORDER BY name': ["closing", "main", "opening", "recount"],
    "SELECT * FROM TABLE(system.table_diff('default', 'stock', 'opening', 'recount')) ORDER BY 1, 3": [
        "1 north 10  delete",
        "2 north 20  delete",
        "4 Süd/2 40  delete",
        "4 Süd/2 41  insert",
    ],
    'SELECT count(*) FROM "stock$history" WHERE NOT is_current_ancestor': ["3"],
    'SELECT id, year(taken), cardinality(tags), price, "$row_id" FROM readings ORDER BY id': [
        "1 2024 2 1.25 0",
        "3   9.99 2",
    ],
    "SELECT * FROM totals ORDER BY total": ["Süd/2 91", "north 110"],
    "SELECT count(*), sum(digit) FROM archive.numbers": ["1800 9000"],
    "TABLE second.notes.memo ORDER BY 1": ["kept"],
    "SELECT grantee, privilege_type FROM information_schema.table_privileges WHERE grantee = 'analysts'": [
        "analysts SELECT"
    ],
}

# Changes every table in every way that writes or deletes files, and then what must come of it.
CHANGES = """
    DELETE FROM stock WHERE id = 5;
    ALTER TABLE stock MERGE BRANCH 'recount';
    INSERT INTO stock VALUES (7, 'west', 70, 'new');
    UPDATE readings SET price = 0 WHERE id = 1;
    UNDROP TABLE mistake;
    CREATE TABLE archive.rescued AS SELECT * FROM mistake;
    DROP TABLE mistake PURGE;
    CREATE TABLE second.notes.more AS SELECT * FROM second.notes.memo;
    CREATE OR REPLACE VIEW totals AS SELECT sum(count) AS total FROM stock;
    SET SESSION iceberg.expire_snapshots_min_retention = '0s';
    SET SESSION iceberg.remove_orphan_files_min_retention = '0s';
    ALTER TABLE stock EXECUTE optimize;
    ALTER TABLE stock EXECUTE expire_snapshots(retention_threshold => '0s');
    ALTER TABLE readings EXECUTE expire_snapshots(retention_threshold => '0s');
    ALTER TABLE stock EXECUTE remove_orphan_files(retention_threshold => '0s')
"""
RESULTS_OF_CHANGES = {
    "SELECT id FROM stock ORDER BY id": ["3", "4", "6", "7"],
    "SELECT sum(count) FROM stock FOR VERSION AS OF 'opening'": ["150"],
    "SELECT * FROM totals": ["201"],
    'SELECT price, "$row_id" FROM readings ORDER BY id': ["0.00 0", "9.99 2"],
    "SELECT sum(n) FROM archive.rescued": ["4"],
    "SELECT word FROM second.notes.more": ["kept"],
}


def obey_permissions():
    """Before a program starts: takes from root the right to ignore files' permissions."""
    drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        LIBC.prctl(drop_from_bounding_set, capability, 0, 0, 0)


def run(warehouse, *arguments, status=0, **options):
    command = [PROGRAM, "--warehouse", warehouse, *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert status is None or result.returncode == status, result.stderr
    return result


def rows(warehouse, statements, **options):
    output = run(warehouse, "--output-format", "TSV", "--execute", statements, **options).stdout
    return output.replace("\t", " ").splitlines()


def error(warehouse, statements, **options):
    return run(warehouse, "--execute", statements, status=1, **options).stderr


def create(warehouse):
    rows(warehouse, (SAVED / "create.sql").read_text().replace(SAVED_ROOT, str(warehouse)))
    return warehouse


def verifications(tables):
    names = (table.split(".") for table in tables)
    return "; ".join(f"CALL {c}.system.verify_table({literal(s)}, {literal(t)})" for c, s, t in names)


def assert_whole(warehouse, results=RESULTS, **options):
    expected = [row for lines in results.values() for row in lines]
    found = rows(warehouse, "; ".join([*results, "VALUES 'end'", verifications(TABLES)]), **options)
    assert found[: found.index("end")] == expected


def assert_takes_changes(warehouse):
    rows(warehouse, CHANGES)
    assert_whole(warehouse, RESULTS_OF_CHANGES)


def history(warehouse):
    return rows(
        warehouse,
        """SELECT snapshot_id, parent_id, committed_at, operation FROM "stock$snapshots" ORDER BY 3;
           SELECT * FROM "stock$snapshot_log"; SELECT * FROM "stock$refs" ORDER BY 1;
           SELECT timestamp, latest_snapshot_id FROM "stock$metadata_log_entries" """,
    )


def forget_root(warehouse):
    """Leaves it as the releases did that recorded none."""
    with closing(sqlite3.connect(warehouse / "catalog.db")) as database:
        database.execute("DROP TABLE varve_placement")


def text_of(file):
    """With whatever is compressed in it undone."""
    data = file.read_bytes()
    if file.name == "catalog.db":
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
            return "\n".join(database.iterdump())
    if data.startswith(b"Obj\x01"):
        header, *blocks = data.split(data[-16:])
        if b"\x0edeflate" in header:
            two_numbers = re.compile(rb"([\x80-\xff]*[\x00-\x7f]){2}")
            data = header + b"".join(zlib.decompress(two_numbers.sub(b"", block, 1), -15) for block in blocks[:-1])
    if data.startswith(b"PAR1"):
        return repr(pq.ParquetFile(file).read().to_pylist()) + data.decode(errors="replace")
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode(errors="replace")


def files_in(warehouse):
    """But for the history of statements, which quotes them as they were."""
    return sorted(file for file in warehouse.rglob("*") if file.is_file() and file.parent.name != ".history")


def files_naming(warehouse, path):
    return [file for file in files_in(warehouse) if f"{path}/" in text_of(file)]


@contextmanager
def untouched(folder):
    """Fails if any process opens, changes, makes or deletes anything in the folder."""
    all_events, header = 0xFFF, struct.Struct("iIII")
    folders = [folder, *(path for path in folder.rglob("*") if path.is_dir())]
    descriptor = LIBC.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    with os.fdopen(descriptor, "rb", buffering=0) as events:
        watches = {LIBC.inotify_add_watch(descriptor, bytes(path), all_events): path for path in folders}
        assert min(watches) > 0
        yield
        if event := events.read(4096):
            watch, mask, _, size = header.unpack_from(event)
            name = event[header.size :][:size].rstrip(b"\0").decode()
            raise AssertionError(f"{watches[watch] / name} was touched: event {mask:#x}")
