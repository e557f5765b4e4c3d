"""The paper's simulator: groups of lists at known distances, made by inversion and block exchange."""

from collections.abc import Sequence

import numpy as np

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.lists import RankedLists, from_matrix


def simulate(
    sizes: Sequence[int] = (25, 25),
    *,
    items: int = 120,
    separated: bool = True,
    within: float = 0.05,
    outliers: int = 0,
    seed: int = 0,
) -> RankedLists:
    """Groups of these sizes, then outliers, with the truth in `labels`.

    Each member differs from its group's centre by one block exchange, in at most the share `within` of
    the pairs. `separated` centres mismatch in over half of the pairs; others in about `within`.
    Outliers have separated centres of their own.
    """
    if not sizes or min(sizes) < 1 or outliers < 0 or items < 2 or not 0 <= within <= 1:
        raise InputError(
            "Give group sizes from 1, two items or more, outliers from 0 and `within` from 0 to 1."
        )
    random = np.random.default_rng(seed)
    apart = _separated_orders((len(sizes) if separated else 1) + outliers, items, random)
    centres = apart if separated else [_disturbed(apart[0], within, random) for _ in sizes]
    orders = [
        _disturbed(centres[group], within, random) for group, size in enumerate(sizes) for _ in range(size)
    ]
    orders += apart[len(apart) - outliers :]
    labels = [f"group {group}" for group, size in enumerate(sizes, 1) for _ in range(size)]
    labels += [f"outlier {number}" for number in range(1, outliers + 1)]
    return from_matrix(np.argsort(orders, axis=1).astype(np.float64), labels=labels)


def invert(order: Ints) -> Ints:
    """The reverse order, which mismatches every pair."""
    return order[::-1].copy()


def exchange_blocks(order: Ints, start: int, block: int, jump: int) -> Ints:
    """Swap the block at `start` with the one `jump` blocks on, which makes block² (2 jump - 1) mismatches."""
    one, other = np.arange(start, start + block), np.arange(start, start + block) + jump * block
    exchanged = order.copy()
    exchanged[one], exchanged[other] = order[other], order[one]
    return exchanged


def _disturbed(order: Ints, share: float, random: np.random.Generator) -> Ints:
    budget = share * len(order) * (len(order) - 1) / 2
    if budget < 1:
        return order
    block = int(random.integers(1, min(int(np.sqrt(budget)), len(order) // 2) + 1))
    jump = min(int((budget / block**2 + 1) / 2), len(order) // block - 1)
    return exchange_blocks(order, int(random.integers(len(order) - (jump + 1) * block + 1)), block, jump)


def _separated_orders(count: int, items: int, random: np.random.Generator) -> list[Ints]:
    """Orders that all disagree: a list and its inversion, or the corners of a regular simplex of scores."""
    if count <= 2:
        order = random.permutation(items)
        return [order, invert(order)][:count]
    if count >= items:
        raise InputError(f"{items} items are too few to keep {count} groups and outliers apart. Add items.")
    scores = random.normal(size=(items, count))
    axes = np.linalg.qr(scores - scores.mean(axis=0)).Q.T
    return list(np.argsort(axes - axes.mean(axis=0)))
