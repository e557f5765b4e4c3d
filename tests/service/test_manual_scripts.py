"""The manual's `sh` blocks, which need a server, a cluster or other programs, run in a real shell.

Only their addresses are changed. Those that need Docker or a public address are parsed in test_docs.py.
"""

import json
import os
import shlex
import subprocess
import sysconfig
from contextlib import contextmanager

import httpx
import pandas as pd
import pyogrio
import pytest
from manual import ROOT, blocks, copy_of_examples
from service_support import served_run, wait_until
from support import lts_only, spawn

import rankagg_graph as rg
from rankagg_graph.local_neo4j.server import LocalServer


def script(page, word):
    (found,) = (text for _, text in blocks(ROOT / "docs" / page, "sh") if word in text)
    return found


def in_shell(text):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    done = subprocess.run(["sh", "-ec", text], env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def started(command):
    """Run one of the manual's `serve` commands on a free port."""
    process = spawn(*shlex.split(command.replace("--port 8080", ""), comments=True)[1:], "--port", 0)
    try:
        url = next(line for line in process.stderr if " at http://127.0.0.1:" in line).split()[-1]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            wait_until(lambda: client.get("/readyz").is_success)
            yield client
    finally:
        process.terminate()
        process.communicate()


@pytest.fixture(autouse=True)
def _among_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of_examples(tmp_path))


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RANKAGG_HOME", str(tmp_path_factory.mktemp("manual")))
        try:
            with rg.connect() as db:
                for name in ("grid", "mains"):
                    db.load(ROOT / "docs/examples/water_town.inp", name, crs="EPSG:32633")
                    db.rank(name)
            yield
        finally:
            LocalServer().stop()


def test_the_service_starts_with_jobs_or_a_base_map(own_home):
    with started(script("service.md", "jobs.toml").splitlines()[1]) as client:
        assert wait_until(lambda: served_run(client, "town"))
    with started(script("service.md", "--basemap")) as client:
        assert "tiles.example.org" in client.get("/?f=html").headers["content-security-policy"]


def test_gdal_and_curl_read_the_service(own_home, tmp_path):
    with started(script("service.md", "jobs.toml").splitlines()[0]) as client:
        commands = script("service.md", "ogr2ogr") + script("service.md", "curl -OJ")
        printed = in_shell(commands.replace("http://127.0.0.1:8000", str(client.base_url).rstrip("/")))
    assert json.loads(printed)["features"][0]["properties"]["rankagg_rank"] == 1
    assert set(pyogrio.list_layers("grid.gpkg")[:, 0]) == {"grid_nodes", "grid_links"}
    (download,) = (tmp_path / "examples").glob("mains*.csv")
    assert pd.read_csv(download)["consequence"].is_monotonic_decreasing


def test_the_local_server_starts_and_stops(own_home):
    assert '"running": true' in in_shell(script("neo4j.md", "db start"))
    assert LocalServer().process() is None


@lts_only
def test_a_graph_that_is_already_there_is_ranked(db, cypher):
    cypher(
        """CREATE (:Tank {asset_id: 'T', inflow: 5, position: point({longitude: 7, latitude: 48})})
        -[:PIPE {pipe_id: 'P1', length: 90, shut: false}]->
        (:Junction {asset_id: 'J', draw: 5, position: point({longitude: 7.001, latitude: 48})})"""
    )
    try:
        in_shell(script("neo4j.md", "rankagg attach"))
        assert cypher("MATCH (:Tank)-[pipe:PIPE {pipe_id: 'P1'}]->() RETURN pipe.rankagg_consequence") == [
            (5,)
        ]
    finally:
        db.drop("mains")
        cypher("MATCH (tank:Tank {asset_id: 'T'})-[{pipe_id: 'P1'}]->(junction) DETACH DELETE tank, junction")


def test_a_tntp_network_is_ranked(real_data, monkeypatch):
    monkeypatch.chdir(real_data / "networks/road/tntp")
    assert "consequence" in in_shell(script("roads.md", "Anaheim")).lower()


def test_a_cluster_gives_the_same_list(cluster):
    command = script("internals.md", "--scheduler")
    spread = in_shell(command.replace("tcp://127.0.0.1:8786", cluster.scheduler.address))
    assert spread == in_shell(command.partition("--scheduler")[0])
