"""Tables that exist already: where they were made, and copied elsewhere."""

import gzip
import json
import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog import load_catalog
from trino.exceptions import TrinoUserError

from bench.varve import Shell, literal

ROWS = [(1, "a"), (3, "changed")]
RETAIN_NOTHING = [
    "SET SESSION iceberg.expire_snapshots_min_retention = '0s'",
    "SET SESSION iceberg.remove_orphan_files_min_retention = '0s'",
]


@pytest.fixture
def origin(tmp_path):
    """The folder of a table in another warehouse. It has position deletes and a branch."""
    folder = tmp_path / "origin" / "it's 100%"
    with Shell(tmp_path / "other") as other:
        other.run(f"""
            CREATE TABLE t WITH (location = {literal(folder)}, max_previous_versions = 1) AS
              SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'c')) v (id, name);
            ALTER TABLE t CREATE BRANCH whole;
            DELETE FROM t WHERE id = 2;
            UPDATE t SET name = 'changed' WHERE id = 3""")
    return folder


@pytest.fixture
def sql(server):
    client = server.client()
    for statement in RETAIN_NOTHING:
        client.rows(statement)
    return client.rows


def register(sql, name, folder, *more):
    sql(f"CALL system.register_table('default', '{name}', {', '.join([literal(folder), *more])})")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def metadata_files(folder):
    return sorted((folder / "metadata").glob("*.metadata.json"))


def test_a_registered_table_takes_writes_and_loses_no_file(sql, origin):
    before = contents(origin)
    register(sql, "t", origin)
    assert contents(origin) == before
    assert sql("SELECT * FROM t ORDER BY id") == ROWS
    sql("ALTER TABLE t DROP BRANCH whole")
    for id in (4, 5, 6):
        sql(f"INSERT INTO t VALUES ({id}, 'new')")
    sql("ALTER TABLE t EXECUTE optimize")
    sql("ALTER TABLE t EXECUTE expire_snapshots('0s')")
    assert sql('SELECT count(*) FROM "t$snapshots"') == [(1,)]
    with pytest.raises(TrinoUserError, match="it was registered"):
        sql("ALTER TABLE t EXECUTE remove_orphan_files('0s')")
    sql("DROP TABLE t PURGE")
    assert before.items() <= contents(origin).items()

    register(sql, "t", origin)
    sql("DROP TABLE t")
    assert sql("CALL system.purge_dropped_tables('0s')") == [("default", "t", 0)]
    register(sql, "t", origin)
    assert sql("SELECT id FROM t ORDER BY id") == [(1,), (3,), (4,), (5,), (6,)]


@pytest.mark.parametrize("at_once", [True, False])
def test_an_admin_can_take_the_files_over(sql, origin, at_once):
    register(sql, "t", origin, "NULL", str(at_once))
    if not at_once:
        sql('ALTER TABLE t SET PROPERTIES "varve.files.owned" = true')
    sql("DROP TABLE t PURGE")
    assert not list(origin.rglob("*.parquet"))


def test_an_unregistered_table_is_beyond_purging(sql, tmp_path):
    sql(f"CREATE TABLE t WITH (location = {literal(tmp_path / 't')}) AS SELECT 7 AS n")
    sql("CALL system.unregister_table(schema_name => 'default', table_name => 't')")
    assert sql("SHOW TABLES") == sql("CALL system.purge_dropped_tables('0s')") == []
    with pytest.raises(TrinoUserError, match="TABLE_NOT_FOUND"):
        sql("CALL system.unregister_table('default', 't')")
    register(sql, "u", tmp_path / "t")
    assert sql("SELECT * FROM u") == [(7,)]


def test_each_spelling_names_the_same_table(sql, origin, tmp_path):
    older, newest = metadata_files(origin)
    (tmp_path / "link").symlink_to(origin)
    register(sql, "old", origin, literal(older.name))
    register(sql, "presto", origin / "metadata")
    register(sql, "linked", "link/")
    sql(f"CALL system.register_table(table => 'default.spark', metadata_file => {literal(newest)})")
    assert sql("SELECT * FROM old ORDER BY id") == [(1, "a"), (3, "c")]
    for name in ("presto", "linked", "spark"):
        sql(f"INSERT INTO {name} VALUES (9, '{name}')")
        assert sql(f"SELECT * FROM {name} ORDER BY id") == [*ROWS, (9, name)]
    with pytest.raises(TrinoUserError, match="already exists"):
        register(sql, "old", origin, literal(newest.name))
    with pytest.raises(TrinoUserError, match="bare name"):
        register(sql, "t", origin, "'../x.metadata.json'")
    with pytest.raises(TrinoUserError, match="no Iceberg table at"):
        register(sql, "t", tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("older", "newer", "hint", "error"),
    [
        ("v9.metadata.json", "v10.metadata.json", None, None),
        ("v9.metadata.json", "v10.gz.metadata.json", "9\n", None),
        ("99999-a.metadata.json", "100000-b.metadata.json.gz", None, None),
        ("00003-a.metadata.json", "00003-b.metadata.json", "00003-b", None),
        ("00003-a.metadata.json", "00003-b.metadata.json", None, "00003-a.metadata.json and 00003-b"),
        ("v3.metadata.json", "00007-b.metadata.json", "3", "Cannot tell"),
        ("v1.metadata.json", "v2.metadata.json", "3", "names version 3"),
    ],
)
def test_the_newest_metadata_file_is_found(sql, origin, older, newer, hint, error):
    for path, name in zip(metadata_files(origin), (older, newer), strict=True):
        text = path.read_bytes()
        path.unlink()
        path.with_name(name).write_bytes(gzip.compress(text) if ".gz" in name else text)
    if hint:
        (origin / "metadata/version-hint.text").write_text(hint)
    if error:
        with pytest.raises(TrinoUserError, match=error):
            register(sql, "t", origin)
        assert sql("SHOW TABLES") == []
    else:
        register(sql, "t", origin)
        assert sql("SELECT * FROM t ORDER BY id") == ROWS


def test_a_log_tells_which_scheme_came_later(sql, origin):
    older, newer = metadata_files(origin)
    older.rename(older.with_name("v8.metadata.json"))
    newer.with_name("00000-b.metadata.json").write_text(
        newer.read_text().strip().replace(older.name, "v8.metadata.json")
    )
    newer.unlink()
    register(sql, "t", origin)
    assert sql("SELECT * FROM t ORDER BY id") == ROWS


def test_two_tables_in_one_folder_are_ambiguous(sql, tmp_path):
    for name in ("a", "b"):
        sql(f"CREATE TABLE {name} WITH (location = {literal(tmp_path / 't')}) AS SELECT 1 AS n")
    sql("INSERT INTO a VALUES 2")
    with pytest.raises(TrinoUserError, match="Cannot tell"):
        register(sql, "t", tmp_path / "t")


@pytest.mark.parametrize("place", ["elsewhere", "origin/it's 100%/backup"])
def test_a_copy_is_read_from_where_it_is(sql, origin, tmp_path, place):
    staged = shutil.copytree(origin, tmp_path / "staged")
    shutil.rmtree(origin)
    copy = shutil.copytree(staged, tmp_path / place)
    before = contents(copy)
    register(sql, "t", copy)
    assert sql("SELECT * FROM t ORDER BY id") == ROWS
    assert sql("SELECT count(name) FROM t FOR VERSION AS OF 'whole'") == [(3,)]
    for statement in [
        "INSERT INTO t VALUES (4, 'd')",
        "DELETE FROM t@whole",
        "CREATE OR REPLACE TABLE t AS SELECT 1 AS n",
        "ALTER TABLE t ADD COLUMN c int",
        "ALTER TABLE t CREATE TAG x",
        "ALTER TABLE t EXECUTE optimize",
        "ALTER TABLE t EXECUTE expire_snapshots('0s')",
        "ALTER TABLE t EXECUTE remove_orphan_files('0s')",
        'ALTER TABLE t SET PROPERTIES "varve.files.copied-from" = DEFAULT',
        f"CALL system.register_table('default', 'u', {literal(copy)}, delete_data_on_drop => true)",
    ]:
        with pytest.raises(TrinoUserError, match="read-only"):
            sql(statement)
    sql("CREATE TABLE alike (LIKE t INCLUDING PROPERTIES)")
    sql("INSERT INTO alike SELECT * FROM t")
    sql("DROP TABLE t PURGE")
    assert contents(tmp_path / "origin" if place != "elsewhere" else copy) == before
    assert origin.exists() == (place != "elsewhere")


def test_a_copys_deletes_apply_however_they_spell_a_path(sql, origin, tmp_path):
    copy = shutil.copytree(origin, tmp_path / "copy")
    deletes = [path for path in (copy / "data").iterdir() if "file_path" in pq.read_schema(path).names]
    assert deletes
    for path in deletes:
        rows = pq.read_table(path)
        paths = pc.replace_substring(rows["file_path"], "file://", "")
        pq.write_table(rows.set_column(0, rows.schema.field(0), paths), path)
    register(sql, "t", copy)
    assert sql("SELECT * FROM t ORDER BY id") == ROWS


def test_copies_are_not_confused_with_each_other_or_the_original(sql, origin, tmp_path):
    register(sql, "original", origin)
    for name, damaged in [("no_data", "data"), ("no_manifests", "metadata")]:
        shutil.copytree(origin, tmp_path / name)
        for path in (tmp_path / name / damaged).iterdir():
            if path.suffix != ".json":
                path.unlink()
        register(sql, name, tmp_path / name)
    register(sql, "whole", shutil.copytree(origin, tmp_path / "whole"))
    for name in ("original", "whole", "original", "whole"):
        assert sql(f"SELECT * FROM {name} ORDER BY id") == ROWS
    for name in ("no_data", "no_manifests"):
        with pytest.raises(Exception, match=str(tmp_path / name)):
            sql(f"SELECT * FROM {name}")


@pytest.mark.parametrize("climbs", [False, True])
def test_a_copy_reads_nothing_outside_itself(sql, origin, tmp_path, climbs):
    copy = shutil.copytree(origin, tmp_path / "copy")
    outside = shutil.copytree(origin, tmp_path / "outside")
    newest = metadata_files(copy)[-1]
    metadata = json.loads(newest.read_text())
    folder = f"{metadata['location']}/../outside" if climbs else f"file://{outside}"
    for snapshot in metadata["snapshots"]:
        snapshot["manifest-list"] = snapshot["manifest-list"].replace(metadata["location"], folder)
    newest.write_text(json.dumps(metadata))
    register(sql, "t", copy)
    with pytest.raises(TrinoUserError, match="no part of the copy"):
        sql("SELECT * FROM t")


def test_other_engines_get_no_copy_and_no_right_to_delete(sql, server, origin, tmp_path):
    before = contents(origin)
    rest = load_catalog("varve", type="rest", uri=f"{server.url}/iceberg")
    register(sql, "copy", shutil.copytree(origin, tmp_path / "copy"))
    with pytest.raises(Exception, match="only Varve can read"):
        rest.load_table("default.copy")
    assert rest.register_table("default.t", str(metadata_files(origin)[-1])).scan().count() == len(ROWS)
    rest.purge_table("default.t")
    assert contents(origin) == before


def test_a_copy_and_loose_files_on_s3(s3, origin, varve, monkeypatch):
    for name, value in s3.environment().items():
        monkeypatch.setenv(name, value)
    bucket = s3.create_bucket()
    for path, content in contents(origin).items():
        with s3.files().open_output_stream(f"{bucket}/copy/{path.relative_to(origin)}") as output:
            output.write(content)
    shutil.rmtree(origin)
    for key, id in [("loose/a", 10), ("loose/b", 20), ("lone", 30)]:
        pq.write_table(pa.table({"id": [id]}), f"{bucket}/{key}", filesystem=s3.files())
    printed = varve(
        *("--output-format", "CSV", "-e"),
        f"""CALL system.register_table('default', 'copy', 's3a://{bucket}/copy');
            CREATE TABLE t AS SELECT CAST(id AS bigint) AS id FROM copy;
            ALTER TABLE t EXECUTE add_files('s3://{bucket}/loose', 'PARQUET');
            ALTER TABLE t EXECUTE add_files('s3://{bucket}/lone', 'PARQUET');
            SELECT sum(id) FROM t""",
    ).stdout
    assert printed.splitlines()[-1] == '"64"'


def test_only_an_admin_reaches_files_or_changes_whose_they_are(varve, origin):
    call = f"CALL system.register_table('default', '{{}}', {literal(origin)})"
    varve("-e", f"CREATE USER ann; GRANT ADMIN ON SCHEMA default TO ann; {call.format('t')}")
    for statement in [
        call.format("u"),
        "CALL system.unregister_table('default', 't')",
        f"ALTER TABLE t EXECUTE add_files({literal(origin / 'data')}, 'PARQUET')",
        'ALTER TABLE t SET PROPERTIES "varve.files.owned" = true',
        'ALTER TABLE t SET PROPERTIES "varve.files.owned" = DEFAULT',
    ]:
        assert "Access Denied" in varve("--user", "ann", "-e", statement, status=1).stderr
    varve("--user", "ann", "-e", "INSERT INTO t VALUES (4, 'd')")
