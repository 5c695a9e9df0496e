"""How each loss treats one set of misses: residuals, or for classes margins."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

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

WORST = 0.01


@dataclass(frozen=True, eq=False)
class Influence(ABC):
    misses: Floats
    losses: dict[str, Loss]
    held_out: dict[str, float]  # the scores of the fit that has these misses
    delta: float = 0.0  # one for all losses, so that their shapes compare

    miss: ClassVar[str]  # what one is called
    featured: ClassVar[tuple[str, ...]]  # the losses that the finding names

    @abstractmethod
    def curves(self, name: str, misses: Floats) -> tuple[Floats, Floats, Floats]:
        """Loss, gradient and curvature."""

    @property
    @abstractmethod
    def reach(self) -> float:
        """How far from 0 the curves are worth drawing."""

    @property
    @abstractmethod
    def best_first(self) -> Ints: ...

    @property
    def worst_rows(self) -> int:
        return max(1, round(WORST * len(self.misses)))

    def worst_share(self, name: str) -> float:
        """The share of all pull that the worst-fitted rows have."""
        pull = np.abs(self.curves(name, self.misses)[1])
        return float(pull[self.best_first[-self.worst_rows :]].sum() / (pull.sum() or 1.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class OfResiduals(Influence):
    scale: float
    amounts: dict[str, Loss]  # those for counts and amounts that the labels suit
    mean: float  # of the training labels

    miss, featured = "residual", (SquaredError.name, Huber.name, Tukey.name)

    def curves(self, name: str, misses: Floats) -> tuple[Floats, Floats, Floats]:
        """In the target's units, for which absolute and quantile loss are multiplied by δ."""
        loss, u, zero = self.losses[name], misses / self.scale, np.zeros(1)
        factor = (self.delta / self.scale) ** (2 - loss.degree)
        return (
            factor * self.scale**2 * loss.value(u, zero),
            factor * self.scale * loss.negative_gradient(u, zero),
            factor * loss.hessian(u, zero),
        )

    @property
    def reach(self) -> float:
        """Enough to show the bend at δ, unless that would squeeze the residuals into one bar."""
        typical = float(np.quantile(np.abs(self.misses), 0.9)) or self.scale
        return max(1.1 * typical, min(3 * self.delta, 12 * typical))

    @property
    def best_first(self) -> Ints:
        return np.argsort(np.abs(self.misses))

    def cost(self, name: str, r: Floats, predicted: Floats) -> Floats:
        """Of a miss at a prediction. Near the mean label, every loss is scaled to be r² / 2."""
        if name in self.losses:
            return self.curves(name, r)[0]
        value = self.amounts[name].value((predicted + r) / self.mean, np.log(predicted / self.mean))
        return value * self.mean * self.mean


class OfMargins(Influence):
    miss, featured, reach = "margin", (LogLoss.name, Exponential.name, RobustLogLoss.name), 6.0

    def curves(self, name: str, misses: Floats) -> tuple[Floats, Floats, Floats]:
        """For two classes."""
        loss, own = self.losses[name], np.ones(1)
        return (
            loss.value(own, misses),
            loss.negative_gradient(own, misses),
            loss.hessian(own, misses),
        )

    @property
    def best_first(self) -> Ints:
        return np.argsort(-self.misses)


def influence(replay: Replay, at: int | None = None, delta: Delta | None = None) -> Influence:
    """The losses that suit the target, a typed one included, on the training rows at a round."""
    settings, data = replay.model.settings, replay.dataset
    at, scores = replay.check_round(at), held_out_scores(replay)
    y, held_out = data.target[data.is_train], scores[at] if scores else {}
    if data.classes:
        offered = {name: loss() for name, loss in settings.task.suited_losses.items()}
        return OfMargins(margins(y, replay.predictions(at).T), offered, held_out)

    residuals, link = replay.residuals(at), replay.model.link
    scale = (Scale.fit(y, weights.UNWEIGHTED) if link.multiplies else link).scale
    delta = settings.delta if delta is None else delta
    if delta == "auto":
        delta = scale * Huber().adapted(residuals / scale, np.zeros(1), weights.UNWEIGHTED).delta
    names = dict.fromkeys([*settings.task.losses, settings.loss])
    losses = {name: replace(settings, loss=name, delta=delta).make_loss(scale) for name in names}
    others = {name: loss for name, loss in losses.items() if loss.link.multiplies and y.any()}
    amounts = {name: loss for name, loss in others.items() if not loss.unsuited(y).any()}
    losses = {name: loss for name, loss in losses.items() if isinstance(loss, ResidualLoss)}
    own = {"scale": scale, "mean": float(y.mean())}
    return OfResiduals(residuals, losses, held_out, float(delta), amounts=amounts, **own)
