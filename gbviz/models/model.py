"""A fitted model, from either engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.links import Scale
from gbviz.core.losses import Loss
from gbviz.core.start import Start
from gbviz.core.workers import ALONE, Workers
from gbviz.models.encoding import Encoder, Features
from gbviz.models.settings import Settings


@dataclass(frozen=True, eq=False)
class Staged(ABC):
    """Any model that is built up in rounds.

    Its parts work on a standardised target. Its methods speak in the target's own units.
    """

    settings: Settings
    encoder: Encoder
    scale: Scale
    losses: tuple[Loss, ...]  # one for each round, since an automatic δ changes
    warnings: tuple[str, ...] = field(default=(), kw_only=True)

    @abstractmethod
    def stages(self, X: Features) -> Iterator[Floats]:
        """The predictions at round 0 (the starting model), 1, 2…"""

    @abstractmethod
    def predict(self, X: Features, rounds: int | None = None) -> Floats: ...

    @property
    def engine(self) -> str:
        return self.settings.engine

    @property
    def rounds(self) -> int:
        return len(self.losses)

    def loss_after(self, round_: int | None = None) -> Loss:
        """The loss that judges the residuals of a round, by default the last."""
        return self.losses[-1 if round_ is None else min(round_, self.rounds - 1)]

    def delta(self, round_: int | None = None) -> float | None:
        loss = self.loss_after(round_)
        return loss.delta * self.scale.spread if loss.uses_delta else None

    def pulls(self, residual: Floats, round_: int) -> Floats:
        """What the tree after `round_` is given for these residuals."""
        loss, spread = self.loss_after(round_), self.scale.spread
        return loss.pull(residual / spread) * float(np.float64(spread) ** (loss.degree - 1))

    def loss_values(self, residual: Floats) -> Floats:
        """Each row's loss. One δ, the last, serves for all rounds, so that they compare."""
        loss, spread = self.loss_after(), self.scale.spread
        return loss.value(residual / spread) * float(np.float64(spread) ** loss.degree)


@dataclass(frozen=True, eq=False)
class Model(Staged):
    binning: Binning
    start: Start
    trees: Ensemble

    def columns(self, X: Features) -> Ints:
        return self.binning.columns(self.encoder.encode(X))

    def predict(self, X: Features, rounds: int | None = None, workers: Workers = ALONE) -> Floats:
        encoded = self.encoder.encode(X)
        columns = self.binning.columns(encoded, workers)
        scores = self.trees.scores(columns, self.start.scores(encoded), rounds, workers)
        return self.scale.restore(scores)

    def stages(self, X: Features) -> Iterator[Floats]:
        encoded = self.encoder.encode(X)
        stages = self.trees.stages(self.binning.columns(encoded), self.start.scores(encoded))
        return map(self.scale.restore, stages)

    def importances(self) -> Floats:
        gains = self.trees.gains(len(self.encoder.columns))
        return gains / (gains.sum() or 1.0)
