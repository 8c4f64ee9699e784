"""PyIceberg, which opens the warehouse's SQLite catalog itself."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pyiceberg
import pyiceberg.io.pyarrow  # Else its import would count in a first run.
from pyiceberg.table import Table

from bench.contest.engines import Engine, Lake, Work
from bench.contest.tasks import (
    CreateRef,
    Delete,
    Insert,
    JoinHistory,
    Load,
    Merge,
    Rollback,
    Scan,
    Task,
    Update,
    Values,
)
from bench.varve import Row, open_catalog


def to_arrow(rows: Values, table: Table) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=table.schema().as_arrow())


class PyIceberg(Engine):
    def version(self) -> str:
        return str(pyiceberg.__version__)

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        self._catalog = open_catalog(lake.warehouse)
        self._tables: dict[str, Table] = {}

    def table(self, name: str) -> Table:
        """Loaded once, as a program would. Its own commits keep it current."""
        if name not in self._tables:
            self._tables[name] = self._catalog.load_table((self.lake.schema, name))
        return self._tables[name]

    def snapshot_id(self, scan: Scan) -> int | None:
        return None if scan.snapshot is None else self.lake.tables[scan.table].snapshots[scan.snapshot]

    def prepare(self, task: Task) -> Work:
        return partial(self.run, task)

    def run(self, task: Task) -> list[Row] | None:
        match task:
            case Scan(name, columns, where):
                rows = self.table(name).scan(where or "true", columns, snapshot_id=self.snapshot_id(task)).to_arrow()
                return [(rows.num_rows, *(pc.sum(rows[column]).as_py() for column in columns))]
            case JoinHistory(name):
                inspect = self.table(name).inspect
                ancestors = inspect.history().filter(pc.field("is_current_ancestor")).select(["snapshot_id"])
                joined = (
                    inspect.snapshots()
                    .select(["snapshot_id", "operation"])
                    .join(ancestors, "snapshot_id", join_type="inner")
                )
                return [
                    tuple(row.values())
                    for row in joined.group_by("operation").aggregate([([], "count_all")]).to_pylist()
                ]
            case Insert(name, rows):
                self.table(name).append(to_arrow(rows, self.table(name)))
            case Update(name, column, where):
                rows = self.table(name).scan(where).to_arrow()
                field = rows.field(column)
                raised = pc.add(rows[column], 1).cast(field.type)
                self.table(name).overwrite(rows.set_column(rows.schema.get_field_index(column), field, raised), where)
            case Delete(name, where):
                self.table(name).delete(where)
            case Merge(name, source, keys):
                table = self.table(name)
                rows = self.table(source).scan().to_arrow() if isinstance(source, str) else to_arrow(source, table)
                table.upsert(rows, list(keys))
            case Load(name, file):
                schema = self.table(name).schema().as_arrow()
                types = pyarrow.csv.ConvertOptions(column_types=schema)
                rows = (
                    pyarrow.csv.read_csv(file, convert_options=types)
                    if task.is_csv
                    else pq.read_table(file, schema=schema)
                )
                self.table(name).append(rows)
            case Rollback(name, snapshot):
                self.table(name).manage_snapshots().rollback_to_snapshot(
                    self.lake.tables[name].snapshots[snapshot]
                ).commit()
            case CreateRef(name, kind, ref):
                refs = self.table(name).manage_snapshots()
                create = refs.create_branch if kind == "branch" else refs.create_tag
                create(self.lake.tables[name].snapshots[-1], ref).commit()
            case _:
                raise NotImplementedError(task)
        return None
