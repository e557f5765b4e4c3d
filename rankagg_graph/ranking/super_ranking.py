"""Ranks, factors and rank intervals from a table of measures."""

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import Floats
from rankagg_graph.ranking.lls import lls_factors, lls_scores
from rankagg_graph.ranking.ranks import tied_ranks

_DRAWS = 64
_MOST_CHANGE = 2.0


def ranked(importance: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    scores = lls_scores(*_arrays(importance, weights)) if len(importance) else np.empty(0)
    return pd.DataFrame({"rank": tied_ranks(scores), "score": scores}, importance.index)


def factors(importance: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    """Each measure's factor in each score: a row's product is the score."""
    return pd.DataFrame(lls_factors(*_arrays(importance, weights)), importance.index, list(weights))


def rank_intervals(importance: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    """Each row's best and worst rank, with each measure left out and with every weight halved to doubled."""
    values, weight = _arrays(importance, weights)
    draws = _MOST_CHANGE ** np.random.default_rng(0).uniform(-1, 1, (_DRAWS, len(weight)))
    # Drawn in the order of the names, so that the order of --measures does not matter.
    draws = draws[:, np.argsort(np.argsort(list(weights)))]
    trials = weight * np.vstack([np.ones(len(weight)), draws, 1 - np.eye(len(weight))])
    known = ~np.isnan(values)
    # For complete measures, other weights only change the powers of the factors.
    logs = np.log(lls_factors(values)) if known.all() else None
    best, worst = np.full(len(values), len(values)), np.ones(len(values), np.int64)
    for trial in trials:
        if known[:, trial > 0].all(axis=0).any() or trial.all():
            ranks = tied_ranks(
                lls_scores(values, trial) if logs is None else np.exp(logs @ trial / trial.mean())
            )
            best, worst = np.minimum(best, ranks), np.maximum(worst, ranks)
    return pd.DataFrame({"rank_best": best, "rank_worst": worst}, importance.index)


def _arrays(importance: pd.DataFrame, weights: dict[str, float]) -> tuple[Floats, Floats]:
    return importance[list(weights)].to_numpy(np.float64), np.array(list(weights.values()))
