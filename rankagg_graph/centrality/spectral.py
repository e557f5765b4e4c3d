"""PageRank, Katz, eigenvector centrality and HITS, from a matrix of strengths.

Entry [u, v] is the strength of the link from u to v, and importance flows along links.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg
from scipy.sparse.csgraph import connected_components

from rankagg_graph.model.arrays import Floats

DAMPING = 0.85
_PRECISION = 1e-13
_NOISE = 1e-10
_LARGEST_DENSE = 16
_RESTARTS = 300


def pagerank(matrix: sparse.csr_array) -> Floats:
    """Sums to 1. A node with no way out hands its share to all nodes alike."""
    strength = matrix.sum(axis=1)
    steps = sparse.diags_array(DAMPING / np.where(strength > 0, strength, 1)) @ matrix
    visits = _walk_sums(steps.tocsr())
    return visits / float(visits.sum())


def katz(matrix: sparse.csr_array) -> Floats:
    """Walks into each node, damped by 0.85 over the spectral radius so that they converge. Unit length."""
    radius = max(_by_component(matrix)[1], matrix.data.max(initial=0))
    walks = _walk_sums(matrix * (DAMPING / (radius or 1)))
    return walks / float(np.linalg.norm(walks))


def eigenvector(matrix: sparse.csr_array) -> Floats:
    """Each strongly connected component's own unit eigenvector, times its size over the largest's.

    One eigenvector of the whole matrix would be rounding noise on every component but one.
    """
    return _by_component(matrix)[0]


def hits(matrix: sparse.csr_array) -> tuple[Floats, Floats]:
    """Hub and authority scores, by component like `eigenvector`. Each sums to 1."""
    both = eigenvector(sparse.block_array([[None, matrix], [matrix.T, None]], format="csr"))
    hubs, authorities = (half / (half.sum() or 1) for half in np.split(both, 2))
    return hubs, authorities


def _walk_sums(steps: sparse.csr_array) -> Floats:
    """Solve x = 1 + steps' x by its series, whose terms are all positive and so lose no precision."""
    inward = steps.T.tocsr()
    total, term = np.ones((2, steps.shape[0]))
    while (term > _PRECISION * total).any():
        for _ in range(8):
            term = inward @ term
            total += term
    return np.asarray(total)


def _by_component(matrix: sparse.csr_array) -> tuple[Floats, float]:
    """The scaled eigenvectors, and the largest eigenvalue."""
    component = connected_components(matrix, connection="strong")[1]
    order, sizes = np.argsort(component, kind="stable"), np.bincount(component)
    inward, ends = matrix.T.tocsr()[order][:, order], np.cumsum(sizes)
    values, radius = np.zeros(len(order)), 0.0
    for size, end in zip(sizes[sizes > 1], ends[sizes > 1], strict=True):
        part = slice(end - size, end)
        eigenvalue, vector = _leading_pair(inward[part, part])
        values[order[part]] = _without_noise(vector) * size / sizes.max()
        radius = max(radius, eigenvalue)
    return values, radius


def _leading_pair(matrix: sparse.csr_array) -> tuple[float, Floats]:
    row_sums, ones = matrix.sum(axis=1), np.ones(matrix.shape[0])
    if np.ptp(row_sums) == 0:
        return float(row_sums[0]), ones
    if len(ones) <= _LARGEST_DENSE:
        values, vectors = np.linalg.eig(matrix.toarray())
    else:
        try:
            if (matrix - matrix.T).count_nonzero():
                values, vectors = linalg.eigs(matrix, 1, which="LR", v0=ones, maxiter=_RESTARTS)
            else:
                values, vectors = linalg.eigsh(matrix, 1, which="LA", v0=ones, maxiter=_RESTARTS)
        except linalg.ArpackNoConvergence:
            # Long chains have crowded eigenvalues, but they factorise cheaply.
            values, vectors = linalg.eigs(matrix, 1, sigma=_just_above_radius(matrix), v0=ones)
    leading = values.real.argmax()
    return float(values[leading].real), np.abs(vectors[:, leading])


def _just_above_radius(matrix: sparse.csr_array) -> float:
    """The largest ratio of Ax to x bounds the radius for any positive x, and tightens as x converges."""
    vector = np.ones(matrix.shape[0])
    for _ in range(100):
        vector += matrix @ vector / matrix.data.max()
        vector = np.maximum(vector / vector.max(), 1e-200)
    return float((matrix @ vector / vector).max()) * (1 + 1e-9)


def _without_noise(vector: Floats) -> Floats:
    """Unit length. Entries that the solver cannot tell from 0, or from each other, are made equal."""
    order = np.argsort(vector)
    ordered = vector[order] / np.linalg.norm(vector)
    ordered[ordered < _NOISE] = 0
    differs = np.diff(ordered, prepend=-1) > _PRECISION
    cleaned = np.empty_like(ordered)
    cleaned[order] = np.maximum.accumulate(np.where(differs, ordered, 0))
    return cleaned
