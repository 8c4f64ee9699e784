"""Steps that move refs, and that maintain a table."""

from itertools import combinations
from pathlib import Path

from model.rows import draw_condition, project
from model.table import Table


def draw_ref(table: Table) -> tuple[str, str, dict[str, int]]:
    kind = table.random.choice(["BRANCH", "BRANCH", "TAG"])
    heads = table.history.tags if kind == "TAG" else table.history.branches
    return kind, f"{kind[0]}{table.random.randint(1, 2)}", heads


def create_ref(table: Table) -> str:
    (kind, name, heads), id = draw_ref(table), table.any_snapshot()
    sql = f"ALTER TABLE {table.name} CREATE OR REPLACE {kind} '{name}' FOR VERSION AS OF {id}"
    if not table.run_if_rows_fit(sql, [id] if kind == "BRANCH" else [], table.columns):
        return "too wide"
    if kind == "BRANCH":
        table.history.jump(name, id)
    heads[name] = id
    return kind.lower()


def drop_ref(table: Table) -> str:
    kind, name, heads = draw_ref(table)
    # To drop the last ref beside main can remove snapshots too, by their files, which the model does not know.
    if (table.history.branches | table.history.tags).keys() == {"main", name}:
        return "not asked"
    table.session.rows(f"ALTER TABLE {table.name} DROP {kind} IF EXISTS '{name}'")
    return kind.lower() if heads.pop(name, None) else "none"


def fast_forward(table: Table) -> str:
    history, branch, to = table.history, table.any_branch(), table.any_branch()
    sql = f'ALTER BRANCH "{branch}" IN TABLE {table.name} FAST FORWARD TO "{to}"'
    ahead = history.line(history.branches[to])
    left = [history.versions[id] for id in history.line(history.branches[branch]) if id not in ahead]
    if error := table.session.attempt(sql):
        assert left, error
        return "refused"
    # The model forgets dropped columns when it reverts or merges, even if no row changes.
    for version in left:
        if version.parent:
            assert project(version.rows, table.columns) == project(history.versions[version.parent].rows, table.columns)
    head = table.head(branch, project(history.rows(to), table.columns))
    assert head == history.branches[to]
    history.move(branch, head)
    return "moved"


def rollback(table: Table) -> str:
    history, id = table.history, table.any_snapshot()
    restores = table.random.random() < 0.4 and history.knows(history.versions[id].columns)
    columns = history.versions[id].columns if restores else table.columns
    sql = f"ALTER TABLE {table.name} EXECUTE rollback_to_snapshot({id}, restore_schema => {restores})"
    if not table.run_if_rows_fit(sql, list((history.branches | {"main": id}).values()), columns):
        return "too wide"
    history.jump("main", id)
    history.columns = columns
    table.check_branch(table.any_branch())
    return "with columns" if restores else "rows only"


def optimize(table: Table) -> str:
    branch = table.any_branch()
    condition, _ = draw_condition(table.random, table.columns)
    action = table.random.choice(["optimize", "optimize", f"optimize WHERE {condition}", "optimize_manifests"])
    table.session.rows(f"ALTER TABLE {table.on(branch)} EXECUTE {action}")
    table.history.may_rewrite(table.history.rows(branch))
    table.committed(branch, table.history.rows(branch), "compact")
    return action.split()[0]


def expire(table: Table) -> str:
    history, name, last = table.history, table.name, table.random.randint(1, 3)
    heads = list(history.branches.values())
    wanted = {id for head in heads for id in history.line(head)[:last]} | set(history.tags.values())
    bases = {
        base
        for pair in combinations(heads, 2)
        for base in history.bases(*pair)
        if history.is_whole_since(base, list(pair))
    }
    table.session.rows(
        f"ALTER TABLE {name} EXECUTE expire_snapshots(retention_threshold => '0s', retain_last => {last})"
    )
    kept = dict(table.session.rows(f'SELECT snapshot_id, manifest_list FROM "{name}$snapshots"'))
    for_merges = set().union(*map(history.ancestors, heads)) if len(set(heads)) > 1 else set()
    assert wanted | bases <= kept.keys() <= (wanted | for_merges) & set(history.retained)

    history.retained = [id for id in history.retained if id in kept]
    while not set(history.log) <= kept.keys():
        del history.log[0]
    # The server's caches would hide the loss of a file.
    listings = [
        f'SELECT file_path FROM "{name}$files@{id}" UNION ALL SELECT path FROM "{name}$manifests@{id}"' for id in kept
    ]
    files = [*kept.values(), *(path for (path,) in table.session.rows(" UNION ALL ".join(listings)))]
    assert all(Path(location.removeprefix("file://")).exists() for location in set(files))
    return "kept more for merges" if kept.keys() - wanted else "kept the least"


def remove_orphans(table: Table) -> str:
    """Whatever stops being reachable is deleted by expiry, so there are never any."""
    sql = f"CALL system.remove_orphan_files(table => 'default.{table.name}', older_than => now())"
    assert not (orphans := table.session.rows(sql)), orphans
    return "none"
