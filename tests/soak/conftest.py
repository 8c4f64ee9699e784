import uuid

import pytest

from bench.manual_settings import manual_settings
from bench.server import LOOPBACK, Server
from bench.spark import spark_engine
from bench.trino_server import free_port, trino_server

pytest.register_assert_rewrite("histories", "model")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "lake") as running:
        yield running


@pytest.fixture(scope="session")
def spark_process():
    with spark_engine() as engine:
        yield engine


@pytest.fixture
def spark(spark_process, server):
    """A session of Spark whose catalog is `server`."""
    return spark_process.client(server.url)


@pytest.fixture(scope="session")
def reserved_port():
    return free_port()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, reserved_port):
    warehouse = tmp_path_factory.mktemp("shared") / "lake"
    with Server(warehouse, "--allow-cluster", f"http://{LOOPBACK}:{reserved_port}") as running:
        yield running


@pytest.fixture(scope="session")
def cluster_port(shared_server, reserved_port):
    """A coordinator of Trino with a separate worker, whose catalog is `shared_server`."""
    iceberg = manual_settings("etc/catalog/iceberg.properties", shared_server.url)
    with trino_server(iceberg=iceberg, workers=1, port=reserved_port) as port:
        yield port


@pytest.fixture
def schema(shared_server):
    """A new schema in `shared_server`."""
    name = f"s_{uuid.uuid4().hex}"
    shared_server.client().rows(f"CREATE SCHEMA {name}")
    return name
