"""Keeps the predicted total right on new rows, under the log link. The method is gbviz's own.

Trees fit a skewed target's largest labels, and lower the other predictions to make up for them.
The training total then looks right, but new rows get only the lowered predictions. So each row's
score is also followed as if the row had been left out of its leaves, and each tree is shifted until
those predictions add up to the labels.
"""

import math

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import bounded_exp

# A fit with a label that has more than this share of the total is not balanced. One label cannot
# tell how often its like will come, and to spread it over all rows would swamp their predictions.
LARGEST_SHARE = 0.25
ALONE = 1e-9  # of a leaf's H: with no more than this left, the leaf had only the one row


class Balance:
    """Follows one fit, and gives the leaf values of each of its trees in turn."""

    def __init__(
        self,
        target: Floats,
        weight: Floats,
        start: Floats,
        learning_rate: float,
        longest_step: float,
    ) -> None:
        self._weight, self._rate = weights.counts(weight, len(target)), learning_rate
        self._longest_step = longest_step
        self._total = float(self._weight @ target)
        self._has_giant = target.max() > LARGEST_SHARE * self._total
        self._scores, self._left_out_scores = start.copy(), start.copy()

    def leaf_values(
        self,
        negative_gradient: Floats,
        hessian: Floats,
        weight: Floats,
        leaves: Ints,
        size: int,
        penalty: float,
    ) -> Floats:
        """For each of `size` leaves, Newton's step plus a shift that is the same for all."""
        weight = weights.counts(weight, len(leaves))
        G, H = (
            np.bincount(leaves, weight * term, size).astype(float)
            for term in (negative_gradient, hessian)
        )
        values = self._step(G, H, penalty, H > 0)
        if self._has_giant:
            return values
        one_row = np.minimum(weight, 1)
        G_others, H_others = G[leaves] - one_row * negative_gradient, H[leaves] - one_row * hessian
        has_others = H_others > ALONE * H[leaves]
        self._left_out_scores += self._rate * self._step(G_others, H_others, penalty, has_others)
        self._scores += self._rate * values[leaves]

        # The training rows' own total must not fall short either.
        both = self._left_out_scores, self._scores
        shortfall = math.log(self._total / min(self._weight @ bounded_exp(each) for each in both))
        for scores in both:
            scores += shortfall
        return values + shortfall / self._rate

    def _step(self, G: Floats, H: Floats, penalty: float, has_rows: Mask) -> Floats:
        """Returns each leaf's Newton step G / (H + λ), within the longest that the loss allows."""
        step = np.divide(G, H + penalty, out=np.zeros(len(G)), where=has_rows)
        return np.clip(step, -self._longest_step, self._longest_step)
