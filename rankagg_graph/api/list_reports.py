"""NetSel's page and pictures, written to files."""

from os import PathLike
from pathlib import Path

from rankagg_graph.errors import InputError
from rankagg_graph.formats.files import replacing
from rankagg_graph.list_selection.result import NetselResult
from rankagg_graph.list_selection.stability import stability
from rankagg_graph.reports.netsel_page import netsel_page, netsel_pictures


def write_netsel_page(result: NetselResult, path: str | PathLike[str], *, title: str = "NetSel") -> None:
    """One HTML file that needs no other, with the pictures and each community's profile."""
    with replacing(Path(path)) as scratch:
        scratch.write_text(netsel_page(result, stability(result), title), encoding="utf-8")


def write_netsel_pictures(
    result: NetselResult, folder: str | PathLike[str], *, kind: str = "png"
) -> list[Path]:
    """Write network, distances and stability into a folder, as png, svg or pdf, and return their paths."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}. Choose another.") from error
    pictures = netsel_pictures(result, stability(result), kind)
    for name, content in pictures.items():
        with replacing(Path(folder, name)) as scratch:
            scratch.write_bytes(content)
    return [Path(folder, name) for name in pictures]
