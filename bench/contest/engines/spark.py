"""Spark in local mode, with Iceberg's reference library."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from bench.contest.engines import Lake, SqlEngine
from bench.contest.tasks import Compact, Load, Rollback, Task
from bench.memory import memory_share
from bench.spark import spark_engine
from bench.varve import Row, literal


class Spark(SqlEngine):
    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        super().__init__(scratch, resources)
        tuning = {
            "spark.master": "local[*]",
            "spark.driver.memory": f"{memory_share(0.6) >> 20}m",
            "spark.sql.ansi.doubleQuotedIdentifiers": "true",
            # The default of 200 is for a cluster.
            "spark.sql.shuffle.partitions": "8",
        }
        self._spark = resources.enter_context(spark_engine(tuning))

    def version(self) -> str:
        return str(self._client.session.version)

    def attach(self, lake: Lake) -> None:
        self.lake = lake
        self._client = self._spark.client(lake.url, **{"cache-enabled": "true", "default-namespace": lake.schema})

    def execute(self, sql: str) -> Iterable[Row]:
        return self._client.rows(sql)

    def cancel(self) -> None:
        self._client.session.sparkContext.cancelAllJobs()

    def metadata_table(self, table: str, kind: str) -> str:
        return f"iceberg.{self.lake.schema}.{table}.{kind}"

    def file_rows(self, load: Load) -> str:
        columns = self.lake.tables[load.table].columns.items()
        types = ", ".join(f"{name} {type.replace('varchar', 'string')}" for name, type in columns)
        self.execute(f"""
            CREATE OR REPLACE TEMPORARY VIEW source ({types})
            USING {"csv" if load.is_csv else "parquet"} OPTIONS (path {literal(load.file)}, header true)""")
        return "SELECT * FROM source"

    def sql(self, task: Task) -> str:
        match task:
            case Compact(table):
                return f"CALL system.rewrite_data_files('{self.lake.schema}.{table}')"
            case Rollback(table, snapshot):
                snapshot_id = self.lake.tables[table].snapshots[snapshot]
                return f"CALL system.rollback_to_snapshot('{self.lake.schema}.{table}', {snapshot_id})"
        return super().sql(task)
