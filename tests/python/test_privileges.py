"""Every kind of statement and REST call, tried as every kind of user."""

import copy
import shutil

import pytest
import requests
from trino.exceptions import TrinoUserError

from bench.server import Server

GRANTS = {
    "stranger": [],
    "reader": ["SELECT ON s.t", "SELECT ON s.v"],
    "inserter": ["INSERT ON s.t"],
    "writer": ["ALL ON s.t"],
    "restorer": ["ALL ON s.t", "CONNECT ON SCHEMA s"],
    "brancher": ["SELECT ON s.t", "INSERT, UPDATE, DELETE ON BRANCH b IN s.t"],
    "creator": ["CREATE ON SCHEMA s"],
    "owner": ["CONNECT, CREATE ON SCHEMA s"],
    "manager": ["ADMIN ON SCHEMA s"],
    "boss": ["admin"],
}

EVERYONE = set(GRANTS)
ADMINS = {"boss"}
MANAGERS = ADMINS | {"manager"}
OWNERS = MANAGERS | {"owner"}
CREATORS = OWNERS | {"creator"}
RESTORERS = OWNERS | {"restorer"}
WRITERS = RESTORERS | {"writer"}
BRANCH_WRITERS = WRITERS | {"brancher"}
READERS = BRANCH_WRITERS | {"reader"}

STATEMENTS = [
    ("SELECT 1", EVERYONE),
    ("SELECT * FROM t", READERS),
    ("SELECT count(*) FROM t FOR VERSION AS OF {first}", READERS),
    ('SELECT * FROM "t.branch_b"', READERS),
    ('SELECT * FROM "t$files"', READERS),
    ("SHOW SNAPSHOTS FOR t", READERS),
    ("SHOW CREATE TABLE t", READERS),
    ("EXPLAIN SELECT * FROM t", READERS),
    ("EXECUTE IMMEDIATE 'SELECT * FROM t'", READERS),
    ("SELECT * FROM v", OWNERS | {"reader"}),
    ("INSERT INTO t VALUES 3", WRITERS | {"inserter"}),
    ("INSERT INTO t SELECT * FROM t", WRITERS),
    ("UPDATE t SET a = a + 1", WRITERS),
    ("DELETE FROM t WHERE a = 1", WRITERS),
    ("TRUNCATE TABLE t", WRITERS),
    ("MERGE INTO t USING (VALUES 1) n (a) ON t.a = n.a WHEN MATCHED THEN DELETE", WRITERS),
    ('DELETE FROM "t.branch_b"', BRANCH_WRITERS),
    ("UPDATE t@b SET a = 0", BRANCH_WRITERS),
    ("CALL system.rollback_to_snapshot('s', 't', {first})", RESTORERS),
    ("ALTER TABLE t EXECUTE rollback_to_snapshot({first})", RESTORERS),
    ("CALL system.rollback_to_timestamp('s', 't', current_timestamp)", RESTORERS),
    ("CALL system.set_current_snapshot('s', 't', ref => 'b')", RESTORERS),
    ("CALL rollback_iceberg_view_to_snapshot('s', 't', {first}, null)", RESTORERS),
    (
        "SELECT * FROM rollback_iceberg_view_to_snapshot() "
        "WHERE database_name = 's' AND view_name = 't' AND snapshot_id = {first}",
        RESTORERS,
    ),
    ("CALL system.fast_forward('s', 't', 'main', 'b')", RESTORERS),
    ("ALTER BRANCH main IN TABLE t FAST FORWARD TO b", RESTORERS),
    ("ALTER TABLE t CREATE OR REPLACE BRANCH 'main' FOR VERSION AS OF {first}", RESTORERS),
    ("ALTER TABLE t CREATE OR REPLACE BRANCH 'b'", BRANCH_WRITERS),
    ("ALTER TABLE t CREATE TAG 'g'", WRITERS),
    ("ALTER TABLE t DROP BRANCH 'b'", OWNERS),
    ("ALTER TABLE t ADD COLUMN c int", OWNERS),
    ("ALTER TABLE t SET PROPERTIES partitioning = ARRAY['a']", OWNERS),
    ("ALTER TABLE t RENAME TO u", OWNERS),
    ("COMMENT ON TABLE t IS 'x'", OWNERS),
    ("ALTER TABLE t EXECUTE optimize", OWNERS),
    ("ALTER TABLE t EXECUTE expire_snapshots", OWNERS),
    ("ALTER TABLE t EXECUTE remove_orphan_files", OWNERS),
    ("CREATE OR REPLACE TABLE t (b int)", OWNERS),
    ("CREATE OR REPLACE VIEW v AS SELECT 1 AS a", OWNERS),
    ("DROP VIEW v", OWNERS),
    ("DROP TABLE t PURGE", OWNERS),
    ("GRANT SELECT ON t TO stranger", OWNERS),
    ("REVOKE SELECT ON t FROM reader", OWNERS),
    ("CREATE TABLE u (a int)", CREATORS),
    ("CREATE VIEW w AS SELECT 1 AS a", CREATORS),
    ("CREATE TABLE u AS SELECT * FROM t", OWNERS),
    ("CREATE TABLE u (LIKE t)", OWNERS),
    ("GRANT CREATE ON SCHEMA s TO stranger", MANAGERS),
    ("DROP SCHEMA s CASCADE", MANAGERS),
    ("CREATE SCHEMA other", ADMINS),
    ("CREATE CATALOG other USING iceberg", ADMINS),
    ("DROP CATALOG iceberg", ADMINS),
    ("CREATE USER other", ADMINS),
    ("CREATE ROLE other", ADMINS),
    ("GRANT admin TO stranger", ADMINS),
    ("DROP USER reader", ADMINS),
    ("SET ROLE admin", ADMINS),
    ("SELECT * FROM read_csv('{folder}/in.csv')", ADMINS),
    ("COPY (SELECT 1) TO '{folder}/out.csv'", ADMINS),
    ("CREATE TABLE u (a int) WITH (location = '{folder}/u')", ADMINS),
    ("ALTER TABLE t SET PROPERTIES data_location = '{folder}/u'", ADMINS),
    ("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['write.metadata.path'], ARRAY['{folder}/u'])", ADMINS),
]

SCHEMA = {"type": "struct", "schema-id": 0, "fields": [{"id": 1, "name": "a", "type": "int", "required": False}]}
VERSION = {
    "version-id": 1,
    "timestamp-ms": 1,
    "schema-id": 0,
    "summary": {},
    "default-namespace": ["s"],
    "representations": [{"type": "sql", "dialect": "trino", "sql": "SELECT 1 AS a"}],
}
TABLE = "namespaces/s/tables/t"


def commit(*updates):
    return {"requirements": [], "updates": list(updates)}


def set_ref(name, snapshot):
    return {"action": "set-snapshot-ref", "ref-name": name, "type": "branch", "snapshot-id": snapshot}


def new_snapshot(facts, parent):
    """One that has the files of the first."""
    snapshot = copy.deepcopy(facts["metadata"]["snapshots"][0])
    snapshot |= {"snapshot-id": 7, "parent-snapshot-id": facts[parent], "sequence-number": 9}
    return {"action": "add-snapshot", "snapshot": snapshot | {"timestamp-ms": facts["metadata"]["last-updated-ms"] + 1}}


def rename(old):
    return {"source": {"namespace": ["s"], "name": old}, "destination": {"namespace": ["s"], "name": "u"}}


CALLS = [
    ("GET", TABLE, None, READERS),
    ("HEAD", TABLE, None, READERS | {"inserter"}),
    ("POST", TABLE, commit(), READERS),
    ("POST", TABLE, lambda f: commit(new_snapshot(f, "main"), set_ref("main", 7)), WRITERS),
    ("POST", TABLE, lambda f: commit(new_snapshot(f, "b"), set_ref("b", 7)), BRANCH_WRITERS),
    ("POST", TABLE, lambda f: commit(new_snapshot(f, "b"), set_ref("b", 7), set_ref("main", 7)), RESTORERS),
    ("POST", TABLE, lambda f: commit(new_snapshot(f, "main")), WRITERS),
    ("POST", TABLE, lambda f: commit(set_ref("main", f["first"])), RESTORERS),
    ("POST", TABLE, commit({"action": "remove-snapshot-ref", "ref-name": "b"}), OWNERS),
    ("POST", TABLE, lambda f: commit({"action": "remove-snapshots", "snapshot-ids": [f["first"]]}), OWNERS),
    ("POST", TABLE, commit({"action": "set-properties", "updates": {"k": "v"}}), OWNERS),
    (
        "POST",
        TABLE,
        lambda f: commit({"action": "set-properties", "updates": {"write.data.path": f["folder"]}}),
        ADMINS,
    ),
    ("POST", TABLE, lambda f: commit({"action": "set-location", "location": f["folder"] + "/u"}), ADMINS),
    (
        "POST",
        "transactions/commit",
        lambda f: {"table-changes": [commit(set_ref("b", f["first"])) | {"identifier": rename("t")["source"]}]},
        BRANCH_WRITERS,
    ),
    ("DELETE", TABLE + "?purgeRequested=true", None, OWNERS),
    ("POST", "tables/rename", rename("t"), OWNERS),
    ("POST", "namespaces/s/tables", {"name": "u", "schema": SCHEMA}, CREATORS),
    ("POST", "namespaces/s/tables", {"name": "u", "schema": SCHEMA, "stage-create": True}, CREATORS),
    ("POST", "namespaces/s/tables", lambda f: {"name": "u", "schema": SCHEMA, "location": f["folder"] + "/u"}, ADMINS),
    ("POST", "namespaces/s/register", lambda f: {"name": "u", "metadata-location": f["metadata-location"]}, ADMINS),
    ("GET", "namespaces/s/views/v", None, OWNERS | {"reader"}),
    (
        "POST",
        "namespaces/s/views",
        {"name": "w", "schema": SCHEMA, "view-version": VERSION, "properties": {}},
        CREATORS,
    ),
    ("POST", "namespaces/s/views/v", commit({"action": "set-properties", "updates": {"comment": "x"}}), OWNERS),
    ("POST", "views/rename", rename("v"), OWNERS),
    ("DELETE", "namespaces/s/views/v", None, OWNERS),
    ("POST", "namespaces", {"namespace": ["other"]}, ADMINS),
    ("POST", "namespaces/s/properties", {"updates": {"k": "v"}}, MANAGERS),
    ("POST", "namespaces/s/properties", lambda f: {"updates": {"location": f["folder"]}}, ADMINS),
    ("DELETE", "namespaces/default", None, ADMINS),
]


class Lake:
    """A served warehouse that can be put back as it was."""

    def __init__(self, folder):
        self.warehouse, self.saved = folder / "lake", folder / "saved"
        (folder / "in.csv").write_text("a\n1\n")
        with Server(self.warehouse) as self.server:
            admin = self.server.client()
            admin.rows("CREATE SCHEMA s")
            for user in GRANTS:
                admin.rows(f"CREATE USER {user}")
            admin.rows("GRANT CREATE ON SCHEMA s TO owner")
            for sql in [
                "CREATE TABLE t AS SELECT 1 AS a",
                "INSERT INTO t VALUES 2",
                "ALTER TABLE t CREATE BRANCH 'b'",
                "INSERT INTO t@b VALUES 3",
                "CREATE VIEW v AS SELECT * FROM t",
            ]:
                self.sql("owner", sql)
            for user, grants in GRANTS.items():
                for grant in grants:
                    admin.rows(f"GRANT {grant} TO {user}")
            self.facts = self.rest("boss", "GET", TABLE).json()
        metadata = self.facts["metadata"]
        self.facts |= {name: ref["snapshot-id"] for name, ref in metadata["refs"].items()}
        self.facts |= {"first": metadata["snapshots"][0]["snapshot-id"], "folder": str(folder)}
        shutil.copytree(self.warehouse, self.saved)
        self.server = Server(self.warehouse)

    def sql(self, user, sql):
        return self.server.client(user=user, schema="s").rows(sql)

    def rest(self, user, method, path, body=None):
        url = f"{self.server.url}/iceberg/v1/iceberg/{path}"
        return requests.request(method, url, json=body, headers={"X-Trino-User": user, "Connection": "close"})

    def reset(self):
        self.server.stop()
        shutil.rmtree(self.warehouse)
        shutil.copytree(self.saved, self.warehouse)
        self.server = Server(self.warehouse)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("privileges"))
    yield lake
    lake.server.stop()


def who_succeeds(lake, attempt):
    """Starts afresh after each success. That refusals change nothing shows in the attempts that follow them."""
    allowed = set()
    for user in GRANTS:
        if attempt(user):
            allowed.add(user)
            lake.reset()
    return allowed


@pytest.mark.parametrize(("sql", "allowed"), STATEMENTS)
def test_statement(lake, sql, allowed):
    def attempt(user):
        try:
            lake.sql(user, sql.format(**lake.facts))
        except TrinoUserError as error:
            if error.error_name != "PERMISSION_DENIED":
                raise
            return False
        return True

    assert who_succeeds(lake, attempt) == allowed


@pytest.mark.parametrize(("method", "path", "body", "allowed"), CALLS)
def test_rest_call(lake, method, path, body, allowed):
    def attempt(user):
        response = lake.rest(user, method, path, body(lake.facts) if callable(body) else body)
        assert response.status_code in (200, 204, 403), response.text
        return response.ok

    assert who_succeeds(lake, attempt) == allowed


@pytest.mark.parametrize(
    ("user", "names"),
    [("stranger", []), ("creator", []), ("writer", ["t"]), ("reader", ["t", "v"]), ("manager", ["t", "v"])],
)
def test_listings_show_only_what_the_user_may_see(lake, user, names):
    for sql in [
        "SHOW TABLES",
        "SELECT table_name FROM information_schema.columns WHERE table_schema <> 'information_schema' ORDER BY 1",
        "SELECT table_name FROM system.jdbc.tables WHERE table_schem = 's' ORDER BY 1",
    ]:
        assert [name for (name,) in lake.sql(user, sql)] == names
    listed = [
        lake.rest(user, "GET", f"namespaces/s/{kind}").json().get("identifiers", []) for kind in ("tables", "views")
    ]
    assert [item["name"] for items in listed for item in items] == names

    schemas = [] if user == "stranger" else ["s"]
    assert [name for (name,) in lake.sql(user, "SHOW SCHEMAS")] == ["information_schema", *schemas]
    assert [name for (name,) in lake.rest(user, "GET", "namespaces").json()["namespaces"]] == schemas
    assert lake.sql(user, "SELECT DISTINCT user FROM system.runtime.queries") == [(user,)]


def test_a_commit_cannot_name_files_outside_the_table(lake):
    location = lake.facts["metadata"]["location"]
    lake.sql("boss", "CREATE TABLE private AS SELECT 42 AS a")
    private = lake.rest("boss", "GET", "namespaces/s/tables/private").json()["metadata"]["snapshots"][0][
        "manifest-list"
    ]
    copied = shutil.copy(private.removeprefix("file://"), location.removeprefix("file://"))
    climbing = f"{location}/../{private.split('/s/')[1]}"
    for manifest_list in [private, climbing, copied]:
        update = new_snapshot(lake.facts, "main")
        update["snapshot"]["manifest-list"] = manifest_list
        response = lake.rest("writer", "POST", TABLE, commit(update, set_ref("main", 7)))
        assert response.status_code == 403
        assert "outside the table's location" in response.json()["error"]["message"]
    lake.reset()


def test_a_new_table_cannot_take_the_identity_of_another(lake):
    staged = lake.rest("creator", "POST", "namespaces/s/tables", {"name": "u", "schema": SCHEMA, "stage-create": True})
    metadata = staged.json()["metadata"]

    def create(uuid):
        updates = [
            {"action": "assign-uuid", "uuid": uuid},
            {"action": "add-schema", "schema": SCHEMA},
            {"action": "set-current-schema", "schema-id": -1},
            {"action": "add-spec", "spec": metadata["partition-specs"][0]},
            {"action": "set-default-spec", "spec-id": -1},
            {"action": "add-sort-order", "sort-order": metadata["sort-orders"][0]},
            {"action": "set-default-sort-order", "sort-order-id": -1},
            {"action": "set-location", "location": metadata["location"]},
        ]
        body = {"requirements": [{"type": "assert-create"}], "updates": updates}
        return lake.rest("creator", "POST", "namespaces/s/tables/u", body).status_code

    assert create(lake.facts["metadata"]["table-uuid"]) == 403
    assert create(metadata["table-uuid"]) == 200
    assert lake.sql("creator", "SHOW TABLES") == [("u",)]
    lake.reset()


def test_a_registered_table_has_grants_of_its_own(lake):
    def register(name):
        body = {"name": name, "metadata-location": lake.facts["metadata-location"]}
        return lake.rest("boss", "POST", "namespaces/s/register", body).json()

    register("copy")
    lake.sql("boss", "GRANT SELECT ON copy TO stranger")
    assert lake.sql("stranger", "SHOW TABLES") == [("copy",)]
    assert lake.sql("stranger", "SELECT count(*) FROM copy") == [(2,)]
    assert lake.sql("writer", "SHOW TABLES") == [("t",)]

    lake.sql("boss", "DROP TABLE t")
    assert register("again")["metadata"]["metadata-log"][-1]["metadata-file"] == lake.facts["metadata-location"]
    assert lake.sql("writer", "SHOW TABLES") == []
    with pytest.raises(TrinoUserError, match="registered again"):
        lake.sql("manager", "UNDROP TABLE t")
    lake.reset()


def test_commenting_on_a_view_does_not_lend_it_privileges(lake):
    version = VERSION | {"representations": [{"type": "sql", "dialect": "trino", "sql": "SELECT a FROM t"}]}
    view = {"name": "w", "schema": SCHEMA, "view-version": version, "properties": {"trino.run-as-owner": "boss"}}
    assert lake.rest("creator", "POST", "namespaces/s/views", view).ok
    lake.sql("creator", "GRANT SELECT ON w TO stranger")
    comment = commit({"action": "set-properties", "updates": {"comment": "x"}})
    assert lake.rest("boss", "POST", "namespaces/s/views/w", comment).ok
    with pytest.raises(TrinoUserError, match="needs SELECT on branch main"):
        lake.sql("stranger", "SELECT * FROM w")
    lake.reset()


def test_grants_do_not_change_while_the_metadata_is_unreadable(sql, warehouse):
    sql("CREATE TABLE kept (id int); CREATE USER reader; GRANT SELECT ON kept TO reader")
    for metadata in warehouse.glob("**/kept-*/metadata/*.json"):
        metadata.unlink()
    for statement in ("REVOKE SELECT ON kept FROM reader", "GRANT INSERT ON kept TO reader"):
        assert ".metadata.json" in sql(statement, status=1)
