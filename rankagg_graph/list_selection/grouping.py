"""NetSel's first three steps: compare the lists, link them, and find the communities."""

from dataclasses import dataclass

import numpy as np

from rankagg_graph.errors import InputError
from rankagg_graph.list_selection import ballots, links
from rankagg_graph.list_selection.communities import (
    COMMUNITY_METHODS,
    adopt_strays,
    announce_detection,
    detect,
    merge_alike,
)
from rankagg_graph.list_selection.distances import check_penalty, footrule_matrix
from rankagg_graph.list_selection.evidence import Comparison, compare, kendall_test, paper_test
from rankagg_graph.model.arrays import Flags, Ints
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.ranking.consensus import CONSENSUS_METHODS
from rankagg_graph.runtime.memory import require_memory

NETSEL_METHODS = ("default", "paper")
DISTANCES = ("kendall", "footrule")

_MOST_FOR_WALKTRAP = 1000  # Its time and memory grow with the square of the lists.


@dataclass(frozen=True)
class Settings:
    """The choices of a NetSel run, as `netsel` documents them."""

    method: str = "default"
    communities: str | None = None
    consensus: str = "borda"
    distance: str = "kendall"
    penalty: float = 0.5
    alpha: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        for option, chosen, known in (
            ("method", self.method, NETSEL_METHODS),
            ("communities", self.communities or "walktrap", COMMUNITY_METHODS),
            ("consensus", self.consensus, CONSENSUS_METHODS),
            ("distance", self.distance, DISTANCES),
        ):
            if chosen not in known:
                raise InputError(f"--{option} is {chosen!r}. Choose one of: {', '.join(known)}.")
        check_penalty(self.penalty)
        if not 0 < self.alpha < 0.5:
            raise InputError(f"--alpha is {self.alpha}. Give a number above 0 and below 0.5.")
        if self.seed < 0:
            raise InputError(f"--seed is {self.seed}. Give a whole number from 0.")


@dataclass(frozen=True)
class Grouping:
    """What was found for each list compared. `detector` is the community method that ran, or "peaks"."""

    comparison: Comparison
    links: links.Links
    membership: Ints
    outlier: Flags
    detector: str


def group_as_published(lists: RankedLists, settings: Settings) -> Grouping:
    comparison = _compare(lists, settings)
    network = links.significant_links(comparison, settings.alpha)
    detector = settings.communities or "walktrap"
    announce_detection("Finding communities", network, detector)
    membership = detect(network, detector, settings.seed)
    return Grouping(comparison, network, membership, _unlinked(network), detector)


def group(lists: RankedLists, settings: Settings) -> Grouping:
    """The default method, for lists that all differ."""
    comparison = _compare(lists, settings)
    if ballots.are_ballots(lists, settings.alpha):
        membership = ballots.ballot_communities(lists, comparison.tau, settings.alpha, settings.seed)
        neighbours, gaps = links.nearest(comparison, membership >= 0, 0)
        return Grouping(
            comparison, links.links_to(neighbours, gaps < 1, comparison), membership, membership < 0, "peaks"
        )
    network = links.strongest_links(comparison, settings.alpha)
    detector = settings.communities or ("walktrap" if len(lists) <= _MOST_FOR_WALKTRAP else "leiden")
    membership = merge_alike(adopt_strays(detect(network, detector, settings.seed), network), comparison.tau)
    outlier = _unlinked(network) & ~links.repeated_beyond_chance(comparison, lists.counts, settings.alpha)
    joining = links.near_misses(comparison, network, membership, outlier, settings.alpha)
    membership[joining[:, 0]], outlier[joining[:, 0]] = membership[joining[:, 1]], False
    network = links.links_between(np.vstack([network.ends, joining]), comparison)
    return Grouping(comparison, network, membership, outlier, detector)


def _compare(lists: RankedLists, settings: Settings) -> Comparison:
    test = paper_test(settings.penalty) if settings.method == "paper" else kendall_test(lists)
    if settings.distance == "kendall":
        return compare(lists, test, settings.penalty)
    require_memory(18 * len(lists) ** 2, f"NetSel with the footrule on {len(lists):,} lists")
    footrule = footrule_matrix(lists)
    comparison = compare(lists, test, settings.penalty)
    comparison.distance[:] = footrule
    return comparison


def _unlinked(network: links.Links) -> Flags:
    return np.isin(np.arange(network.size), network.ends, invert=True)
