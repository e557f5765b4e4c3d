"""Test a graph's ranking against failures, and write the curves or the whole report."""

from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from rankagg_graph.errors import InputError
from rankagg_graph.formats.files import replacing
from rankagg_graph.formats.writers.results import TABLE_FORMATS, check_destination, write_table
from rankagg_graph.model.network import Entity
from rankagg_graph.reports.network_page import network_page
from rankagg_graph.reports.network_pictures import failure_picture
from rankagg_graph.reports.pictures import PICTURE_KINDS, rendered
from rankagg_graph.scoring.evaluation import USUAL_FRACTION, Evaluation, check_fraction, evaluate_ranking
from rankagg_graph.workflows.graphs import ranking_of
from rankagg_graph.workflows.requests import Request

CURVE_FORMATS = (*(f".{kind}" for kind in PICTURE_KINDS), *TABLE_FORMATS)
PAGE_FORMATS = (".html", ".htm")
USUAL_TOP, MOST_TOP = 20, 1_000


@dataclass(frozen=True)
class Report:
    """Where the page is, and how many of the network's `nodes` it explains in print."""

    path: Path
    nodes: int
    explained: int


def evaluation_of(
    graph: object, request: Request, fraction: float = USUAL_FRACTION, entity: Entity = "node"
) -> Evaluation:
    check_fraction(fraction)
    return evaluate_ranking(ranking_of(graph, request, entity=entity), request.settings, fraction, entity)


def write_curves(path: Path, evaluation: Evaluation) -> None:
    """As a plot or as a table, by the path's extension."""
    check_destination(path, CURVE_FORMATS)
    if path.suffix.lower() in TABLE_FORMATS:
        write_table(path, evaluation.curves)
    else:
        with replacing(path) as scratch:
            scratch.write_bytes(rendered(failure_picture(evaluation), path.suffix.lower()[1:]))


def write_report(
    path: Path, graph: object, request: Request, *, title: str | None = None, top: int = USUAL_TOP
) -> Report:
    check_destination(path, PAGE_FORMATS)
    if not 1 <= top <= MOST_TOP:
        raise InputError(
            f"--top is {top}. A report prints 1 to {MOST_TOP:,} rows a list; `export` writes them all."
        )
    ranked = ranking_of(graph, request, described=True)
    if isinstance(graph, str | PathLike):  # A page gets passed on, and need not show its maker's folders.
        ranked = replace(ranked, network=replace(ranked.network, origin=Path(graph).name))
    title = title or f"Critical assets of {ranked.network.origin}"
    page = network_page(ranked, partial(evaluate_ranking, ranked, request.settings), title=title, top=top)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(page)
    return Report(path, ranked.network.size, min(top, ranked.network.size))
