"""Iceberg's REST catalog, through PyIceberg and through plain requests."""

import http.client
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.schema import Schema
from pyiceberg.transforms import BucketTransform, IdentityTransform
from pyiceberg.types import DoubleType, LongType, NestedField, StringType
from pyiceberg.view.metadata import SQLViewRepresentation, ViewVersion
from trino.exceptions import TrinoExternalError

from bench.server import LOOPBACK

IDS = pa.schema([("id", pa.int64())])
TABLES = "namespaces/default/tables"


def connect(server, **properties):
    return RestCatalog("varve", uri=f"{server.url}/iceberg", **properties)


@pytest.fixture
def rest(server):
    return connect(server)


@pytest.fixture
def sql(server):
    return server.client().rows


@pytest.fixture
def call(server):
    """Sends a request to the default catalog, checks its status, and returns its JSON."""

    def send(method, path, body=None, status=200):
        response = requests.request(method, f"{server.url}/iceberg/v1/iceberg/{path}", json=body, timeout=60)
        assert response.status_code == status, response.text
        if status >= 400:
            assert response.json()["error"]["code"] == status
        return response.json() if response.content else None

    return send


def ids(*values):
    return pa.table({"id": values}, schema=IDS)


def ids_in(scan):
    return sorted(scan.to_arrow()["id"].to_pylist())


def commit(*updates, requirements=()):
    return {"requirements": list(requirements), "updates": list(updates)}


def set_property(key, value):
    return {"action": "set-properties", "updates": {key: value}}


def test_create_append_branch_and_drop(rest, sql):
    table = rest.create_table("default.t", IDS)
    table.append(ids(1, 2))
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "audit").commit()
    table.append(ids(3), branch="audit")
    table.delete("id = 1")
    assert sql("SELECT id FROM t") == [(2,)]
    assert sql('SELECT id FROM "t.branch_audit" ORDER BY id') == [(1,), (2,), (3,)]

    sql('UPDATE "t.branch_audit" SET id = 30 WHERE id = 3')
    assert ids_in(table.refresh().scan().use_ref("audit")) == [1, 2, 30]
    table.manage_snapshots().remove_branch("audit").commit()
    assert sql('SELECT name FROM "t$refs"') == [("main",)]

    rest.drop_table("default.t")
    assert not rest.table_exists("default.t")
    sql("UNDROP TABLE t")
    assert ids_in(rest.load_table("default.t").scan()) == [2]
    rest.purge_table("default.t")
    assert sql("SHOW DROPPED TABLES") == []
    assert not any(path.is_file() for path in Path(table.location().removeprefix("file://")).rglob("*"))


def test_evolution_rollback_and_expiry(rest, sql):
    table = rest.create_table("default.t", IDS)
    table.append(ids(1))
    first = table.current_snapshot()
    with table.transaction() as transaction:
        transaction.update_schema().add_column("note", StringType()).commit()
        transaction.update_spec().add_field("id", BucketTransform(4)).commit()
        transaction.update_sort_order().asc("note", IdentityTransform()).commit()
        transaction.set_properties(owner="lab")
    table.append(pa.table({"id": [2], "note": ["late"]}))
    second = table.current_snapshot().snapshot_id
    assert sql("SELECT * FROM t ORDER BY id") == [(1, None), (2, "late")]
    assert sql(f"SELECT * FROM t FOR TIMESTAMP AS OF from_unixtime_nanos({first.timestamp_ms}000000)") == [(1,)]
    assert "bucket(id, 4)" in sql("SHOW CREATE TABLE t")[0][0]

    table.manage_snapshots().rollback_to_snapshot(first.snapshot_id).commit()
    table.maintenance.expire_snapshots().by_id(second).commit()
    assert sql('SELECT snapshot_id FROM "t$snapshots"') == [(first.snapshot_id,)]
    assert sql("SELECT * FROM t") == [(1, None)]


def test_a_staged_table_appears_with_its_rows(rest, sql):
    with rest.create_table_transaction("default.t", IDS) as transaction:
        transaction.append(ids(1, 2))
        assert not rest.table_exists("default.t")
    assert sql("SELECT sum(id) FROM t") == [(3,)]

    late = rest.create_table_transaction("default.u", IDS)
    sql("CREATE TABLE u (first int)")
    with pytest.raises(exceptions.CommitFailedException):
        late.commit_transaction()


def test_a_new_table_gets_fresh_field_ids(call):
    fields = [{"id": id, "name": name, "type": "int", "required": True} for id, name in [(7, "a"), (0, "b")]]
    request = {
        "name": "t",
        "schema": {"type": "struct", "fields": fields, "identifier-field-ids": [7]},
        "partition-spec": {"fields": [{"source-id": 0, "name": "b", "transform": "identity"}]},
        "write-order": {
            "order-id": 5,
            "fields": [{"source-id": 7, "transform": "identity", "direction": "asc", "null-order": "nulls-last"}],
        },
    }
    metadata = call("POST", TABLES, request)["metadata"]
    (schema,), (spec,), (order,) = metadata["schemas"], metadata["partition-specs"], metadata["sort-orders"]
    assert [field["id"] for field in schema["fields"]] == [1, 2]
    assert schema["identifier-field-ids"] == [1]
    assert spec["fields"] == [{"source-id": 2, "field-id": 1000, "name": "b", "transform": "identity"}]
    assert (order["order-id"], order["fields"][0]["source-id"]) == (1, 1)


def test_namespaces(rest, sql, warehouse):
    rest.create_namespace("lab", {"owner": "a", "old": "x"})
    rest.create_namespace(("lab", "cores"))
    assert rest.list_namespaces() == [("default",), ("lab",)]
    assert rest.list_namespaces("lab") == [("lab", "cores")]
    summary = rest.update_namespace_properties("lab", {"old", "absent"}, {"owner": "b"})
    assert (summary.updated, summary.removed, summary.missing) == (["owner"], ["old"], ["absent"])
    assert rest.load_namespace_properties("lab") == {"owner": "b", "location": f"file://{warehouse}/iceberg/lab"}
    rest.create_table(("lab", "cores", "t"), IDS).append(ids(1))
    assert sql('SELECT id FROM "lab.cores".t') == [(1,)]

    with pytest.raises(exceptions.NamespaceAlreadyExistsError):
        rest.create_namespace("lab")
    with pytest.raises(exceptions.NamespaceNotEmptyError):
        rest.drop_namespace("lab")
    with pytest.raises(exceptions.NoSuchNamespaceError):
        rest.list_tables("nowhere")
    rest.drop_table("lab.cores.t")
    rest.drop_namespace("lab.cores")
    assert not rest.namespace_exists("lab.cores")


@pytest.mark.parametrize("name", ["a b", "a+b", "a/b", "100%25", "湖", "Mixed", "a?b#c"])
def test_names_are_kept_exactly(rest, name):
    rest.create_namespace((name,))
    rest.create_table((name, name), IDS).append(ids(1))
    assert rest.list_tables((name,)) == [(name, name)]
    assert ids_in(rest.load_table((name, name)).scan()) == [1]


def test_requests_as_the_java_client_spells_them(server, sql):
    """It writes a space as a plus, and gives a DELETE no length."""
    sql('CREATE TABLE "a b+c" (id int)')
    with closing(http.client.HTTPConnection(LOOPBACK, server.port, timeout=20)) as connection:
        for method, status in [("HEAD", 204), ("DELETE", 204), ("GET", 404)]:
            connection.request(method, f"/iceberg/v1/iceberg/{TABLES}/a+b%2Bc")
            with connection.getresponse() as response:
                assert response.status == status


def test_warehouse_chooses_the_catalog(server, sql):
    sql("CREATE CATALOG other USING iceberg")
    sql("CREATE SCHEMA other.s")
    assert ("s",) in connect(server, warehouse="other").list_namespaces()
    with pytest.raises(exceptions.RESTError, match="NoSuchWarehouse"):
        connect(server, warehouse="missing")


def test_rename_and_register(rest, sql):
    sql("CREATE TABLE t AS SELECT 1 AS id")
    sql("CREATE SCHEMA s")
    table = rest.rename_table("default.t", "s.u")
    with pytest.raises(exceptions.NoSuchTableError):
        rest.load_table("default.t")
    rest.register_table("default.copy", table.metadata_location)
    assert sql("SELECT * FROM s.u, copy") == [(1, 1)]
    with pytest.raises(exceptions.TableAlreadyExistsError):
        rest.rename_table("s.u", "default.copy")
    with pytest.raises(exceptions.TableAlreadyExistsError):
        rest.register_table("s.u", table.metadata_location)
    with pytest.raises(exceptions.BadRequestError):
        rest.register_table("s.v", table.metadata_location + ".missing")


def test_views(rest, sql, call):
    def version(id, text):
        texts = [SQLViewRepresentation(type="sql", sql=text, dialect="trino")]
        return ViewVersion(
            version_id=id, timestamp_ms=1, schema_id=0, representations=texts, default_namespace=["default"]
        )

    sql("CREATE TABLE t AS SELECT bigint '1' AS id")
    sql("CREATE VIEW ours AS SELECT id FROM t")
    view = rest.create_view(
        "default.v", Schema(NestedField(1, "id", LongType())), version(1, "SELECT id + 1 AS id FROM t")
    )
    assert sql("SELECT id FROM v") == [(2,)]
    assert rest.list_views("default") == [("default", "ours"), ("default", "v")]
    assert rest.list_tables("default") == [("default", "t")]
    assert rest.load_view("default.ours").metadata.versions[0].representations[0].root.dialect == "trino"

    updates = [
        {
            "action": "add-view-version",
            "view-version": version(2, "SELECT id + 2 AS id FROM t").model_dump(mode="json"),
        },
        {"action": "set-current-view-version", "view-version-id": -1},
    ]
    for uuid, status in [("another", 409), (str(view.metadata.view_uuid), 200)]:
        requirements = [{"type": "assert-view-uuid", "uuid": uuid}]
        call("POST", "namespaces/default/views/v", commit(*updates, requirements=requirements), status)
    names = [{"namespace": ["default"], "name": name} for name in "vw"]
    call("POST", "views/rename", {"source": names[0], "destination": names[1]}, 204)
    assert sql("SELECT id FROM w") == [(3,)]

    with pytest.raises(exceptions.NoSuchViewError):
        rest.drop_view("default.t")
    rest.drop_view("default.w")
    assert not rest.view_exists("default.w")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT `id` / 2 FROM t WHERE \"a\" = 'a' AND id = 1", [(0.5,)]),
        ("SELECT avg(id) FROM t", [(1.5,)]),
        ("SELECT id FROM t ORDER BY id LIMIT 1", [(None,)]),
        ("SELECT 1 FROM t WHERE id / 2 > 0", "A division that is not a whole column"),
        ("SELECT CAST(1.5 AS int)", "A cast to int"),
        ("SELECT length('a\\n')", "A backslash"),
        ("SELECT 1 FROM t SEMI JOIN t u ON true", "SEMI"),
        ("SELECT explode(array(1))", "The function explode"),
    ],
)
def test_a_view_of_sparks_means_the_same_or_is_refused(rest, sql, text, expected):
    sql("CREATE TABLE t (id) AS VALUES 1, 2, NULL")
    texts = [SQLViewRepresentation(type="sql", sql=text, dialect="spark")]
    version = ViewVersion(
        version_id=1, timestamp_ms=1, schema_id=0, representations=texts, default_namespace=["default"]
    )
    rest.create_view("default.v", Schema(NestedField(1, "x", DoubleType())), version)
    if isinstance(expected, str):
        with pytest.raises(TrinoExternalError, match=expected):
            sql("SELECT x FROM v")
    else:
        assert sql("SELECT x FROM v") == expected


def test_unregister(rest, sql, call):
    sql("CREATE TABLE t AS SELECT 1 AS id")
    location = rest.load_table("default.t").metadata_location
    assert call("POST", f"{TABLES}/t/unregister")["metadata-location"] == location
    call("POST", f"{TABLES}/t/unregister", status=404)
    assert sql("CALL system.purge_dropped_tables('0s')") == []
    assert ids_in(rest.register_table("default.u", location).scan()) == [1]


def test_an_admin_can_let_a_table_take_files_from_elsewhere(rest, sql, tmp_path):
    table = rest.create_table("default.t", IDS, properties={"varve.files.added": "true"})
    pq.write_table(ids(1), tmp_path / "x.parquet")
    table.add_files([f"{tmp_path}/x.parquet"])
    assert sql("SELECT * FROM t") == [(1,)]
    rest.purge_table("default.t")
    assert (tmp_path / "x.parquet").exists()


def test_a_commit_to_several_tables_changes_all_or_none(rest, call):
    a, b = (rest.create_table(f"default.{name}", IDS) for name in "ab")

    def transact(schema_of_b, status):
        changes = [
            commit(set_property("k", "v"), requirements=[{"type": "assert-current-schema-id", "current-schema-id": id}])
            | {"identifier": {"namespace": ["default"], "name": name}}
            for name, id in [("a", 0), ("b", schema_of_b)]
        ]
        call("POST", "transactions/commit", {"table-changes": changes}, status)
        return [table.refresh().properties.get("k") for table in (a, b)]

    assert transact(5, 409) == [None, None]
    assert transact(0, 204) == ["v", "v"]
    assert a.metadata.last_updated_ms == b.metadata.last_updated_ms


def test_a_commit_fails_only_if_its_requirements_do(rest, call):
    table = rest.create_table("default.t", IDS)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: call("POST", f"{TABLES}/t", commit(set_property(f"k{n}", "v"))), range(20)))
    assert {f"k{n}" for n in range(20)} <= table.refresh().properties.keys()

    table.append(ids(1))
    stale = [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": None}]
    error = call("POST", f"{TABLES}/t", commit(set_property("k", "v"), requirements=stale), 409)["error"]
    assert error["type"] == "CommitFailedException"


def test_lists_come_in_pages(rest, call):
    for name in "abcde":
        rest.create_table(f"default.{name}", IDS)
    pages, token = [], ""
    while token is not None:
        page = call("GET", f"{TABLES}?pageSize=2&pageToken={token}")
        pages.append("".join(item["name"] for item in page["identifiers"]))
        token = page["next-page-token"]
        rest.drop_table(f"default.{pages[-1][0]}")
    assert pages == ["ab", "cd", "e"]
    assert len(call("GET", f"{TABLES}?pageSize=1")["identifiers"]) == 2
    call("GET", f"{TABLES}?pageSize=0&pageToken=", status=400)


def test_oauth2_client_credentials(server, sql, varve):
    for statement in [
        "CREATE TABLE private (id bigint)",
        "CREATE USER loader",
        "GRANT CREATE ON SCHEMA default TO loader",
    ]:
        sql(statement)
    varve("--execute", "CREATE USER admin WITH PASSWORD 'first'")
    response = requests.post(
        f"{server.url}/v1/statement", "ALTER USER loader WITH PASSWORD 'second'", auth=("admin", "first"), timeout=60
    ).json()
    while "nextUri" in response:
        response = requests.get(response["nextUri"], auth=("admin", "first"), timeout=60).json()

    tokens = {"oauth2-server-uri": f"{server.url}/iceberg/v1/oauth/tokens"}
    loader = connect(server, credential="loader:second", **tokens)
    with loader.create_table_transaction("default.t", IDS) as transaction:
        transaction.append(ids(1))
    assert loader.list_tables("default") == [("default", "t")]
    with pytest.raises(exceptions.ForbiddenError):
        loader.load_table("default.private")
    with pytest.raises(exceptions.OAuthError, match="invalid_client"):
        connect(server, credential="loader:first", **tokens)
    with pytest.raises(exceptions.UnauthorizedError):
        connect(server, token="made-up")


def test_data_files_must_lie_inside_the_table(rest, sql, tmp_path):
    table = rest.create_table("default.t", IDS)
    folder = Path(table.location().removeprefix("file://"))
    sibling = folder.with_name(folder.name + "-sibling")
    sibling.mkdir()
    for place in (tmp_path, sibling, folder):
        pq.write_table(ids(1), place / "x.parquet")
    for path in (f"{tmp_path}/x.parquet", f"{sibling}/x.parquet", f"{folder}/../{sibling.name}/x.parquet"):
        with pytest.raises(exceptions.ForbiddenError, match="outside the table's location"):
            table.add_files([path])
    assert table.refresh().snapshots() == []
    table.add_files([f"{folder}/x.parquet"])
    assert sql("SELECT id FROM t") == [(1,)]


def test_snapshots_are_checked(sql, call, tmp_path):
    sql("CREATE TABLE t AS SELECT 1 AS id")
    before = call("GET", f"{TABLES}/t")
    (head,) = before["metadata"]["snapshots"]
    honest = head | {"snapshot-id": 7, "parent-snapshot-id": head["snapshot-id"], "sequence-number": 2}
    outside = shutil.copy(head["manifest-list"].removeprefix("file://"), tmp_path)
    for change, status in [
        ({"manifest-list": outside}, 403),
        ({"manifest-list": "relative.avro"}, 403),
        ({"manifest-list": head["manifest-list"] + ".missing"}, 400),
        ({"manifest-list": before["metadata-location"]}, 400),
        ({"parent-snapshot-id": 7}, 400),
        ({"parent-snapshot-id": 8}, 400),
        ({"snapshot-id": head["snapshot-id"]}, 400),
        ({"schema-id": 9}, 400),
        ({"summary": {"operation": "merge"}}, 400),
        ({"timestamp-ms": int(time.time() + 3600) * 1000}, 400),
        ({"sequence-number": 2**63 - 1}, 400),
        ({"sequence-number": 1}, 409),
    ]:
        call("POST", f"{TABLES}/t", commit({"action": "add-snapshot", "snapshot": honest | change}), status)
    statistics = {"snapshot-id": head["snapshot-id"], "statistics-path": outside}
    call("POST", f"{TABLES}/t", commit({"action": "set-statistics", "statistics": statistics}), 403)
    assert call("GET", f"{TABLES}/t") == before
    call("POST", f"{TABLES}/t", commit({"action": "add-snapshot", "snapshot": honest}))


def test_malformed_requests_are_refused(server, sql, call):
    sql("CREATE TABLE t (id int)")
    schema = {"type": "struct", "fields": [{"id": 1, "name": "a", "type": "int", "required": False}]}
    by_day = {"fields": [{"source-id": 1, "name": "d", "transform": "day"}]}
    twins = schema | {"fields": [schema["fields"][0] | {"id": id} for id in (1, 2)]}
    for path, body, status in [
        (TABLES, [], 400),
        (TABLES, {"name": "u"}, 400),
        (TABLES, {"name": "", "schema": schema}, 400),
        (TABLES, {"name": "u", "schema": twins}, 400),
        (TABLES, {"name": "u", "schema": schema, "partition-spec": by_day}, 400),
        (TABLES, {"name": "u", "schema": schema, "properties": {"format-version": "9"}}, 406),
        (TABLES, {"name": "t", "schema": schema}, 409),
        (f"{TABLES}/t", commit({"action": "unheard-of"}), 400),
        (f"{TABLES}/t", commit(requirements=[{"type": "unheard-of"}]), 400),
        (f"{TABLES}/t", commit({"action": "set-current-schema", "schema-id": 3}), 400),
        (f"{TABLES}/t", commit({"action": "add-schema", "schema": twins}), 400),
        (f"{TABLES}/u", commit(), 404),
        ("namespaces/default/properties", {"updates": {"k": "v"}, "removals": ["k"]}, 422),
        ("namespaces", {"namespace": []}, 400),
        ("unheard-of", {}, 404),
    ]:
        call("POST", path, body, status)
    for text in ("", "{", "[" * 100_000):
        assert requests.post(f"{server.url}/iceberg/v1/iceberg/{TABLES}", text, timeout=60).status_code == 400
    assert sql("SHOW TABLES") == [("t",)]


@pytest.mark.parametrize("wrong", [0.5, 2**32, 1e300, False, "0"])
def test_a_number_is_not_cut_down_to_an_id(sql, call, wrong):
    sql("CREATE TABLE t (id bigint)")
    body = {"requirements": [], "updates": [{"action": "set-current-schema", "schema-id": wrong}]}
    assert "32-bit integers" in call("POST", f"{TABLES}/t", body, status=400)["error"]["message"]
