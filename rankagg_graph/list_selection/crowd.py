"""The lists that no community took, where they still agree a little with the rest.

Out of one loose group, only the closest few lists pass the link test. They look like tight communities.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rankagg_graph.model.arrays import Flags, Floats

_MOST_ASKED = 256
_TIE_BREAK = 1e-9
_BEYOND_CHANCE = 3  # standard errors
_INSIDE = 0.5  # Two communities are inside the crowd if they agree at least this well, against its own tau.


@dataclass(frozen=True)
class Crowd:
    """How many lists were left out, and the mean and deviation of their tau with all others."""

    size: int
    tau: float
    deviation: float

    @classmethod
    def of(cls, placed: Flags, tau: NDArray[Any]) -> "Crowd | None":
        """None if no lists were left out, or if those agree with nothing."""
        left_out = np.flatnonzero(~placed)
        if not len(left_out) or not placed.any():
            return None
        asked = left_out[:: len(left_out) // _MOST_ASKED + 1]
        taus = tau[asked][asked[:, None] != np.arange(len(tau))].astype(np.float64)
        if taus.mean() * np.sqrt(len(taus) / 2) <= _BEYOND_CHANCE * taus.std():
            return None
        return cls(len(left_out), float(taus.mean()), float(taus.std()))

    def ceilings(self, sizes: Floats, between: Floats) -> Floats:
        """Give the most strength that each split can have, from the mean tau `between` the communities.

        It is 1 where either is just as tight as the tightest so many lists of the crowd would be by chance.
        """
        log_choices = -special.betaln(sizes + 1, self.size + 1) - np.log(sizes + self.size + 1)
        by_chance = self.deviation * np.sqrt(2 * log_choices / special.binom(sizes, 2))
        tightness = (between.diagonal() - self.tau) / by_chance.clip(np.finfo(float).eps)
        nearest_first = np.minimum.outer(tightness, tightness) - _TIE_BREAK * between
        return np.where(between >= _INSIDE * self.tau, nearest_first, np.inf)
