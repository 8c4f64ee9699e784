"""Each kind of write, and how to tell what became of one."""

import re
from dataclasses import dataclass

from bench.varve import Shell

ROWS = "(p, id, n) WITH (partitioning = ARRAY['p']{}) AS VALUES (1, 1, 10), (1, 2, 20), (2, 3, 30), (2, 4, 40)"
COPYING = ", extra_properties = map(ARRAY['write.delete.mode', 'write.update.mode', 'write.merge.mode'], "
COPYING += "repeat('copy-on-write', 3))"
NO_RETENTION = (
    "SET SESSION iceberg.expire_snapshots_min_retention = '0s'; "
    "SET SESSION iceberg.remove_orphan_files_min_retention = '0s'"
)


def table(name: str = "t", properties: str = "") -> str:
    return f"CREATE TABLE {name} {ROWS.format(properties)}"


@dataclass(frozen=True)
class Write:
    # What makes the warehouse; with nothing, there is none yet.
    setup: str
    # Only the last statement changes anything, and its status line acknowledges that.
    sql: str
    # Statements that lead to a state in which it may stop halfway.
    halfway: str = ""
    # What its error says if it has had some effect all the same.
    admission: str = ""
    user: str = "admin"


ROW_CHANGES = {
    "DELETE": "DELETE FROM t WHERE id = 1",
    "UPDATE": "UPDATE t SET n = n + 1, p = 3 WHERE id = 1",
    "MERGE": "MERGE INTO t USING (VALUES 1, 5) s (id) ON t.id = s.id "
    "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (1, s.id, 0)",
}
LAYOUTS = {
    "v2": "",
    "v3": ", format_version = 3",
    "v2_copying": COPYING,
    "v3_copying": f", format_version = 3{COPYING}",
}
T = table()
BOTH = f"{T}; {table('u')}"
CHURNED = f"{T}; INSERT INTO t VALUES (1, 5, 50); DELETE FROM t WHERE id = 1"
BRANCHED = f"{T}; ALTER TABLE t CREATE BRANCH 'b'; UPDATE t@b SET n = 0 WHERE id = 1; INSERT INTO t VALUES (2, 6, 60)"
SHORT_LOG = ", extra_properties = map(ARRAY['write.metadata.previous-versions-max'], ARRAY['1'])"
MEMBER = "CREATE USER ann; GRANT CREATE ON SCHEMA default TO ann"

WRITES = {
    f"{command.lower()}_{layout}": Write(table(properties=properties), sql)
    for command, sql in ROW_CHANGES.items()
    for layout, properties in LAYOUTS.items()
} | {
    "insert": Write(T, "INSERT INTO t VALUES (1, 5, 50), (3, 6, 60)"),
    "insert_that_drops_old_metadata": Write(
        f"{table(properties=SHORT_LOG)}; INSERT INTO t VALUES (1, 5, 50)", "INSERT INTO t VALUES (1, 6, 60)"
    ),
    "branch_merge": Write(BRANCHED, "ALTER TABLE t MERGE BRANCH 'b'"),
    "transaction": Write(
        BOTH, "START TRANSACTION; DELETE FROM t WHERE id = 1; INSERT INTO u VALUES (1, 5, 10); COMMIT"
    ),
    "schema_tag": Write(BOTH, "ALTER SCHEMA default CREATE TAG 'x'"),
    "rollback": Write(
        f"{T}; ALTER TABLE t CREATE TAG 'x'; DELETE FROM t", "ALTER TABLE t EXECUTE set_current_snapshot(ref => 'x')"
    ),
    "compaction": Write(CHURNED, "ALTER TABLE t EXECUTE optimize"),
    "analyze": Write(T, "ANALYZE t"),
    "manifest_compaction": Write(CHURNED, "ALTER TABLE t EXECUTE optimize_manifests"),
    "expiry": Write(
        f"{CHURNED}; ALTER TABLE t EXECUTE optimize",
        f"{NO_RETENTION}; ALTER TABLE t EXECUTE expire_snapshots('0s')",
        admission="The snapshots have expired",
    ),
    # Expiry leaves the files of a table that does not own them.
    "orphan_removal": Write(
        f"{CHURNED}; ALTER TABLE t EXECUTE optimize; {NO_RETENTION}; "
        'ALTER TABLE t SET PROPERTIES "varve.files.owned" = false; '
        """ALTER TABLE t EXECUTE expire_snapshots('0s'); ALTER TABLE t SET PROPERTIES "varve.files.owned" = true""",
        f"{NO_RETENTION}; ALTER TABLE t EXECUTE remove_orphan_files('0s')",
    ),
    "drop": Write(T, "DROP TABLE t"),
    "undrop": Write(f"{T}; DROP TABLE t", "UNDROP TABLE t"),
    "drop_and_purge": Write(BOTH, "DROP TABLE t PURGE", "DROP TABLE t", "The table was dropped"),
    "purge": Write(f"{T}; DROP TABLE t", "CALL system.purge_dropped_tables('0s')", admission="is gone for good"),
    "create_table": Write(MEMBER, "CREATE TABLE t (id int)", user="ann"),
    "create_table_as": Write("SELECT 1", T),
    "replace_table": Write(T, "CREATE OR REPLACE TABLE t AS SELECT 'a' AS name"),
    "add_column": Write(T, "ALTER TABLE t ADD COLUMN note varchar"),
    "rename": Write(T, "ALTER TABLE t RENAME TO u"),
    "create_schema": Write("SELECT 1", "CREATE SCHEMA more"),
    "drop_schema": Write(
        f"CREATE SCHEMA more; {table('more.t')}; {table('more.u')}; CREATE VIEW more.v AS SELECT 1 AS n",
        "DROP SCHEMA more CASCADE",
    ),
    "create_catalog": Write("SELECT 1", "CREATE CATALOG more USING iceberg"),
    "create_view": Write(MEMBER, "CREATE VIEW v AS SELECT 1 AS n", user="ann"),
    "replace_view": Write("CREATE VIEW v AS SELECT 1 AS n", "CREATE OR REPLACE VIEW v AS SELECT 2 AS n"),
    "grant": Write(f"{T}; {MEMBER}", "GRANT SELECT, INSERT ON t TO ann"),
    "drop_user": Write(f"{T}; {MEMBER}; GRANT SELECT ON t TO ann", "DROP USER ann"),
    "new_warehouse": Write("", "CREATE USER ann"),
}

# The shell's exit statuses.
SUCCEEDED, FAILED, IN_DOUBT = 0, 1, 3

# All that a user can see, less what is random.
State = tuple[str, ...]


def observe_table(shell: Shell, name: str) -> list[str]:
    schema, _, own = name.partition(".")
    refs = shell.rows(f'SELECT name FROM {schema}."{own}$refs" ORDER BY 1')
    lines = shell.run(f'SHOW CREATE TABLE {name}; SELECT count(*) FROM {schema}."{own}$snapshots"')
    for (ref,) in refs:
        lines += [ref, *sorted(shell.run(f"SELECT * FROM {name} FOR VERSION AS OF '{ref}'"))]
    lines += [line for line in shell.run(f"CALL system.verify_table('{schema}', '{own}')") if "statistics" in line]
    return [re.sub(r"location = '[^']*'", "", line) for line in lines]


def observe_schema(shell: Shell, schema: str) -> list[str]:
    lines = []
    listing = f"SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = '{schema}' ORDER BY 1"
    for name, kind in shell.rows(listing):
        whole = f"{schema}.{name}"
        lines += [whole, *(shell.run(f"TABLE {whole}") if kind == "VIEW" else observe_table(shell, whole))]
    return lines


def observe_warehouse(shell: Shell) -> State:
    """It also brings back dropped tables, to see that they are whole, and writes, to see that none needs repair."""
    lines = shell.run("SHOW CATALOGS; SHOW GRANTS; TABLE system.metadata.users")
    schemas = [name for (name,) in shell.rows("SHOW SCHEMAS") if name != "information_schema"]
    for schema in schemas:
        lines += [schema, *observe_schema(shell, schema)]
    for schema in schemas:
        for name, *_ in shell.rows(f"SHOW DROPPED TABLES FROM {schema}"):
            shell.run(f"UNDROP TABLE {schema}.{name}")
            lines += ["dropped", *observe_table(shell, f"{schema}.{name}")]
    shell.run("CREATE TABLE afterwards (id int); SELECT count(*) FROM system.runtime.queries")
    return tuple(lines)


@dataclass(frozen=True)
class Outcomes:
    """The states in which a write may leave things."""

    before: State
    after: State
    halfway: State | None = None
    admission: str = ""

    def check(self, status: int, messages: str, found: State) -> None:
        """Holds a shell's exit status and its messages to what it left."""
        assert "INTERNAL_ERROR" not in messages, messages
        if status == SUCCEEDED:
            allowed = [self.after]
        elif status == IN_DOUBT:
            allowed = [self.before, self.halfway, self.after]
        else:
            assert status == FAILED, messages
            allowed = [self.halfway, self.after] if self.admission and self.admission in messages else [self.before]
        if found not in allowed:
            names = {self.before: "before", self.halfway: "halfway", self.after: "after"}
            raise AssertionError(f"status {status} with {messages!r}, but the state is {names.get(found, found)}")
