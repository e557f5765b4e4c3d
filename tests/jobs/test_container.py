"""The image's own command and health check, run natively, and the compose file."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from job_support import serving, wait_for
from support import lts_only

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()
SECRETS = {"NEO4J_PASSWORD": "a password", "RANKAGG_TOKEN": "sixteen-characters"}


def instruction(pattern):
    return json.loads(re.search(rf"^{pattern} (\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


@lts_only
def test_the_entry_point_ranks_and_serves_without_java(server, tmp_path, db, name):
    jobs = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "jobs")
    text = (jobs / "jobs.toml").read_text()
    (jobs / "jobs.toml").write_text(re.sub(r"\[(\w+)\.\w+\]", rf"[\1.{name}_\1]", text))
    assert instruction("ENTRYPOINT") == ["rankagg"]
    on_loopback = [{"0.0.0.0": "127.0.0.1", "8000": "0"}.get(word, word) for word in instruction("CMD")]
    token, home = SECRETS["RANKAGG_TOKEN"], tmp_path / "home"
    environment = os.environ | {
        "PATH": "",
        "JAVA_HOME": "",
        "RANKAGG_HOME": str(home),
        "RANKAGG_TOKEN": token,
    }
    top = f"/networks/{name}_networks/top"
    with serving(*on_loopback, cwd=jobs, env=environment) as client:
        wait_for(lambda: client.get(top, auth=("", token)).is_success)
        assert {node["id"] for node in client.get(top, auth=("", token)).json()["nodes"][:3]} == set("RPa")
        assert client.get(top).status_code == 401
        _, option, code = instruction("  CMD")
        probe = [sys.executable, option, code.replace("8000", str(client.base_url.port))]
        assert subprocess.run(probe).returncode == 0
    assert not home.exists()


def compose_config(**variables):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not on the path")
    command = [
        program,
        "--env-file",
        os.devnull,
        "-f",
        ROOT / "docker/compose.yaml",
        "config",
        "--format=json",
    ]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(missing):
    outcome = compose_config(**SECRETS | {missing: ""})
    assert outcome.returncode
    assert missing in outcome.stderr


def test_compose_publishes_on_loopback_only():
    services = json.loads(compose_config(**SECRETS).stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    assert services["rankagg"]["depends_on"]["neo4j"]["condition"] == "service_healthy"
