"""The model of round 0: a constant, or a straight line."""

from dataclasses import dataclass, field

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Loss

REWEIGHTINGS = 50


@dataclass(frozen=True, eq=False)
class Start:
    """The model of round 0: intercept + Σ slope · (feature − mean). A gap adds nothing."""

    intercept: float | Floats  # for many classes, a column with one for each
    features: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    means: Floats = field(default_factory=lambda: np.empty(0))
    slopes: Floats = field(default_factory=lambda: np.empty(0))  # [feature], or [feature, class]

    def scores(self, X: Floats) -> Floats:
        """Returns each row's score at round 0."""
        if not len(self.features):  # a constant needs no memory for each row
            return np.broadcast_to(self.intercept, (*np.shape(self.intercept)[:-1], len(X)))
        return self.intercept + (_centred(X[:, self.features], self.means) @ self.slopes).T


def linear_start(X: Floats, numeric: Mask, target: Floats, weight: Floats, loss: Loss) -> Start:
    """Fits the line with the least loss to the numeric features, by reweighted least squares."""
    counts = weights.counts(weight, len(X))
    features = np.flatnonzero(numeric & np.isfinite(X).any(axis=0))
    means = np.array([_mean_of_known(X[:, feature].astype(float), counts) for feature in features])
    centred = _centred(X[:, features], means)
    sizes = np.abs(centred).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    design = np.column_stack([np.ones(len(X)), centred / sizes])

    line = np.zeros((*target.shape[:-1], design.shape[1]))
    line[..., :1] = loss.best_constant(target, weight)
    for _ in range(1 if loss.hessian_is_one else REWEIGHTINGS):
        scores = (design @ line.T).T
        loss = loss.adapted(target, scores, weight)
        descent, hessian = (counts * each for each in loss.newton_terms(target, scores))
        for k in np.ndindex(target.shape[:-1]):
            gram = design.T @ (design * hessian[k][:, None])
            step = np.linalg.lstsq(gram, design.T @ descent[k], rcond=1e-12)[0]
            step /= target.ndim  # many classes all move at once, so each goes half way
            line[k] += step / max(1.0, np.abs(design @ step).max() / loss.longest_step)
    intercept = line[:, :1] if line.ndim == 2 else float(line[0])
    return Start(intercept, features, means, (line[..., 1:] / sizes).T)


def _mean_of_known(column: Floats, counts: Floats) -> float:
    """Returns the weighted mean of a column's finite values."""
    known = np.isfinite(column)
    values = column[known]
    # Rounding must not move a constant column's mean off its value, or it would get a slope.
    return float(np.clip(np.average(values, weights=counts[known]), values.min(), values.max()))


def _centred(X: Floats, means: Floats) -> Floats:
    """Returns the features less their means, with 0 where one is missing."""
    return np.where(np.isfinite(X), X - means, 0.0)
