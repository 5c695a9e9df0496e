"""The model of round 0: a constant, or a straight line."""

from dataclasses import dataclass, field

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.losses import Loss

REWEIGHTINGS = 50


@dataclass(frozen=True, eq=False)
class Start:
    """intercept + Σ slope · (feature − mean). A missing feature adds nothing."""

    intercept: float
    features: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    means: Floats = field(default_factory=lambda: np.empty(0))
    slopes: Floats = field(default_factory=lambda: np.empty(0))

    def scores(self, X: Floats) -> Floats:
        if not len(self.features):
            return np.full(len(X), self.intercept)
        return self.intercept + _centred(X[:, self.features], self.means) @ self.slopes


def constant_start(target: Floats, weight: Floats, loss: Loss) -> Start:
    """The constant with the least loss."""
    if not loss.convex:
        # It may have several minima, some among the outliers. The median, which is 0, is safe.
        return Start(0.0)
    one_leaf = np.zeros(len(target), np.uint32)
    return Start(float(loss.adapted(target, weight).best_steps(target, weight, one_leaf, 1)[0]))


def linear_start(X: Floats, numeric: Mask, target: Floats, weight: Floats, loss: Loss) -> Start:
    """The line through the numeric features with the least loss, by reweighted least squares."""
    counts = weight if len(weight) else np.ones(len(target))
    features = np.flatnonzero(numeric & np.isfinite(X).any(axis=0))
    means = np.array([_mean_of_known(X[:, feature].astype(float), counts) for feature in features])
    centred = _centred(X[:, features], means)
    sizes = np.abs(centred).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    design = np.column_stack([np.ones(len(X)), centred / sizes])

    line = np.zeros(design.shape[1])
    line[0] = constant_start(target, weight, loss).intercept
    for _ in range(REWEIGHTINGS if loss.robust else 1):
        residual = target - design @ line
        loss = loss.adapted(residual, weight)
        bend = design.T @ (design * (counts * loss.stiffness(residual))[:, None])
        line += np.linalg.lstsq(bend, design.T @ (counts * loss.pull(residual)), rcond=1e-12)[0]
    return Start(float(line[0]), features, means, line[1:] / sizes)


def _mean_of_known(column: Floats, counts: Floats) -> float:
    known = np.isfinite(column)
    values = column[known]
    # Rounding must not move a constant column's mean off its value, or it would get a slope.
    return float(np.clip(np.average(values, weights=counts[known]), values.min(), values.max()))


def _centred(X: Floats, means: Floats) -> Floats:
    return np.where(np.isfinite(X), X - means, 0.0)
