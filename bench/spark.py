"""A real Spark in this process, with Iceberg's reference library, that reaches tables through `varve serve`."""

import importlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.manual_settings import manual_settings
from bench.server import LOOPBACK
from bench.varve import Row

SETTINGS = "conf/spark-defaults.conf"
PINS = Path(__file__).parent.parent / "environments/spark-jars.json"
FOR_SMALL_TABLES = {
    "spark.master": "local[1]",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}


class SparkClient:
    """One session, in UTC and in the schema `iceberg.default`."""

    def __init__(self, session: Any) -> None:
        self.session = session

    def rows(self, sql: str) -> list[Row]:
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def value(self, sql: str) -> Any:
        ((value,),) = self.rows(sql)
        return value


class Spark:
    def __init__(self, root: Any) -> None:
        self._root = root

    def client(self, url: str, **catalog_settings: str) -> SparkClient:
        """A new session, which costs little, whose catalog is the `varve serve` at `url`."""
        session = self._root.newSession()
        settings = manual_settings(SETTINGS, url)
        settings |= {f"spark.sql.catalog.iceberg.{name}": value for name, value in catalog_settings.items()}
        for name, value in settings.items():
            if is_about_catalog(name):
                session.conf.set(name, value)
        return SparkClient(session)


def is_about_catalog(setting: str) -> bool:
    return "catalog" in setting.lower()


@contextmanager
def spark_engine(tuning: Mapping[str, str] = FOR_SMALL_TABLES) -> Iterator[Spark]:
    """A process can start only one."""
    deps = Path(os.environ["VARVE_DEPS"])
    sys.path.append(str(deps / "spark"))
    os.environ.update(
        SPARK_HOME=str(deps / "spark/pyspark"),
        JAVA_HOME=str(deps / "trino/lib/jvm"),
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP=LOOPBACK,
        AWS_EC2_METADATA_DISABLED="true",
    )
    settings = {name: value for name, value in manual_settings(SETTINGS).items() if not is_about_catalog(name)}
    # The jar is installed already, with its checksum checked.
    if [settings.pop("spark.jars.packages")] != [pin["maven"] for pin in json.loads(PINS.read_text()).values()]:
        raise RuntimeError(f"The manual names another Iceberg library than {PINS.name} pins")
    with tempfile.TemporaryDirectory(prefix="spark-") as folder:
        settings |= {
            **tuning,
            "spark.driver.host": LOOPBACK,
            "spark.local.dir": folder,
            "spark.log.level": "ERROR",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": folder,
        }
        root = importlib.import_module("pyspark.sql").SparkSession.builder.config(map=settings).getOrCreate()
        java = root.sparkContext._gateway.proc
        try:
            yield Spark(root)
        finally:
            root.stop()
            # The JVM ends when its input does.
            java.stdin.close()
            java.wait()
