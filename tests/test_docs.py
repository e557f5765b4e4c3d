"""The manual's commands and Python examples run, page by page, in a copy of docs/examples."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import lts_only

import rankagg_graph as rg

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@lts_only
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, db, cypher, rankagg, tmp_path, monkeypatch):
    for (network,) in cypher("MATCH (n:RankaggNetwork) WHERE NOT n.name =~ 'n[0-9a-f]{10}.*' RETURN n.name"):
        db.drop(network)
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))
    names = {"rg": rg}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
            continue
        commands = re.findall(r"^\$ rankagg (.*)", text.replace("\\\n", " "), re.MULTILINE)
        assert len(commands) == len(re.findall(r"^\$ ", text, re.MULTILINE)), (
            "only rankagg commands can be run"
        )
        for command in commands:
            rankagg(*shlex.split(command, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    names = [*rg.__all__, *(name for name in vars(rg.Connection) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []
