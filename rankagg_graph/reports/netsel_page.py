"""A NetSel result on one page, or as picture files."""

from collections.abc import Iterator

import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.list_selection.result import NetselResult
from rankagg_graph.model.wording import counted
from rankagg_graph.reports.netsel_pictures import heat_map, network_picture, stability_picture
from rankagg_graph.reports.page import Html, beside, element, page, picture, table
from rankagg_graph.reports.pictures import PICTURE_KINDS, rendered

_MOST_UNFOLDED = 30  # A longer table of lists opens on a click.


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
    lists, settings = result.lists, result.settings
    if lists.universe_caveat:
        yield element("p", element("em", lists.universe_caveat))
    yield element("p", element("strong", result.verdict.text))
    yield element(
        "p",
        f"{result.tally} They rank {counted(lists.universe, 'item')}. "
        f"Method: {settings.method}, with {result.detector} and seed {settings.seed}.",
    )
    pictures = netsel_pictures(result, curve)
    yield beside(
        picture(pictures["network.png"], "Lists are linked where they agree. Equal lists are one point."),
        picture(pictures["distances.png"], "The brighter a cell, the more its two lists agree."),
    )
    members = _members(result)
    if result.communities:
        yield from _overview(result, pictures["stability.png"])
    by_community = members.groupby(result.table["community"])
    for community in result.communities.values():
        yield element("h2", f"Group {community.label}")
        tables = [table(community.consensus, f"Consensus by {settings.consensus}", most=10)]
        if len(community.distinctive):
            tables.append(table(community.distinctive.head(10), "Items that set it apart"))
        yield beside(*tables)
        yield _roll(by_community.get_group(community.label))
    if result.outliers:
        yield element("h2", "Not placed" if result.verdict.finding == "too little evidence" else "Outliers")
        yield _roll(members[result.table["outlier"]])


def _overview(result: NetselResult, stability: bytes) -> Iterator[Html]:
    def whole(frame: pd.DataFrame, caption: str) -> Html:
        return table(frame.rename(columns={"community": "group"}), caption, most=len(frame))

    captions = dict(zip(result.lists.names, result.lists.captions(), strict=True))
    profiles = result.profiles.assign(typical=lambda frame: frame["typical"].map(captions))
    yield element("h2", "Groups")
    yield whole(profiles, "Agreement is 1 minus the mean distance within the group")
    if (known := result.labels_by_community) is not None:
        yield whole(known.reset_index(), "Known labels by group")
    yield element("h2", "How distinct they are")
    distances = result.indicators.rename(columns={"community": "group"})
    yield beside(
        table(distances, "Distance within and between groups", most=15),
        picture(stability, "How far the network's parts move as its links are moved. Lower is steadier."),
    )


def _members(result: NetselResult) -> pd.DataFrame:
    """A row for each list, with only the columns that say something."""
    lists, captions = result.lists, result.lists.captions()
    members = pd.DataFrame({"list" if captions is lists.names else "ballot": captions, "count": lists.counts})
    if lists.labels is not None:
        members["label"] = lists.labels
    if result.settings.either_direction:
        members["reversed"] = result.table["reversed"].map({True: "yes", False: ""})
    return members


def _roll(members: pd.DataFrame) -> Html:
    """Every one of these lists, the commonest first. Equal ballots share a row."""
    alike = members.groupby([name for name in members if name != "count"], sort=False, dropna=False)
    rows = alike.sum().reset_index().sort_values("count", ascending=False, kind="stable")
    heading = element("summary", counted(int(rows["count"].sum()), str(members.columns[0])))
    shown = table(rows if rows["count"].max() > 1 else rows.drop(columns="count"), most=len(rows))
    if len(rows) > _MOST_UNFOLDED:
        return element("details", heading, shown)
    return element("details", heading, shown, open="")
