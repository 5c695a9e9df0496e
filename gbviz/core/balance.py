"""Keeps the predicted total right on new rows, under the log link. The method is gbviz's own.

Trees fit a skewed target's largest labels, and lower the other predictions to make up for them.
The training total then looks right, but new rows get only the lowered predictions. So each row's
score is also followed as if the row had been left out of its leaves, and each tree is shifted until
those predictions add up to the labels.
"""

import math

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.links import bounded_exp

# A fit with a label that has more than this share of the total is not balanced. One label cannot
# tell how often its like will come, and to spread it over all rows would swamp their predictions.
LARGEST_SHARE = 0.25


class Balance:
    """Follows one fit, and gives the shift of each of its trees in turn."""

    def __init__(self, target: Floats, weight: Floats, start: Floats, learning_rate: float) -> None:
        self._weight, self._rate = weights.counts(weight, len(target)), learning_rate
        self._total = float(self._weight @ target)
        self._has_giant = target.max() > LARGEST_SHARE * self._total
        self._left_out_scores = start.copy()

    def shift(self, left_out_steps: Floats) -> float:
        """Returns what to add to every leaf, given the step of each row's leaf without that row."""
        if self._has_giant:
            return 0.0
        self._left_out_scores += self._rate * left_out_steps
        left_out_total = self._weight @ bounded_exp(self._left_out_scores)
        # Never downwards: in a fit of tiny leaves, a few left-out predictions can be far too high.
        shortfall = max(0.0, math.log(self._total / left_out_total))
        self._left_out_scores += shortfall
        return shortfall / self._rate
