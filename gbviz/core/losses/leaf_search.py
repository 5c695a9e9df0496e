"""A leaf's value under a loss of the residual: its minimum, and how far to trust that."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.kernels import kernel
from gbviz.core.kernels.leaves import newton_step, subtract_steps

if TYPE_CHECKING:
    from gbviz.core.losses.residual import ResidualLoss

MAX_NEWTON_STEPS = 200
# The search ends on a move this small, in δ. Newton's next would be about its square, but at a
# kink there is only bisection.
SMOOTH_TOLERANCE, KINK_TOLERANCE = 1e-3, 1e-6
GROSS = 10  # how far off a gross outlier is, in δ
# A leaf leaves its nearest minimum only for one that bad labels would make less often than this.
FLUKE = 2e-3
LEAST_BAD_SHARE = 0.02  # so that one row alone is never enough
FAR = 2.0  # spreads beyond δ; a row further off than that may well be a bad label
FAR_SHARE = 0.01  # where so many rows are far, each may draw its leaf by one spread
SOUGHT_FLUKE = 1e-8  # far below FLUKE, because every split of every round seeks out rows that pull


def best_steps(loss: "ResidualLoss", r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
    nearest = _descend(loss, r, weight, leaves, size)
    if loss.convex or not loss.auto:  # a δ that the user chose is a firm cut-off
        return nearest
    return _escape(loss, nearest, r, weight, leaves)


def restrained(
    loss: "ResidualLoss", steps: Floats, r: Floats, weight: Floats, leaves: Ints
) -> Floats:
    """Lets each leaf step only as far as the number of rows that pull it can vouch for.

    A bounded pull does not bound the minimum: where bad labels are a leaf's majority, it lies among
    them. The commoner they are, the larger the leaves that they fill by chance.
    """
    far = loss.delta + FAR
    far_share = weights.share(np.abs(r) > far, weight)
    if not far_share:
        return steps
    below, one_row = abs(loss.pull_at(np.array([-far, far])))
    # A lopsided loss, such as a quantile's, fits an edge of the data, so good rows lie far off too.
    if not (one_row and math.isclose(below, one_row)):
        return steps
    return _within_reach(steps, loss.pull_at(r), one_row, far_share, weight, leaves)


@kernel
def _within_reach(
    steps: Floats, pull: Floats, one_row: float, far_share: float, weight: Floats, leaves: Ints
) -> Floats:
    net_pull, rows, allowed = np.zeros(len(steps)), 0.0, steps.copy()
    for row in range(len(pull)):
        count = weight[row] if len(weight) else 1.0
        net_pull[leaves[row]] += count * pull[row]
        rows += count
    for leaf in range(len(steps)):
        net_rows = abs(net_pull[leaf]) / one_row
        # More far rows together than those elsewhere could explain are a real group: no limit.
        if max(far_share - net_rows / rows, LEAST_BAD_SHARE) ** net_rows >= SOUGHT_FLUKE:
            reach = net_rows * (FAR_SHARE / far_share)
            allowed[leaf] = min(max(steps[leaf], -reach), reach)
    return allowed


def _descend(loss: "ResidualLoss", r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
    """For each leaf, the minimum that lies downhill from v = 0."""
    # Long steps could leap past every row, to where a bounded loss is flat.
    reach, growth = (2 * loss.delta, 2.0) if loss.convex else (loss.delta / 2, 1.0)
    search = np.empty((4, size))
    search.T[:] = 0.0, -np.inf, np.inf, reach
    steps: Floats = search[0]
    left = r.copy()
    tolerance = (KINK_TOLERANCE if loss.kinked else SMOOTH_TOLERANCE) * min(loss.delta, 1.0)
    for _ in range(MAX_NEWTON_STEPS):
        pull, curvature = loss.pull_at(left), loss.curvature_at(left)
        if newton_step(pull, curvature, weight, leaves, search, growth) <= tolerance:
            break
        subtract_steps(r, steps, leaves, left)
    return steps


def _escape(
    loss: "ResidualLoss", nearest: Floats, r: Floats, weight: Floats, leaves: Ints
) -> Floats:
    """Swaps a leaf's nearest minimum for the one at its median, if that is clearly lower.

    Otherwise a few bad labels could hold a leaf back from the real tail that fills it.
    """
    size, counts = len(nearest), weights.counts(weight, len(r))
    gross_loss = loss.value_at(np.array([-GROSS, GROSS]) * loss.delta).max()

    def rows_missed(steps: Floats) -> Floats:
        missed = loss.value_at(r - steps.take(leaves)) / gross_loss
        return np.bincount(leaves, counts * missed, size).astype(float)

    missed = rows_missed(nearest)
    is_stuck = missed > np.bincount(leaves, counts, size) / 2
    if not is_stuck.any():
        return nearest
    far = weights.quantiles(r, weight, leaves, size, 0.5)
    far += _descend(loss, r - far.take(leaves), weight, leaves, size)
    # The rows that it wins may all be bad, each as often as rows lie beyond δ on that side.
    above, below = weights.share(r > loss.delta, weight), weights.share(r < -loss.delta, weight)
    bad_share = np.maximum(np.where(far > nearest, above, below), LEAST_BAD_SHARE)
    chance = bad_share ** np.maximum(missed - rows_missed(far), 0)
    return np.where(is_stuck & (chance < FLUKE), far, nearest)
