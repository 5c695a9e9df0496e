"""Finding the values of all a tree's leaves at once."""

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import kernel, subroutine

ROUNDING = 1e-12  # a sum this small beside its terms is zero
ALONE = 1e-9  # of a leaf's H: with no more than this left, the leaf had only the one row


@subroutine
def newton_step(G: float, H: float, penalty: float, longest_step: float) -> float:
    """Returns G / (H + λ), cut to ±`longest_step`, or 0 if there is no H."""
    return min(max(G / (H + penalty), -longest_step), longest_step) if H else 0.0


@kernel
def leaf_steps(
    negative_gradient: Floats, hessian: Floats, weight: Floats, leaves: Ints, size: int,
    penalty: float, longest_step: float,
) -> tuple[Floats, Floats]:  # fmt: skip
    """Returns each leaf's Newton step, and for each row the step of its leaf without that row."""
    G, H = np.zeros(size), np.zeros(size)
    for row, leaf in enumerate(leaves):
        row_weight = weight[row] if len(weight) else 1.0
        G[leaf] += row_weight * negative_gradient[row]
        H[leaf] += row_weight * hessian[row]
    steps, left_out_steps = np.zeros(size), np.zeros(len(leaves))
    for leaf in range(size):
        steps[leaf] = newton_step(G[leaf], H[leaf], penalty, longest_step)
    for row, leaf in enumerate(leaves):
        one_row = min(weight[row], 1.0) if len(weight) else 1.0
        G_others = G[leaf] - one_row * negative_gradient[row]
        H_others = H[leaf] - one_row * hessian[row]
        if H_others > ALONE * H[leaf]:
            left_out_steps[row] = newton_step(G_others, H_others, penalty, longest_step)
    return steps, left_out_steps


@kernel
def subtract_steps(r: Floats, steps: Floats, leaves: Ints, left: Floats) -> None:
    """Writes into `left` each row's residual minus the step of its leaf."""
    for row in range(len(r)):
        left[row] = r[row] - steps[leaves[row]]


@kernel
def leaf_quantiles(
    values: Floats, order: Ints, weight: Floats, leaves: Ints, size: int, level: float
) -> Floats:
    """Each leaf's weighted quantile. One that falls between two values is their middle."""
    needed = np.zeros(size)
    for row in range(len(values)):
        needed[leaves[row]] += level * (weight[row] if len(weight) else 1.0)
    seen, low, high = np.zeros(size), np.zeros(size), np.zeros(size)
    for row in order:
        leaf, row_weight = leaves[row], weight[row] if len(weight) else 1.0
        if row_weight > 0:
            if seen[leaf] < needed[leaf] * (1 - ROUNDING):
                low[leaf] = values[row]
            if seen[leaf] <= needed[leaf] * (1 + ROUNDING):
                high[leaf] = values[row]
            seen[leaf] += row_weight
    for leaf in range(size):
        low[leaf] += (high[leaf] - low[leaf]) / 2
    return low


@kernel
def search_step(
    derivative: Floats, hessian: Floats, weight: Floats, leaves: Ints, search: Floats, growth: float
) -> float:
    """Moves each leaf towards the value at which its gradients cancel. Returns the largest move.

    `search` has four rows: the values, the bounds found so far below and above them, and how
    far one step may reach. Newton's step is useless where a robust loss is straight or curves the
    wrong way. There the reach limits it, and once the answer is bracketed, bisection does.
    """
    sums = np.zeros((search.shape[1], 3))
    for row in range(len(derivative)):
        leaf, row_weight = leaves[row], weight[row] if len(weight) else 1.0
        sums[leaf, 0] += row_weight * derivative[row]
        sums[leaf, 1] += row_weight * hessian[row]
        sums[leaf, 2] += row_weight * abs(derivative[row])

    values, low, high, reach = search[0], search[1], search[2], search[3]
    largest = 0.0
    for leaf in range(len(values)):
        G, H, magnitude = sums[leaf, 0], sums[leaf, 1], sums[leaf, 2]
        if abs(G) <= ROUNDING * magnitude:
            continue
        if G > 0:
            low[leaf] = values[leaf]
        else:
            high[leaf] = values[leaf]
        if abs(G) < reach[leaf] * H:
            moved = values[leaf] + G / H
        else:
            moved = values[leaf] + (reach[leaf] if G > 0 else -reach[leaf])
            reach[leaf] *= growth
        if moved != values[leaf] and not low[leaf] < moved < high[leaf]:
            moved = (low[leaf] + high[leaf]) / 2
        largest = max(largest, abs(moved - values[leaf]))
        values[leaf] = moved
    return largest
