"""Logarithmic least squares (LLS) over several rankings (Oliva et al. 2020).

Each ranking r states a ratio r[u] / r[v] for every two items that it knows. LLS finds
the scores whose log ratios are nearest to all of those, in the least-squares sense.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats


def lls_scores(values: Floats, weights: Floats | None = None) -> Floats:
    """One score an item, with a geometric mean of 1.

    `values` is items × rankings, higher is better, and NaN means not known.
    """
    terms, solve = _normal_equations(values, weights)
    return np.exp(solve(terms.sum(axis=1)))


def lls_factors(values: Floats, weights: Floats | None = None) -> Floats:
    """Each ranking's factor in each item's score: a row's product is the score."""
    terms, solve = _normal_equations(values, weights)
    return np.exp(np.column_stack([solve(term) for term in terms.T]))


def shares(factors: Floats) -> Floats:
    """Each ranking's share of the variance of the log scores. They sum to 1, unless all items tie."""
    logs = np.log(factors)
    total = logs.sum(axis=1)
    variance = float(total @ total)
    return logs.T @ total / variance if variance > 1e-20 * len(total) else np.zeros(logs.shape[1])


def lls_of_ratios(matrices: Floats, weights: Floats | None = None) -> Floats:
    """Scores from a stack of ratio matrices, in which [u, v] says how many times u outweighs v.

    NaN means not compared. A ratio given in one direction only also states its reciprocal.
    """
    if matrices.ndim != 3 or matrices.shape[1] != matrices.shape[2]:
        raise InputError("A ratio matrix must be square, with a row and a column for each item.")
    if (matrices <= 0).any() or np.isinf(matrices).any():
        raise InputError("Ratios must be finite and above 0. Use NaN for a pair that was not compared.")
    weight = _checked_weights(weights, len(matrices))[:, None, None]
    logs = np.log(matrices)
    logs = np.where(np.isnan(logs), -logs.transpose(0, 2, 1), logs)
    compared = (weight * ~np.isnan(logs)).sum(axis=0)
    stated = (weight * np.nan_to_num(logs)).sum(axis=0)
    _require_one_piece(connected_components(compared > 0, directed=False)[0])
    laplacian = np.diag(compared.sum(axis=1)) - compared
    # Adding 1 everywhere removes the null space and makes the solution sum to 0.
    return np.exp(np.linalg.solve(laplacian + 1, (stated - stated.T).sum(axis=1) / 2))


def without_zeros(values: Floats) -> Floats:
    """Replace each zero by half of its ranking's smallest positive value, which keeps order in any unit."""
    smallest = np.min(values, axis=0, where=values > 0, initial=np.inf)
    return np.where(values == 0, np.where(np.isinf(smallest), 1, smallest / 2), values)


def _normal_equations(values: Floats, weights: Floats | None) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Each ranking's term a_i L_i ln r_i of the right-hand side, and a solver for Σ a_i L_i.

    L_i is the Laplacian of the complete graph on the items that ranking i knows. It is never built.
    """
    if values.ndim != 2 or not values.size:
        raise InputError("LLS needs a table with a row for each item and a column for each ranking.")
    if (values < 0).any() or np.isinf(values).any():
        raise InputError("LLS compares ratios, so values must be finite and not negative.")
    weight = _checked_weights(weights, values.shape[1])
    known = ~np.isnan(values) & (weight > 0)
    sizes = known.sum(axis=0)
    logs = np.where(known, np.log(without_zeros(values)), 0)
    terms = weight * known * (sizes * logs - logs.sum(axis=0))
    if known[:, sizes > 0].all() and sizes.any():
        return terms, lambda term: term / (weight @ sizes)

    holds = sparse.csr_array(known[:, sizes > 0], dtype=np.float64)
    _require_one_piece(connected_components(sparse.block_array([[None, holds], [holds.T, None]]))[0])
    weight, sizes = weight[sizes > 0], sizes[sizes > 0]
    diagonal = holds @ (weight * sizes)
    shift = diagonal.mean()  # Removes the null space, as in `lls_of_ratios`.

    def apply(logs: Floats) -> Floats:
        product: Floats = diagonal * logs - holds @ (weight * (holds.T @ logs)) + shift * logs.mean()
        return product

    system = LinearOperator((len(values),) * 2, apply, dtype=np.float64)
    return terms, lambda term: cg(system, term, rtol=1e-14, M=sparse.diags_array(1 / diagonal))[0]


def _checked_weights(weights: Floats | None, count: int) -> Floats:
    if weights is None:
        return np.ones(count)
    if weights.shape != (count,):
        raise InputError(f"Give one weight for each of the {count} rankings, not {weights.size}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("Weights must be finite and not negative, and one at least must be above 0.")
    return weights / float(weights.max())


def _require_one_piece(pieces: int) -> None:
    if pieces > 1:
        raise InputError(
            f"The items fall into {pieces} groups that no ranking compares with each other. "
            "Add a ranking that spans them, or rank each group alone."
        )
