"""How close predictions come to held-out targets."""

import numpy as np

from gbviz.arrays import Floats


def r2_and_mae(actual: Floats, predicted: Floats) -> tuple[float, float]:
    """R² is NaN for a constant target."""
    unit = np.ptp(actual) or np.nan  # keeps the squares in range
    error = actual - predicted
    r2 = 1 - np.mean(np.square(error / unit)) / np.var((actual - actual[0]) / unit)
    return float(r2), float(np.abs(error).mean())
