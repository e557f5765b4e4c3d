"""The manual's commands and Python examples run, page by page, in a copy of docs/examples.

Output that a page shows under a command must be the start of what it prints.
"""

import re
import shlex

import pytest
from manual import PAGES, ROOT, blocks, copy_of_examples
from support import lts_only

import rankagg_graph as rg
from rankagg_graph.cli import build_parser


@lts_only
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, db, cypher, rankagg, tmp_path, monkeypatch):
    for (network,) in cypher("MATCH (n:RankaggNetwork) WHERE NOT n.name =~ 'n[0-9a-f]{10}.*' RETURN n.name"):
        db.drop(network)
    monkeypatch.chdir(copy_of_examples(tmp_path))
    names = {"rg": rg}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
            continue
        for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command, comments=True)
            assert program == "rankagg", "only rankagg commands can be run"
            assert rankagg(*arguments).out.startswith(shown), command


def test_the_commands_of_every_shell_script_are_valid():
    scripts = "".join(text for page in PAGES for _, text in blocks(page, "sh"))
    commands = re.findall(r"(?:^|&& |exec rankagg )rankagg (.*)", scripts, re.MULTILINE)
    assert commands
    for command in commands:
        assert build_parser().parse_args(shlex.split(command, comments=True)).command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    names = [*rg.__all__, *(name for name in vars(rg.Connection) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []
