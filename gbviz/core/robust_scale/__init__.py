"""The standard deviation that a target would have without its bad labels. Automatic δ rests on it.

The median absolute deviation won't do: skew and ties shrink it, and bad labels inflate it. The
constants in this folder were set together, on real tables; `benchmarks.accuracy` tests them.
"""

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.binning import Binned
from gbviz.core.robust_scale.good_labels import good_spread
from gbviz.core.robust_scale.tails import tail_factor

MAX_REACH = 1e30  # spreads; to a robust loss all labels so far out are alike, and none overflows


def robust_spread(
    deviation: Floats, rough: float, weight: Floats, binned: Binned, with_tail: bool
) -> float:
    """From the deviations from the median, and a `rough` guess. `with_tail` seeks a heavy one."""
    if not deviation.any():
        return rough
    spread = rough * good_spread(in_spreads(deviation, rough), weight, binned)
    if with_tail:
        spread *= tail_factor(in_spreads(deviation, spread), weight, binned)
    return spread


def in_spreads(deviation: Floats, spread: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip(deviation / spread, -MAX_REACH, MAX_REACH)
