"""The losses for amounts, each a function of the residual r = target − score."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.losses.base import LeafRule, register
from gbviz.core.losses.residual import ResidualLoss


@register
@dataclass(frozen=True)
class SquaredError(ResidualLoss):
    """r² / 2. It predicts the mean."""

    def value_at(self, r: Floats) -> Floats:
        return r * r / 2

    def derivative_at(self, r: Floats) -> Floats:
        return r

    def hessian_at(self, r: Floats) -> Floats:
        return np.ones_like(r)

    def minima_at(self, r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        return weights.means(r, weight, leaves, size)

    auto: bool = False
    robust, hessian_is_one = False, True
    name, label, aliases = "squared_error", "squared error", ("mse", "l2")
    meaning = "The further off, the harder it pulls."
    latex, derivative_latex = r"\tfrac12 r^2", "r"


@register
class AbsoluteError(ResidualLoss):
    """|r|. It predicts the median."""

    def value_at(self, r: Floats) -> Floats:
        return np.abs(r)

    def derivative_at(self, r: Floats) -> Floats:
        return np.sign(r)

    def hessian_at(self, r: Floats) -> Floats:
        return np.zeros_like(r)

    def minima_at(self, r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        return weights.quantiles(r, weight, leaves, size, 0.5)

    kinked, degree = True, 1
    name, label = "absolute_error", "absolute error"
    aliases: ClassVar[tuple[str, ...]] = ("mae", "l1")
    meaning = "Every row pulls alike."
    latex, derivative_latex = "|r|", r"\operatorname{sign} r"


@register
class Huber(ResidualLoss):
    """r² / 2 within ±δ, and δ·(|r| − δ/2) beyond (Huber, 1964).

    By default a leaf holds Newton's step, Σ clip(r, ±δ) / (Σ δ / max(|r|, δ) + λ). The true Hessian
    is 0 beyond δ, so the weight of reweighted least squares stands in for it. Unless it is given, δ
    follows the median absolute residual from round to round.
    """

    def value_at(self, r: Floats) -> Floats:
        inner = self.derivative_at(r)
        return inner * (r - inner / 2)

    def derivative_at(self, r: Floats) -> Floats:
        return r.clip(-self.delta, self.delta)

    def hessian_at(self, r: Floats) -> Floats:
        return (np.abs(r) <= self.delta).astype(float)

    def step_hessian_at(self, r: Floats) -> Floats:
        return self.delta / np.maximum(np.abs(r), self.delta)

    hessian_near_fit = 1.0
    uses_delta = True
    name, label, meaning = "huber", "Huber", "The pull stops growing at δ."
    latex = (
        r"\begin{cases}\tfrac12 r^2 & |r|\le\delta\\"
        r"\delta\,(|r|-\tfrac12\delta) & \text{beyond}\end{cases}"
    )
    derivative_latex = r"\operatorname{clip}(r,-\delta,\delta)"


@register
class PseudoHuber(ResidualLoss):
    """δ²·(√(1 + (r/δ)²) − 1), a smooth Huber."""

    def value_at(self, r: Floats) -> Floats:
        return r * (r / (self._root(r) + 1))  # the same, without cancellation near zero

    def derivative_at(self, r: Floats) -> Floats:
        return r / self._root(r)

    def hessian_at(self, r: Floats) -> Floats:
        inverse = 1 / self._root(r)
        return inverse * inverse * inverse

    def step_hessian_at(self, r: Floats) -> Floats:
        return 1 / self._root(r)

    def _root(self, r: Floats) -> Floats:
        """Returns √(1 + (r / δ)²)."""
        root: Floats = np.sqrt(1 + np.square(r / self.delta))
        return root

    hessian_near_fit = 1.0
    uses_delta = True
    name, label, meaning = "pseudo_huber", "pseudo-Huber", "Huber without the corner."
    latex = r"\delta^2\bigl(\sqrt{1+(r/\delta)^2}-1\bigr)"
    derivative_latex = r"r\big/\sqrt{1+(r/\delta)^2}"


@register
class Tukey(ResidualLoss):
    """δ²/6 · (1 − (1 − (r/δ)²)³) within ±δ, and flat beyond: Tukey's biweight."""

    def value_at(self, r: Floats) -> Floats:
        inner: Floats = np.minimum(np.abs(r), self.delta)
        room = self._room(r)
        return inner * inner * (1 + room + room * room) / 6

    def derivative_at(self, r: Floats) -> Floats:
        room = self._room(r)
        return r * room * room

    def hessian_at(self, r: Floats) -> Floats:
        room = self._room(r)
        return room * (5 * room - 4)

    def step_hessian_at(self, r: Floats) -> Floats:
        return np.square(self._room(r))

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        r = target - score
        hessian = self.step_hessian_at(r)  # once, for it costs as much as a small tree
        return r * hessian, hessian

    def _room(self, r: Floats) -> Floats:
        """Returns 1 − (r / δ)², or 0 beyond δ."""
        room: Floats = np.maximum(1 - np.square(r / self.delta), 0)
        return room

    # A row beyond δ is ignored for good, so δ must not shrink with the residuals. It stays where
    # `robust_scale.cross_validated_delta` put it.
    hessian_near_fit = 1.0
    convex, tuning, floor, ceiling = False, 4.685, 1.0, 1.0
    uses_delta = True
    name, label, aliases = "tukey", "Tukey's biweight", ("biweight",)
    meaning = "Beyond δ, a row does not pull at all."
    latex = r"\tfrac{\delta^2}{6}\bigl(1-[1-(r/\delta)^2]_+^3\bigr)"
    derivative_latex = r"r\,[1-(r/\delta)^2]_+^2"


@register
@dataclass(frozen=True)
class Quantile(AbsoluteError):
    """max(q·r, (q − 1)·r), the pinball loss. It predicts the quantile q."""

    def value_at(self, r: Floats) -> Floats:
        return r * self.derivative_at(r)

    def derivative_at(self, r: Floats) -> Floats:
        return self.quantile * (r > 0) + (self.quantile - 1) * (r < 0)

    def minima_at(self, r: Floats, weight: Floats, leaves: Ints, size: int) -> Floats:
        return weights.quantiles(r, weight, leaves, size, self.quantile)

    quantile: float = 0.5
    takes = ("quantile",)
    leaf_rule = LeafRule.LINE_SEARCH
    name, label, aliases = "quantile", "quantile loss", ("pinball",)
    meaning = "Rows above and below pull unequally."
    latex, derivative_latex = r"\max\bigl(q\,r,\,(q-1)\,r\bigr)", r"q-[r<0]"
