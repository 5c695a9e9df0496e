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
class OwnEngine(Engine):
    estimator = "BoostingRegressor"

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._rate, workers = settings.learning_rate, Workers(settings.threads)
        size = settings.max_depth, settings.min_samples_leaf
        grower = TreeGrower(rows.binned, *size, workers, settings.min_split_gain)
        given = grower, rows.target, rows.weight, rows.start, self.loss
        self._boosting = boost(
            *given, self._rate, settings.subsample, self.rng, settings.leaf_rule, settings.penalty
        )
        self._rounds: list[list[Tree]] = []
        self._watched_scores = self.watched.start.copy() if self.watched else np.empty(0)

    def add_round(self) -> Loss:
        trees, loss = next(self._boosting)
        self._rounds.append(trees)
        if self.watched:
            for tree, scores in zip(trees, np.atleast_2d(self._watched_scores), strict=True):
                tree.add_to(scores, tree.leaves(self.watched.binned.columns), self._rate)
        return loss

    def watched_scores(self) -> Floats:
        return self._watched_scores

    def trees(self, rounds: int) -> Ensemble:
        return Ensemble.of(list(chain(*self._rounds[:rounds])), self._rate)


ENGINE = OwnEngine
