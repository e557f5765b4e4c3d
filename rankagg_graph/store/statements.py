"""Cypher statements from their files, and the one way in which a name enters one."""

import functools
import re
from pathlib import Path

from rankagg_graph.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# The wheel has the statements inside the package; a checkout has them beside it.
CYPHER_FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


def statement(name: str, /, **fragments: str) -> str:
    """The file's text, with each `{{fragment}}` filled in. Fragments hold names only through `quoted`."""
    return re.sub(r"\{\{(\w+)\}\}", lambda found: fragments[found[1]], _template(name))


def quoted(name: str) -> str:
    """A label, type or property. Neo4j decodes `\\u` escapes even between backticks, so none passes."""
    if not name or re.search(r"[\\\x00-\x1f\x7f]", name):
        raise InputError(
            f"{name!r} cannot be a name in Neo4j. Rename it without backslashes or control characters."
        )
    return "`" + name.replace("`", "``") + "`"


def examples() -> dict[str, str]:
    """The ready queries for users, by name."""
    return {
        path.stem: _template(f"examples/{path.stem}")
        for path in sorted(CYPHER_FOLDER.glob("examples/*.cypher"))
    }


@functools.cache
def _template(name: str) -> str:
    return (CYPHER_FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
