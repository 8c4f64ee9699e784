import resource
import shutil
import signal

import pytest
from backups import back_up_under_load
from interruptions import cut_backups
from warehouses import assert_takes_changes, assert_whole, create, error, history, rows, run, untouched


def test_a_backup_is_a_warehouse_wherever_it_is_put(warehouse, tmp_path):
    create(warehouse)
    backup = tmp_path / "backups/monday"
    assert "lacks" not in run(warehouse, "backup", "backups/monday/").stderr
    before = history(warehouse)
    elsewhere = shutil.copytree(backup, tmp_path / "elsewhere")
    with untouched(warehouse):
        assert_whole(backup)
        assert history(elsewhere) == before
        assert_takes_changes(elsewhere)
    shutil.rmtree(warehouse)
    backup.rename(warehouse)
    assert "Nothing to relocate" in run(warehouse, "relocate").stderr
    assert_whole(warehouse)
    assert rows(warehouse, "SELECT count(*) FROM system.runtime.queries WHERE query LIKE 'CREATE USER%'") == ["1"]


def test_backups_are_whole_while_others_write_and_expire(tmp_path):
    assert back_up_under_load(tmp_path, count=6, seed=1) > 0


def test_a_backup_that_is_cut_short_is_never_taken_for_whole():
    assert cut_backups(seed=1, limit=4) == 5


def test_secrets_stay_private_and_what_is_left_out_is_named(warehouse, tmp_path):
    rows(
        warehouse,
        f"""CREATE CATALOG far USING iceberg WITH ("iceberg.catalog.type" = 'rest',
              "iceberg.rest-catalog.uri" = 'http://127.0.0.1:1', "iceberg.rest-catalog.oauth2.token" = 'secret');
            CREATE TABLE near (n int);
            CREATE TABLE outside (n int) WITH (location = '{tmp_path}/outside');
            CALL system.register_table('default', 'twin', '{tmp_path}/outside')""",
    )
    left_out = run(warehouse, "backup", "backup").stderr.splitlines()[2:]
    assert left_out == ["  catalog far", "  table iceberg.default.outside", "  table iceberg.default.twin"]
    assert (tmp_path / "backup/catalog.db").stat().st_mode & 0o007 == 0


def test_a_catalog_named_like_the_database_is_copied(warehouse):
    rows(
        warehouse,
        """CREATE CATALOG "catalog.db2" USING iceberg; CREATE SCHEMA "catalog.db2".s;
           CREATE TABLE "catalog.db2".s.t AS SELECT 7 AS n""",
    )
    run(warehouse, "backup", "backup")
    assert rows("backup", 'TABLE "catalog.db2".s.t') == ["7"]


def test_a_linked_folder_is_copied(warehouse, tmp_path):
    (tmp_path / "big disk").mkdir()
    warehouse.mkdir()
    (warehouse / "iceberg").symlink_to(tmp_path / "big disk")
    (warehouse / "loop").symlink_to(warehouse)
    rows(warehouse, "CREATE TABLE t AS SELECT 7 AS n")
    run(warehouse, "backup", "backup")
    shutil.rmtree(tmp_path / "big disk")
    assert rows("backup", "INSERT INTO t VALUES 1; SELECT sum(n) FROM t") == ["8"]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("lake", "taken", "it is not empty"),
        ("lake", "taken/file", "Cannot back up to 'taken/file'"),
        ("lake", "lake/inner", "cannot hold each other"),
        ("lake", ".", "cannot hold each other"),
        ("misspelled", "backup", "There is no warehouse at 'misspelled'"),
    ],
)
def test_a_wrong_folder_is_refused(warehouse, tmp_path, source, target, message):
    rows(warehouse, "VALUES 1")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/file").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    assert message in run(source, "backup", target, status=1).stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_an_unfinished_backup_is_no_warehouse_and_can_be_made_again(warehouse, tmp_path):
    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    create(warehouse)
    (warehouse / "large").write_bytes(bytes(1_000_000))
    assert "File too large" in run(warehouse, "backup", "backup", status=1, preexec_fn=fill_up).stderr
    assert "a backup that was not finished" in error("backup", "VALUES 1")
    run(warehouse, "backup", "backup")
    assert_whole(tmp_path / "backup")
