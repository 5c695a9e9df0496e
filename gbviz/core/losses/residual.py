"""Losses that depend only on the residual r = target − score.

The link standardises the target, so r and δ are in units of its spread here.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.links import Link, Scale
from gbviz.core.losses import leaf_search
from gbviz.core.losses.base import Loss
from gbviz.core.robust_scale import robust_spread


@dataclass(frozen=True)
class ResidualLoss(Loss):
    """Its curvature may vanish, so a tree is grown on the pulls and each leaf is then solved."""

    delta: float = 1.0
    auto: bool = True  # whether δ follows the residuals from round to round

    newton, solves_leaves = False, True
    robust = True
    convex = True
    kinked = False  # whether the pull jumps at r = 0
    # Automatic δ = tuning × the residuals' spread. The tuning constants keep 95% of least
    # squares' efficiency on Gaussian noise. The spread is held above the floor, because it
    # shrinks to nothing as the trees fit the noise, and below the ceiling, because bad labels
    # inflate it.
    tuning, floor, ceiling = 1.345, 0.05, 0.4
    stiffness_code = ""  # in NumPy, for people who train with XGBoost alone

    @abstractmethod
    def value_at(self, r: Floats) -> Floats: ...

    @abstractmethod
    def pull_at(self, r: Floats) -> Floats: ...

    @abstractmethod
    def curvature_at(self, r: Floats) -> Floats: ...

    def stiffness_at(self, r: Floats) -> Floats:
        """L′(r) / r, the weight of reweighted least squares, which is never negative."""
        if self.kinked:
            # Rounded off within δ/2. Both sides' slopes count, or the rows on the gentle side of
            # a quantile would let a step shoot past it.
            size = np.maximum(np.abs(r), self.delta / 2)
            jump: Floats = self.pull_at(size) - self.pull_at(-size)
            return jump / size / 2
        away = np.copysign(np.maximum(np.abs(r), 1e-6 * min(self.delta, 1.0)), r)
        return self.pull_at(away) / away

    def best_steps(self, r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        """For each of `size` leaves, the v that minimises Σ L(r − v)."""
        return leaf_search.best_steps(self, r, weight, leaves, size)

    def value(self, target: Floats, score: Floats) -> Floats:
        return self.value_at(target - score)

    def pull(self, target: Floats, score: Floats) -> Floats:
        return self.pull_at(target - score)

    def curvature(self, target: Floats, score: Floats) -> Floats:
        return self.curvature_at(target - score)

    def stiffness(self, target: Floats, score: Floats) -> Floats:
        return self.stiffness_at(target - score)

    def leaf_values(
        self, grown: Floats, target: Floats, score: Floats, weight: Floats, leaves: Ints
    ) -> Floats:
        r = target - score
        steps = self.best_steps(r, weight, leaves, len(grown))
        return leaf_search.restrained(self, steps, r, weight, leaves) if self.robust else steps

    def best_constant(self, target: Floats, weight: Floats) -> float:
        if not self.convex:
            # It may have several minima, some among the outliers. The median, which is 0, is safe.
            return 0.0
        loss, one_leaf = self.adapted(target, np.zeros(1), weight), np.zeros(len(target), np.uint32)
        return float(loss.best_steps(target, weight, one_leaf, 1)[0])

    def fit_link(self, y: Floats, weight: Floats, binned: Binned) -> Link:
        rough = Scale.fit(y, weight)
        if not self.robust:
            return rough.within_reach(y)
        # A convex loss never lets go of a tail, so it is spared the search for one.
        spread = robust_spread(y - rough.centre, rough.spread, weight, binned, not self.convex)
        return Scale(rough.centre, spread)

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        if not self.auto:
            return self
        spread = weights.spread(target - score, weight) if self.floor < self.ceiling else self.floor
        delta = self.tuning * min(max(spread, self.floor), self.ceiling)
        return self if delta == self.delta else replace(self, delta=delta)

    def heeded(self, target: Floats, score: Floats, weight: Floats) -> Floats:
        """Rows too far away to pull get 0, or one bad label among them could have its own leaf."""
        if self.convex or not (far := np.abs(r := target - score) >= self.delta).any():
            return weight
        far[far] = self.pull_at(r[far]) == 0
        return weights.only(weight, ~far)
