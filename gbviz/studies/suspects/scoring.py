"""How far a value lies from the expected one, on the scale where the table's errors live."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Mask
from gbviz.core import weights

THRESHOLD = 4.0  # the score above which a row is suspect; 1 Gaussian error in 16,000 is larger
STRONG_EVIDENCE = 3.0  # as a log likelihood ratio: twenty to one
LEAST_FACTOR = 1.5  # a whole batch that is off by less may only have drifted
LEAST_RATIO = 0.05  # to the expected amount; a zero, or a value below it, counts as this
# A tail is taken to end at the threshold if its shoulder, a quantile, is a Gaussian's. A wider
# shoulder also falls off more slowly, so the end moves out more than in proportion.
SHOULDER, GAUSSIAN_SHOULDER, GROWTH = 0.9, 1.645, 1.25
RARE_CHANCE = 0.02  # the chance of a zero, or of anything else, below which it can be suspect
LEAST_SCALE_SHARE = 0.02  # of the target's scale; smaller errors are the trees' own steps
LEAST_STEP_SHARE = 0.4  # of the step between a rating's values, so one step scores 2.5 at most
COMMON_VALUE = 5  # rows; measured amounts seldom tie so often, but ratings and counts do
TAIL_STEP = 1.05  # the factor by which the end of a tail is moved out at a time


@dataclass(frozen=True, eq=False)
class Expectation:
    """Each row's expected amount, and how far honest labels stray from it."""

    value: Floats
    deviation: Floats  # the standard deviation of errors near each row
    least: float  # the smallest amount above 0, or 0 if the target has both signs
    step: float  # between the values of a count or a rating, or 0

    def misses(self, observed: Floats) -> Floats:
        """Each observed value less the expected one, in standard deviations.

        An amount cannot fall below zero, so a tenth of it is only a small difference. A shortfall
        is therefore stretched by the root of the ratio, which leaves a slight one as it is.
        """
        miss = observed - self.value
        if self.least:
            ratio = (observed + self.step) / (np.maximum(self.value, self.least) + self.step)
            miss = np.where(miss < 0, miss / np.sqrt(ratio.clip(LEAST_RATIO, 1)), miss)
        return np.asarray(miss / self.deviation)

    def scores(self, observed: Floats, ordinary: Mask) -> Floats:
        """Each row's score: its miss's size, shrunk if the `ordinary` rows have a long tail."""
        misses = self.misses(observed)
        tail_end = max(_tail_end(side[side > 0]) for side in (misses[ordinary], -misses[ordinary]))
        return np.asarray(np.abs(misses) * THRESHOLD / tail_end)


def _tail_end(misses: Floats) -> float:
    """The size at which the honest tail of these misses ends, and stops thinning out.

    Bad labels lie beyond a gap, or make the count of rows rise again, so they have no say.
    """
    tail_end, misses = THRESHOLD, np.sort(misses)
    while True:
        half, within, double = misses.searchsorted([tail_end / 2, tail_end, 2 * tail_end])
        rises = (double - within) - (within - half) > 2 * np.sqrt(double - half)  # beyond chance
        shoulder = misses[int(SHOULDER * within)] if within else 0
        if rises or THRESHOLD * (shoulder / GAUSSIAN_SHOULDER) ** GROWTH <= tail_end:
            return tail_end
        tail_end *= TAIL_STEP


def with_zeros(scores: Floats, y: Floats, expectation: Expectation, chance: Floats) -> Floats:
    """The rows' scores for a target in which zeros are ordinary, each with this `chance`.

    A row then has two ways to be wrong.
    Its amount may be off. Or it is 0, or is not, against the odds and by a long way.
    """
    observed_chance = np.where(y == 0, chance, 1 - chance).clip(RARE_CHANCE**2, 1)
    odds = THRESHOLD * np.sqrt(RARE_CHANCE / observed_chance)
    from_zero = np.minimum(odds, np.abs(y) / expectation.deviation)
    return np.asarray(np.where(y == 0, np.minimum(odds, scores), np.maximum(from_zero, scores)))


def step_of(y: Floats) -> float:
    """The gap between the values of a count or a rating, or 0 for a continuous target."""
    values, counts = np.unique(y, return_counts=True)
    is_common = counts >= COMMON_VALUE
    is_stepped = is_common.sum() > 1 and counts[is_common].sum() > len(y) / 2
    return float(np.diff(values[is_common]).min()) if is_stepped else 0.0


def resolution(y: Floats, step: float) -> float:
    """The least standard deviation of errors, for where many residuals are next to nothing."""
    scale = weights.untied_scale(y - np.median(y), weights.UNWEIGHTED)
    # A rating or a count is often off by one step, and that must not look suspect.
    return max(LEAST_SCALE_SHARE * (scale or float(np.abs(y).max())), LEAST_STEP_SHARE * step)
