"""Guessing which slip of the hand made a wrong value."""

import numpy as np
from numpy.typing import NDArray

from gbviz.arrays import Floats, Mask

CODE = "code for missing"
UNSEEN = "class that the reference lacks"
ZERO = "zero for a missing value?"
# What the true value would be, as a multiple of the observed one.
MENDS = np.array([-1, 1e-1, 1e-2, 1e-3, 1e1, 1e2, 1e3])
CLOSE = 3.0  # standard deviations between the mended and the expected value
CLEAR_OF_ZERO = 2.0  # standard deviations


def hints(observed: Floats, expected: Floats, scale: Floats, suspect: Mask) -> NDArray[np.object_]:
    """For each suspect row that a slip explains, its name and the mended value. Otherwise ""."""
    # Any value at all comes close to an expected zero if it is divided often enough.
    rows = np.flatnonzero(suspect & (np.abs(expected) > CLEAR_OF_ZERO * scale))
    mended = observed[rows, None] * MENDS
    misses = np.abs(mended - expected[rows, None])
    result = np.where(suspect & (observed == 0), ZERO, "").astype(object)
    for row, values, miss in zip(rows, mended, misses, strict=True):
        best = miss.argmin()
        if miss[best] <= min(CLOSE * scale[row], abs(expected[row]) / 2):
            slip = "wrong sign" if MENDS[best] < 0 else "slipped decimal point"
            result[row] = f"{slip}: {values[best]:.10g}?"
    return result
