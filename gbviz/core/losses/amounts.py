"""The losses for counts and amounts. They predict the mean μ = exp(score) of a target y ≥ 0.

Each is half the deviance of a distribution whose variance grows as μ ** power.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.links import Link, Log
from gbviz.core.losses.base import Loss, register


@dataclass(frozen=True)
class _Deviance(Loss):
    link: ClassVar[type[Link]] = Log
    power: float = 1.0

    def pull(self, target: Floats, score: Floats) -> Floats:
        return (target - np.exp(score)) * np.exp((1 - self.power) * score)

    def curvature(self, target: Floats, score: Floats) -> Floats:
        blend = (self.power - 1) * target + (2 - self.power) * np.exp(score)
        return blend * np.exp((1 - self.power) * score)


@register
class Poisson(_Deviance):
    """y·log(y/μ) − y + μ, for counts."""

    def value(self, target: Floats, score: Floats) -> Floats:
        log_target = np.log(np.where(target > 0, target, 1))
        return target * (log_target - score - 1) + np.exp(score)

    name, label, xgboost_name = "poisson", "Poisson", "count:poisson"


@register
@dataclass(frozen=True)
class Gamma(_Deviance):
    """y/μ − log(y/μ) − 1, for amounts above 0 whose errors grow in proportion."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return target * np.exp(-score) - np.log(target) + score - 1

    power: float = 2.0
    name, label, xgboost_name = "gamma", "gamma", "reg:gamma"


@register
@dataclass(frozen=True)
class Tweedie(_Deviance):
    """Between the two, for amounts with many zeros."""

    def value(self, target: Floats, score: Floats) -> Floats:
        a, b = 1 - self.power, 2 - self.power
        return target**b / (a * b) - target * np.exp(a * score) / a + np.exp(b * score) / b

    power: float = 1.5
    takes = ("power",)
    name, label, xgboost_name = "tweedie", "Tweedie", "reg:tweedie"
