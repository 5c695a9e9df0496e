"""How far labels lie from their predictions, from the quantiles of the held-out errors."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights

TAIL = 0.05  # of the labels, on each side of the range


@dataclass(frozen=True)
class Range:
    """What to add to a prediction, or multiply it by, to hold nine labels in ten."""

    low: float
    high: float
    is_ratio: bool = False
    floor: float = -np.inf  # below which the target never falls

    def around(self, predicted: Floats) -> Floats:
        """The low and the high end for each prediction, as an array [row, (low, high)]."""
        combine = np.multiply if self.is_ratio else np.add
        return np.asarray(combine.outer(predicted, [self.low, self.high]).clip(self.floor))


def range_of(y: Floats, predicted: Floats, weight: Floats) -> Range:
    """The range that holds nine labels in ten, from differences or ratios, whichever is better."""
    floor = 0.0 if y.min() >= 0 else -np.inf

    def of_errors(errors: Floats, is_ratio: bool) -> Range:
        """The range between the lower and upper quantiles of these differences or ratios."""
        # A new row is one more, which may fall beyond all of these.
        tail = max(TAIL - (1 - 2 * TAIL) / (2 * len(y)), 0)
        low = weights.quantile(errors, weight, tail)
        # Where labels tie at the bottom, as zeros do, fewer lie below, so more may lie above.
        high = weights.quantile(
            errors, weight, min(1 - 2 * tail + weights.share(errors < low, weight), 1)
        )
        return Range(low, high, is_ratio, floor)

    def interval_score(candidate: Range) -> float:
        """The mean width, plus a penalty for the labels outside (Gneiting and Raftery, 2007)."""
        low, high = candidate.around(predicted).T
        return weights.mean(high - low + np.abs(y - y.clip(low, high)) / TAIL, weight)

    ranges = [of_errors(y - predicted, False)]
    if floor == 0 and predicted.min() > 0:
        ranges.append(of_errors(y / predicted, True))
    return min(ranges, key=interval_score)
