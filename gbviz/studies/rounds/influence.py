"""How each loss treats one set of residuals."""

from dataclasses import dataclass, replace

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import Huber, ResidualLoss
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
    spread = replay.model.link.spread
    delta = settings.delta if delta is None else delta
    if delta == "auto":
        delta = spread * Huber().adapted(residuals / spread, np.zeros(1), weights.UNWEIGHTED).delta
    names = dict.fromkeys([*settings.task.losses, settings.loss])
    losses = {name: replace(settings, loss=name, delta=delta).make_loss(spread) for name in names}
    drawn = {name: loss for name, loss in losses.items() if isinstance(loss, ResidualLoss)}
    return Influence(residuals, float(delta), spread, drawn, scores[at] if scores else {})
