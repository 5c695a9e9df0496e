"""Running the from-scratch booster."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.boosting import boost
from gbviz.core.ensemble import Ensemble
from gbviz.core.losses import Loss
from gbviz.core.tree import Tree, TreeGrower
from gbviz.core.workers import Workers
from gbviz.models.engine import Engine


@dataclass(eq=False)
class GbvizEngine(Engine):
    """Adds rounds with gbviz's own booster."""

    estimator = "BoostingRegressor"

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._rate, workers = settings.learning_rate, Workers(settings.threads)
        grower = TreeGrower(
            rows.binned,
            settings.max_depth,
            settings.min_samples_leaf,
            workers,
            settings.min_split_gain,
        )
        objective = self.objective(settings.subsample)
        self._boosting = boost(objective, grower, rows.start.copy(), self._rate)
        self._rounds: list[list[Tree]] = []
        self._validation_scores = self.validation.start.copy() if self.validation else np.empty(0)

    def add_round(self) -> Loss:
        """Grows one round's trees, updates the validation scores, and returns the loss used."""
        trees, loss = next(self._boosting)
        self._rounds.append(trees)
        if self.validation:
            for tree, scores in zip(trees, np.atleast_2d(self._validation_scores), strict=True):
                tree.add_to(scores, tree.leaves(self.validation.binned.columns), self._rate)
        return loss

    def validation_scores(self) -> Floats:
        """The validation rows' raw scores after the rounds so far."""
        return self._validation_scores

    def trees(self, rounds: int) -> Ensemble:
        """The trees of the first `rounds` rounds, as an ensemble."""
        return Ensemble.of(list(chain(*self._rounds[:rounds])), self._rate)


ENGINE = GbvizEngine
