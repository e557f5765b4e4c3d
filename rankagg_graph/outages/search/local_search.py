"""The search for the k vertices of an asset graph that lose most together.

The problem is NP-hard. Where trying every set is too much, each round frees a few nodes of the current
set, fails others at bottlenecks or around a region, and puts back those that matter least. Work is
counted in passes over the arcs, never in seconds, so the answer does not depend on the machine's speed.
"""

import math
from itertools import combinations

import numpy as np

from rankagg_graph.model.arrays import TIE_TOLERANCE, Flags, Floats, Ints
from rankagg_graph.outages.connectivity.damage import Damage

_CALL_WORK = 500  # What a kernel call costs besides its arcs.
_LEAST_WORK = 6e5
_MOST_WORK = 5e8
_SMALL_SIZE, _SMALL_PASSES = 200, 20_000  # So small a network can afford a thorough search.
_SEPARATOR_SHARE = 0.5  # Of the rounds; the others follow the traffic.
_PATIENCE = 3  # Rounds without gain, for each of the k nodes, before a restart.
_RESTORED_PER_CALL = 64  # Short calls let Ctrl-C through.


def worst_set(damage: Damage, allowed: Flags, k: int, effort: float) -> tuple[Ints, bool]:
    """The worst k of the allowed nodes that can be found, and whether no set can be worse."""
    budget = pass_budget(damage, k, effort)
    if math.comb(int(allowed.sum()), k - 1) <= max(budget, 1):
        return try_every_set(damage, allowed, k), True
    return LocalSearch(damage, allowed, k).run(budget), False


def pass_budget(damage: Damage, k: int, effort: float) -> float:
    """A small share of the k × n passes of recalculated betweenness, within fixed bounds on the work."""
    if damage.size <= _SMALL_SIZE:
        return effort * _SMALL_PASSES
    work = damage.pass_work + _CALL_WORK
    for_each_node = min(k / 24, math.sqrt(k) / 10)
    return effort * max(_LEAST_WORK / work, min(damage.size * for_each_node, _MOST_WORK / work))


def try_every_set(damage: Damage, allowed: Flags, k: int) -> Ints:
    """One pass finds the best last node, so this takes a pass for each set of k - 1."""
    best, most = np.empty(0, np.int64), -1.0
    for others in combinations(np.flatnonzero(allowed).tolist(), k - 1):
        failed = damage.intact()
        failed[list(others)] = True
        loss, gains = damage.assess(failed)
        last = np.where(allowed & ~failed, gains, -1).argmax()
        if loss + gains[last] > most * (1 + TIE_TOLERANCE):
            best, most = np.array([*others, last]), loss + gains[last]
    return best


class LocalSearch:
    """Adaptive removal with reinsertion, from seeded random starts."""

    def __init__(self, damage: Damage, allowed: Flags, k: int) -> None:
        self._damage, self._allowed, self._k = damage, allowed, k
        self._room = int(allowed.sum())
        self._random = np.random.default_rng(0)
        self._passes = 0
        self._best_after: dict[bytes, tuple[int, float]] = {}

    def run(self, budget: float) -> Ints:
        most, best = self._climb(self._damage.intact(), budget)
        while self._passes < budget:
            start = self._damage.intact()
            start[self._random.choice(np.flatnonzero(self._allowed), self._k, replace=False)] = True
            loss, failed = self._climb(start, budget)
            if loss > most * (1 + TIE_TOLERANCE):
                most, best = loss, failed
        return np.flatnonzero(best)

    def _climb(self, failed: Flags, budget: float) -> tuple[float, Flags]:
        """Improve a set until that stalls. The first round starts afresh, and runs whatever the budget."""
        most, stalled = self._settle(failed), 0
        trial = self._past_bottlenecks(self._damage.intact(), self._k // 2 + 2)
        while True:
            loss = self._settle(trial)
            stalled = 0 if loss > most * (1 + TIE_TOLERANCE) else stalled + 1
            if loss >= most * (1 - TIE_TOLERANCE):
                failed, most = trial, loss
            if self._passes >= budget or stalled > _PATIENCE * self._k:
                return most, failed
            trial = self._shaken(failed)

    def _shaken(self, failed: Flags) -> Flags:
        """Free some nodes at random, and fail others: around a region, or at bottlenecks."""
        trial, chosen = failed.copy(), self._random.permutation(np.flatnonzero(failed))
        if self._random.random() < _SEPARATOR_SHARE:
            length = int(self._random.integers(1, self._k + 1)) if self._random.random() < 0.5 else self._k
            trial[chosen[: self._random.integers(length + 1)]] = False
            trial[self._damage.separator(trial, self._allowed, length, self._random)] = True
            self._passes += 2
            return trial
        trial[chosen[: self._up_to(self._k + 1) - 1]] = False
        return self._past_bottlenecks(trial, self._up_to(self._k + 2))

    def _past_bottlenecks(self, trial: Flags, surplus: int) -> Flags:
        """Fail the busiest node again and again, in place, until there are `surplus` too many."""
        guide = self._damage.guide(self._random)
        for _ in range(min(self._k + surplus, self._room) - int(trial.sum())):
            scores = self._open(guide(trial), trial)
            self._passes += self._damage.guide_passes
            if scores.max() <= 0:
                break
            trial[scores.argmax()] = True
        return trial

    def _settle(self, failed: Flags) -> float:
        """Bring the set to k nodes, in place, and swap its weakest for the best other while that helps."""
        most = -1.0
        while True:
            self._restore_down_to(failed, self._k - 1)
            for _ in range(self._k - np.count_nonzero(failed)):
                node, loss = self._best_addition(failed)
                failed[node] = True
            if loss <= most * (1 + TIE_TOLERANCE):
                return loss
            most = loss

    def _best_addition(self, failed: Flags) -> tuple[int, float]:
        """The node that adds most, and the loss with it. A climb comes back to the same sets often."""
        self._passes += 1
        if (key := np.flatnonzero(failed).tobytes()) not in self._best_after:
            loss, gains = self._damage.assess(failed)
            node = int(self._open(gains, failed).argmax())
            self._best_after[key] = node, loss + gains[node]
        return self._best_after[key]

    def _restore_down_to(self, failed: Flags, keep: int) -> None:
        while (surplus := int(failed.sum()) - keep) > 0:
            candidates = self._random.permutation(np.flatnonzero(failed))
            self._damage.restore(failed, candidates, min(surplus, _RESTORED_PER_CALL))
            self._passes += 1

    def _open(self, scores: Floats, failed: Flags) -> Floats:
        return np.where(self._allowed & ~failed, scores, -1)

    def _up_to(self, most: int) -> int:
        """From 1 to `most`, with small numbers likelier."""
        return int((most + 1) ** self._random.random())
