"""Statistics of weighted rows. A weight counts rows: 2 is the same as the row twice."""

import math

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.kernels.leaves import leaf_quantiles

# No weights at all. An empty array rather than None, so that each kernel compiles only once.
UNWEIGHTED: Floats = np.empty(0)

MAD_TO_SD = 1.4826  # makes the median absolute value of Gaussian noise its standard deviation


def total(weight: Floats, rows: int) -> float:
    """Returns the sum of the weights, which without weights is the number of rows."""
    return float(weight.sum()) if len(weight) else rows


def counts(weight: Floats, rows: int) -> Floats:
    """Returns each row's weight, which without weights is 1."""
    return weight if len(weight) else np.ones(rows)


def share(chosen: Mask, weight: Floats) -> float:
    """Returns the chosen rows' share of the total weight."""
    if len(weight):
        return float(weight @ chosen / weight.sum())
    return np.count_nonzero(chosen) / len(chosen)  # robust losses come here every round


def sums(values: Floats, weight: Floats, groups: Ints, size: int) -> Floats:
    """Returns the weighted sum of each of `size` groups."""
    return np.bincount(groups, weight * values if len(weight) else values, size).astype(float)


def means(values: Floats, weight: Floats, groups: Ints, size: int) -> Floats:
    """Returns the weighted mean of each of `size` groups, and 0 for an empty one."""
    totals, sizes = (sums(of, weight, groups, size) for of in (values, np.ones(len(values))))
    return np.divide(totals, sizes, out=np.zeros(size), where=sizes > 0)


def mean(values: Floats, weight: Floats) -> float:
    """The weighted mean. An empty `weight` means equal weights."""
    return float(np.average(values, weights=weight if len(weight) else None))


def deviation(values: Floats, weight: Floats) -> float:
    """Returns the weighted standard deviation."""
    return math.sqrt(mean(np.square(values - mean(values, weight)), weight))


def median(values: Floats, weight: Floats) -> float:
    """The weighted median. An empty `weight` means equal weights."""
    if len(weight):
        return quantile(values, weight, 0.5)
    # np.median takes several times as long, and robust losses come here every round.
    half = len(values) // 2
    parted = np.partition(values, half)
    return float(parted[half] if len(values) % 2 else parted[:half].max() / 2 + parted[half] / 2)


def quantile(values: Floats, weight: Floats, level: float) -> float:
    """The weighted quantile at a level between 0 and 1."""
    return float(quantiles(values, weight, np.zeros(len(values), np.uint32), 1, level)[0])


def quantiles(values: Floats, weight: Floats, groups: Ints, size: int, level: float) -> Floats:
    """Returns the weighted quantile of each of `size` groups, and 0 for an empty one."""
    return leaf_quantiles(values, np.argsort(values), weight, groups, size, level)


def ranks(values: Floats, weight: Floats) -> Floats:
    """Returns the share of the weight that lies below each value. Ties count as half below."""
    order = np.unique(values, return_inverse=True)[1]
    tied = np.bincount(order, weight if len(weight) else None)
    shares: Floats = (tied.cumsum() - tied / 2) / tied.sum()
    return shares[order]


def robust_scale(residual: Floats, weight: Floats) -> float:
    """Returns a robust standard deviation about zero: 1.4826 × the median absolute residual."""
    return MAD_TO_SD * median(np.abs(residual), weight)


def untied_scale(residual: Floats, weight: Floats) -> float:
    """Returns the robust scale of the residuals that are not zero, or 0 if there are none."""
    untied = np.flatnonzero(residual)
    return robust_scale(residual[untied], take(weight, untied)) if len(untied) else 0.0


def take(weight: Floats, rows: Ints | Mask) -> Floats:
    """Returns the weights of some rows, or no weights if there are none."""
    return weight[rows] if len(weight) else weight


def only(weight: Floats, chosen: Mask) -> Floats:
    """Returns weights in which all but the chosen rows have 0."""
    return chosen * weight if len(weight) else chosen.astype(float)


def subsampled(weight: Floats, rows: int, share: float, rng: np.random.Generator) -> Floats:
    """Returns weights in which all but a random `share` of the rows have 0."""
    if share == 1:
        return weight
    chosen = np.zeros(rows, bool)
    chosen[rng.choice(rows, max(1, round(share * rows)), replace=False, shuffle=False)] = True
    return only(weight, chosen)
