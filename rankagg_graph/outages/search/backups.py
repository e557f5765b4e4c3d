"""Pairs of assets that back each other up: together they lose more than the sum of their single losses."""

from functools import partial

import numpy as np

from rankagg_graph.model.arrays import TIE_TOLERANCE, Floats, Ints
from rankagg_graph.outages.connectivity.damage import Damage
from rankagg_graph.ranking.ranks import tied_ranks
from rankagg_graph.runtime.parallel import in_threads

_MOST_WORK = 5e8
_TASK_WORK = 2e6
_TASKS_A_ROUND = 4


def backup_pairs(damage: Damage, asset_at: Ints, count: int, effort: float) -> tuple[Floats, bool]:
    """Find the `count` pairs of greatest excess, as rows, and say whether the search ran to its end.

    `asset_at` has each vertex's asset, or -1 if it may not fail. One pass finds all partners of a vertex.
    A pair's excess is at most the sum of its members' slack (the ceiling less the single loss), so they are
    tried by falling slack until no better pair can remain.
    """
    if not count:
        return np.empty((0, 3)), True
    alone = damage.alone
    slack = damage.ceilings() - alone
    noise = TIE_TOLERANCE * alone.max()
    allowed = np.flatnonzero(asset_at >= 0)
    waiting = allowed[np.lexsort((asset_at[allowed], -slack[allowed]))]
    turn = np.full(damage.size, -1)
    turn[waiting] = np.arange(len(waiting))

    task_size = int(np.clip(_TASK_WORK // damage.pass_work, 8, 64))
    best, least, tried = np.empty((0, 3)), noise, 0
    while tried < len(waiting) and 2 * slack[waiting[tried]] >= least:
        if tried * damage.pass_work > effort * _MOST_WORK:
            return best, False
        tasks = np.array_split(waiting[tried : tried + task_size * _TASKS_A_ROUND], _TASKS_A_ROUND)
        work = partial(_pairs_of, damage=damage, asset_at=asset_at, turn=turn, least=least, count=count)
        best = greatest_pairs(np.vstack([best, *in_threads(work, tasks, label="Pairs")]), count)
        tried += task_size * _TASKS_A_ROUND
        if len(best) == count:
            least = max(noise, best[-1, 2] - noise)
    return best, True


def _pairs_of(nodes: Ints, *, damage: Damage, asset_at: Ints, turn: Ints, least: float, count: int) -> Floats:
    """Rows of two assets and their excess. A pair is found from the member whose turn comes first."""
    found = [np.empty((0, 3))]
    for node in nodes:
        failed = damage.intact()
        failed[node] = True
        excess = damage.assess(failed)[1] - damage.alone
        partners = np.flatnonzero(excess > least)
        if len(partners := partners[turn[partners] > turn[node]]):
            one, others = asset_at[node], asset_at[partners]
            rows = np.column_stack([np.minimum(one, others), np.maximum(one, others), excess[partners]])
            found.append(greatest_pairs(rows, count))
    return np.vstack(found)


def greatest_pairs(rows: Floats, count: int) -> Floats:
    """Keep the rows (two positions and a figure) with the greatest figures. Ties go by id."""
    return rows[np.lexsort((rows[:, 1], rows[:, 0], tied_ranks(rows[:, 2])))[:count]]
