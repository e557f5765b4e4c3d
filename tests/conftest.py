import os
import uuid
from pathlib import Path

import neo4j
import pytest
from hypothesis import settings
from support import CURRENT, Command

import rankagg_graph as rg
from rankagg_graph.local_neo4j.server import LONG_TERM, LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


_SLOW_FIXTURES = {"servers", "real_data"}
_SLOW_FILES = (
    "pages/",
    "service/",
    "test_against_oracles",
    "test_api_types",
    "test_cluster",
    "test_commands",
    "test_hydraulic",
    "test_kernels",
    "test_local_neo4j",
    "test_merged_lanes",
    "test_netsel",
    "test_networkx_backend",
    "test_other_servers",
    "test_survival",
    "test_windows",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is quick unless it starts a server or a process, reads large data or tries many examples."""
    for item in items:
        is_slow = _SLOW_FIXTURES & {*item.fixturenames} or any(part in item.nodeid for part in _SLOW_FILES)
        if not (is_slow or hasattr(item.obj, "hypothesis")):
            item.add_marker("quick")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_database(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("RANKAGG_HOME", str(tmp_path_factory.mktemp("home")))
        yield
        LocalServer().stop()


@pytest.fixture(scope="session")
def real_data():
    """Large public data sets, which live beside the checkout where they are present."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the large data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """A real server for each line of Neo4j, started when a test first needs it."""
    both = {
        line: LocalServer(tmp_path_factory.mktemp(line), release)
        for line, release in (("lts", LONG_TERM), ("current", CURRENT))
    }
    yield both
    for server in both.values():
        server.stop()


@pytest.fixture(params=["lts", "current"])
def server(request, servers, monkeypatch):
    """The server that the product, in this process and its children, now connects to."""
    address = servers[request.param].start()
    monkeypatch.setenv("NEO4J_URI", address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    return servers[request.param]


@pytest.fixture
def db(server):
    with rg.connect() as connection:
        yield connection


@pytest.fixture
def cypher(server):
    """Run a statement through a driver of the test's own, as another user of the database would."""
    address = server.address()
    with neo4j.GraphDatabase.driver(
        address.uri,
        auth=("neo4j", address.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    ) as driver:

        def run(text, /, **parameters):
            result = driver.execute_query(text, parameters, database_="neo4j", bookmark_manager_=None)
            return [tuple(record.values()) for record in result.records]

        run.driver = driver
        yield run


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client, LocalCluster  # Slow to import, and few tests need it.

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def name():
    """A name of the test's own, so that tests can share a server."""
    return f"n{uuid.uuid4().hex[:10]}"


@pytest.fixture
def rankagg(capsys):
    return Command(capsys)
