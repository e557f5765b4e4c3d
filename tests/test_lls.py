from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import rankagg_graph as rg
from rankagg_graph.ranking.ranks import tied_ranks

RANKINGS = np.random.default_rng(0).lognormal(size=(7, 3))


def upper_triangle(size, entries):
    matrix = np.full((size, size), np.nan)
    for (row, column), ratio in entries.items():
        matrix[row - 1, column - 1] = ratio
    return matrix


def test_saatys_house():
    matrix = np.full((8, 8), np.nan)
    rows = (
        "5 3 7 6 6 1/3 1/4 | 1/3 5 3 3 1/5 1/7 | 6 3 4 6 1/5 | 1/3 1/4 1/7 1/8 | 1/2 1/5 1/6 | 1/5 1/6 | 1/2"
    )
    matrix[np.triu_indices(8, 1)] = [float(Fraction(ratio)) for ratio in rows.replace("|", "").split()]
    scores = rg.lls_from_ratios(matrix)
    assert (scores / scores.sum()).tolist() == approx(
        [0.1748, 0.0626, 0.1487, 0.0193, 0.0356, 0.0423, 0.1670, 0.3496], abs=5e-5
    )


def test_the_incomplete_matrix_of_bozoki_fulop_and_ronyai():
    scores = rg.lls_from_ratios(upper_triangle(4, {(1, 2): 1, (1, 3): 5, (1, 4): 2, (2, 3): 3, (2, 4): 4}))
    assert scores[2] / scores[3] == approx(0.73029674334, rel=1e-10)


def test_masseys_ratings():
    logs = upper_triangle(4, {(1, 2): 4, (1, 4): 2, (2, 3): 1, (2, 4): -7, (3, 4): 0})
    assert np.log(rg.lls_from_ratios(np.exp(logs))).tolist() == approx([2.375, -2.5, -1.125, 1.25])


def test_the_papers_pseudoinverse_and_flow_reach_the_same_scores():
    items, rankings = RANKINGS.shape
    laplacian = rankings * (items * np.eye(items) - 1)
    stated = sum(np.log(np.outer(ranking, 1 / ranking)).sum(axis=1) for ranking in RANKINGS.T)
    flow = solve_ivp(lambda _, y: stated - laplacian @ y, (0, 5), np.zeros(items), rtol=1e-10, atol=1e-12)
    logs = np.log(rg.lls(RANKINGS)).to_numpy()
    assert logs == approx(np.linalg.pinv(laplacian) @ stated)
    assert logs == approx(flow.y[:, -1])


def test_weighted_incomplete_rankings_equal_their_ratio_matrices():
    rankings, weights = RANKINGS.copy(), [1, 2.5, 0.3]
    rankings[[0, 1, 4, 6], [0, 0, 1, 2]] = np.nan
    matrices = [np.outer(ranking, 1 / ranking) for ranking in rankings.T]
    scores = rg.lls(rankings, weights)
    assert scores.tolist() == approx(rg.lls_from_ratios(matrices, weights).tolist(), rel=1e-11)
    assert rg.lls_factors(rankings, weights).prod(axis=1).tolist() == approx(scores.tolist())
    assert scores.prod() == approx(1)


@pytest.mark.parametrize("units", [(1, 1), (1000, 1), (1, 1000)])
def test_a_zero_keeps_its_order_in_any_unit(units):
    scores = rg.lls(pd.DataFrame([[4, 0], [4, 0.25], [1, 0]], list("XYZ")) * np.array(units))
    assert scores.Y > scores.X > scores.Z


def test_shares_follow_spread_and_weight():
    table = pd.DataFrame({"wide": [1, 8, 64], "narrow": [1, 2, 4], "flat": [5, 5, 5]})
    assert rg.lls_shares(table).tolist() == approx([0.75, 0.25, 0])
    assert rg.lls_shares(table, {"narrow": 3}).tolist() == approx([0.5, 0.5, 0])


def test_scores_that_agree_to_ten_digits_share_a_rank():
    assert tied_ranks(np.array([1, 3, 3 * (1 + 1e-12), 3 * (1 - 1e-8)])).tolist() == [4, 1, 1, 3]


@pytest.mark.parametrize(
    ("scores", "weights", "message"),
    [
        ([[1, np.nan], [2, np.nan], [np.nan, 1], [np.nan, 2]], None, "2 groups"),
        ([[1, -1], [2, 3]], None, "not negative"),
        ([[1, 1], [2, 3]], [1], "one weight for each"),
        ([[1, 1], [2, 3]], [0, 0], "above 0"),
        ([["a", 1]], None, "numbers"),
    ],
)
def test_what_has_no_answer_is_refused(scores, weights, message):
    with pytest.raises(rg.InputError, match=message):
        rg.lls(scores, weights)
