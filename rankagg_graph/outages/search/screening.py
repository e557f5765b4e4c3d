"""The worst assets under any outage model: an N-2 screening, extended greedily beyond two.

Work is counted by the model's own estimate, never in seconds, so the answer does not depend on the machine.
"""

import math

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.network import Entity
from rankagg_graph.outages.interface import INTACT, OutageModel
from rankagg_graph.outages.search.backups import greatest_pairs
from rankagg_graph.outages.search.found import Found
from rankagg_graph.runtime.notices import announce_spread
from rankagg_graph.runtime.parallel import with_progress

_MOST_WORK = 30  # core-seconds
_LEAST_PASS = 0.005  # What a study costs besides its solves.
_FEWEST_PASSES = 16
_FEWEST_PARTNERS = 12
_BEAM = 3
_NOISE = 1e-6  # of the greatest single loss


def worst_by_screening(
    model: OutageModel, entity: Entity, allowed: Flags, k: int, pairs: int, effort: float, hints: Ints
) -> Found:
    """`hints` are assets worth trying first, though each may be harmless and idle."""
    screening = _Screening(model, entity, allowed, effort, hints)
    alone = screening.alone
    best = [[int(np.where(allowed, alone, -1).argmax())]]
    together, backups = screening.pairs(pairs) if k > 1 or pairs else (np.empty((0, 3)),) * 2
    if k > 1:
        best = [screening.extended(pair, k) for pair in together[:, :2].astype(np.int64).tolist()]
    losses = screening.losses(best)
    chosen = sorted(best[int(losses.argmax())])
    saved = losses.max() - screening.losses([[other for other in chosen if other != one] for one in chosen])
    exact = screening.is_solved and (k == 1 or (k == 2 and screening.is_whole))
    pairs_exact = not pairs or (screening.is_solved and screening.is_whole)
    return Found(np.array(chosen), exact, alone, saved, backups, pairs_exact)


class _Screening:
    """Fails each of the `firsts` with every asset or, where that would take too long, with each other."""

    def __init__(
        self, model: OutageModel, entity: Entity, allowed: Flags, effort: float, hints: Ints
    ) -> None:
        self._model, self._entity = model, entity
        self.is_solved = True
        self.alone = self._from_a_study([], np.arange(len(allowed)))

        passes = effort * _MOST_WORK / (model.work + _LEAST_PASS)
        order = _in_turn(
            hints, *(np.argsort(-key, kind="stable") for key in (self.alone, model.loading(entity)))
        )
        self._order = order[allowed[order]]
        self._everything = passes >= _FEWEST_PASSES
        count = passes if self._everything else max(math.sqrt(2 * passes * len(allowed)), _FEWEST_PARTNERS)
        self._firsts = self._order[: int(count)]
        self.is_whole = len(self._firsts) == len(self._order)

    def pairs(self, count: int) -> tuple[Floats, Floats]:
        """Find the pairs that lose most, and the `count` that lose most beyond their single losses."""
        together = backups = np.empty((0, 3))
        work = self._model.work * len(self._firsts) if self._everything else _MOST_WORK
        announce_spread("Screening pairs", work)
        for turn, first in with_progress(enumerate(self._firsts.tolist()), "Pairs", len(self._firsts)):
            partners = (self._order if self._everything else self._firsts)[turn + 1 :]
            if not len(partners):
                break
            losses = self._with_each([first], partners)
            excess = losses - self.alone[first] - self.alone[partners]
            ends = np.column_stack([np.minimum(first, partners), np.maximum(first, partners)])
            together = greatest_pairs(np.vstack([together, np.c_[ends, losses]]), _BEAM)
            matters = excess > _NOISE * max(self.alone.max(), losses.max())
            backups = greatest_pairs(np.vstack([backups, np.c_[ends, excess][matters]]), count)
        return together, backups

    def extended(self, assets: list[int], k: int) -> list[int]:
        pool = self._order if self._everything else self._order[: len(self._firsts) + k]
        while len(assets) < k:
            others = pool[~np.isin(pool, assets)]
            assets = [*assets, int(others[self._with_each(assets, others).argmax()])]
        return assets

    def losses(self, sets: list[list[int]]) -> Floats:
        network = self._model.network
        table = self._model.losses([INTACT.plus(network, self._entity, assets) for assets in sets])
        return table["consequence"].to_numpy(np.float64)

    def _with_each(self, assets: list[int], others: Ints) -> Floats:
        if self._everything:
            return self._from_a_study(assets, others)
        self.is_solved = False
        return self.losses([[*assets, other] for other in others.tolist()])

    def _from_a_study(self, assets: list[int], others: Ints) -> Floats:
        """Fail every asset on top of `assets`, and keep the losses of the `others`."""
        after = INTACT.plus(self._model.network, self._entity, assets)
        table = self._model.single_losses(self._entity, after).iloc[others]
        self.is_solved &= not table.filter(["estimated", "unsolved"]).to_numpy(bool).any()
        return table["consequence"].to_numpy(np.float64)


def _in_turn(*orders: Ints) -> Ints:
    """Merge orders by taking one from each in turn. No single signal finds all the worst pairs."""
    merged = np.concatenate(orders)[
        np.argsort(np.concatenate([np.arange(len(order)) for order in orders]), kind="stable")
    ]
    return merged[np.sort(np.unique(merged, return_index=True)[1])]
