"""Losses that depend only on the residual r = target − score.

The link divides the target by a robust standard deviation, so r and δ are in units of that scale.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.losses.base import Loss
from gbviz.core.losses.line_search import find_minima

# The commoner outliers are, the larger the leaves that they fill by chance, and the further they
# drag a fit. So with their share, the automatic λ rises and the automatic δ's ceiling falls. These
# two rules are gbviz's own.
OUTLYING = 2.5  # scales from the fit, and beyond δ
PENALTY_PER_SHARE, NARROWING_PER_SHARE = 8, 15
FULL_PENALTY_ROWS = 50  # a smaller table gets less, or λ would outweigh its leaves


@dataclass(frozen=True)
class ResidualLoss(Loss):
    """A subclass gives L, L′ and L″ as functions of r."""

    delta: float = 1.0
    auto: bool = True  # whether δ follows the residuals from round to round
    penalty: float = 0.0

    robust = True
    convex = True
    kinked = False  # whether the derivative jumps at r = 0
    # Automatic δ = tuning × the residuals' scale. The tuning constants keep 95% of least
    # squares' efficiency on Gaussian noise. The scale is held above the floor, because it
    # shrinks to nothing as the trees fit the noise, and below the ceiling, because bad labels
    # inflate it.
    tuning, floor, ceiling = 1.345, 0.05, 0.4

    @abstractmethod
    def value_at(self, r: Floats) -> Floats:
        """L(r)."""

    @abstractmethod
    def derivative_at(self, r: Floats) -> Floats:
        """L′(r), which is the negative gradient with respect to the score."""

    @abstractmethod
    def hessian_at(self, r: Floats) -> Floats:
        """L″(r)."""

    def step_hessian_at(self, r: Floats) -> Floats:
        """L′(r) / r, the weight of iteratively reweighted least squares.

        It stands in for L″, which for a robust loss is 0 or negative far from the fit.
        """
        if self.kinked:
            # Rounded off within δ. Both sides' slopes count, or the rows on the gentle side of
            # a quantile would let a step shoot past it.
            size = np.maximum(np.abs(r), self.delta)
            jump: Floats = self.derivative_at(size) - self.derivative_at(-size)
            return jump / size / 2
        away = np.copysign(np.maximum(np.abs(r), 1e-6 * min(self.delta, 1.0)), r)
        return self.derivative_at(away) / away

    @cached_property
    def hessian_near_fit(self) -> float:
        """The step Hessian of a row that is fitted well, which is the unit of λ."""
        near = self.step_hessian_at(np.array([-1.0, 0.0, 1.0]) * self.delta)
        return float(near.max()) or 1.0

    def minima_at(self, r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        """For each of `size` leaves, the v that minimises Σ L(r − v) over its rows."""
        return find_minima(
            self.derivative_at, self.hessian_at, r, weight, leaves, size,
            delta=self.delta, convex=self.convex,
        )  # fmt: skip

    def value(self, target: Floats, score: Floats) -> Floats:
        return self.value_at(target - score)

    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        return self.derivative_at(target - score)

    def hessian(self, target: Floats, score: Floats) -> Floats:
        return self.hessian_at(target - score)

    def step_hessian(self, target: Floats, score: Floats) -> Floats:
        return self.step_hessian_at(target - score)

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Both are divided by `hessian_near_fit`, so that λ counts rows under every loss."""
        r, unit = target - score, self.hessian_near_fit
        derivative, hessian = self.derivative_at(r), self.step_hessian_at(r)
        return (derivative, hessian) if unit == 1 else (derivative / unit, hessian / unit)

    def leaf_minima(
        self, target: Floats, score: Floats, weight: Floats, leaves: Ints, size: int
    ) -> Floats:
        return self.minima_at(target - score, weight, leaves, size)

    def best_constant(self, target: Floats, weight: Floats) -> float:
        if not self.convex:
            # It may have several minima, some among the outliers. The median, which is 0, is safe.
            return 0.0
        loss, one_leaf = self.adapted(target, np.zeros(1), weight), np.zeros(len(target), np.uint32)
        return float(loss.minima_at(target, weight, one_leaf, 1)[0])

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        if not (self.auto or self.robust):
            return self
        distance, delta, outlying = np.abs(target - score), self.delta, 0.0
        if self.robust:
            outlying = weights.share(distance > max(OUTLYING, delta), weight)
        if self.auto:
            ceiling = self.ceiling / (1 + NARROWING_PER_SHARE * outlying)
            scale = weights.robust_scale(distance, weight) if self.floor < ceiling else self.floor
            delta = self.tuning * max(min(scale, ceiling), self.floor)
        size = min(1.0, weights.total(weight, len(distance)) / FULL_PENALTY_ROWS)
        penalty = PENALTY_PER_SHARE * outlying * size
        if (delta, penalty) == (self.delta, self.penalty):
            return self
        return replace(self, delta=delta, penalty=penalty)
