"""The losses for counts and amounts. They predict the mean μ = exp(score) of a target y ≥ 0.

Each is half the deviance of a distribution whose variance grows as μ ** power.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import Link, Log, bounded_exp
from gbviz.core.losses.base import MIN_HESSIAN, LeafRule, Loss, register

NEARLY_ZERO = 1e-9  # of the mean. A label of 0 draws μ down to this, or its score would never stop.
_NEGATIVE_GRADIENT = r"-\tfrac{\partial L}{\partial\log\mu}="


@dataclass(frozen=True)
class Deviance(Loss):
    """The base of the Poisson, gamma and Tweedie losses, whose score is a logarithm."""

    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        return self.newton_terms(target, score)[0]

    def hessian(self, target: Floats, score: Floats) -> Floats:
        mean = bounded_exp(score)
        return ((self.power - 1) * target + (2 - self.power) * mean) * mean ** (1 - self.power)

    def step_hessian(self, target: Floats, score: Floats) -> Floats:
        return self.newton_terms(target, score)[1]

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """The Hessian is gamma's true one, and otherwise the one at y = μ (Fisher's scoring).

        That is Poisson's true one too. Tweedie's is so low at y = 0 that zeros would overfit.
        """
        mean = bounded_exp(score)  # once, for it costs as much as a small tree
        factor = mean ** (1 - self.power)
        hessian = factor * (target if self.power == 2 else mean)
        observed = np.where(target > 0, target, NEARLY_ZERO)
        return (observed - mean) * factor, np.maximum(hessian, MIN_HESSIAN)

    def leaf_minima(
        self, target: Floats, score: Floats, weight: Floats, leaves: Ints, size: int
    ) -> Floats:
        """log(Σ y·μ^(1−p) / Σ μ^(2−p)), with the power p."""
        mean = bounded_exp(score)
        factor = mean ** (1 - self.power)
        observed = np.where(target > 0, target, NEARLY_ZERO)
        above, below = (weights.means(factor * of, weight, leaves, size) for of in (observed, mean))
        return np.log(np.divide(above, below, out=np.ones(size), where=below > 0))

    def best_constant(self, target: Floats, weight: Floats) -> float:
        return math.log(weights.mean(target, weight))

    def unsuited(self, y: Floats) -> Mask:
        return y < 0

    @property
    def degree(self) -> float:  # type: ignore[override]
        return 2 - self.power

    power: float = 1.0
    link: ClassVar[type[Link]] = Log
    # For labels 100 times the prediction, Newton's step would multiply it by up to e ** 99.
    longest_step = 2.0
    leaf_rule = LeafRule.BALANCED_NEWTON
    needs = "0 or more"


@register
class Poisson(Deviance):
    """y·log(y/μ) − y + μ."""

    def value(self, target: Floats, score: Floats) -> Floats:
        mean = bounded_exp(score)
        log_ratio = np.log(np.where(target > 0, target / mean, 1))
        return np.maximum(target * log_ratio - target + mean, 0)

    name, label = "poisson", "Poisson"
    meaning = "For counts. A miss costs less where the prediction μ is large."
    latex, derivative_latex = r"y\log\tfrac{y}{\mu}-y+\mu", _NEGATIVE_GRADIENT + r"y-\mu"


@register
@dataclass(frozen=True)
class Gamma(Deviance):
    """y/μ − log(y/μ) − 1."""

    def value(self, target: Floats, score: Floats) -> Floats:
        ratio = target / bounded_exp(score)
        return ratio - 1 - np.log(ratio)

    def unsuited(self, y: Floats) -> Mask:
        return y <= 0

    power: float = 2.0
    name, label, needs = "gamma", "gamma", "above 0"
    meaning = "For amounts above 0. Only the ratio to the prediction μ counts."
    latex, derivative_latex = (
        r"\tfrac{y}{\mu}-\log\tfrac{y}{\mu}-1",
        _NEGATIVE_GRADIENT + r"(y-\mu)/\mu",
    )


@register
@dataclass(frozen=True)
class Tweedie(Deviance):
    """Between the two, with a power p from 1 to 2."""

    def value(self, target: Floats, score: Floats) -> Floats:
        a, b, mean = 1 - self.power, 2 - self.power, bounded_exp(score)
        return np.maximum(target**b / (a * b) - target * mean**a / a + mean**b / b, 0)

    power: float = 1.5
    takes = ("power",)
    name, label = "tweedie", "Tweedie"
    meaning = "For amounts with many zeros. Its power p lies between Poisson's 1 and gamma's 2."
    latex = r"\tfrac{y^{2-p}}{(1-p)(2-p)}-\tfrac{y\,\mu^{1-p}}{1-p}+\tfrac{\mu^{2-p}}{2-p}"
    derivative_latex = _NEGATIVE_GRADIENT + r"(y-\mu)/\mu^{p-1}"
