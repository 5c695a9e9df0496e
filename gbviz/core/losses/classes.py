"""The losses for classes. Each is a function of p, the probability that a row's own class gets.

Two classes have one score, the log-odds of the second, and a target of 0 or 1. More have a score
and a target for each class, in arrays [class, row].
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.links import Link, Odds, bounded_exp, probabilities
from gbviz.core.losses.base import MIN_HESSIAN, Loss, register

ABSENT = 1e-9  # the share of a class that no training row has


@dataclass(frozen=True)
class ClassLoss(Loss):
    """The base of the losses for classes, whose scores are log-odds."""

    def best_constant(self, target: Floats, weight: Floats) -> float | Floats:
        """Returns the scores that give each class its share of the rows."""
        shares = np.average(target, -1, weights.counts(weight, target.shape[-1]), keepdims=True)
        logs: Floats = np.log(np.maximum(shares, ABSENT))
        return logs if target.ndim == 2 else float(logs[0] - np.log(max(1 - shares[0], ABSENT)))

    link: ClassVar[type[Link]] = Odds
    penalty = 1.0  # rows that the model is sure of have no Hessian to limit a leaf's step


@register
class LogLoss(ClassLoss):
    """−log p, the cross-entropy."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return -np.log(own_probability(target, probabilities(score)))

    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        return target - probabilities(score)

    def hessian(self, target: Floats, score: Floats) -> Floats:
        p = probabilities(score)
        return p * (1 - p)

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        p = probabilities(score)  # once, for it costs as much as a small tree
        return target - p, np.maximum(p * (1 - p), MIN_HESSIAN)

    name, label = "log_loss", "log-loss"
    meaning = "The surer the model is of another class, the harder a row pulls, up to 1."
    latex, derivative_latex = r"-\log p", "-(1-p)"


@register
class Exponential(ClassLoss):
    """√((1 − p) / p): AdaBoost's exp(−y·F), where y is ±1 and F is half the log-odds."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return bounded_exp((0.5 - target) * score)

    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        return (target - 0.5) * self.value(target, score)

    def hessian(self, target: Floats, score: Floats) -> Floats:
        return self.value(target, score) / 4

    most_classes = 2
    name, label, aliases = "exponential", "exponential loss", ("adaboost",)
    meaning = "A row on the wrong side pulls without bound."
    latex, derivative_latex = r"e^{-m/2}", r"-\tfrac12e^{-m/2}"


@register
@dataclass(frozen=True)
class RobustLogLoss(ClassLoss):
    """The generalised cross-entropy (1 − p^q) / q of Zhang and Sabuncu (2018), made calibrated.

    That loss is least where the log-odds are 1 / (1 − q) times the true ones. So it is applied to
    sharpened probabilities s, whose log-odds have moved that many times as far from those of the
    classes' shares π. The scores themselves are then true log-odds.

    Its gradient is log-loss's at s, times a row's weight (s / π)^q for its own class.
    """

    def value(self, target: Floats, score: Floats) -> Floats:
        row_weight = self._row_weight(target, self._sharpened(score))
        best: Floats = self._own_share(target) ** -self.q
        return (best - row_weight) * (1 - self.q) ** 2 / self.q

    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        return self.newton_terms(target, score)[0]

    def hessian(self, target: Floats, score: Floats) -> Floats:
        s = self._sharpened(score)
        return self._row_weight(target, s) * (s * (1 - s) - self.q * np.square(target - s))

    def step_hessian(self, target: Floats, score: Floats) -> Floats:
        """Log-loss's Hessian times the row's weight, since the true one turns negative."""
        return self.newton_terms(target, score)[1]

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        s = self._sharpened(score)
        row_weight = self._row_weight(target, s)
        hessian = np.maximum(row_weight * s * (1 - s), MIN_HESSIAN)
        return (1 - self.q) * row_weight * (target - s), hessian

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        """Learns the classes' shares, once."""
        if self.start:
            return self
        start = np.ravel(self.best_constant(target, weight))
        shares = probabilities(start[:, None] if target.ndim == 2 else start)
        penalty = self.penalty_rows * float(np.mean(shares * (1 - shares)))
        return replace(self, start=tuple(start.tolist()), penalty=max(ClassLoss.penalty, penalty))

    def _start(self, like: Floats) -> Floats:
        """The scores of the classes' shares, which are equal until it has been `adapted`."""
        if like.ndim == 1:
            return np.array(self.start or [0.0])
        return np.array(self.start or np.zeros(len(like)))[:, None]

    def _sharpened(self, score: Floats) -> Floats:
        """Returns the probabilities s, whose log-odds are 1 / (1 − q) as far from the start."""
        return probabilities((score - self.q * self._start(score)) / (1 - self.q))

    def _own_share(self, target: Floats) -> Floats:
        """Returns π, the share of the training rows that are in each row's true class."""
        return own_probability(target, probabilities(self._start(target)))

    def _row_weight(self, target: Floats, s: Floats) -> Floats:
        """Returns (s / π)^q, which shrinks the gradient of a row whose label is unlikely."""
        return (own_probability(target, s) / self._own_share(target)) ** self.q

    start: tuple[float, ...] = ()
    penalty: float = ClassLoss.penalty
    robust, q = True, 0.4
    # The automatic λ is the Hessian of so many rows at round 0. Without it, the trees would turn
    # to a lone wrong label once all others are fitted, however small its gradient.
    penalty_rows = 70
    name, label, aliases = "robust_log_loss", "robust log-loss", ("gce",)
    meaning = "A row far on the wrong side hardly pulls at all."
    latex = r"\propto 1-s^q,\ \ s\propto p^{1/(1-q)}"
    derivative_latex = r"\propto -s^q(1-s)"


def own_probability(target: Floats, p: Floats) -> Floats:
    """Returns the probability that each row's true class gets, kept above 0."""
    own: Floats = (target * p).sum(axis=0) if p.ndim == 2 else np.abs(1 - target - p)
    return np.maximum(own, np.finfo(float).eps)
