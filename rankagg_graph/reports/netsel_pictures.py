"""NetSel's pictures, as matplotlib figures that belong to no window."""

from typing import TYPE_CHECKING

import igraph
import numpy as np
import pandas as pd

from rankagg_graph.list_selection.result import NetselResult
from rankagg_graph.model.arrays import Ints
from rankagg_graph.runtime.seeding import seeded_igraph

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#7b52ab",
    "#8c6d31",
    "#9acd32",
    "#222222",
)
_MOST_CELLS = 800
_MOST_LINES = 20_000
_MOST_NAMES = 20


def network_picture(result: NetselResult) -> "Figure":
    figure, axes = _figure("Similarity network")
    draw_similarity_network(axes, result)
    figure.legend(title="Group", loc="outside right center", frameon=False)
    return figure


def draw_similarity_network(axes: "Axes", result: NetselResult) -> None:
    """Draw the lists and their links, with a colour for each community and a cross for each outlier."""
    from matplotlib.collections import LineCollection

    ends, community = result.network.ends, _node_communities(result)
    ends = ends[:: len(ends) // _MOST_LINES + 1]
    with seeded_igraph(result.settings.seed):
        places = np.array(igraph.Graph(len(community), ends).layout_fruchterman_reingold().coords)
    axes.add_collection(LineCollection(list(places[ends]), colors="#b8c0cc", linewidths=0.4, zorder=0))
    counts = np.bincount(result.node_of, result.lists.counts)
    areas = np.clip(5000 / len(counts), 4, 60) * np.sqrt(counts / counts.mean())
    for index, label in enumerate(result.communities):
        members = community == label
        name = str(label) if index < len(_COLOURS) else None
        colour = _COLOURS[index % len(_COLOURS)]
        axes.scatter(
            places[members, 0], places[members, 1], areas[members], color=colour, label=name, linewidths=0
        )
    if (alone := community == 0).any():
        axes.scatter(places[alone, 0], places[alone, 1], 20, color="#66707d", marker="x", label="outlier")
    if len(result.lists) <= _MOST_NAMES:
        captions = result.lists.captions()
        for node, place in enumerate(places):
            name = ", ".join(dict.fromkeys(captions[result.node_of == node]))[:30]
            axes.annotate(
                name, place, xytext=(5, 5), textcoords="offset points", fontsize=8, parse_math=False
            )
    axes.set_axis_off()


def heat_map(result: NetselResult) -> "Figure":
    """The distances between different lists, by community, outliers last. Many lists are sampled evenly."""
    figure, axes = _figure("Distances between lists")
    community = _node_communities(result)
    order = np.lexsort((community, community == 0))[:: (len(community) - 1) // _MOST_CELLS + 1]
    image = axes.imshow(
        result.node_distances[np.ix_(order, order)], cmap="viridis_r", interpolation="nearest"
    )
    figure.colorbar(image, label=f"{result.settings.distance.capitalize()} distance", shrink=0.8)
    labels, firsts, sizes = np.unique(community[order], return_index=True, return_counts=True)
    roomy = sizes >= len(order) / 35
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks((firsts + (sizes - 1) / 2)[roomy], [str(label or "out") for label in labels[roomy]])
        axis.set_label_text("Group")
    for edge in firsts[firsts > 0] - 0.5:
        axes.axhline(edge, color="white", linewidth=0.6)
        axes.axvline(edge, color="white", linewidth=0.6)
    return figure


def stability_picture(curve: pd.DataFrame) -> "Figure":
    figure, axes = _figure("Stability")
    axes.plot(curve["perturbation"], curve["network"], "o-", color=_COLOURS[0], label="This network")
    axes.plot(curve["perturbation"], curve["random"], "s--", color=_COLOURS[5], label="A random network")
    axes.set(xlabel="Share of links moved", ylabel="Normalised variation of information")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def _figure(title: str) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.8), layout="constrained")
    return figure, figure.add_subplot(title=title)


def _node_communities(result: NetselResult) -> Ints:
    """Each node's label, or 0 for an outlier."""
    community = np.zeros(result.network.size, np.int64)
    community[result.node_of] = np.where(result.table["outlier"], 0, result.table["community"])
    return community
