"""The centre and spread by which a target is standardised, so that its units change nothing."""

import math
from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.losses import Loss
from gbviz.core.tree import TreeGrower

PILOT_DEPTH = 4
# How many standard deviations a good label may lie from the pilot fit. The longer reach takes in
# more of a real tail, but is safe only once the good rows are known to be a clear majority.
CAUTIOUS_REACH, GENEROUS_REACH = 3.0, 4.0
CLEAR_MAJORITY = 0.75
MAX_WIDENINGS = 30
SAME = 1.001  # so that rounding cannot part rows that are equally far away
# How many spreads a label may lie from the centre. Squared error squares that in XGBoost's
# float32, so its spread grows to fit. To a robust loss, all labels so far out are alike.
MAX_SQUARED_REACH = 1e9
MAX_ROBUST_REACH = 1e30


@dataclass(frozen=True)
class Scale:
    centre: float
    spread: float

    @classmethod
    def fit(cls, y: Floats, weight: Floats, binning: Binning, columns: Ints, loss: Loss) -> "Scale":
        centre = weights.median(y, weight)
        deviation = y - centre
        spread = weights.spread(deviation, weight)
        if spread == 0:  # most targets tie, so ask the others
            untied = np.flatnonzero(deviation)
            if not len(untied):
                return cls(centre, 1.0)
            spread = weights.spread(deviation[untied], weights.take(weight, untied))
        if not loss.robust:
            return cls(centre, max(spread, float(np.abs(deviation).max()) / MAX_SQUARED_REACH))
        target = cls(centre, spread).standardise(y)
        pilot = _pilot_fit(target, weight, binning, columns)
        return cls(centre, spread * _spread_of_good_rows(target, pilot, weight))

    def standardise(self, y: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((y - self.centre) / self.spread, -MAX_ROBUST_REACH, MAX_ROBUST_REACH)

    def restore(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores


def _pilot_fit(target: Floats, weight: Floats, binning: Binning, columns: Ints) -> Floats:
    """A cautious fit by one tree: a leaf goes only as far as three quarters of its rows reach.

    The target alone cannot say whether far labels are bad or a real tail. The features can: bad
    labels are scattered, while a tail fills a leaf.
    """
    rows = weight.sum() if len(weight) else len(target)
    min_leaf = max(min(20, rows / 4), rows / 50, 5)
    tree = TreeGrower(binning, columns, PILOT_DEPTH, min_leaf).grow(target.clip(-3, 3), weight)
    leaves, size = tree.leaves(columns), len(tree.nodes)
    low, high = (weights.quantiles(target, weight, leaves, size, level) for level in (0.25, 0.75))
    steps: Floats = np.clip(0, low, high)
    return steps[leaves]


def _spread_of_good_rows(target: Floats, pilot: Floats, weight: Floats) -> float:
    """The standard deviation that the target would have without its bad labels.

    The median absolute deviation won't do: skew and ties shrink it, and bad labels inflate it.
    So trust the rows nearest the pilot fit, then all rows within reach of those, and so on until
    a gap stops the growth.
    """
    residual = target - pilot
    distance = np.abs(residual)
    untied = np.flatnonzero(target)
    nearest = max(
        weights.median(distance, weight),
        _lowest_fifth(distance[untied], weights.take(weight, untied)),  # ties alone have no spread
    )
    spread = max(nearest / CAUTIOUS_REACH, _deviation(pilot, weight))
    good = distance <= CAUTIOUS_REACH * spread * SAME
    for _ in range(MAX_WIDENINGS):
        good_weight = weight[good] if len(weight) else weight
        spread = max(spread, _deviation(target[good], good_weight))
        # Bad labels that are all on one side draw the pilot fit towards them, hence the centring.
        distance = np.abs(residual - weights.mean(residual[good], good_weight))
        clear_majority = weights.mean(good.astype(float), weight) > CLEAR_MAJORITY
        reach = (GENEROUS_REACH if clear_majority else CAUTIOUS_REACH) * spread
        newcomers = ~good & (distance <= reach * SAME)
        if not newcomers.any():
            break
        good |= newcomers
    return spread or 1.0


def _lowest_fifth(values: Floats, weight: Floats) -> float:
    return float(weights.quantiles(values, weight, np.zeros(len(values), np.uint32), 1, 0.2)[0])


def _deviation(values: Floats, weight: Floats) -> float:
    return math.sqrt(weights.mean(np.square(values - weights.mean(values, weight)), weight))
