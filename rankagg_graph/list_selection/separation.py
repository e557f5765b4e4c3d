"""How far apart two communities are, against the parts of lists that are all one group.

A network of nearest neighbours cuts even one group into parts. The constants below make a strength of 1
the bar that such parts seldom pass; benchmarks/netsel_quality.py measures that.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rankagg_graph.list_selection.crowd import Crowd
from rankagg_graph.list_selection.indicators import block_sums
from rankagg_graph.model.arrays import Flags, Floats, Ints

_FARTHER = 0.2  # Two communities are at least this much farther from each other than from their own lists.
_DEVIATIONS = 0.42  # The excess is this many deviations of tau.
_EVEN = 0.75  # Lists are spread evenly if the nearest is at this share of the usual distance.
_UNSHARED = 0.5  # Two communities are apart anyway if they lose this share of their agreement.
_MARGIN = 1.0  # In standard errors, on that loss.
_DOUBT = 0.05
_FEWEST_DEGREES = 1.25
_JOINED = 0.85  # Joined communities are large, but were picked to fit, so their contrast counts for less.
_FINEST = 1e-3  # In tau. Equal lists have no spread to divide by.
_STRIP = 256


@dataclass(frozen=True)
class Split:
    """The strength of the split between the communities of two lists, given by their positions."""

    strength: float
    lists: tuple[int, int]


def weakest_split(membership: Ints, placed: Flags, tau: NDArray[Any], counts: Ints) -> Split | None:
    """Find the two communities that are hardest to tell apart, if there are two."""
    blocks = _Blocks.of(membership, placed, tau, counts)
    return blocks.weakest() if len(blocks.sizes) > 1 else None


def merge_alike(
    membership: Ints, placed: Flags, tau: NDArray[Any], counts: Ints, *, keep_doubtful: bool
) -> tuple[Ints, Split | None]:
    """Join communities, weakest split first, until those that are left stand apart.

    Also gives the weakest split that is left or, if none is, the last that was undone.
    With `keep_doubtful`, communities need only be farther from each other than from their own lists.
    """
    blocks, membership, split = _Blocks.of(membership, placed, tau, counts), membership.copy(), None
    while len(blocks.sizes) > 1:
        split = blocks.weakest()
        kept, joined, score = blocks.least_far() if keep_doubtful else (*split.lists, split.strength)
        if score >= (_FARTHER if keep_doubtful else 1):
            break
        membership[membership == membership[joined]] = membership[kept]
        blocks.join(kept, joined)
    return membership, split


@dataclass
class _Blocks:
    """For each two communities, the sum of tau over their pairs of different lists, and of its square.

    `examples` has a list of each community, and `nearest` its lists' sum of 1 - tau to their nearest.
    `between_parts` has the least contrast between the parts that two communities were joined from.
    """

    examples: Ints
    sizes: Floats
    nearest: Floats
    sums: Floats
    squares: Floats
    crowd: Crowd | None
    between_parts: Floats | None = None

    @classmethod
    def of(cls, membership: Ints, placed: Flags, tau: NDArray[Any], counts: Ints) -> "_Blocks":
        """A list that was given c times counts as c lists. A community of one list has no spread."""
        sizes = np.bincount(membership[placed], counts[placed]).astype(np.float64)
        labels = np.flatnonzero(sizes > 1)
        community = np.where(placed, membership, len(sizes))
        sums, squares, examples = block_sums(tau, counts, community, labels)
        own = tau.diagonal().astype(np.float64)
        for totals, selves in ((sums, own), (squares, own**2)):
            totals[np.diag_indices(len(labels))] -= np.bincount(community, selves * counts)[labels]
        nearest = np.bincount(community, (1 - _best_tau(tau)) * counts)[labels].astype(np.float64)
        return cls(examples, sizes[labels], nearest, sums, squares, Crowd.of(placed, tau))

    def weakest(self) -> Split:
        one, other, least = self._least(self._strengths())
        return Split(max(least, 0.0), (one, other))

    def least_far(self) -> tuple[int, int, float]:
        """Find the two communities that are least far apart, against their own spread."""
        return self._least(self._distances()[2])

    def join(self, one: int, other: int) -> None:
        """Join the communities of two of the `examples`."""
        kept, joined = self.examples == one, self.examples == other
        for totals in (self.sizes, self.nearest, self.sums, self.sums.T, self.squares, self.squares.T):
            totals[kept] += totals[joined]
        rest = ~joined
        if (parts := self.between_parts) is not None:
            parts[kept] = np.minimum(parts[kept], parts[joined])
            parts[:, kept] = parts[kept].T
            self.between_parts = parts[np.ix_(rest, rest)]
        self.examples, self.sizes, self.nearest = self.examples[rest], self.sizes[rest], self.nearest[rest]
        self.sums, self.squares = self.sums[np.ix_(rest, rest)], self.squares[np.ix_(rest, rest)]

    def _least(self, values: Floats) -> tuple[int, int, float]:
        np.fill_diagonal(values, np.inf)
        one, other = divmod(int(values.argmin()), len(values))
        return int(self.examples[one]), int(self.examples[other]), float(values[one, other])

    def _pairs(self) -> Floats:
        pairs: Floats = np.outer(self.sizes, self.sizes) - np.diag(self.sizes)
        return pairs

    def _distances(self) -> tuple[Floats, Floats, Floats]:
        """The mean tau between each two communities; 1 - tau within them; and by what share that grows."""
        between = self.sums / self._pairs()
        # By size, since a small part was picked for being tight and understates its group's spread.
        own = (1 - between.diagonal()).clip(_FINEST) * self.sizes
        spread = np.add.outer(own, own) / np.add.outer(self.sizes, self.sizes)
        return between, spread, (1 - between) / spread - 1

    def _strengths(self) -> Floats:
        """The fall in tau from within to between, over its bar: in deviations or, if more, as a share."""
        between, spread, farther = self._distances()
        scatter = np.maximum(self.squares - self.sums * between, 0)
        deviation = np.sqrt(_over_both(scatter) / (_over_both(self._pairs()) - 3)).clip(_FINEST)
        # From the looser of the two: a tight knot is no farther from its group than the rest are apart.
        looser = np.minimum.outer(between.diagonal(), between.diagonal())
        fall = looser - between
        degrees, discount = _degrees_and_discount(self.sizes)
        contrast = fall / deviation * discount / _DEVIATIONS
        # A wrong merger makes a loose community. It must not swallow one that stood apart from all its parts.
        if self.between_parts is None:
            self.between_parts = contrast
        contrast = np.maximum(_JOINED * contrast, self.between_parts)
        # Lists that vary in only a few ways have some very near neighbours, and form knots by chance.
        nearest = np.add.outer(self.nearest, self.nearest) / np.add.outer(self.sizes, self.sizes)
        contrast *= (nearest / spread / _EVEN).clip(max=1)
        contrast = np.where(farther < _FARTHER, np.minimum(contrast, farther), contrast)
        sure_fall = fall - _MARGIN * deviation / np.sqrt(degrees)
        strengths: Floats = np.maximum(contrast, sure_fall / looser.clip(_FINEST) / _UNSHARED)
        return np.minimum(strengths, self.crowd.ceilings(self.sizes, between)) if self.crowd else strengths


def _best_tau(tau: NDArray[Any]) -> Floats:
    """Each list's highest tau with another."""
    best = np.empty(len(tau))
    for first in range(0, len(tau), _STRIP):
        strip = tau[first : first + _STRIP].copy()
        np.fill_diagonal(strip[:, first:], -1)
        best[first : first + _STRIP] = strip.max(axis=1)
    return best


def _over_both(totals: Floats) -> Floats:
    """Add what is within each of two communities, where every pair is counted twice, to what is between."""
    both: Floats = totals + np.add.outer(totals.diagonal(), totals.diagonal()) / 2
    return both


def _degrees_and_discount(sizes: Floats) -> tuple[Floats, Floats]:
    """How many lists a split rests on, in effect, and the share of a deviation that so few may show."""
    kinds, kind_of = np.unique(sizes, return_inverse=True)
    degrees = (np.outer(kinds, kinds) / np.add.outer(kinds, kinds)).clip(_FEWEST_DEGREES)
    discount = np.sqrt(special.chdtri(degrees, 1 - _DOUBT) / degrees)
    return degrees[np.ix_(kind_of, kind_of)], discount[np.ix_(kind_of, kind_of)]
