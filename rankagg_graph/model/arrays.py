"""Short names for array types, and when two floats count as equal."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

TIE_TOLERANCE = 1e-10
