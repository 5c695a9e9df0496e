"""What differs between a replay of amounts and a replay of classes. A `Replay` picks one, once.

`class_index` is the position of the class that is shown. Amounts ignore it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.links import of_each_class
from gbviz.data.dataset import Dataset
from gbviz.models.model import Model
from gbviz.studies.wording import class_names, factor, number

# Wild labels would flatten every curve, so an axis need hold only the labels between these.
TYPICAL_QUANTILES = (0.05, 0.95)


class ErrorMetric(NamedTuple):
    """The mean of a task's `error`, by which models with different losses are compared."""

    key: str  # in the names of the history's columns
    name: str
    short_name: str
    format: Callable[[float], str]


MAE = ErrorMetric("mae", "mean absolute error", "MAE", number)
ERROR_RATE = ErrorMetric("error_rate", "error rate", "error rate", "{:.1%}".format)


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """Presents a model's predictions of one kind of target, as arrays and in words."""

    data: Dataset
    model: Model

    error: ClassVar[ErrorMetric]

    @abstractmethod
    def predictions_by_row(self, predicted: Floats) -> Floats:
        """Returns a model's predictions as users get them, with the rows on the first axis."""

    @abstractmethod
    def labels_by_row(self, labels: Floats) -> Floats:
        """Returns labels in the shape of `predictions_by_row`, so that the two subtract."""

    @abstractmethod
    def with_residual_sums(self, history: pd.DataFrame, sums: Floats) -> pd.DataFrame:
        """Adds each round's sum of training residuals to the history, if it means anything."""

    @abstractmethod
    def running_totals(self, scores: Floats) -> Floats:
        """Returns raw scores as what the trees build up: predictions, or for classes scores."""

    @abstractmethod
    def subject(self, class_index: int) -> str:
        """Returns the name of what is predicted: the target, or one class."""

    @abstractmethod
    def prediction_name(self, class_index: int) -> str:
        """Returns the title of an axis of predictions."""

    @abstractmethod
    def typical_range(self) -> Floats:
        """Returns the lowest and the highest value that an axis of predictions should hold."""

    @abstractmethod
    def describe_row(self, label: float, start: float, end: float, at: int) -> str:
        """Says how the trees up to round `at` take a row's prediction from `start` to `end`."""

    @abstractmethod
    def describe_leaf_use(self, value: float, has_penalty: bool, class_index: int) -> str:
        """Says how a leaf's value changes the predictions of its rows."""


class AmountTarget(Target):
    error = MAE

    def predictions_by_row(self, predicted: Floats) -> Floats:
        """Returns the predictions unchanged, since they already have one value a row."""
        return predicted

    def labels_by_row(self, labels: Floats) -> Floats:
        """Returns the labels unchanged, since they already compare with predictions."""
        return labels

    def with_residual_sums(self, history: pd.DataFrame, sums: Floats) -> pd.DataFrame:
        """Returns the history with a column for the sum of the residuals at each round."""
        return history.assign(residual_sum=sums)

    def running_totals(self, scores: Floats) -> Floats:
        """The predictions that these scores give."""
        return self.model.link.prediction(scores)

    def subject(self, class_index: int) -> str:
        """The name of what is predicted: the target column."""
        return self.data.target_name

    def prediction_name(self, class_index: int) -> str:
        """The axis label for predictions: the target's name."""
        return self.data.target_name

    def typical_range(self) -> Floats:
        """A low and a high quantile of the labels that were not corrupted."""
        return np.quantile(self.data.target[~self.data.is_outlier], TYPICAL_QUANTILES)

    def describe_row(self, label: float, start: float, end: float, at: int) -> str:
        """Sentences on how the trees took one row's prediction from `start` to `end`."""
        if self.model.link.multiplies:
            change = f"multiply that by {factor(end / start)}"
        else:
            change = f"add {number(end - start)}"
        return (
            f"It starts at {number(start)}, and the trees up to round {at} {change}. That makes "
            f"{number(end)}, against the observed {number(label)}."
        )

    def describe_leaf_use(self, value: float, has_penalty: bool, class_index: int) -> str:
        """A sentence on how a leaf's value and the learning rate change a prediction."""
        rate = self.model.settings.learning_rate
        if not self.model.link.multiplies:
            return f"A row gets its leaf's value times the learning rate, {rate:g}."
        use = (
            f"The values are logarithms, so at the learning rate {rate:g} that leaf multiplies its "
            f"rows' predictions by exp({rate:g} × {number(value)}) = "
            f"{factor(np.exp(rate * value))}."
        )
        return f"{use} Here λ has been put into the units of H." if has_penalty else use


class ClassTarget(Target):
    error = ERROR_RATE

    def predictions_by_row(self, predicted: Floats) -> Floats:
        """The predicted probabilities as [row, class]."""
        return of_each_class(predicted).T

    def labels_by_row(self, labels: Floats) -> Floats:
        """The labels one-hot encoded, as [row, class]."""
        one_hot: Floats = np.eye(len(self.model.settings.task.classes))[labels.astype(int)]
        return one_hot

    def with_residual_sums(self, history: pd.DataFrame, sums: Floats) -> pd.DataFrame:
        """Returns the history unchanged: residual sums are not reported for classes."""
        return history

    def running_totals(self, scores: Floats) -> Floats:
        """The scores unchanged, since trees add to those and not to probabilities."""
        return scores

    def subject(self, class_index: int) -> str:
        """The name of the class at this index."""
        return class_names(self.data)[class_index]

    def prediction_name(self, class_index: int) -> str:
        """The axis label for the probability of one class."""
        return f"Probability of {self.subject(class_index)}"

    def typical_range(self) -> Floats:
        """The range of a probability: 0 to 1."""
        return np.array([0.0, 1.0])

    def describe_row(self, label: float, start: float, end: float, at: int) -> str:
        """Sentences on how the trees changed the probability of one row's own label."""
        return (
            f"Its label is {self.subject(int(label))}. That starts with a probability of "
            f"{start:.1%}, and the trees up to round {at} take it to {end:.1%}."
        )

    def describe_leaf_use(self, value: float, has_penalty: bool, class_index: int) -> str:
        """A sentence on how a leaf's value and the learning rate change a class's score."""
        settings = self.model.settings
        score = "log-odds" if len(settings.task.classes) == 2 else "score"
        return (
            f"Times the learning rate, {settings.learning_rate:g}, that is added to the {score} "
            f"of {self.subject(class_index)}."
        )


def target_for(data: Dataset, model: Model) -> Target:
    """Returns the `Target` for amounts or for classes, whichever the model predicts."""
    kind = ClassTarget if model.settings.task.classes else AmountTarget
    return kind(data, model)
