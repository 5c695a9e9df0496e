"""The errors by which held-out predictions are scored. Less is better in all of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from gbviz.arrays import Floats, Ints, Mask

LEAST_PROBABILITY = 1e-15  # so that one certain and wrong prediction leaves the log-loss finite


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """Scores predictions for some rows of one table, whose labels and weights it holds.

    Predictions are laid out as a model gives them, after any leading axis for the rounds.
    """

    y: Floats
    weight: Floats  # one for each row; a row that weighs 0 does not count
    class_count: int = 0

    name: ClassVar[str]

    @abstractmethod
    def losses(self, y: Floats, predicted: Floats) -> Floats:
        """Each row's part in the error."""

    def from_mean(self, mean_loss: Floats) -> Floats:
        """The metric's value, given the mean of the rows' losses."""
        return mean_loss

    def total(self, rows: Ints, predicted: Floats) -> Floats:
        """The weighted sum of the rows' losses. Totals of several folds can be added."""
        return np.asarray((self.losses(self.y[rows], predicted) * self.weight[rows]).sum(axis=-1))

    def __call__(self, rows: Ints, predicted: Floats) -> float:
        """The metric's value for predictions of these rows."""
        return float(self.from_mean(self.total(rows, predicted) / (self.weight[rows].sum() or 1)))

    def among(self, rows: Mask) -> Self:
        """The same metric, in which only these rows count."""
        return replace(self, weight=self.weight * rows)


class MeanAbsoluteError(Metric):
    name = "MAE"

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return np.abs(y - predicted)


class RootMeanSquaredError(Metric):
    name = "RMSE"

    @cached_property
    def _unit(self) -> float:
        """Misses are divided by this, or their squares could overflow."""
        return float(np.ptp(self.y)) or 1.0

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return np.square((y - predicted) / self._unit)

    def from_mean(self, mean_loss: Floats) -> Floats:
        return self._unit * np.sqrt(mean_loss)


class MeanLogLoss(Metric):
    """The mean of −log(the probability given to each row's label)."""

    name = "log-loss"

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        if self.class_count == 2:
            p_label = np.where(y == 1, predicted, 1 - predicted)
        else:
            p_label = predicted[..., y.astype(int), np.arange(len(y))]
        return np.asarray(-np.log(np.maximum(p_label, LEAST_PROBABILITY)))


class ErrorRate(Metric):
    """The share of the rows whose likeliest class is not their label."""

    name = "error rate"

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        likeliest = predicted > 0.5 if self.class_count == 2 else predicted.argmax(axis=-2)
        return np.not_equal(likeliest, y).astype(float)
