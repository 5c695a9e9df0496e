"""Each round's tree as steps: the pseudo-residuals that its leaves average, and what it changes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.studies.rounds.replay import Replay


class Update(NamedTuple):
    """What one round does to a row: to its prediction, or for classes to its score."""

    row: int
    old: float
    leaf: float  # its value, before the learning rate
    new: float


def leaf_means(replay: Replay, places: pd.DataFrame, class_index: int) -> Floats:
    """Returns the training rows' mean pseudo-residual in each place's leaf, as [round, place].

    Under squared error with λ = 0, that is the leaf's value. Round 0 has no tree, and gets NaN.
    """
    data, model = replay.dataset, replay.model
    features, target = data.features[data.is_train], data.target[data.is_train]
    training, drawn = model.inputs(features)[0], model.inputs(places)[0]
    means = np.full((replay.rounds + 1, len(places)), np.nan)
    for at, before in zip(range(1, replay.rounds + 1), model.stages(features), strict=False):
        gradients = np.atleast_2d(model.negative_gradients(target, before, at - 1))
        tree = replay.tree(at, class_index)
        leaves, size = tree.leaves(training), len(tree.nodes)
        sums = np.bincount(leaves, gradients[replay.score_index(class_index)], size)
        counts = np.bincount(leaves, minlength=size)
        means[at] = (sums / np.where(counts, counts, np.nan))[tree.leaves(drawn)]
    return means


def updates(replay: Replay, features: pd.DataFrame, class_index: int) -> Iterator[Update]:
    """Yields, for each round from 1, its update of the one of these rows that it moves most."""
    model, index = replay.model, replay.score_index(class_index)
    stages = model.trees.stages(*model.inputs(features))
    for before, after in pairwise(np.atleast_2d(each)[index].copy() for each in stages):
        row = int(np.abs(after - before).argmax())
        leaf = (after[row] - before[row]) * model.link.scale / model.trees.learning_rate
        old, new = replay.target.running_totals(np.array([before[row], after[row]]))
        yield Update(row, old, leaf, new)
