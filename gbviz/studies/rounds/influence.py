"""How each loss treats a fit's residuals, or for classes its margins."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import Scale, margins
from gbviz.core.losses import Huber, LogLoss, Loss, ResidualLoss, RobustLogLoss, SquaredError
from gbviz.errors import InputError
from gbviz.models.parameters import Delta
from gbviz.models.tasks import Classification, Regression, Task
from gbviz.studies import wording
from gbviz.studies.rounds.replay import Replay, held_out_scores

WORST_SHARE = 0.01  # of the rows: so few that any large share of the gradient is out of proportion
TYPICAL_QUANTILE = 0.9  # of the residuals' sizes, which the axis always holds
WIDEST = 12  # times that size: on a wider axis, nearly all residuals would fill one bar
FAR_MARGIN = 4.0  # a margin at which the model gives a row's label 2%
MOST_NAMED = 3  # losses in a sentence. Of more, it names the two extremes.


class LossCurves(NamedTuple):
    """A loss and its two derivatives, at some residuals or margins."""

    value: Floats
    gradient: Floats  # the negative gradient with respect to the score
    hessian: Floats


@dataclass(frozen=True, eq=False)
class Influence(ABC):
    """Several losses, with the residuals or margins of one fit on which to compare them."""

    residuals_or_margins: Floats  # of the training rows
    is_outlier: Mask  # which of them were corrupted or placed on purpose
    losses: dict[str, Loss]
    held_out: dict[str, float]  # the scores of the fit
    delta: float = 0.0  # one for all losses, so that their shapes compare

    quantity: ClassVar[str]  # "residual" or "margin"
    bad_label: ClassVar[str]
    featured: ClassVar[tuple[str, ...]]  # the losses that the page opens on
    symbols: ClassVar[str] = ""  # what the letters in their formulas stand for

    @classmethod
    @abstractmethod
    def of(cls, replay: Replay, at: int, delta: Delta, names: Sequence[str]) -> "Influence":
        """Gathers a round's residuals or margins, with the named losses."""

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
    def worst_rows(self) -> Ints:
        """The positions of the known outliers, or if there are none, of the worst-fitted rows."""
        if self.is_outlier.any():
            return np.flatnonzero(self.is_outlier)
        return self.best_first[-max(1, round(WORST_SHARE * len(self.is_outlier))) :]

    @property
    def worst_noun(self) -> str:
        """What one of the `worst_rows` is called."""
        return self.bad_label if self.is_outlier.any() else "worst-fitted row"

    def worst_gradient_share(self, name: str) -> float:
        """Returns the `worst_rows`' share of the sum of absolute gradients under a loss."""
        sizes = np.abs(self.curves(name, self.residuals_or_margins).gradient)
        return float(sizes[self.worst_rows].sum() / (sizes.sum() or 1.0))

    @abstractmethod
    def finding(self) -> str:
        """One sentence on how differently the losses treat a row that is far off."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ResidualInfluence(Influence):
    """Compares the losses for amounts, as functions of the residual."""

    scale: float
    log_link_losses: dict[str, Loss]  # Poisson, gamma and Tweedie, where the labels suit them
    mean: float  # of the training labels

    quantity, bad_label = "residual", Regression.bad_label
    featured = SquaredError.name, Huber.name

    @classmethod
    def of(cls, replay: Replay, at: int, delta: Delta, names: Sequence[str]) -> Influence:
        """Gathers a round's residuals, with the named losses at one δ."""
        data, link, residuals = replay.dataset, replay.model.link, replay.residuals(at)
        y = data.target[data.is_train]
        scale = (Scale.fit(y, weights.UNWEIGHTED) if link.multiplies else link).scale
        if delta == "auto":
            huber = Huber().adapted(residuals / scale, np.zeros(1), weights.UNWEIGHTED)
            delta = scale * huber.delta
        settings = replace(replay.model.settings, delta=delta)
        losses = {name: replace(settings, loss=name).make_loss(scale) for name in names}
        of_residuals: dict[str, Loss] = {
            k: loss for k, loss in losses.items() if isinstance(loss, ResidualLoss)
        }
        return cls(
            residuals,
            data.is_outlier[data.is_train],
            of_residuals or {SquaredError.name: SquaredError()},  # to which the others are scaled
            _scores(replay, at),
            float(delta),
            scale=scale,
            log_link_losses={k: loss for k, loss in losses.items() if k not in of_residuals},
            mean=float(y.mean()),
        )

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
        """How far from 0 to draw: past δ and the outliers, unless the rest would fill one bar."""
        sizes = np.abs(self.residuals_or_margins)
        typical = float(np.quantile(sizes, TYPICAL_QUANTILE)) or self.scale
        wanted = max(3 * self.delta, 1.1 * float(sizes.max()), 1.1 * typical)
        return min(wanted, WIDEST * typical)

    @property
    def best_first(self) -> Ints:
        """The rows' positions, from the best-fitted to the worst."""
        return np.argsort(np.abs(self.residuals_or_margins))

    def finding(self) -> str:
        """One sentence on the `worst_rows`' share of the gradient under each loss."""
        shares = {name: self.worst_gradient_share(name) for name in self.losses}
        first, *others = names = sorted(shares, key=shares.__getitem__, reverse=True)
        if len(names) > MOST_NAMED:
            others = others[-1:]
        under = [f"{shares[first]:.1%} of the total gradient under {wording.loss_name(first)}"]
        under += [f"{shares[name]:.1%} under {wording.loss_name(name)}" for name in others]
        if any(self.losses[name].uses_delta for name in (first, *others)):
            under[-1] += f" (δ = {wording.number(self.delta)})"
        worst, rows = len(self.worst_rows), wording.counted(len(self.is_outlier), "row")
        who = f"{wording.counted(worst, self.worst_noun)} {'gives' if worst == 1 else 'give'}"
        return f"Among {rows}, {who} {wording.listed(under)}."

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

    quantity, bad_label, half_width = "margin", Classification.bad_label, 6.0
    featured = LogLoss.name, RobustLogLoss.name
    symbols = (
        "p is the probability that a row's own class gets, and m its margin. The robust loss has "
        f"q = {RobustLogLoss.q}. It sharpens p to s, so that p itself stays calibrated."
    )

    @classmethod
    def of(cls, replay: Replay, at: int, delta: Delta, names: Sequence[str]) -> Influence:
        """Gathers a round's margins, with the named losses, which have no δ."""
        data, train = replay.dataset, replay.dataset.is_train
        losses = {name: replay.task.find_loss(name) for name in names}
        own = margins(data.target[train], replay.predictions(at).T)
        return cls(own, data.is_outlier[train], losses, _scores(replay, at))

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
        return np.argsort(-self.residuals_or_margins)

    def finding(self) -> str:
        """One sentence on each loss's gradient at a margin far on the wrong side."""
        far = np.array([-FAR_MARGIN])
        under = [
            f"{self.curves(name, far).gradient[0]:.2f} under {wording.loss_name(name)}"
            for name in self.losses
        ]
        return (
            f"A row far on the wrong side, at a margin of −{FAR_MARGIN:g}, pulls with a gradient "
            f"of {wording.listed(under)}."
        )


def influence_type(task: Task) -> type[Influence]:
    """The comparison of losses that suits this kind of target."""
    types: dict[str, type[Influence]] = {
        Regression.name: ResidualInfluence,
        Classification.name: MarginInfluence,
    }
    return types[task.name]


def suited_losses(replay: Replay) -> list[str]:
    """The names of the built-in losses that can take the training labels."""
    y = replay.dataset.target[replay.dataset.is_train]
    return [
        name
        for name, loss in replay.task.suited_losses.items()
        # Those with a log link are scaled by the mean label, which must not be 0.
        if not loss().unsuited(y).any() and (y.any() or not loss.link.multiplies)
    ]


def influence(
    replay: Replay,
    at: int | None = None,
    delta: Delta | None = None,
    losses: Sequence[str] | None = None,
) -> Influence:
    """Compares losses on a round's fit: by default all that suit its labels, and its own."""
    settings, suited = replay.model.settings, suited_losses(replay)
    if losses is None:
        losses = suited if settings.loss in replay.task.losses else [*suited, settings.loss]
    if not losses:
        raise InputError("Choose at least one loss.")
    for name in losses:
        loss = replace(settings, loss=name).make_loss()
        if name in replay.task.losses and name not in suited:
            raise InputError(f"These labels do not suit {loss.label}. Choose another loss.")
    delta = settings.delta if delta is None else delta
    return influence_type(replay.task).of(replay, replay.check_round(at), delta, losses)


def _scores(replay: Replay, at: int) -> dict[str, float]:
    """The held-out scores at a round, or none if no rows are held out."""
    scores = held_out_scores(replay)
    return scores[at] if scores else {}
