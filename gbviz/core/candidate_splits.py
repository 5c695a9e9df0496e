"""The gain of every split that a node could make on one feature, for a chart of them."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.kernels import MISSING, Sums
from gbviz.core.kernels.splits import Limits, order_by_value
from gbviz.core.tree import gain

ROUNDING = 1e-9  # of a leaf's size


def candidate_gains(
    bins: Floats,
    is_categorical: bool,
    min_size: float,
    penalty: float,
    longest_step: float = np.inf,
) -> Floats:
    """Returns each cut's gain, or −∞ where a side is too small. `bins` is [bin, (G, H, size)].

    A number's missing values go to whichever side gains more. XGBoost counts only what a side
    gains from a step that is cut to ±`longest_step`.
    """
    if is_categorical:
        ordered = order_by_value(bins, Limits(min_size, 0.0, 0.0, penalty))[1]
        left_sides = [ordered.cumsum(axis=0)]
    else:
        below = bins[1:-1].cumsum(axis=0)
        left_sides = [below, below + bins[MISSING]]
    gains = []
    for left_side in left_sides:
        left, right = Sums(*left_side.T), Sums(*(bins.sum(axis=0) - left_side).T)
        is_allowed = np.minimum(left.weight, right.weight) >= min_size - ROUNDING
        with np.errstate(divide="ignore", invalid="ignore"):
            whole = Sums(*bins.sum(axis=0))
            lost = [_lost_by_cutting(each, penalty, longest_step) for each in (left, right, whole)]
            net_gain = gain(left, right, penalty) - lost[0] - lost[1] + lost[2]
            gains.append(np.where(is_allowed, net_gain, -np.inf))
    best: Floats = np.max(gains, axis=0)
    return best


def _lost_by_cutting(sums: Sums, penalty: float, longest_step: float) -> Floats:
    """Returns how much less than G² / (H + λ) a node gains when its step is cut short."""
    overshoot = np.maximum(np.abs(sums.G / (sums.H + penalty)) - longest_step, 0)
    return np.asarray((sums.H + penalty) * overshoot**2)
