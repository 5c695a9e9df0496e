"""Guessing which slip of the hand made a wrong value."""

import math

import numpy as np
from numpy.typing import NDArray

from gbviz.arrays import Floats, Mask

CODE = "code for missing"
UNSEEN = "class that the reference lacks"
ZERO = "zero for a missing value?"
# What the true value would be, as a multiple of the observed one.
CORRECTIONS = np.array([-1, 1e-1, 1e-2, 1e-3, 1e1, 1e2, 1e3])
FARTHEST = 30  # standard deviations; the square of a far larger miss could overflow


def hints(observed: Floats, expected: Floats, scale: Floats, mistake: Mask) -> NDArray[np.object_]:
    """For each mistake that a slip explains, the slip and the corrected value, or else "".

    The corrected value must be likelier, given the expected one and the errors' `scale`, than a
    value that is drawn from anywhere within its power of ten.
    """
    result = np.where(mistake & (observed == 0), ZERO, "").astype(object)
    for row in np.flatnonzero(mistake):
        corrected = observed[row] * CORRECTIONS
        best = np.abs(corrected - expected[row]).argmin()
        miss = min(abs(corrected[best] - expected[row]) / scale[row], FARTHEST)
        density = math.exp(-(miss**2) / 2) / (math.sqrt(2 * math.pi) * scale[row])
        if density * abs(corrected[best]) * math.log(10) > 1:
            slip = "wrong sign" if CORRECTIONS[best] < 0 else "slipped decimal point"
            result[row] = f"{slip}: {corrected[best]:.10g}?"
    return result
