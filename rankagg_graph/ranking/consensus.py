"""One consensus from many lists, by the name of the method."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.ranking import borda, majority, optimal
from rankagg_graph.ranking.ranks import tied_ranks

CONSENSUS_METHODS = (
    *("borda", "median", "geometric", "p-norm"),
    *("lls", "copeland", "footrule", "kemeny", "mc4", "rrf", "rra"),
)


def consensus(
    lists: RankedLists,
    method: str = "borda",
    *,
    power: float = 2,
    offset: float = 60,
    absent_next: bool = False,
) -> pd.DataFrame:
    """Item, rank and score, best first, for the items that some list holds. `attrs` says how it was found."""
    if method not in CONSENSUS_METHODS:
        raise InputError(f"--method is {method!r}. Choose one of: {', '.join(CONSENSUS_METHODS)}.")
    if not (0 < power <= 20 and 0 <= offset < np.inf):
        raise InputError("--power must be above 0 and at most 20, and --offset must not be negative.")
    lists = _held_items_only(lists)
    details: dict[str, object] = {"method": method}

    def kemeny() -> Floats:
        order, details["exact"], details["disagreements"] = optimal.kemeny_order(lists)
        return _places(order)

    lowest_wins: dict[str, Callable[[], Floats]] = {
        "borda": lambda: borda.mean_rank(lists, 1, absent_next),
        "median": lambda: borda.median_rank(lists, absent_next),
        "geometric": lambda: borda.mean_rank(lists, 0, absent_next),
        "p-norm": lambda: borda.mean_rank(lists, power, absent_next),
        "footrule": lambda: _places(optimal.footrule_order(lists)),
        "kemeny": kemeny,
        "rra": lambda: borda.robust_rank(lists),
    }
    highest_wins: dict[str, Callable[[], Floats]] = {
        "lls": lambda: borda.least_squares(lists),
        "copeland": lambda: majority.copeland(lists),
        "mc4": lambda: majority.markov_chain(lists),
        "rrf": lambda: borda.reciprocal_rank(lists, offset),
    }
    scores = (lowest_wins | highest_wins)[method]()
    ranks = tied_ranks(-scores if method in lowest_wins else scores)
    order = np.argsort(ranks * len(ranks) + np.arange(len(ranks)))
    table = pd.DataFrame({"item": lists.items[order], "rank": ranks[order], "score": scores[order]})
    table.attrs.update(details)
    return table


def _places(order: Ints) -> Floats:
    return (np.argsort(order) + 1).astype(np.float64)


def _held_items_only(lists: RankedLists) -> RankedLists:
    held = np.bincount(lists.item_ids, minlength=len(lists.items)) > 0
    if held.all():
        return lists
    return replace(lists, items=lists.items[held], item_ids=(np.cumsum(held) - 1)[lists.item_ids])
