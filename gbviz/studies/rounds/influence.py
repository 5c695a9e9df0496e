"""How each loss treats one set of residuals."""

from dataclasses import dataclass, replace

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.links import Scale
from gbviz.core.losses import Huber, Loss, ResidualLoss
from gbviz.models.parameters import Delta
from gbviz.studies.rounds.replay import Replay, held_out_scores

WORST = 0.01


@dataclass(frozen=True, eq=False)
class Influence:
    residuals: Floats
    delta: float  # one for all losses, so that their shapes compare
    spread: float
    losses: dict[str, ResidualLoss]
    held_out: dict[str, float]  # the scores of the fit that has these residuals
    amounts: dict[str, Loss]  # those for counts and amounts that the labels suit
    mean: float  # of the training labels

    @property
    def worst_rows(self) -> int:
        return max(1, round(WORST * len(self.residuals)))

    def curves(self, name: str, r: Floats) -> tuple[Floats, Floats, Floats]:
        """Loss, gradient and curvature, in the target's units.

        Absolute and quantile loss are multiplied by δ. That changes no fit, and gives all losses
        the same units.
        """
        loss, u = self.losses[name], r / self.spread
        factor = (self.delta / self.spread) ** (2 - loss.degree)
        return (
            factor * self.spread**2 * loss.value_at(u),
            factor * self.spread * loss.pull_at(u),
            factor * loss.curvature_at(u),
        )

    def cost(self, name: str, r: Floats, predicted: Floats) -> Floats:
        """Of a miss at a prediction. Near the mean label, every loss is scaled to be r² / 2."""
        if name in self.losses:
            return self.curves(name, r)[0]
        value = self.amounts[name].value((predicted + r) / self.mean, np.log(predicted / self.mean))
        return value * self.mean * self.mean

    def worst_share(self, name: str) -> float:
        """The share of all pull that the rows with the largest residuals have."""
        pull = np.abs(self.losses[name].pull_at(self.residuals / self.spread))
        worst = np.argsort(np.abs(self.residuals))[-self.worst_rows :]
        return float(pull[worst].sum() / (pull.sum() or 1.0))


def influence(replay: Replay, at: int | None = None, delta: Delta | None = None) -> Influence:
    """The losses of a residual, a typed one included, on the training residuals of a round."""
    settings = replay.model.settings
    at = replay.check_round(at)
    residuals, scores = replay.residuals(at), held_out_scores(replay)
    link, y = replay.model.link, replay.dataset.target[replay.dataset.is_train]
    spread = (Scale.fit(y, weights.UNWEIGHTED) if link.multiplies else link).spread
    delta = settings.delta if delta is None else delta
    if delta == "auto":
        delta = spread * Huber().adapted(residuals / spread, np.zeros(1), weights.UNWEIGHTED).delta
    names = dict.fromkeys([*settings.task.losses, settings.loss])
    losses = {name: replace(settings, loss=name, delta=delta).make_loss(spread) for name in names}
    drawn = {name: loss for name, loss in losses.items() if isinstance(loss, ResidualLoss)}
    others = {name: loss for name, loss in losses.items() if loss.link.multiplies and y.any()}
    amounts = {name: loss for name, loss in others.items() if not loss.unsuited(y).any()}
    held_out = scores[at] if scores else {}
    return Influence(residuals, float(delta), spread, drawn, held_out, amounts, float(y.mean()))
