"""What a model has learned of each feature by each round: its partial dependence and its gain."""

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.data.dataset import SAMPLE_STREAM
from gbviz.models.examples import Examples
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

MOST_STEPS = 8e7  # of one row through one tree, which take about a third of a second
FEWEST_AVERAGED = 100
STEPS_TO_BIN = 5  # what one feature of a row costs
ENDS = 0.01  # of the rows at either end, which a few wild values would stretch


def importances(model: Model) -> Floats:
    """Each feature's share of the gain so far, as an array [round, feature]."""
    nodes, trees = model.trees.nodes, len(model.trees)
    rounds = np.repeat(1 + np.arange(trees) * model.rounds // trees, np.diff(model.trees.roots))
    gains = np.zeros((model.rounds + 1, len(model.encoder.columns)))
    np.add.at(gains, (rounds, nodes["feature"]), nodes["gain"])
    so_far = gains.cumsum(axis=0)
    totals = so_far.sum(axis=1, keepdims=True)
    return np.asarray(so_far / np.where(totals, totals, 1))


def grid_rows(encoded: Floats, most: int, is_category: bool) -> Ints:
    """Rows whose values stand for a feature: its commonest categories, or evenly many apart."""
    known = np.flatnonzero(np.isfinite(encoded))
    _, firsts, counts = np.unique(encoded[known], return_index=True, return_counts=True)
    if is_category or len(firsts) <= most:
        return known[firsts[np.sort(np.argsort(-counts, kind="stable")[:most])]]
    ranks = np.linspace(ENDS, 1 - ENDS, most) * len(known)
    return known[firsts[np.unique(np.searchsorted(counts.cumsum(), ranks))]]


def averaged_rows(replay: Replay, places: int) -> pd.DataFrame:
    """The training rows, or as many as can be predicted at so many places in good time."""
    rows, model = replay.dataset.features[replay.dataset.is_train], replay.model
    steps = places * (len(model.trees) + STEPS_TO_BIN * rows.shape[1])
    most = max(FEWEST_AVERAGED, int(MOST_STEPS / steps))
    return rows.sample(most, random_state=SAMPLE_STREAM) if len(rows) > most else rows


def dependence(
    replay: Replay, rows: pd.DataFrame, feature: int, grid: pd.DataFrame, of: int
) -> Floats:
    """The rows' mean prediction, had they all one of the grid's values: an array [round, value].

    For classes, it is the probability `of` one.
    """
    model = replay.model
    values = np.tile(model.encoder.encode(rows).astype(float), (len(grid), 1))
    values[:, feature] = np.repeat(model.encoder.encode(grid)[:, feature], len(rows))
    stages = model.stages(Examples(model.encoder, values, np.empty(0)))
    own = (np.atleast_2d(predicted)[replay.score_of(of)] for predicted in stages)
    return np.array([each.reshape(len(grid), -1).mean(axis=1) for each in own])
