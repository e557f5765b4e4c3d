"""Weights from pairwise comparisons: the analytic hierarchy process (AHP), solved by LLS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from rankagg_graph.errors import InputError, examples
from rankagg_graph.model.arrays import Floats
from rankagg_graph.ranking.lls import lls_of_ratios

Comparison = tuple[str, str, float]

ACCEPTABLE_RATIO = 0.1
MOST_MEASURES = 100
_MOST_RATIO = 1e3
# Saaty's mean consistency index of random comparisons, for 3 to 15 items. It levels off from there.
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)


@dataclass(frozen=True)
class Misfit:
    """A comparison as it was `stated`, and as the weights have it."""

    first: str
    second: str
    stated: float
    fitted: float


@dataclass(frozen=True)
class Weighting:
    """`weights` sum to 1. A `consistency_ratio` above 0.1 usually calls for a second look.

    It is None where no comparison checks another. `misfit` is the comparison that fits least, if any is off.
    """

    weights: dict[str, float]
    consistency_ratio: float | None
    misfit: Misfit | None


def weights_from_comparisons(comparisons: Sequence[Comparison]) -> Weighting:
    """`("a", "b", 3)` says that a counts three times as much as b. Pairs may be left out."""
    names = list(dict.fromkeys(name for first, second, _ in comparisons for name in (first, second)))
    stated = _ratio_matrix(names, comparisons)
    weights = lls_of_ratios(stated[None])
    weights /= weights.sum()
    weight_of = dict(zip(names, weights.tolist(), strict=True))

    fits = [Misfit(a, b, float(ratio), weight_of[a] / weight_of[b]) for a, b, ratio in comparisons]
    least = max(fits, key=lambda fit: round(abs(np.log(fit.stated / fit.fitted)), 9))
    misfit = None if np.isclose(least.stated, least.fitted) else least
    return Weighting(weight_of, _consistency_ratio(stated, weights), misfit)


def _ratio_matrix(names: list[str], comparisons: Sequence[Comparison]) -> Floats:
    if not 1 <= len(names) <= MOST_MEASURES:
        raise InputError(f"The comparisons name {len(names):,} measures. Compare from 2 to {MOST_MEASURES}.")
    stated = np.where(np.eye(len(names)), 1.0, np.nan)
    for first, second, ratio in comparisons:
        if not 1 / _MOST_RATIO <= ratio <= _MOST_RATIO:
            raise InputError(
                f"{first}:{second} is {ratio}. Give a ratio from 1/{_MOST_RATIO:.0f} to {_MOST_RATIO:.0f}; "
                "the usual scale runs from 1/9 to 9."
            )
        row, column = names.index(first), names.index(second)
        if not np.isnan(stated[row, column]):
            raise InputError(f"{first}:{second} compares a measure with itself, or a pair again. Remove it.")
        stated[row, column], stated[column, row] = ratio, 1 / ratio
    group = connected_components(~np.isnan(stated), directed=False)[1]
    if apart := [name for name, own in zip(names, group, strict=True) if own != group[0]]:
        raise InputError(f"Nothing relates {examples(apart)} to {names[0]!r}. Compare one of them with it.")
    return stated


def _consistency_ratio(stated: Floats, weights: Floats) -> float | None:
    """Saaty's ratio. Gaps take the fitted ratios, and the random index shrinks with the checks they lose."""
    size = len(weights)
    checks = (np.count_nonzero(~np.isnan(stated)) - size) // 2 - (size - 1)
    if not checks:
        return None
    filled = np.where(np.isnan(stated), weights[:, None] / weights, stated)
    index = (np.linalg.eigvals(filled).real.max() - size) / (size - 1)
    random_index = (
        _RANDOM_INDEX[min(size - 3, len(_RANDOM_INDEX) - 1)] * checks / ((size - 1) * (size - 2) / 2)
    )
    return max(0.0, round(float(index / random_index), 12))
