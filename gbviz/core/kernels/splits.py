"""The passes over a histogram from which `core.tree` chooses a split."""

from typing import Any, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import G_SLOT, H_SLOT, MISSING, NO_ROWS, WEIGHT_SLOT, Sets, Sums, subroutine

# A later split must win by this factor, or rounding would choose between equal ones, and a
# change of the target's units would change the tree.
CLEARLY_MORE = 1 + 1e-9


class Limits(NamedTuple):
    """What a split must meet, with room for rounding."""

    min_weight: float  # of each side
    min_gain: float
    empty_weight: float  # the most that rounding can leave in an empty bin
    penalty: float  # λ


class Cut(NamedTuple):
    """The best cut through a row of bins."""

    bins_left: int  # 0 if no cut is good enough
    gain: float
    left: Sums


@subroutine
def limits(root: Any, min_samples_leaf: float, min_split_gain: float, penalty: float) -> Limits:
    """Returns the limits for a tree, whose root says how large its rounding errors are."""
    root_score = root.G * (root.G / root.H) if root.H else 0.0
    gain_by_rounding, empty = 1e-24 * (root.gain + root_score), 1e-12 * root.weight
    min_weight = max(min_samples_leaf - empty, empty)
    return Limits(min_weight, max(gain_by_rounding, min_split_gain), empty, penalty)


@subroutine
def best_cut(node: Any, bins: Floats, left: Sums, to_beat: float, limits: Limits) -> Cut:
    """Moves one bin after another to the `left`, and returns the cut with the largest gain.

    It is `core.tree.gain`, rearranged to lose no digits and to divide only for a new best cut.
    With H_L and H_R each including λ, W = H_L + H_R and v = G / W, that is
    (G_L − v·H_L)² · W / (H_L·H_R) − G·v·λ / (W − λ).
    """
    best, penalty = Cut(0, to_beat, NO_ROWS), limits.penalty
    W, min_weight, max_weight = (
        node.H + 2 * penalty,
        limits.min_weight,
        node.weight - limits.min_weight,
    )
    v = node.G / W
    second_term = node.G * v * penalty / (W - penalty)
    threshold = (to_beat + second_term) * CLEARLY_MORE / W
    for code in range(len(bins)):
        left = _plus(left, bins, code)
        H_L = left.H + penalty
        deviation, product = left.G - v * H_L, H_L * (W - H_L)
        is_better = deviation * deviation > threshold * product
        if is_better and min_weight <= left.weight <= max_weight and product > 0:
            first_term = deviation * deviation * W / product
            best = Cut(code + 1, first_term - second_term, left)
            threshold = first_term * CLEARLY_MORE / W
    return best


@subroutine
def sums_of(bins: Floats, code: int) -> Sums:
    """Returns the sums of one bin."""
    return _plus(NO_ROWS, bins, code)


@subroutine
def total(bins: Floats) -> Sums:
    """Returns the sums of all bins together."""
    sums = NO_ROWS
    for code in range(len(bins)):
        sums = _plus(sums, bins, code)
    return sums


@subroutine
def _plus(sums: Sums, bins: Floats, code: int) -> Sums:
    """Returns the sums of gradient, Hessian and weight with one more histogram bin added."""
    G, H = sums.G + bins[code, G_SLOT], sums.H + bins[code, H_SLOT]
    return Sums(G, H, sums.weight + bins[code, WEIGHT_SLOT] if bins.shape[1] > 2 else H)


@subroutine
def middle_of_gap(bins: Floats, cut: int, limits: Limits) -> int:
    """Returns the middle of the empty bins after a cut, which is the fairest cut for new rows."""
    for code in range(cut + 1, len(bins)):
        if bins[code, WEIGHT_SLOT] > limits.empty_weight:
            return (cut + code - 1) // 2
    return len(bins) - 1


@subroutine
def order_by_value(bins: Floats, limits: Limits) -> tuple[Ints, Floats]:
    """Returns the categories that have rows in the order of their values, and their bins.

    The best subset of categories is a prefix of this order (Fisher, 1958).
    """
    order = np.empty(len(bins), np.int64)
    means = np.empty(len(bins))
    present = 0
    for code in range(len(bins)):
        if bins[code, WEIGHT_SLOT] > limits.empty_weight:
            order[present] = code
            means[code] = bins[code, G_SLOT] / (bins[code, H_SLOT] + limits.penalty)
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
    """Whether one category sorts after another: by mean, or by code if the means tie."""
    difference = means[code] - means[other]
    is_tie = abs(difference) <= (CLEARLY_MORE - 1) * abs(means[other])
    return bool(code > other if is_tie else difference > 0)


@subroutine
def mark_categories(node: Any, sets: Sets, order: Ints, best: Cut, has_missing: bool) -> None:
    """Sends the categories before the cut left, and those that it never saw with the missing."""
    cut = best.bins_left
    node.missing_left = best.left.weight >= node.weight / 2 and not has_missing
    for place in range(cut):
        node.missing_left |= order[place] == MISSING
    for byte in range(sets.shape[1]):
        sets[node.cut, byte] = 255 * node.missing_left
    for place in range(len(order)):
        if (place < cut) != node.missing_left:
            sets[node.cut, order[place] >> 3] ^= 1 << (order[place] & 7)
