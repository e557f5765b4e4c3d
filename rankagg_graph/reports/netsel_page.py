"""A NetSel result on one page, or as picture files."""

from collections.abc import Iterator

import pandas as pd

from rankagg_graph.errors import InputError, examples
from rankagg_graph.list_selection.result import NetselResult
from rankagg_graph.reports.netsel_pictures import heat_map, network_picture, rendered, stability_picture
from rankagg_graph.reports.page import Html, beside, element, page, picture, table

PICTURE_KINDS = ("png", "svg", "pdf")

_MOST_COMMUNITIES = 30


def netsel_pictures(result: NetselResult, curve: pd.DataFrame, kind: str = "png") -> dict[str, bytes]:
    """The three pictures by file name. `curve` comes from `stability`."""
    if kind not in PICTURE_KINDS:
        raise InputError(f"Pictures cannot be drawn as {kind!r}. Choose one of: {', '.join(PICTURE_KINDS)}.")
    figures = {
        "network": network_picture(result),
        "distances": heat_map(result),
        "stability": stability_picture(curve),
    }
    return {f"{name}.{kind}": rendered(figure, kind) for name, figure in figures.items()}


def netsel_page(result: NetselResult, curve: pd.DataFrame, title: str = "NetSel") -> Html:
    return page(title, _sections(result, curve))


def _sections(result: NetselResult, curve: pd.DataFrame) -> Iterator[Html]:
    lists, settings, pictures = result.lists, result.settings, netsel_pictures(result, curve)
    yield element(
        "p",
        f"{lists.counts.sum():,} lists of {lists.universe:,} items. "
        f"Communities: {len(result.communities):,}. "
        f"Outliers: {len(result.outliers):,}. "
        f"Method: {settings.method}, with {result.detector} and seed {settings.seed}.",
    )
    yield beside(
        picture(pictures["network.png"], "Lists are linked where they agree. Equal lists are one point."),
        picture(pictures["distances.png"], "A bright square is a community whose lists agree."),
    )
    yield element("h2", "Communities")
    yield table(result.profiles, "Agreement is 1 minus the mean distance within the community")
    if result.outliers:
        yield element("p", f"Outliers: {examples(result.outliers, 50)}")
    if (known := result.labels_by_community) is not None:
        yield table(known.reset_index(), "Known labels by community")
    yield element("h2", "How distinct they are")
    yield beside(
        table(result.indicators, "Distance within and between communities", most=15),
        picture(pictures["stability.png"], "Real communities hold together better than a random network's."),
    )
    for community in list(result.communities.values())[:_MOST_COMMUNITIES]:
        yield element("h2", f"Community {community.label}")
        yield element("p", f"Lists: {community.size:,}. Most typical: {community.typical}.")
        tables = [table(community.consensus, f"Consensus by {settings.consensus}", most=10)]
        if len(community.distinctive):
            tables.append(table(community.distinctive.head(10), "Items that set it apart"))
        yield beside(*tables)
