"""The losses, as functions of the residual r = target − score.

Both engines see a standardised target, so r and δ are in units of the target's spread here.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.kernels.leaves import newton_step

MAX_NEWTON_STEPS = 200
# The search ends on a move this small, in δ. Newton's next would be about its square, but at a
# kink there is only bisection.
SMOOTH_TOLERANCE, KINK_TOLERANCE = 1e-3, 1e-6
GROSS = 10  # how far off a gross outlier is, in δ
# A leaf leaves its nearest minimum only for one that bad labels would make less often than this.
FLUKE = 2e-3
LEAST_BAD_SHARE = 0.02  # so that one row alone is never enough
# For XGBoost, of an average row's. Without it a far group weighs too little ever to get a leaf.
LEAST_STIFFNESS = 0.25


@dataclass(frozen=True)
class Loss(ABC):
    delta: float = 1.0
    auto: bool = True  # whether δ follows the residuals from round to round

    # Not annotated, which would make them fields: only a typed formula sets them for itself.
    name = ""
    uses_delta = True
    robust = True
    convex = True
    kinked = False  # whether the pull jumps at r = 0
    degree = 2.0  # scaling r and δ by c scales the loss by c ** degree
    # Automatic δ = tuning × the residuals' spread. The tuning constants keep 95% of least
    # squares' efficiency on Gaussian noise. The spread is held above the floor, because it
    # shrinks to nothing as the trees fit the noise, and below the ceiling, because bad labels
    # inflate it.
    tuning = 1.345
    floor = 0.05
    ceiling = 0.4

    @abstractmethod
    def value(self, r: Floats) -> Floats:
        """L(r)."""

    @abstractmethod
    def pull(self, r: Floats) -> Floats:
        """L′(r): the negative gradient with respect to the score, or pseudo-residual."""

    @abstractmethod
    def curvature(self, r: Floats) -> Floats:
        """L″(r)."""

    def stiffness(self, r: Floats) -> Floats:
        """L′(r) / r, the weight of reweighted least squares.

        A safe stand-in for the curvature, which vanishes or turns negative far from the fit.
        """
        if self.kinked:
            # Rounded off within δ/2. Both sides' slopes count, or the rows on the gentle side of
            # a quantile would let a step shoot past it.
            size = np.maximum(np.abs(r), self.delta / 2)
            jump: Floats = self.pull(size) - self.pull(-size)
            return jump / size / 2
        away = np.copysign(np.maximum(np.abs(r), 1e-6 * min(self.delta, 1.0)), r)
        return self.pull(away) / away

    def adapted(self, residual: Floats, weight: Floats) -> Self:
        """This loss, with the δ to use on these residuals."""
        if not self.auto:
            return self
        spread = weights.spread(residual, weight) if self.floor < self.ceiling else self.floor
        delta = self.tuning * min(max(spread, self.floor), self.ceiling)
        return self if delta == self.delta else replace(self, delta=delta)

    def heeded(self, residual: Floats, pull: Floats, weight: Floats) -> Floats:
        """The rows' weights, with 0 for each row that is too far away to pull.

        Were those counted, one bad label among them could have a leaf to itself.
        """
        if self.convex or not (far := np.abs(residual) >= self.delta).any():
            return weight
        return weights.only(weight, ~far | (pull != 0))

    def best_steps(self, residual: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        """For each leaf, the v that minimises Σ L(r − v)."""
        nearest = self._descend(residual, weight, leaves, size)
        if self.convex or not self.auto:  # a δ that the user chose is a firm cut-off
            return nearest
        return self._escape(nearest, residual, weight, leaves)

    def _descend(self, residual: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        """For each leaf, the minimum that lies downhill from v = 0."""
        # Long steps could leap past every row, to where a bounded loss is flat.
        reach, growth = (2 * self.delta, 2.0) if self.convex else (self.delta / 2, 1.0)
        search = np.empty((4, size))
        search.T[:] = 0.0, -np.inf, np.inf, reach
        steps: Floats = search[0]
        left = residual
        tolerance = (KINK_TOLERANCE if self.kinked else SMOOTH_TOLERANCE) * min(self.delta, 1.0)
        for _ in range(MAX_NEWTON_STEPS):
            move = newton_step(
                self.pull(left), self.curvature(left), weight, leaves, search, growth
            )
            if move <= tolerance:
                break
            left = residual - steps.take(leaves)
        return steps

    def _escape(self, nearest: Floats, residual: Floats, weight: Floats, leaves: Ints) -> Floats:
        """Swaps a leaf's nearest minimum for the one at its median, if that is clearly lower.

        Otherwise a few bad labels could hold a leaf back from the real tail that fills it.
        """
        size, counts = len(nearest), weight if len(weight) else np.ones_like(residual)
        gross_loss = self.value(np.array([-GROSS, GROSS]) * self.delta).max()

        def rows_missed(steps: Floats) -> Floats:
            missed = self.value(residual - steps.take(leaves)) / gross_loss
            return np.bincount(leaves, counts * missed, size).astype(float)

        missed = rows_missed(nearest)
        is_stuck = missed > np.bincount(leaves, counts, size) / 2
        if not is_stuck.any():
            return nearest
        far = weights.quantiles(residual, weight, leaves, size, 0.5)
        far += self._descend(residual - far.take(leaves), weight, leaves, size)
        # The rows that it wins may all be bad, each as often as rows lie beyond δ on that side.
        above = weights.mean((residual > self.delta).astype(float), weight)
        below = weights.mean((residual < -self.delta).astype(float), weight)
        bad_share = np.maximum(np.where(far > nearest, above, below), LEAST_BAD_SHARE)
        chance = bad_share ** np.maximum(missed - rows_missed(far), 0)
        return np.where(is_stuck & (chance < FLUKE), far, nearest)


@dataclass(frozen=True)
class SquaredError(Loss):
    """r² / 2. It predicts the mean."""

    auto: bool = False
    name = "squared_error"
    uses_delta = False
    robust = False

    def value(self, r: Floats) -> Floats:
        return r * r / 2

    def pull(self, r: Floats) -> Floats:
        return r

    def curvature(self, r: Floats) -> Floats:
        return np.ones_like(r)

    def best_steps(self, residual: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        weight = weight if len(weight) else np.ones_like(residual)
        totals, counts = (np.bincount(leaves, of, size) for of in (weight * residual, weight))
        return np.divide(totals, counts, out=np.zeros(size), where=counts > 0)


@dataclass(frozen=True)
class Quantile(Loss):
    """max(q·r, (q − 1)·r), the pinball loss. It predicts the quantile q."""

    level: float = 0.5
    name = "quantile"
    uses_delta = False
    kinked = True
    degree = 1
    floor = 0.15  # δ only rounds off the kink in `stiffness`, and a small one makes steps short

    def value(self, r: Floats) -> Floats:
        return r * self.pull(r)

    def pull(self, r: Floats) -> Floats:
        return self.level * (r > 0) + (self.level - 1) * (r < 0)

    def curvature(self, r: Floats) -> Floats:
        return np.zeros_like(r)

    def best_steps(self, residual: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        return weights.quantiles(residual, weight, leaves, size, self.level)


@dataclass(frozen=True)
class AbsoluteError(Quantile):
    """|r|. It predicts the median."""

    name = "absolute_error"

    def pull(self, r: Floats) -> Floats:
        return np.sign(r)


class Huber(Loss):
    """r² / 2 within ±δ, and δ·(|r| − δ/2) beyond (Huber, 1964)."""

    name = "huber"

    def value(self, r: Floats) -> Floats:
        inner = self.pull(r)
        return inner * (r - inner / 2)

    def pull(self, r: Floats) -> Floats:
        return np.minimum(np.maximum(r, -self.delta), self.delta)

    def curvature(self, r: Floats) -> Floats:
        return (np.abs(r) <= self.delta).astype(float)


class PseudoHuber(Loss):
    """δ²·(√(1 + (r/δ)²) − 1), a smooth Huber."""

    name = "pseudo_huber"

    def value(self, r: Floats) -> Floats:
        return r * (r / (self._root(r) + 1))  # the same, without cancellation near zero

    def pull(self, r: Floats) -> Floats:
        return r / self._root(r)

    def curvature(self, r: Floats) -> Floats:
        inverse = 1 / self._root(r)
        return inverse * inverse * inverse

    def _root(self, r: Floats) -> Floats:
        root: Floats = np.sqrt(1 + np.square(r / self.delta))
        return root


class Tukey(Loss):
    """δ²/6 · (1 − (1 − (r/δ)²)³) within ±δ, and flat beyond: Tukey's biweight."""

    name = "tukey"
    convex = False
    tuning = 4.685
    # A row beyond δ is ignored for good. So δ stays wide enough for any good label, whether the
    # trees have learned it yet or not.
    floor = ceiling = 1.0

    def value(self, r: Floats) -> Floats:
        inner: Floats = np.minimum(np.abs(r), self.delta)
        room = self._room(r)
        return inner * inner * (1 + room + room * room) / 6

    def pull(self, r: Floats) -> Floats:
        room = self._room(r)
        return r * room * room

    def curvature(self, r: Floats) -> Floats:
        room = self._room(r)
        return room * (5 * room - 4)

    def _room(self, r: Floats) -> Floats:
        room: Floats = np.maximum(1 - np.square(r / self.delta), 0)
        return room


LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (SquaredError, AbsoluteError, Huber, PseudoHuber, Tukey, Quantile)
}
