"""Tables that other engines wrote, which are kept beside the repository with their row counts."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from bench.varve import Shell, literal

SUITE = Path(__file__).resolve().parents[3] / "shared/foreign-tables"
TABLES = json.loads((SUITE / "index.json").read_text())


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("foreign")
    with tarfile.open(SUITE / "tables.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    with pytest.MonkeyPatch.context() as environment:
        # Should a recorded s3:// location be tried, it fails here and not elsewhere.
        environment.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
        environment.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with Shell(folder / "lake") as running:
            for table in TABLES:
                arguments = ["default", table["name"], folder / table["name"], Path(table["metadata_file"]).name]
                running.run(f"CALL system.register_table({', '.join(map(literal, arguments))})")
            yield running


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table["name"])
def test_row_count_at_every_snapshot(shell, table):
    counts = {f"FOR VERSION AS OF {snapshot}": count for snapshot, count in table["rows_by_snapshot"].items()}
    for version, count in (counts | {"": table["expected_rows"]}).items():
        assert shell.rows(f"SELECT count(*) FROM {table['name']} {version}") == [(count,)], version
        assert len(shell.rows(f"SELECT * FROM {table['name']} {version}")) == count, version


def test_row_lineage(shell):
    rows = shell.rows('SELECT i, "$row_id", "$last_updated_sequence_number" FROM v3_row_lineage ORDER BY i')
    assert rows == [(1, 0, 1), (2, 1, 2), (3, 2, 3)]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table["name"])
def test_verification_passes(shell, table):
    status, *rows = shell.run(f"CALL system.verify_table('default', '{table['name']}')")
    assert status == "CALL\n"
    assert json.loads(rows[0])["metric_value"] >= max(len(table["rows_by_snapshot"]), 1)


@pytest.mark.parametrize(
    "table", [table for table in TABLES if table["recorded_location"].startswith("/")], ids=lambda table: table["name"]
)
def test_relocation(tmp_path, table):
    """As if the table had been made in a warehouse that has moved since."""
    lake, (_, former, place) = tmp_path / "lake", table["recorded_location"].split("/", 2)
    with Shell(lake), tarfile.open(SUITE / "tables.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    (lake / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / table["name"]).rename(lake / place)
    with closing(sqlite3.connect(lake / "catalog.db")) as database, database:
        database.execute("UPDATE varve_placement SET value = ? WHERE kind = 'root'", [f"/{former}"])
        row = [f"{table['recorded_location']}/{table['metadata_file']}"]
        database.execute("INSERT INTO iceberg_tables VALUES ('iceberg', 'default', 't', ?, NULL, 'TABLE')", row)
    with Shell(lake) as shell:
        before = sorted(shell.run("TABLE t"))
        shell.run("CREATE SCHEMA first_write")
    with Shell(lake) as shell:
        assert sorted(shell.run("TABLE t")) == before
        assert all(path.startswith(f"{lake}/") for (path,) in shell.rows('SELECT file_path FROM "t$files"'))
        for snapshot, count in table["rows_by_snapshot"].items():
            assert shell.rows(f"SELECT count(*) FROM t FOR VERSION AS OF {snapshot}") == [(count,)]
        shell.run("CALL system.verify_table('default', 't')")
