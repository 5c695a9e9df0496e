"""Links: from a label to the target that a loss sees, and from a score back to a prediction.

A link is fitted to the labels, so that their units change nothing.
With a score for each class, targets, scores and predictions are arrays [class, row].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.errors import InputError

MAX_REACH = 1e30  # scales; to a robust loss all labels so far out are alike, and none overflows
MAX_SQUARED_REACH = 1e9  # scales from the centre; XGBoost squares that in float32
# A log link divides by the mean, but by at most so many times the median label above 0. A giant
# label would otherwise leave the other rows' Hessians too small for XGBoost to split them.
MAX_MEAN_RATIO = 5
MAX_LOG_REACH = 100.0  # e ** 100 times the mean, or that much less, is neither infinite nor 0


class Link(ABC):
    """Maps labels to the target that a loss sees, and scores back to predictions."""

    scale = 1.0  # a step of 1 in the score, in the units in which steps are shown
    multiplies = False  # whether adding to the score multiplies the prediction

    @property
    def unit(self) -> float:
        """What the labels were divided by."""
        return self.scale

    @classmethod
    def fit(cls, y: Floats, weight: Floats) -> Self:
        """Returns the link that suits these labels."""
        return cls()

    @abstractmethod
    def target(self, y: Floats) -> Floats:
        """Returns the labels as the loss sees them."""

    @abstractmethod
    def prediction(self, score: Floats) -> Floats:
        """Returns the prediction, in the labels' own terms, that a score stands for."""

    @abstractmethod
    def for_loss(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        """Returns a target and a score that have the loss of this prediction."""


@dataclass(frozen=True)
class Scale(Link):
    """The link for amounts: prediction = centre + scale × score."""

    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, y: Floats, weight: Floats) -> Self:
        """Centres on the labels' median, and scales by their robust standard deviation."""
        centre = weights.median(y, weight)
        scale = weights.robust_scale(y - centre, weight) or weights.untied_scale(y - centre, weight)
        return cls(centre, scale or 1.0)

    def within_reach(self, y: Floats) -> "Scale":
        """Returns the link with a scale so large that no label's squared error overflows."""
        farthest = float(np.abs(y - self.centre).max())
        return Scale(self.centre, max(self.scale, farthest / MAX_SQUARED_REACH))

    def target(self, y: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((y - self.centre) / self.scale, -MAX_REACH, MAX_REACH)

    def prediction(self, score: Floats) -> Floats:
        return self.centre + self.scale * score

    def for_loss(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        return (y - predicted) / self.scale, np.zeros(1)  # so a large centre costs no digits


@dataclass(frozen=True)
class Log(Link):
    """prediction = mean × exp(score), for counts and amounts that cannot be negative."""

    mean: float
    multiplies = True

    @property
    def unit(self) -> float:
        return self.mean

    @classmethod
    def fit(cls, y: Floats, weight: Floats) -> Self:
        """Divides by the labels' mean, which a giant label can raise only so far."""
        if not y.any():
            raise InputError(
                "Every training label is 0, which has no logarithm. Choose squared error."
            )
        mean = float(y.max()) * weights.mean(y / y.max(), weight)  # the sum could overflow
        typical = weights.median(y[y > 0], weights.take(weight, y > 0))
        return cls(min(mean, MAX_MEAN_RATIO * typical))

    def target(self, y: Floats) -> Floats:
        return y / self.mean

    def prediction(self, score: Floats) -> Floats:
        return self.mean * bounded_exp(score)

    def for_loss(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        return self.target(y), np.log(predicted / self.mean)


@dataclass(frozen=True)
class Odds(Link):
    """The link for classes 0, 1, 2… Two have one score, and predict the second's probability."""

    classes: int = 2

    def target(self, y: Floats) -> Floats:
        return y if self.classes == 2 else np.equal.outer(range(self.classes), y).astype(float)

    def prediction(self, score: Floats) -> Floats:
        return probabilities(score)

    def for_loss(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        rest = 1 - predicted if self.classes == 2 else 1.0
        least = np.finfo(float).eps
        return self.target(y), np.log(np.maximum(predicted, least) / np.maximum(rest, least))


def probabilities(score: Floats) -> Floats:
    """Returns the logistic function of one score, or the softmax of several."""
    if score.ndim == 1:
        return 1 / (1 + bounded_exp(-score))
    odds: Floats = np.exp(score - score.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def of_each_class(predicted: Floats) -> Floats:
    """Returns predicted probabilities as an array [class, row], for two classes too."""
    return predicted if predicted.ndim == 2 else np.stack([1 - predicted, predicted])


def end_to_end(y: Floats, frames: Floats) -> tuple[Floats, Floats]:
    """Joins the predictions of several rounds as if they were one's, with labels to match.

    On a small table, one call for all rounds costs little more than a call for one.
    """
    return np.tile(y, len(frames)), np.concatenate(frames, axis=-1)


def margins(y: Floats, predicted: Floats) -> Floats:
    """Returns the log-odds of each row's true class against the likeliest other one."""
    each = np.maximum(of_each_class(predicted), np.finfo(float).eps)
    is_own = np.equal.outer(range(len(each)), y)
    return np.asarray(np.log((each * is_own).max(axis=0) / (each * ~is_own).max(axis=0)))


def bounded_exp(score: Floats) -> Floats:
    """Returns exp(score), with the score clipped so that it is neither infinite nor 0."""
    return np.exp(np.minimum(np.maximum(score, -MAX_LOG_REACH), MAX_LOG_REACH))  # np.clip is slower
