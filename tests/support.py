"""Small networks with known answers, and ways to run the command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from rankagg_graph.cli import main
from rankagg_graph.local_neo4j.server import Release

CURRENT = Release(
    (Path(__file__).with_name("neo4j-2026.08.1.jars"),),
    "org.neo4j.server.Neo4jCommunity",
    (21, 25),
    {
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",
        "db.query.default_language": "CYPHER_25",
    },
)
lts_only = pytest.mark.parametrize("server", ["lts"], indirect=True)


def edges(text, value="cost"):
    """`"A-B 1, B-C 2"` as an edge table. A link may go without its value."""
    rows = [link.split() for link in text.split(",")]
    table = pd.DataFrame([row[0].split("-") for row in rows], columns=["source", "target"])
    if any(len(row) > 1 for row in rows):
        table[value] = [float(row[1]) if len(row) > 1 else None for row in rows]
    return table


def supply(sources, **demands):
    ids = [*dict.fromkeys([*sources, *demands])]
    return pd.DataFrame(
        {
            "id": ids,
            "supply": [int(node in sources) for node in ids],
            "demand": [demands.get(node, 0) for node in ids],
        }
    )


TOWN_LINKS = "R-P, P-a, a-b, a-c, a-d, b-c, b-d, c-d, c-e, d-e, e-H"
TOWN = edges(TOWN_LINKS)
TOWN_NODES = supply(["R"], a=10, b=10, c=10, d=10, e=10, H=50)


def town_files(folder, links=TOWN):
    """The arguments that name the town's two files."""
    links.to_csv(folder / "town.csv", index=False)
    TOWN_NODES.to_csv(folder / "town_nodes.csv", index=False)
    return ["--nodes", folder / "town_nodes.csv", folder / "town.csv"]


@dataclass
class Outcome:
    code: int
    out: str
    err: str


class Command:
    """`rankagg` in the test's own process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments, code=0):
        try:
            returned = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            returned = stop.code
        outcome = Outcome(returned, *self._capsys.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out)


def spawn(*arguments, **options):
    """`rankagg` as a process of its own."""
    command = [sys.executable, "-m", "rankagg_graph", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    out, err = process.communicate(timeout=300)
    return Outcome(process.returncode, out, err)
