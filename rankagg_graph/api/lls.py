"""Logarithmic least squares over any table of scores, or over pairwise ratios."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError, examples
from rankagg_graph.model.arrays import Floats
from rankagg_graph.ranking import lls as solver

Weights = Mapping[Any, float] | Iterable[float] | None


def lls(scores: Any, weights: Weights = None) -> "pd.Series[float]":
    """Merge rankings into one score an item, with a geometric mean of 1.

    `scores` has a row for each item and a column for each ranking; higher is better. NaN means not
    known. A zero counts as half of its column's smallest positive value. `weights` go by column.
    """
    table = pd.DataFrame(scores)
    return pd.Series(solver.lls_scores(_floats(table), _weights(weights, table)), table.index, name="score")


def lls_factors(scores: Any, weights: Weights = None) -> pd.DataFrame:
    """Each ranking's factor in each item's score: a row's product is the score."""
    table = pd.DataFrame(scores)
    return pd.DataFrame(
        solver.lls_factors(_floats(table), _weights(weights, table)), table.index, table.columns
    )


def lls_shares(scores: Any, weights: Weights = None) -> "pd.Series[float]":
    """Each ranking's share of the variance of the log scores. They sum to 1."""
    factors = lls_factors(scores, weights)
    return pd.Series(solver.shares(factors.to_numpy()), factors.columns, name="share")


def lls_from_ratios(ratios: Any, weights: Iterable[float] | None = None) -> "pd.Series[float]":
    """Scores from one ratio matrix or several, in which [u, v] says how many times u outweighs v.

    NaN means not compared, so one triangle is enough. DataFrames are matched by their labels.
    """
    given = [ratios] if isinstance(ratios, pd.DataFrame) else list(ratios)
    items = None
    if given and all(isinstance(matrix, pd.DataFrame) for matrix in given):
        items = pd.Index([item for matrix in given for item in (*matrix.index, *matrix.columns)]).unique()
        given = [matrix.reindex(index=items, columns=items) for matrix in given]
    matrices = _floats(given)
    stack = matrices[None] if matrices.ndim == 2 else matrices
    return pd.Series(
        solver.lls_of_ratios(stack, None if weights is None else _floats(weights)), items, name="score"
    )


def _floats(values: Any) -> Floats:
    try:
        if isinstance(values, pd.DataFrame):
            return values.to_numpy(np.float64, na_value=np.nan)
        return np.array(list(values), np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"LLS takes rows of numbers, all of one length ({error}). Put ids in the index."
        ) from error


def _weights(weights: Weights, table: pd.DataFrame) -> Floats | None:
    if not isinstance(weights, Mapping | pd.Series):
        return None if weights is None else _floats(weights)
    if unknown := [name for name in dict(weights) if name not in table]:
        raise InputError(f"The weights name {examples(unknown)}, but the rankings are {examples(table, 12)}.")
    return _floats(weights.get(name, 1) for name in table)
