"""The finer points of a split: near ties, empty bins and categories. `core.tree` chooses it."""

from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import CURVATURE, MISSING, PULL, WEIGHT, Sets, subroutine

# A later split must win by this factor, or rounding would choose between equal ones, and a
# change of the target's units would change the tree.
CLEARLY_MORE = 1 + 1e-9


@subroutine
def rounding_of(root: Any) -> tuple[float, float]:
    """The gain that rounding alone can give, and the weight that it can leave in an empty bin."""
    return 1e-24 * (root.gain + root.total * root.value), 1e-12 * root.weight


@subroutine
def middle_of_gap(bins: Floats, cut: int, empty: float) -> int:
    """Any cut among empty bins splits these rows alike. The middle one is fairest to new rows."""
    for code in range(cut + 1, len(bins)):
        if bins[code, WEIGHT] > empty:
            return (cut + code - 1) // 2
    return len(bins) - 1


@subroutine
def order_by_value(bins: Floats, empty: float, penalty: float) -> tuple[Ints, Floats]:
    """The best subset of categories is a prefix of this order (Fisher, 1958)."""
    order = np.empty(len(bins), np.int64)
    means = np.empty(len(bins))
    present = 0
    for code in range(len(bins)):
        if bins[code, WEIGHT] > empty:
            order[present] = code
            means[code] = bins[code, PULL] / (bins[code, CURVATURE] + penalty)
            present += 1
    # Shell's sort, which unlike NumPy's can keep near ties in the order of their codes.
    gap = present
    while gap > 1:
        gap = gap // 3 + 1
        for first in range(gap, present):
            code, place = order[first], first
            while place >= gap and _comes_after(order[place - gap], code, means):
                order[place] = order[place - gap]
                place -= gap
            order[place] = code
    ordered = np.empty((present, bins.shape[1]))
    for place in range(present):
        for slot in range(bins.shape[1]):
            ordered[place, slot] = bins[order[place], slot]
    return order[:present], ordered


@subroutine
def _comes_after(code: int, other: int, means: Floats) -> bool:
    difference = means[code] - means[other]
    is_tie = abs(difference) <= (CLEARLY_MORE - 1) * abs(means[other])
    return bool(code > other if is_tie else difference > 0)


@subroutine
def mark_categories(
    node: Any, sets: Sets, order: Ints, cut: int, has_missing: bool, bigger: bool
) -> None:
    """Sends `order[:cut]` left. Categories that this node never saw go where missing ones do."""
    node.missing_left = bigger and not has_missing
    for place in range(cut):
        node.missing_left |= order[place] == MISSING
    for byte in range(sets.shape[1]):
        sets[node.cut, byte] = 255 * node.missing_left
    for place in range(len(order)):
        if (place < cut) != node.missing_left:
            sets[node.cut, order[place] >> 3] ^= 1 << (order[place] & 7)
