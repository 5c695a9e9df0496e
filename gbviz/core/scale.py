"""The centre and spread by which a target is standardised, so that its units change nothing."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.losses import Loss
from gbviz.core.tree import TreeGrower

PILOT_DEPTH = 4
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
        explained = _explained_spread(cls(centre, spread).standardise(y), weight, binning, columns)
        return cls(centre, spread * max(1.0, explained))

    def standardise(self, y: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((y - self.centre) / self.spread, -MAX_ROBUST_REACH, MAX_ROBUST_REACH)

    def restore(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores


def _explained_spread(target: Floats, weight: Floats, binning: Binning, columns: Ints) -> float:
    """How much of the target's range the features account for.

    The median absolute deviation sees only the middle half of the targets. If the rest lie far
    away, the target alone cannot say whether they are bad labels or a real group. The features
    can: bad labels are scattered, while a group fills a leaf of a small pilot tree. A leaf counts
    only as far as three quarters of its rows reach.
    """
    rows = weight.sum() if len(weight) else len(target)
    min_leaf = max(min(20, rows / 8), rows / 50, 5)
    pilot = TreeGrower(binning, columns, PILOT_DEPTH, min_leaf).grow(target.clip(-3, 3), weight)
    leaves, size = pilot.leaves(columns), len(pilot.nodes)
    low, high = (weights.quantiles(target, weight, leaves, size, level) for level in (0.25, 0.75))
    return float(np.sqrt(weights.mean(np.clip(0, low, high)[leaves] ** 2, weight)))
