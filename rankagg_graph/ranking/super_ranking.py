"""Ranks, factors and rank intervals from a table of measures."""

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.ranking.lls import lls_factors, lls_scores
from rankagg_graph.ranking.ranks import tied_ranks, tied_ranks_of
from rankagg_graph.runtime.parallel import in_threads, thread_count

_DRAWS = 64
_MOST_CHANGE = 2.0


def ranked(importance: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    scores = lls_scores(*_arrays(importance, weights)) if len(importance) else np.empty(0)
    return pd.DataFrame({"rank": tied_ranks(scores), "score": scores}, importance.index)


def factors(importance: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    """Each measure's factor in each score: a row's product is the score."""
    return pd.DataFrame(lls_factors(*_arrays(importance, weights)), importance.index, list(weights))


def rank_intervals(
    importance: pd.DataFrame, weights: dict[str, float], rows: Ints | slice = slice(None)
) -> pd.DataFrame:
    """These rows' best and worst ranks over trials of other weights. The rank itself lies between them."""
    values, weight = _arrays(importance, weights)
    # For complete measures, other weights only change the powers of the factors.
    logs = None if np.isnan(values).any() else np.log(lls_factors(values))
    ranks = tied_ranks_of(rows, lls_scores(values, weight))

    def extremes(trials: Floats) -> tuple[Ints, Ints]:
        best = worst = ranks
        for trial in trials[trials.any(axis=1)]:
            try:
                scores = (
                    lls_scores(values, trial)
                    if logs is None
                    else np.exp(np.einsum("ij,j", logs, trial / trial.mean()))
                )
            except InputError:
                continue  # Only the measure that was left out compares some of the rows with the rest.
            found = tied_ranks_of(rows, scores)
            best, worst = np.minimum(best, found), np.maximum(worst, found)
        return best, worst

    shares = np.array_split(weight * _weight_changes(list(weights)), thread_count())
    bounds = np.vstack([*in_threads(extremes, shares, label="Rank intervals")])
    best, worst = bounds.min(axis=0), bounds.max(axis=0)
    return pd.DataFrame({"rank_best": best, "rank_worst": worst}, importance.index[rows])


def _weight_changes(names: list[str]) -> Floats:
    """A row a trial: each measure alone left out, halved and doubled, then all varied at once."""
    alone = [np.where(np.eye(len(names)), change, 1.0) for change in (0, 1 / _MOST_CHANGE, _MOST_CHANGE)]
    together = _MOST_CHANGE ** np.random.default_rng(0).uniform(-1, 1, (_DRAWS, len(names)))
    # Drawn in the order of the names, so that the order of --measures does not matter.
    return np.vstack([*alone, together[:, np.argsort(np.argsort(names))]])


def _arrays(importance: pd.DataFrame, weights: dict[str, float]) -> tuple[Floats, Floats]:
    return importance[list(weights)].to_numpy(np.float64), np.array(list(weights.values()))
