"""Whether the residuals still hold a pattern that another tree could learn."""

import numpy as np
from scipy.special import fdtrc

from gbviz.arrays import Floats
from gbviz.data.dataset import SAMPLE_STREAM
from gbviz.studies.rounds.replay import Replay

LEVEL = 0.05
MOST_ROWS = 2_000
MOST_FEATURES = 50
MOST_GROUPS = 10
LEAST_GROUP = 5

METHOD = (
    f"The pattern test cuts the training rows (at most {MOST_ROWS:,}) into up to {MOST_GROUPS} "
    "equal groups along each feature, and asks by an F-test whether their mean pull differs. "
    f"p is Bonferroni-corrected for the number of features, and below {LEVEL} counts as a pattern."
)


def pattern_p_values(replay: Replay) -> Floats:
    """A p-value for each round. Under squared error, a row's pull is its residual."""
    data, model = replay.dataset, replay.model
    rows = np.random.default_rng(SAMPLE_STREAM).permutation(np.flatnonzero(data.is_train))
    features, target = data.features.iloc[rows[:MOST_ROWS]], data.target[rows[:MOST_ROWS]]
    stages = enumerate(model.stages(features))
    pulls = np.array([model.pulls(target, predicted, at) for at, predicted in stages])
    pulls -= pulls.mean(axis=1, keepdims=True)
    pulls /= np.abs(pulls).max() or 1.0
    total = np.square(pulls).sum(axis=1)

    p_values = []
    for column in model.encoder.encode(features).T[:MOST_FEATURES]:
        members = _groups(column)
        groups, count = members.shape[1], len(target)
        if 1 < groups < count:
            between = (np.square(pulls @ members) / members.sum(axis=0)).sum(axis=1)
            within = np.maximum(total - between, 0) + 1e-20  # rounding is not a pattern
            ratio = between / (groups - 1) / (within / (count - groups))
            p_values.append(fdtrc(groups - 1, count - groups, ratio))
    if not p_values:
        return np.ones(len(pulls))
    return np.asarray(np.minimum(1.0, len(p_values) * np.min(p_values, axis=0)))


def _groups(column: Floats) -> Floats:
    """An array [row, group] of ones and zeros. Equal values stay together, missing ones too."""
    groups = min(MOST_GROUPS, max(2, len(column) // LEAST_GROUP))
    rank = np.searchsorted(np.sort(column), column)
    labels = np.where(np.isnan(column), -1, rank * groups // len(column))
    return np.asarray(labels[:, None] == np.unique(labels), dtype=float)
