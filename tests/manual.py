"""The manual's pages and their blocks of code."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kinds="console|python"):
    """A command that goes on over several lines comes as one."""
    text = page.read_text().replace("\\\n", " ")
    return re.findall(rf"^```({kinds})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def copy_of_examples(folder):
    return shutil.copytree(ROOT / "docs" / "examples", folder / "examples")
