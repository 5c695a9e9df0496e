"""A fitted model, from either engine or from another library."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.links import Link, end_to_end
from gbviz.core.losses import Loss, ResidualLoss
from gbviz.core.start import Start
from gbviz.core.workers import ALONE, Workers
from gbviz.models.encoding import Encoder, Features
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings


@dataclass(frozen=True)
class Origin:
    """Where a model that was read rather than fitted comes from, and how it takes a table."""

    library: str = ""  # none, if gbviz grew the trees
    width: int = 0  # its number of features
    names: tuple[str, ...] = ()  # none, if it goes by position
    is_strict: bool = False  # whether it writes a split with < rather than ≤
    knows_rate: bool = True  # if not, the rate is given as 1, and the leaves include the real one
    steps: tuple[Any, ...] = ()  # a scikit-learn pipeline's transformers
    absent: float = 0.0  # what a gap in their sparse output means


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted ensemble of trees, with all that it needs to predict from a table.

    Its parts work on the link's scores. Its methods take and return the target's units.
    """

    settings: Settings
    encoder: Encoder
    link: Link
    losses: tuple[Loss, ...]  # one for each round, since an automatic δ changes
    binning: Binning
    start: Start
    trees: Ensemble
    warnings: tuple[str, ...] = ()
    origin: Origin = Origin()

    @property
    def engine(self) -> str:
        """The name of the library that grew the trees."""
        return self.origin.library or self.settings.engine

    @property
    def rounds(self) -> int:
        return len(self.losses)

    def loss_after(self, round_: int | None = None) -> Loss:
        """Returns the loss that applies to the residuals after a round, by default the last."""
        return self.losses[-1 if round_ is None else min(round_, self.rounds - 1)]

    def delta(self, round_: int | None = None) -> float | None:
        """Returns δ after a round, in the target's units, or None if the loss has no δ."""
        loss = self.loss_after(round_)
        if isinstance(loss, ResidualLoss) and loss.uses_delta:
            return loss.delta * self.link.scale
        return None

    def negative_gradients(self, observed: Floats, predicted: Floats, round_: int) -> Floats:
        """Returns the pseudo-residuals that the tree after `round_` is fitted to."""
        loss, link = self.loss_after(round_), self.link
        unit = self._unit_to_power(loss.degree - 1) * (link.unit / link.scale)
        return loss.negative_gradient(*link.for_loss(observed, predicted)) * unit

    def negative_gradients_by_round(self, observed: Floats, frames: Floats) -> Floats:
        """Returns the pseudo-residuals after round 0, 1, 2…, as an array [round, …, row].

        `frames` holds the predictions at those rounds. Rounds with the same loss go in one call.
        """
        parts = []
        for _, group in groupby(range(len(frames)), self.loss_after):
            rounds = list(group)
            gradients = self.negative_gradients(*end_to_end(observed, frames[rounds]), rounds[0])
            parts.append(gradients.reshape(*frames.shape[1:-1], len(rounds), -1).swapaxes(0, -2))
        return np.concatenate(parts)

    def loss_values(self, observed: Floats, predicted: Floats) -> Floats:
        """Returns each row's loss. The last δ serves for all rounds, so that they compare."""
        loss = self.loss_after()
        return loss.value(*self.link.for_loss(observed, predicted)) * self._unit_to_power(
            loss.degree
        )

    def _unit_to_power(self, power: float) -> float:
        """Returns the link's unit raised to a power, or infinity if that overflows."""
        return float(np.float64(self.link.unit) ** power)  # a Python float's overflow would raise

    def inputs(self, X: Features | Examples, workers: Workers = ALONE) -> tuple[Ints, Floats]:
        """Returns what the trees take: the rows' bins, and their scores at round 0."""
        if isinstance(X, Examples):
            values = self.encoder.recode(X.values, X.encoder)
        else:
            values = self.encoder.encode(X)
        return self.binning.columns(values, workers), self.start.scores(values)

    def predict(
        self, X: Features | Examples, rounds: int | None = None, workers: Workers = ALONE
    ) -> Floats:
        """Returns the predictions after so many rounds, by default all."""
        return self.link.prediction(self.trees.scores(*self.inputs(X, workers), rounds, workers))

    def stages(self, X: Features | Examples) -> Iterator[Floats]:
        """Yields the predictions at round 0 (the starting model), 1, 2…, like `staged_predict`."""
        return map(self.link.prediction, self.trees.stages(*self.inputs(X)))

    def importances(self) -> Floats:
        """Returns each feature's share of the total gain of all splits."""
        gains = self.trees.gains(len(self.encoder.columns))
        return gains / (gains.sum() or 1.0)
