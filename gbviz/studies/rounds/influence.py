"""How each loss treats a fit's residuals, or for classes its margins."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.links import Scale, margins
from gbviz.core.losses import (
    Exponential,
    Huber,
    LogLoss,
    Loss,
    ResidualLoss,
    RobustLogLoss,
    SquaredError,
    Tukey,
)
from gbviz.models.parameters import Delta
from gbviz.studies.rounds.replay import Replay, held_out_scores

WORST_SHARE = 0.01  # of the rows: so few that any large share of the gradient is out of proportion
TYPICAL_QUANTILE = 0.9  # of the residuals' sizes: the axis holds these, and need not hold outliers


class LossCurves(NamedTuple):
    """A loss and its two derivatives, at some residuals or margins."""

    value: Floats
    gradient: Floats  # the negative gradient with respect to the score
    hessian: Floats


@dataclass(frozen=True, eq=False)
class Influence(ABC):
    """Several losses, with the residuals or margins of one fit on which to compare them."""

    misses: Floats  # each training row's residual or margin
    losses: dict[str, Loss]
    held_out: dict[str, float]  # the scores of the fit
    delta: float = 0.0  # one for all losses, so that their shapes compare

    quantity: ClassVar[str]  # "residual" or "margin"
    featured: ClassVar[tuple[str, ...]]  # the losses that the finding names

    @abstractmethod
    def curves(self, name: str, points: Floats) -> LossCurves:
        """Returns the named loss, its gradient and its Hessian at these residuals or margins."""

    @property
    @abstractmethod
    def half_width(self) -> float:
        """How far from 0 the curves are worth drawing."""

    @property
    @abstractmethod
    def best_first(self) -> Ints:
        """The rows' positions, from the best-fitted to the worst."""

    @property
    def worst_rows(self) -> int:
        """How many rows count as the worst-fitted: one in a hundred, and at least one."""
        return max(1, round(WORST_SHARE * len(self.misses)))

    def worst_gradient_share(self, name: str) -> float:
        """Returns the worst-fitted rows' share of the sum of absolute gradients under a loss."""
        sizes = np.abs(self.curves(name, self.misses).gradient)
        return float(sizes[self.best_first[-self.worst_rows :]].sum() / (sizes.sum() or 1.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class ResidualInfluence(Influence):
    """Compares the losses for amounts, as functions of the residual."""

    scale: float
    log_link_losses: dict[str, Loss]  # Poisson, gamma and Tweedie, where the labels suit them
    mean: float  # of the training labels

    quantity, featured = "residual", (SquaredError.name, Huber.name, Tukey.name)

    def curves(self, name: str, points: Floats) -> LossCurves:
        """Returns a loss's curves in the target's units. Absolute and quantile are times δ."""
        loss, u, zero = self.losses[name], points / self.scale, np.zeros(1)
        factor = (self.delta / self.scale) ** (2 - loss.degree)
        return LossCurves(
            factor * self.scale**2 * loss.value(u, zero),
            factor * self.scale * loss.negative_gradient(u, zero),
            factor * loss.hessian(u, zero),
        )

    @property
    def half_width(self) -> float:
        """How far from 0 to draw: well past δ, unless the residuals would then fill one bar."""
        typical = float(np.quantile(np.abs(self.misses), TYPICAL_QUANTILE)) or self.scale
        return max(1.1 * typical, min(3 * self.delta, 12 * typical))

    @property
    def best_first(self) -> Ints:
        """The rows' positions, from the best-fitted to the worst."""
        return np.argsort(np.abs(self.misses))

    def loss_at(self, name: str, r: Floats, predicted: Floats) -> Floats:
        """Returns the loss of residuals `r` at predictions, scaled to r² / 2 near the mean."""
        if name in self.losses:
            return self.curves(name, r).value
        value = self.log_link_losses[name].value(
            (predicted + r) / self.mean, np.log(predicted / self.mean)
        )
        return value * self.mean * self.mean


class MarginInfluence(Influence):
    """Compares the losses for classes, as functions of the margin."""

    quantity, featured, half_width = (
        "margin",
        (LogLoss.name, Exponential.name, RobustLogLoss.name),
        6.0,
    )

    def curves(self, name: str, points: Floats) -> LossCurves:
        """Returns a loss's curves against the margin, as they are for two classes."""
        loss, label = self.losses[name], np.ones(1)
        return LossCurves(
            loss.value(label, points),
            loss.negative_gradient(label, points),
            loss.hessian(label, points),
        )

    @property
    def best_first(self) -> Ints:
        """The rows' positions, from the best-fitted to the worst."""
        return np.argsort(-self.misses)


def influence(replay: Replay, at: int | None = None, delta: Delta | None = None) -> Influence:
    """Gathers a round's training residuals or margins, with every loss that suits the target."""
    settings, data = replay.model.settings, replay.dataset
    at, scores = replay.check_round(at), held_out_scores(replay)
    y, held_out = data.target[data.is_train], scores[at] if scores else {}
    if data.classes:
        offered = {name: loss() for name, loss in settings.task.suited_losses.items()}
        return MarginInfluence(margins(y, replay.predictions(at).T), offered, held_out)

    residuals, link = replay.residuals(at), replay.model.link
    scale = (Scale.fit(y, weights.UNWEIGHTED) if link.multiplies else link).scale
    delta = settings.delta if delta is None else delta
    if delta == "auto":
        delta = scale * Huber().adapted(residuals / scale, np.zeros(1), weights.UNWEIGHTED).delta
    names = dict.fromkeys([*settings.task.losses, settings.loss])
    losses = {name: replace(settings, loss=name, delta=delta).make_loss(scale) for name in names}
    others = {name: loss for name, loss in losses.items() if loss.link.multiplies and y.any()}
    suited = {name: loss for name, loss in others.items() if not loss.unsuited(y).any()}
    losses = {name: loss for name, loss in losses.items() if isinstance(loss, ResidualLoss)}
    return ResidualInfluence(
        residuals, losses, held_out, float(delta),
        scale=scale, log_link_losses=suited, mean=float(y.mean()),
    )  # fmt: skip
