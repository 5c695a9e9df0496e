"""What a model has learned of each feature by each round: its effect and its importance."""

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.data.dataset import SAMPLE_STREAM
from gbviz.models.examples import Examples
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

MOST_STEPS = 8e7  # of one row through one tree, which take about a third of a second
FEWEST_AVERAGED = 100  # rows, whose mean has a tenth of one row's standard deviation
STEPS_TO_BIN = 5  # what one feature of a row costs
MOST_SHUFFLED = 30  # features, by their gain: each costs one more prediction of all the rows
SHUFFLED_ROWS = 1_000  # fewer held-out rows are shuffled several times, to steady the mean
TAIL_SHARE = 0.01  # of the rows at either end, which a few wild values would stretch


def importances(replay: Replay) -> Floats:
    """Returns each feature's share of the permutation importance, as an array [round, feature].

    That is how much the held-out loss rises when the feature is shuffled. Without held-out rows it
    is the gain in training, which also rewards fitting noise.
    """
    gains = gain_shares(replay.model)
    if replay.dataset.is_test.sum() < 2 or not gains.any():
        return gains
    data, model = replay.dataset, replay.model
    used = np.argsort(-gains[-1], kind="stable")[: min(MOST_SHUFFLED, np.count_nonzero(gains[-1]))]
    rng, held_out = np.random.default_rng(SAMPLE_STREAM), np.flatnonzero(data.is_test)
    steps = (1 + len(used)) * (len(model.trees) + STEPS_TO_BIN * data.features.shape[1])
    affordable = max(2 * FEWEST_AVERAGED, int(MOST_STEPS / 4 / steps))
    rows = np.resize(rng.permutation(held_out), min(affordable, max(SHUFFLED_ROWS, len(held_out))))

    # The rows as they are, and then a copy for each shuffled feature, all predicted at once.
    encoded = model.encoder.encode(data.features.iloc[rows]).astype(float)
    copies = np.repeat(encoded[None], 1 + len(used), axis=0)
    for copy, feature in zip(copies[1:], used, strict=True):
        copy[:, feature] = rng.permutation(copy[:, feature])
    labels = np.tile(data.clean_target[rows], len(copies))
    staged = model.stages(Examples(model.encoder, np.vstack(list(copies)), labels))
    losses = np.array(
        [model.loss_values(labels, p).reshape(len(copies), -1).mean(1) for p in staged]
    )
    rises = np.zeros_like(gains)
    rises[:, used] = np.maximum(losses[:, 1:] - losses[:, :1], 0)
    return _shares(rises)


def gain_shares(model: Model) -> Floats:
    """Each feature's share of the gain so far, as an array [round, feature]."""
    nodes, trees = model.trees.nodes, len(model.trees)
    rounds = np.repeat(1 + np.arange(trees) * model.rounds // trees, np.diff(model.trees.roots))
    gains = np.zeros((model.rounds + 1, len(model.encoder.columns)))
    np.add.at(gains, (rounds, nodes["feature"]), nodes["gain"])
    return _shares(gains.cumsum(axis=0))


def _shares(values: Floats) -> Floats:
    """Divides each row by its sum, unless that is zero."""
    totals = values.sum(axis=1, keepdims=True)
    return np.asarray(values / np.where(totals, totals, 1))


def grid_rows(encoded: Floats, most: int, is_category: bool) -> Ints:
    """Picks rows whose values form a feature's grid: its commonest categories, or its quantiles."""
    known = np.flatnonzero(np.isfinite(encoded))
    _, firsts, counts = np.unique(encoded[known], return_index=True, return_counts=True)
    if is_category or len(firsts) <= most:
        return known[firsts[np.sort(np.argsort(-counts, kind="stable")[:most])]]
    # A very common value takes just one place, or it could take them all.
    step = 1 + (len(known) - counts.max()) // most
    common = np.flatnonzero(counts > max(step, TAIL_SHARE * len(known)))
    counts = np.minimum(counts, step)
    ranks = np.linspace(TAIL_SHARE, 1 - TAIL_SHARE, most) * counts.sum()
    places = np.searchsorted(counts.cumsum(), ranks)
    return np.asarray(known[firsts[np.unique(np.r_[places, common])]])


def averaged_rows(replay: Replay, places: int) -> pd.DataFrame:
    """Returns the training rows that partial dependence averages: as many as time allows."""
    rows, model = replay.dataset.features[replay.dataset.is_train], replay.model
    steps = places * (len(model.trees) + STEPS_TO_BIN * rows.shape[1])
    most = max(FEWEST_AVERAGED, int(MOST_STEPS / steps))
    return rows.sample(most, random_state=SAMPLE_STREAM) if len(rows) > most else rows


def partial_dependence(
    replay: Replay, rows: pd.DataFrame, feature: int, grid: pd.DataFrame, class_index: int
) -> Floats:
    """Returns the rows' mean prediction with a feature set to each grid value, as [round, value].

    For classes, it is the probability of the class at `class_index`.
    """
    model = replay.model
    values = np.tile(model.encoder.encode(rows).astype(float), (len(grid), 1))
    values[:, feature] = np.repeat(model.encoder.encode(grid)[:, feature], len(rows))
    staged = model.stages(Examples(model.encoder, values, np.empty(0)))
    shown = (np.atleast_2d(predicted)[replay.score_index(class_index)] for predicted in staged)
    return np.array([each.reshape(len(grid), -1).mean(axis=1) for each in shown])
