"""Whether the residuals still hold a pattern."""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc

from gbviz.arrays import Floats, Ints
from gbviz.data.dataset import SAMPLE_STREAM
from gbviz.studies.rounds.replay import Replay

LEVEL = 0.05
MOST_ROWS = 2_000
MOST_FEATURES = 50
MOST_GROUPS = 10
LEAST_GROUP = 5

METHOD = (
    f"The pattern test cuts the training rows (at most {MOST_ROWS:,}) into up to {MOST_GROUPS} "
    "equal groups along each feature, and asks by an F-test whether their mean gradient differs, "
    "or under a robust loss their mean residual. "
    f"p is Bonferroni-corrected for the number of tests, and below {LEVEL} counts as a pattern."
)


def pattern_p_values(replay: Replay) -> Floats:
    """A p-value for each round. Under squared error, the negative gradient is the residual."""
    data, model = replay.dataset, replay.model
    rows = np.random.default_rng(SAMPLE_STREAM).permutation(np.flatnonzero(data.is_train))
    features, target = data.features.iloc[rows[:MOST_ROWS]], data.target[rows[:MOST_ROWS]]
    frames = replay.frames(features)
    tested = [model.pulls_by_round(target, frames)]
    if model.loss_after().robust:  # its gradient hides the rows that it has given up on
        tested.append(replay.task.residual(target, frames))

    columns = model.encoder.encode(features).T[:MOST_FEATURES]
    p_values = [p for values in tested for p in _f_tests(values, columns)]
    if not p_values:
        return np.ones(len(frames))
    return np.asarray(np.minimum(1.0, len(p_values) * np.min(p_values, axis=0)))


def _f_tests(values: Floats, columns: Floats) -> Iterator[Floats]:
    """For each column that has groups, a p-value for each round of `values`, [round, row]."""
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max() or 1.0
    total, by_row = np.square(values).sum(axis=1), values.T.copy()
    for column in columns:
        order, starts, sizes = _groups(column)
        groups, count = len(sizes), len(column)
        if 1 < groups < count:
            # No product of matrices, after which BLAS's threads would spin on the other cores.
            sums = np.add.reduceat(by_row[order], starts)
            between = (np.square(sums) / sizes[:, None]).sum(axis=0)
            within = np.maximum(total - between, 0) + 1e-20  # rounding is not a pattern
            ratio = between / (groups - 1) / (within / (count - groups))
            yield fdtrc(groups - 1, count - groups, ratio)


def _groups(column: Floats) -> tuple[Ints, Ints, Ints]:
    """The rows in order, and each group's start and size. Equal values, or none, stay together."""
    groups, order = min(MOST_GROUPS, max(2, len(column) // LEAST_GROUP)), np.argsort(column)
    ordered = column[order]
    rank = ordered.searchsorted(ordered)
    labels = np.where(np.isnan(ordered), groups, rank * groups // len(column))
    return order, *np.unique(labels, return_index=True, return_counts=True)[1:]
