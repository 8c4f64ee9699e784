"""Polars, which finds tables and commits through PyIceberg, and reads and writes their files itself."""

import polars as pl

from bench.contest.engines import Work
from bench.contest.engines.pyiceberg import PyIceberg, to_arrow
from bench.contest.tasks import Delete, Insert, Load, Query, Scan, Task, Update
from bench.varve import Row


class Polars(PyIceberg):
    def version(self) -> str:
        return pl.__version__

    def prepare(self, task: Task) -> Work:
        if not isinstance(task, Query):
            return super().prepare(task)
        context = pl.SQLContext({name: pl.scan_iceberg(self.table(name)) for name in self.lake.tables})
        return lambda: context.execute(task.sql).collect(engine="streaming").iter_rows()

    def run(self, task: Task) -> list[Row] | None:
        match task:
            case Scan(name, columns, where):
                rows = pl.scan_iceberg(self.table(name), snapshot_id=self.snapshot_id(task))
                rows = rows.filter(pl.sql_expr(where)) if where else rows
                return rows.select(pl.len(), pl.sum(*columns)).collect(engine="streaming").rows()
            case Insert(name, values):
                pl.LazyFrame(to_arrow(values, self.table(name))).sink_iceberg(self.table(name), mode="append")
            case Update(name, column, where):
                table, condition = self.table(name), pl.sql_expr(where)
                rows = pl.scan_iceberg(table).filter(condition)
                raised = rows.with_columns((pl.col(column) + 1).cast(rows.collect_schema()[column]))
                raised.sink_iceberg(table, mode="overwrite", overwrite_filter=where)
            case Delete(name, where):
                pl.delete_iceberg(self.table(name), pl.sql_expr(where))
            case Load(name, file):
                table = self.table(name)
                schema = pl.Schema(table.schema().as_arrow())
                rows = pl.scan_csv(file, schema=schema) if task.is_csv else pl.scan_parquet(file)
                rows.sink_iceberg(table, mode="append", maintain_order=False)
            case _:
                raise NotImplementedError(task)
        return None
