"""The standard deviation that a target would have without its bad labels.

The median absolute deviation won't do: skew and ties shrink it, and bad labels inflate it.
"""

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.tree import TreeGrower

PILOT_DEPTH = 4
# How many standard deviations a good label may lie from the pilot fit. The longer reach takes in
# more of a real tail, but is safe only once the good rows are known to be a clear majority.
CAUTIOUS_REACH, GENEROUS_REACH = 3.0, 4.0
CLEAR_MAJORITY = 0.75
MAX_WIDENINGS = 30
SAME = 1.001  # so that rounding cannot part rows that are equally far away

# A crowd of bad labels holds at least this share of the rows, and lies this many spreads away.
LEAST_CROWD, LEAST_GOOD, CROWD_DISTANCE = 0.06, 0.55, 2.0
OCTAVES, CUTS_PER_OCTAVE = 5, 8  # where it is looked for, on either side of the grown spread
TAKEN_IN = 1.25  # a spread has taken the crowd in if it is this many times the spread without it
CHANCE = 30  # a χ² that scattered rows hardly ever reach, even on the best of many splits
CROWDED = 0.75  # beside a crowd, losing a few real labels costs less than heeding its near edge


def good_spread(target: Floats, weight: Floats, binning: Binning, columns: Ints) -> float:
    pilot = _pilot_fit(target, weight, binning, columns)
    grown = _grown_spread(target, pilot, weight)
    crowd = _far_crowd(target, pilot, weight, grown)
    if crowd is None:
        return grown
    spread = weights.deviation_among(~crowd, target, weight)
    is_misled = grown > TAKEN_IN * spread and _is_scattered(crowd, weight, binning, columns)
    return CROWDED * spread if is_misled else grown


def _pilot_fit(target: Floats, weight: Floats, binning: Binning, columns: Ints) -> Floats:
    """A cautious fit by one tree: a leaf goes only as far as three quarters of its rows reach.

    The target alone cannot say whether far labels are bad or a real tail. The features can: bad
    labels are scattered, while a tail fills a leaf.
    """
    rows = weights.total(weight, len(target))
    min_leaf = max(min(20, rows / 4), rows / 50, 5)
    tree = TreeGrower(binning, columns, PILOT_DEPTH, min_leaf).grow(target.clip(-3, 3), weight)
    leaves, size = tree.leaves(columns), len(tree.nodes)
    low, high = (weights.quantiles(target, weight, leaves, size, level) for level in (0.25, 0.75))
    steps: Floats = np.clip(0, low, high)
    return steps[leaves]


def _grown_spread(target: Floats, pilot: Floats, weight: Floats) -> float:
    """Trusts the rows nearest the pilot fit, then all within reach of those, up to a gap."""
    residual = target - pilot
    distance = np.abs(residual)
    untied = np.flatnonzero(target)  # ties alone have no spread
    nearest = max(
        weights.median(distance, weight),
        weights.quantile(distance[untied], weights.take(weight, untied), 0.2),
    )
    spread = max(nearest / CAUTIOUS_REACH, weights.deviation(pilot, weight))
    good = distance <= CAUTIOUS_REACH * spread * SAME
    for _ in range(MAX_WIDENINGS):
        good_weight = weights.take(weight, good)
        spread = max(spread, weights.deviation(target[good], good_weight))
        # Bad labels that are all on one side draw the pilot fit towards them, hence the centring.
        distance = np.abs(residual - weights.mean(residual[good], good_weight))
        clear_majority = weights.mean(good.astype(float), weight) > CLEAR_MAJORITY
        reach = (GENEROUS_REACH if clear_majority else CAUTIOUS_REACH) * spread
        newcomers = ~good & (distance <= reach * SAME)
        if not newcomers.any():
            break
        good |= newcomers
    return spread or 1.0


def _far_crowd(target: Floats, pilot: Floats, weight: Floats, unit: float) -> Mask | None:
    """The rows beyond a valley in the distances from the pilot fit, if there is one.

    Many mildly bad labels leave no gap to stop at. But a real tail thins out with each doubling of
    the distance, while bad labels make the count rise again.
    """
    residual = target - pilot
    residual -= weights.median(residual, weight)
    near = np.abs(residual) <= weights.spread(residual, weight)
    residual -= weights.median(residual[near], weights.take(weight, near))

    cuts = unit * 2 ** np.arange(-OCTAVES, OCTAVES, 1 / CUTS_PER_OCTAVE)
    ring, counts = cuts.searchsorted(np.abs(residual) / SAME), weight if len(weight) else 1.0
    rows, total, squares = (  # summed over the rows within each cut
        np.bincount(ring, counts * target**power, len(cuts) + 1).cumsum() for power in range(3)
    )
    half = CUTS_PER_OCTAVE // 2
    at = np.arange(half, len(cuts) - 3 * half)
    at = at[(rows[at] > LEAST_GOOD * rows[-1]) & (rows[at] < (1 - LEAST_CROWD) * rows[-1])]
    spreads = np.sqrt(np.maximum(squares[at] / rows[at] - np.square(total[at] / rows[at]), 0))

    valley, beyond = rows[at + half] - rows[at - half], rows[at + 3 * half] - rows[at + half]
    rises = beyond - valley > np.sqrt(beyond + valley)  # by more than a standard error
    found = rises & (cuts[at] >= CROWD_DISTANCE * spreads) & (spreads > cuts[0])
    return ring > at[found][valley[found].argmin()] if found.any() else None


def _is_scattered(chosen: Mask, weight: Floats, binning: Binning, columns: Ints) -> bool:
    """Whether no split on a feature picks these rows out better than chance would."""
    marks = chosen.astype(float)
    stump = TreeGrower(binning, columns, 1, 10).grow(marks, weight)
    explained = (
        weights.deviation(stump.predict(columns), weight) / weights.deviation(marks, weight)
    ) ** 2
    return explained * weights.total(weight, len(marks)) < CHANCE
