"""Measures of how well a model, read in one way, agrees with some rows."""

from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from gbviz.arrays import Floats
from gbviz.core.losses import ResidualLoss
from gbviz.models.examples import Examples
from gbviz.models.model import Model

# The sample is predicted once for each other reading, so it must be small.
MOST_ROWS = 5_000
MOST_CELLS = 1_000_000
FIRST_ROUNDS = 10  # whose leaves are compared with the rows
SURE = 3.0  # standard errors: many readings are tried, and a false alarm refuses a good model
# A model is still on its way to the target's level if this share of its last round's steps goes
# that way, and they cover at least as much of the way as this learning rate would.
ONE_WAY = 0.8
SLOWEST_RATE = 0.001


class Sample:
    """A sample of the rows, with the model's predictions. A rare class keeps all its rows."""

    def __init__(self, model: Model, features: pd.DataFrame, target: Floats) -> None:
        order = np.random.default_rng(0).permutation(len(target))
        strata = model.settings.task.strata(target)
        ranks = pd.Series(order).groupby(strata[order]).cumcount().to_numpy()
        most = min(MOST_ROWS, 1 + MOST_CELLS // features.shape[1])
        self.rows = order[np.argsort(ranks, kind="stable")[:most]]
        self.model, self.features, self.y = model, features.iloc[self.rows], target[self.rows]
        stratum = strata[self.rows]
        self.balanced_weight = 1 / np.bincount(stratum)[stratum]
        # How many rows of the whole table each one stands for.
        self.weight = np.bincount(strata)[stratum] * self.balanced_weight
        self.values = model.encoder.encode(self.features).astype(float)
        self.predicted = self.predict(self.values)

    def predict(self, values: Floats, rounds: int | None = None) -> Floats:
        """Returns the model's predictions for the sample, given these encoded features."""
        return self.model.predict(self._examples(values), rounds)

    def _examples(self, values: Floats) -> Examples:
        return Examples(self.model.encoder, values, self.y)

    def fits_better(self, predicted: Floats, rival: Floats, by: float = 1.0) -> bool:
        """Whether `predicted` surely has a lower loss than `rival`, by a factor, where they differ.

        It must be so with balanced classes too, since training may have weighted them.
        """
        with np.errstate(all="ignore"):
            losses, rival_losses = (
                self.model.loss_values(self.y, each) for each in (predicted, rival)
            )
        differ = losses != rival_losses
        weightings = self.weight[differ], self.balanced_weight[differ]
        return all(is_below(w * losses[differ], w * rival_losses[differ], by) for w in weightings)

    def leaf_mismatch(self, values: Floats) -> float:
        """Returns how differently these rows fill the first trees' leaves than training did.

        A file holds each leaf's cover, the sum of its training rows' Hessians. This is the G
        statistic of the rows' covers against those, averaged over trees, in standard deviations
        of its chi-squared distribution.
        """
        model, mismatches = self.model, []
        columns, loss = model.binning.columns(values), model.loss_after()
        stages = islice(model.stages(self._examples(values)), min(FIRST_ROUNDS, model.rounds))
        for at, predicted in enumerate(stages):
            hessians = np.ones(len(self.y))
            if not isinstance(loss, ResidualLoss):
                hessians = loss.hessian(*model.link.for_loss(self.y, predicted))
            for score, hessian in enumerate(np.atleast_2d(hessians)):
                tree = model.trees[at * len(model.trees) // model.rounds + score]
                is_leaf, weight = tree.nodes["left"] == 0, self.weight * hessian
                stored = tree.nodes["weight"][is_leaf].astype(float)
                if len(stored) > 1 and stored.min() > 0 and weight.min() > 0:
                    found = np.bincount(tree.leaves(columns), weight, len(is_leaf))[is_leaf]
                    divergence = rel_entr(found / found.sum(), stored / stored.sum()).sum()
                    effective_rows = weight.sum() ** 2 / np.square(weight).sum()
                    mismatches.append(2 * effective_rows * divergence / np.sqrt(2 * len(stored)))
        return float(np.mean(mismatches or 0))

    @cached_property
    def is_unfinished(self) -> bool:
        """Whether the model started far from the target, and its last round is still on the way."""
        if self.model.settings.task.classes:
            return False
        steps = self.predicted - self.predict(self.values, self.model.rounds - 1)
        left = np.mean(self.y - self.predicted)
        least = max(ONE_WAY * np.abs(steps).mean(), SLOWEST_RATE * abs(left))
        return bool(np.sign(left) * steps.mean() > least)


def is_below(errors: Floats, rival: Floats, by: float) -> bool:
    """Whether the rows' errors are lower than the `rival` ones by a factor, and beyond chance."""
    if not by * errors.sum() < rival.sum():
        return False
    gains = rival - errors
    # By Wilcoxon's signed ranks too, because a few huge gains would hide all the others.
    ranks = np.sign(gains) * pd.Series(np.abs(gains)).rank().to_numpy()
    return any(each.sum() > SURE * np.linalg.norm(each) for each in (gains, ranks))
