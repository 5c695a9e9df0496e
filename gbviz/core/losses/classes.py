"""The losses for classes. Each is a function of p, the probability that a row's own class gets.

Two classes have one score, the log-odds of the second, and a target of 0 or 1. More have a score
and a target for each class, in arrays [class, row].
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import Link, Odds, bounded_exp, probabilities
from gbviz.core.losses.base import LEAST_CURVATURE, Loss, register

ABSENT = 1e-9  # the share of a class that no training row has


@dataclass(frozen=True)
class ClassLoss(Loss):
    def best_constant(self, target: Floats, weight: Floats) -> float | Floats:
        """The scores that give each class its share of the rows."""
        shares = np.average(target, -1, weights.counts(weight, target.shape[-1]), keepdims=True)
        logs: Floats = np.log(np.maximum(shares, ABSENT))
        return logs if target.ndim == 2 else float(logs[0] - np.log(max(1 - shares[0], ABSENT)))

    link: ClassVar[type[Link]] = Odds
    penalty = 1.0  # rows that the model is sure of have no curvature to limit a leaf's step


@register
class LogLoss(ClassLoss):
    """−log p, the cross-entropy."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return -np.log(own_probability(target, probabilities(score)))

    def pull(self, target: Floats, score: Floats) -> Floats:
        return target - probabilities(score)

    def curvature(self, target: Floats, score: Floats) -> Floats:
        p = probabilities(score)
        return p * (1 - p)

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        p = probabilities(score)  # once, for it costs as much as a small tree
        return target - p, np.maximum(p * (1 - p), LEAST_CURVATURE)

    name, label = "log_loss", "log-loss"
    meaning = "The surer the model is of another class, the harder a row pulls, up to 1."
    latex, derivative_latex = r"-\log p", "-(1-p)"
    colour, marker = "#5b4bc4", "diamond"


@register
class Exponential(ClassLoss):
    """√((1 − p) / p): AdaBoost's exp(−y·F), where y is ±1 and F is half the log-odds."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return bounded_exp((0.5 - target) * score)

    def pull(self, target: Floats, score: Floats) -> Floats:
        return (target - 0.5) * self.value(target, score)

    def curvature(self, target: Floats, score: Floats) -> Floats:
        return self.value(target, score) / 4

    most_classes = 2
    name, label, aliases = "exponential", "exponential loss", ("adaboost",)
    meaning = "A row on the wrong side pulls without bound."
    latex, derivative_latex = r"e^{-m/2}", r"-\tfrac12e^{-m/2}"
    colour, marker, dash = "#c2452b", "x", "dash"


@register
@dataclass(frozen=True)
class RobustLogLoss(ClassLoss):
    """(1 − p^q) / q, the generalised cross-entropy (Zhang and Sabuncu, 2018), times K^q.

    Its pull is log-loss's times the trust (K·p)^q, which is 1 when all K classes are as likely.
    """

    def value(self, target: Floats, score: Floats) -> Floats:
        most: float = _classes(score) ** self.q
        return (most - self._trust(target, probabilities(score))) / self.q

    def pull(self, target: Floats, score: Floats) -> Floats:
        return self.newton_terms(target, score)[0]

    def curvature(self, target: Floats, score: Floats) -> Floats:
        p = probabilities(score)
        return self._trust(target, p) * (p * (1 - p) - self.q * np.square(target - p))

    def stiffness(self, target: Floats, score: Floats) -> Floats:
        """Log-loss's curvature times the trust, since the true one turns negative."""
        return self.newton_terms(target, score)[1]

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        trust = self._trust(target, p := probabilities(score))
        return trust * (target - p), np.maximum(trust * p * (1 - p), LEAST_CURVATURE)

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        """The commoner wrong labels are, the larger the leaves that they fill by chance."""
        wrong = weights.share(_misclassified(target, score), weight)
        return replace(self, penalty=max(ClassLoss.penalty, self.caution * wrong))

    def _trust(self, target: Floats, p: Floats) -> Floats:
        return (_classes(p) * own_probability(target, p)) ** self.q

    penalty: float = ClassLoss.penalty
    robust, q, caution = True, 0.6, 75.0
    name, label, aliases = "robust_log_loss", "robust log-loss", ("gce",)
    meaning = "A row far on the wrong side hardly pulls at all."
    latex = r"\tfrac{K^q}{q}(1-p^q)"
    derivative_latex = r"-(Kp)^q(1-p)"
    colour, marker, dash = "#148f77", "star-diamond", "9px,3px"


def _classes(score: Floats) -> int:
    return len(score) if score.ndim == 2 else 2


def _misclassified(target: Floats, score: Floats) -> Mask:
    """A tie counts, or the start would fit classes of equal size without fault."""
    if score.ndim == 1:
        return (target - 0.5) * score <= 0
    as_likely: Ints = (score >= (target * score).sum(axis=0)).sum(axis=0)
    return as_likely > 1


def own_probability(target: Floats, p: Floats) -> Floats:
    own: Floats = (target * p).sum(axis=0) if p.ndim == 2 else np.abs(1 - target - p)
    return np.maximum(own, np.finfo(float).eps)
