"""The spread of the labels that lie near a cautious fit, and of all within reach of those."""

import numpy as np

from gbviz.arrays import Floats, Mask
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.tree import TreeGrower

PILOT_DEPTH = 4  # finds a real group or tail, and leaves no room for leaves of single bad labels
PILOT_CLIP = 3  # spreads; beyond that, a label has no more say in the pilot's splits
# A pilot leaf holds so many rows that bad labels hardly ever fill it by chance: the usual number,
# unless that leaves a small table fewer than so many leaves, or a large one more.
USUAL_LEAF, SMALLEST_LEAF, FEWEST_LEAVES, MOST_LEAVES = 20, 5, 4, 50
LEAST_UNTIED = 0.2  # of the rows off the median, trusted from the start: ties alone have no spread
# How many standard deviations a good label may lie from the pilot fit. The longer reach takes in
# more of a real tail, but is safe only once the good rows are known to be a clear majority.
CAUTIOUS_REACH, GENEROUS_REACH = 3.0, 4.0
CLEAR_MAJORITY = 0.75
MAX_WIDENINGS = 30  # only a bound on the time; the growth ends far sooner
SAME = 1.001  # so that rounding cannot part rows that are equally far away

LEAST_CROWD = 0.06  # of the rows; fewer bad labels leave a gap, at which the growth stops
LEAST_GOOD = 0.55  # of the rows; without a majority, nothing says which side is the bad one
CROWD_DISTANCE = 2.0  # spreads; a valley nearer than that is part of the target's own shape
OCTAVES = 5  # searched on either side of the grown spread, which a crowd may have inflated
CUTS_PER_OCTAVE = 8  # places a cut to within a tenth of its distance
TAKEN_IN = 1.25  # a spread has taken the crowd in if it is this many times the spread without it
CHANCE = 30  # a χ² that scattered rows hardly ever reach, even on the best of many splits
CHANCE_LEAF = 10  # rows on each side of that split, without which it is no χ²
CROWDED = 0.75  # beside a crowd, losing a few real labels costs less than heeding its near edge


def good_spread(target: Floats, weight: Floats, binned: Binned) -> float:
    pilot = _pilot_fit(target, weight, binned)
    grown = _grown_spread(target, pilot, weight)
    crowd = _far_crowd(target, pilot, weight, grown)
    if crowd is None:
        return grown
    spread = weights.deviation_among(~crowd, target, weight)
    is_misled = grown > TAKEN_IN * spread and _is_scattered(crowd, weight, binned)
    return CROWDED * spread if is_misled else grown


def _pilot_fit(target: Floats, weight: Floats, binned: Binned) -> Floats:
    """A cautious fit by one tree: a leaf goes only as far as three quarters of its rows reach.

    The target alone cannot say whether far labels are bad or a real tail. The features can: bad
    labels are scattered, while a tail fills a leaf.
    """
    rows = weights.total(weight, len(target))
    min_leaf = max(min(USUAL_LEAF, rows / FEWEST_LEAVES), rows / MOST_LEAVES, SMALLEST_LEAF)
    clipped = target.clip(-PILOT_CLIP, PILOT_CLIP)
    tree = TreeGrower(binned, PILOT_DEPTH, min_leaf).grow(clipped, weight)
    leaves, size = tree.leaves(binned.columns), len(tree.nodes)
    low, high = (weights.quantiles(target, weight, leaves, size, level) for level in (0.25, 0.75))
    steps: Floats = np.clip(0, low, high)
    return steps[leaves]


def _grown_spread(target: Floats, pilot: Floats, weight: Floats) -> float:
    """Trusts the rows nearest the pilot fit, then all within reach of those, up to a gap."""
    residual = target - pilot
    distance = np.abs(residual)
    untied = np.flatnonzero(target)
    nearest = max(
        weights.median(distance, weight),
        weights.quantile(distance[untied], weights.take(weight, untied), LEAST_UNTIED),
    )
    spread = max(nearest / CAUTIOUS_REACH, weights.deviation(pilot, weight))
    good = distance <= CAUTIOUS_REACH * spread * SAME
    for _ in range(MAX_WIDENINGS):
        good_weight = weights.take(weight, good)
        spread = max(spread, weights.deviation(target[good], good_weight))
        # Bad labels that are all on one side draw the pilot fit towards them, hence the centring.
        distance = np.abs(residual - weights.mean(residual[good], good_weight))
        clear_majority = weights.share(good, weight) > CLEAR_MAJORITY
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


def _is_scattered(chosen: Mask, weight: Floats, binned: Binned) -> bool:
    """Whether no split on a feature picks these rows out better than chance would."""
    marks = chosen.astype(float)
    stump = TreeGrower(binned, 1, CHANCE_LEAF).grow(marks, weight)
    explained = weights.deviation(stump.predict(binned.columns), weight)
    share = (explained / weights.deviation(marks, weight)) ** 2
    return share * weights.total(weight, len(marks)) < CHANCE
