"""Warehouses that were copied, moved or restored, and those that earlier releases made."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pyarrow as pa
import pytest
from interruptions import cut_relocations, kill_relocations
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import RESTError
from warehouses import (
    RESULTS,
    SAVED,
    SAVED_ROOT,
    assert_takes_changes,
    assert_whole,
    create,
    error,
    files_in,
    files_naming,
    forget_root,
    history,
    obey_permissions,
    rows,
    run,
    text_of,
    untouched,
    verifications,
)

from bench.server import Server
from bench.varve import PROGRAM, Shell, open_catalog

RELEASES = sorted(path.name for path in SAVED.iterdir() if path.is_dir())
EXPIRE = """SET SESSION iceberg.expire_snapshots_min_retention = '0s';
            ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')"""
TWO_VERSIONS = "AS SELECT * FROM (VALUES 1, 2, 3) t (n); DELETE FROM t WHERE n = 2"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """No test changes it."""
    return create(tmp_path_factory.mktemp("moves") / "original")


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "a copy, 100%")


def test_the_watch_sees_a_read(original):
    with pytest.raises(AssertionError, match="was touched"), untouched(original):
        files_in(original)[-1].read_bytes()


@pytest.mark.parametrize("has_root", [True, False])
def test_a_copy_reads_and_takes_changes_without_the_original(original, copy, has_root):
    if not has_root:
        forget_root(copy)
    before = history(original)
    with untouched(original):
        assert_whole(copy)
        assert files_naming(copy, original), "reading rewrites nothing"
        rows(copy, "CREATE SCHEMA first_write")
        assert files_naming(copy, original) == []
        assert history(copy) == before
        assert_whole(copy)
        assert "Access Denied" in run(copy, "--user", "reader", "-e", "TABLE stock; TABLE readings", status=1).stderr
        assert_takes_changes(copy)
    assert files_naming(copy, original) == []
    assert not list(copy.glob("iceberg/default/mistake*"))
    assert_whole(original)


def test_pyiceberg_reads_every_version_with_the_original_gone(warehouse, tmp_path):
    create(warehouse)
    snapshots = rows(warehouse, 'SELECT snapshot_id FROM "stock$snapshots"')
    versions = {
        int(snapshot): rows(warehouse, f"SELECT id, count FROM stock FOR VERSION AS OF {snapshot} ORDER BY id")
        for snapshot in snapshots
    }
    moved = warehouse.rename(tmp_path / "a place with a longer name")
    assert f"from {warehouse} to {moved}: 6" in run(moved, "relocate").stderr
    assert "Nothing to relocate" in run(moved, "relocate").stderr
    with open_catalog(moved) as catalog:
        stock = catalog.load_table("default.stock")
        for snapshot, expected in versions.items():
            found = stock.scan(snapshot_id=snapshot).to_arrow().sort_by("id").to_pylist()
            assert [f"{row['id']} {row['count']}" for row in found] == expected
        assert sorted(catalog.load_table("default.readings").scan().to_arrow()["id"].to_pylist()) == [1, 3]
        numbers = catalog.load_table("archive.numbers")
        assert numbers.metadata.statistics
        assert all(file.statistics_path.startswith(f"file://{moved}/") for file in numbers.metadata.statistics)
        version = int(numbers.metadata_location.rsplit("/", 1)[1][:5])
        numbers.append(pa.table({"digit": [5]}))
        assert numbers.metadata_location.rsplit("/", 1)[1].startswith(f"{version + 1:05}-")
    sizes = """SELECT summary['total-files-size'] FROM "stock$snapshots" JOIN "stock$refs" USING (snapshot_id)
               WHERE name = 'main'; SELECT sum(file_size_in_bytes) FROM "stock$files" """
    total, summed = rows(moved, sizes)
    assert total == summed
    assert not warehouse.exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_table_that_pyiceberg_wrote_moves(warehouse, tmp_path, version):
    rows(warehouse, "VALUES 1")
    with open_catalog(warehouse) as catalog:
        table = catalog.create_table("default.t", pa.schema({"n": pa.int64()}), properties={"format-version": version})
        table.append(pa.table({"n": [1, 2]}))
        table.delete("n = 1")
    moved = warehouse.rename(tmp_path / "moved")
    run(moved, "relocate")
    assert files_naming(moved, warehouse) == []
    rows(moved, verifications(["iceberg.default.t"]))
    with open_catalog(moved) as catalog:
        assert catalog.load_table("default.t").scan().to_arrow()["n"].to_pylist() == [2]


@pytest.mark.parametrize("has_root", [True, False])
def test_another_name_for_the_folder_is_no_move(warehouse, tmp_path, has_root):
    rows(warehouse, f"CREATE TABLE t {TWO_VERSIONS}")
    before = files_in(warehouse)
    (tmp_path / "link").symlink_to(warehouse)
    for spelling in ["link", "lake/", "./lake/../lake"]:
        if not has_root:
            forget_root(warehouse)
        assert "Nothing to relocate" in run(spelling, "relocate").stderr
    assert rows("missing/../lake", "SHOW TABLES") == ["t"]
    # To another disk, with a link left in its place.
    if not has_root:
        forget_root(warehouse)
    moved = shutil.copytree(warehouse, tmp_path / "moved")
    shutil.rmtree(warehouse)
    warehouse.symlink_to(moved)
    for spelling in [warehouse, moved]:
        assert "Nothing to relocate" in run(spelling, "relocate").stderr
    assert files_in(warehouse) == before
    rows(moved, "CREATE TABLE u AS TABLE t")
    warehouse.unlink()
    assert rows(moved, "INSERT INTO u TABLE t; SELECT sum(n) FROM u") == ["8"]


@pytest.mark.parametrize(("old", "new"), [("lake", "lake/iceberg"), ("lake/iceberg", "lake"), ("lake", "lake2")])
@pytest.mark.parametrize("has_root", [True, False])
def test_one_root_may_start_with_the_other(tmp_path, old, new, has_root):
    old, new = tmp_path / old, tmp_path / new
    create(old)
    if not has_root:
        forget_root(old)
    aside = old.rename(tmp_path / "aside")
    new.parent.mkdir(exist_ok=True)
    aside.rename(new)
    assert_whole(new)
    assert_takes_changes(new)


def test_a_move_there_and_back(warehouse, tmp_path):
    create(warehouse)
    count = len(files_in(warehouse))
    moved = warehouse.rename(tmp_path / "moved")
    run(moved, "relocate")
    run(moved.rename(warehouse), "relocate")
    assert_whole(warehouse)
    assert files_naming(warehouse, moved) == []
    assert len([file for file in files_in(warehouse) if file.name != ".move.lock"]) == count


@pytest.mark.parametrize("leftovers", [[], ["-wal"], ["-wal", "-shm"]])
def test_a_copy_on_read_only_media(warehouse, tmp_path, leftovers):
    create(warehouse)
    with Shell(warehouse) as shell:
        shell.run("CREATE TABLE late AS SELECT 'only in the log' AS word")
        copy = shutil.copytree(warehouse, tmp_path / "disc")
    for suffix in {"-wal", "-shm"} - {*leftovers}:
        (copy / f"catalog.db{suffix}").unlink()
    subprocess.run(["chmod", "-R", "a-w", copy], check=True)
    try:
        with untouched(warehouse):
            late = {"TABLE late": ["only in the log"]} if leftovers else {}
            others = {"SELECT count(*) > 30 FROM system.runtime.queries": ["true"]}
            in_transaction = {"START TRANSACTION; SELECT count(*) FROM stock; COMMIT": ["5"]}
            assert_whole(copy, RESULTS | late | others | in_transaction, preexec_fn=obey_permissions)
            assert "which is read-only" in error(copy, "DELETE FROM stock", preexec_fn=obey_permissions)
            run(copy, "backup", tmp_path / "restored", preexec_fn=obey_permissions)
            assert_whole(tmp_path / "restored", RESULTS | late)
            assert_takes_changes(tmp_path / "restored")
    finally:
        subprocess.run(["chmod", "-R", "u+w", copy], check=True)


def test_processes_that_all_write_first(original, copy):
    with untouched(original):
        commands = [["-e", f"INSERT INTO second.notes.memo VALUES '{n}'"] for n in range(3)] + [["relocate"]] * 2
        processes = [subprocess.Popen([PROGRAM, "--warehouse", copy, *command]) for command in commands]
        assert [process.wait(timeout=120) for process in processes] == [0] * len(commands)
        assert_whole(copy, RESULTS | {"TABLE second.notes.memo ORDER BY 1": ["0", "1", "2", "kept"]})
    assert files_naming(copy, original) == []


def test_a_relocation_that_is_cut_short_goes_on_anywhere(tmp_path):
    assert cut_relocations(tmp_path, seed=1, limit=8) == 9


def test_a_relocation_that_is_killed_again_and_again_ends(tmp_path):
    assert kill_relocations(tmp_path, seed=1) > 1


def test_a_reader_keeps_its_files_while_another_process_relocates(original, copy):
    with untouched(original), Shell(copy) as reader:
        reader.run("START TRANSACTION READ ONLY; SELECT count(*) FROM readings")
        run(copy, "relocate")
        assert reader.rows("SELECT sum(count) FROM stock") == [(201,)]
        reader.run("COMMIT; DELETE FROM stock WHERE id = 2")
        assert reader.rows("SELECT sum(count) FROM stock") == [(181,)]
    assert files_naming(copy, original) == []


def test_a_transaction_reads_and_then_writes(original, copy):
    with untouched(original):
        rows(copy, "START TRANSACTION; TABLE stock; DELETE FROM stock WHERE id = 2; COMMIT")
        assert rows(copy, "SELECT sum(count) FROM stock") == ["181"]
    assert files_naming(copy, original) == []


def test_clients_of_the_rest_catalog_are_never_sent_to_the_original(original, copy):
    with untouched(original), Server(copy) as server:
        stock = RestCatalog("lake", uri=f"{server.url}/iceberg").load_table("default.stock")
        assert sum(stock.scan().to_arrow()["count"].to_pylist()) == 201


def test_a_warehouse_that_is_moved_while_open_refuses_changes(warehouse, tmp_path):
    with Shell(warehouse) as shell:
        warehouse.rename(tmp_path / "moved")
        with pytest.raises(RuntimeError, match="was moved away"):
            shell.run("CREATE TABLE t AS SELECT 1 AS n")
    assert not warehouse.exists()


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_copy_that_shares_its_database_is_refused(warehouse, tmp_path, link):
    rows(warehouse, f"CREATE TABLE t {TWO_VERSIONS}")
    copy = shutil.copytree(warehouse, tmp_path / "copy", copy_function=link)
    assert "catalog.db' is a link" in error(copy, "DELETE FROM t")
    shutil.rmtree(copy)
    assert "Nothing to relocate" in run(warehouse, "relocate").stderr


@pytest.mark.parametrize("way", ["location", "data path", "link"])
def test_a_copy_deletes_nothing_that_it_shares_with_the_original(warehouse, tmp_path, way):
    outside = tmp_path / "outside"
    outside.mkdir()
    properties = {
        "location": f"WITH (location = '{outside}')",
        "data path": f"WITH (extra_properties = MAP(ARRAY['write.data.path'], ARRAY['{outside}']))",
        "link": "",
    }
    if way == "link":
        warehouse.mkdir()
        (warehouse / "iceberg").symlink_to(outside)
    rows(warehouse, f"CREATE TABLE t {properties[way]} {TWO_VERSIONS}")
    shared = files_in(outside)
    copy = shutil.copytree(warehouse, tmp_path / "copy", symlinks=True)
    assert "will delete none:\n  iceberg.default.t\n" in run(copy, "relocate").stderr
    assert files_in(outside) == shared
    assert rows(copy, "INSERT INTO t VALUES 10; SELECT sum(n) FROM t") == ["14"]
    rows(copy, f"DELETE FROM t; {EXPIRE}; DROP TABLE t PURGE")
    assert set(files_in(outside)) >= set(shared)
    assert rows(warehouse, "SELECT sum(n) FROM t") == ["4"]


def test_a_renamed_warehouse_keeps_its_tables_outside(warehouse, tmp_path):
    rows(warehouse, f"CREATE TABLE t WITH (location = '{tmp_path}/outside') {TWO_VERSIONS}")
    rows(warehouse.rename(tmp_path / "moved"), "DROP TABLE t PURGE")
    assert files_in(tmp_path / "outside") == []


def test_files_added_from_within_the_warehouse_move_with_it(warehouse, tmp_path):
    rows(
        warehouse,
        f"""CREATE TABLE t (n bigint) WITH (location = '{tmp_path}/outside');
            COPY (SELECT * FROM UNNEST(sequence(1, 3)) t (n)) TO '{warehouse}/n.parquet';
            ALTER TABLE t EXECUTE add_files(location => '{warehouse}/n.parquet', format => 'PARQUET');
            DELETE FROM t WHERE n = 2""",
    )
    moved = warehouse.rename(tmp_path / "moved")
    assert rows(moved, "INSERT INTO t VALUES 10; SELECT sum(n) FROM t") == ["14"]
    rows(moved, verifications(["iceberg.default.t"]))


def test_registered_tables_move(warehouse, tmp_path):
    rows(warehouse, f"CREATE TABLE t WITH (location = '{warehouse}/t') {TWO_VERSIONS}")
    shutil.copytree(warehouse / "t", warehouse / "spare")
    for name, folder in [("twin", "t"), ("spare", "spare")]:
        rows(warehouse, f"CALL system.register_table('default', '{name}', '{warehouse}/{folder}')")
    moved = warehouse.rename(tmp_path / "moved")
    sums = "SELECT sum(n) FROM twin; SELECT sum(n) FROM spare"
    assert rows(moved, sums) == ["4", "4"]
    rows(moved, "DROP TABLE t PURGE")
    assert rows(moved, sums) == ["4", "4"]


def test_tables_on_s3_wait_for_their_store_and_are_then_shared(warehouse, tmp_path, s3):
    bucket, keys = s3.create_bucket(), os.environ | s3.environment()
    remote = f"CREATE TABLE t WITH (location = 's3://{bucket}/t') {TWO_VERSIONS}"
    rows(warehouse, f"{remote}; CREATE TABLE near AS SELECT 1 AS n", env=keys)
    copy = shutil.copytree(warehouse, tmp_path / "copy")
    wrong_keys = keys | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    assert rows(copy, "INSERT INTO near VALUES 2; SELECT sum(n) FROM near", env=wrong_keys) == ["3"]
    assert "iceberg.default.t: " in run(copy, "relocate", status=1, env=wrong_keys).stderr
    rows(copy, f"DELETE FROM t; {EXPIRE}; DROP TABLE t PURGE", env=keys)
    assert rows(warehouse, "SELECT sum(n) FROM t", env=keys) == ["4"]


@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_broken_table_holds_up_no_other(original, copy, damage):
    (listed,) = rows(copy, 'SELECT manifest_list FROM "stock$snapshots" ORDER BY committed_at LIMIT 1')
    broken = copy / listed.removeprefix(f"file://{original}/")
    broken.unlink() if damage == "missing" else broken.write_bytes(broken.read_bytes()[:50])
    with untouched(original):
        rows(copy, "DELETE FROM readings WHERE id = 1")
        assert "varve relocate" in error(copy, "DELETE FROM stock WHERE id = 2")
        assert rows(copy, "SELECT sum(count) FROM stock") == ["201"]
        with Server(copy) as server, pytest.raises(RESTError, match="varve relocate"):
            RestCatalog("lake", uri=f"{server.url}/iceberg").load_table("default.stock")
        assert broken.name in run(copy, "relocate", status=1).stderr
        run(copy, "relocate", "--skip-broken")
        assert rows(copy, "DELETE FROM stock WHERE id = 2; SELECT sum(count) FROM stock") == ["181"]


def test_a_newer_warehouse_is_refused_and_left_alone(copy):
    with closing(sqlite3.connect(copy / "catalog.db")) as database:
        database.execute("PRAGMA user_version = 1000")
    before = {file: file.read_bytes() for file in files_in(copy)}
    for command in (["-e", "VALUES 1"], ["relocate"], ["backup", "backup"], ["serve", "--port", "0"]):
        assert "written by a newer release of Varve" in run(copy, *command, status=1).stderr
    assert {file: file.read_bytes() for file in files_in(copy)} == before


@pytest.mark.parametrize("release", RELEASES)
def test_a_warehouse_of_every_release_reads_and_takes_changes(warehouse, release):
    shutil.copytree(SAVED / release, warehouse)
    assert_whole(warehouse)
    assert_takes_changes(warehouse)
    assert files_naming(warehouse, SAVED_ROOT) == []


@pytest.mark.parametrize("release", RELEASES)
def test_saved_warehouses_name_no_other_place(release):
    for file in (SAVED / release).rglob("*.*"):
        if file.is_file():
            assert set(re.findall(r"""(?:file:/*|['" ])(/[a-z]+/[a-z]+)""", text_of(file))) <= {SAVED_ROOT}, file
