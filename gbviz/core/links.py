"""The centre and spread by which a target is standardised, so that its units change nothing."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.losses import Loss
from gbviz.core.robust_scale.good_labels import good_spread
from gbviz.core.robust_scale.tails import tail_factor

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
        spread *= good_spread(cls(centre, spread).standardise(y), weight, binning, columns)
        if not loss.convex:  # a convex loss never lets go of a tail, so it is spared the search
            spread *= tail_factor(cls(centre, spread).standardise(y), weight, binning, columns)
        return cls(centre, spread)

    def standardise(self, y: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((y - self.centre) / self.spread, -MAX_ROBUST_REACH, MAX_ROBUST_REACH)

    def restore(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores
