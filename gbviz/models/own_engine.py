"""Running the from-scratch booster."""

from itertools import islice

import numpy as np

from gbviz.core.binning import Binning
from gbviz.core.boosting import boost
from gbviz.core.ensemble import Ensemble
from gbviz.core.losses import Loss
from gbviz.core.tree import TreeGrower
from gbviz.core.workers import Workers
from gbviz.models.settings import Settings
from gbviz.models.training import EarlyStopping, Rows


def train(
    settings: Settings,
    binning: Binning,
    rows: Rows,
    loss: Loss,
    stopping: EarlyStopping | None,
    rng: np.random.Generator,
) -> tuple[Ensemble, list[Loss]]:
    depth, rate = settings.max_depth, float(settings.learning_rate)
    workers = Workers(settings.threads)
    grower = TreeGrower(binning, rows.columns, depth, settings.min_samples_leaf, workers)
    rounds = boost(
        grower, rows.target, rows.weight, rows.start, loss, rate, settings.subsample, rng
    )

    trees, losses = [], []
    held_out_scores = stopping.rows.start.copy() if stopping else np.empty(0)
    for tree, round_loss in islice(rounds, settings.n_estimators):
        trees.append(tree)
        losses.append(round_loss)
        if stopping:
            tree.add_to(held_out_scores, tree.leaves(stopping.rows.columns), rate)
            if stopping.is_over(held_out_scores):
                break
    kept = stopping.best_round if stopping else len(trees)
    return Ensemble.of(trees[:kept], rate), losses[:kept]
