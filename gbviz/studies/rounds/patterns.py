"""Whether the residuals still hold a pattern that another tree could learn."""

import numpy as np
from scipy.special import bdtrc, fdtrc

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.data.dataset import SAMPLE_STREAM
from gbviz.studies.rounds.replay import Replay

LEVEL = 0.05  # the customary significance level
MOST_ROWS, MOST_FEATURES = 2_000, 50  # the test runs at every refit, for every round
MOST_GROUPS = 10  # deciles: more groups would see finer patterns, with less power for broad ones
LEAST_GROUP = 5  # rows, so that a group's mean is near enough to normal for the F-test
FAR_OFF = 2  # robust standard deviations of the target: a residual as large as its usual range

METHOD = (
    f"The pattern test cuts up to {MOST_ROWS:,} rows, none held out, into up to {MOST_GROUPS} "
    "equal groups along each feature, and asks by an F-test whether their mean gradient differs. "
    "Under a robust loss, it also asks whether the rows that are far off lie side by side. "
    f"p is Bonferroni-corrected for the number of features, and below {LEVEL} counts as a pattern."
)


def pattern_p_values(replay: Replay) -> Floats:
    """Returns, for each round, the p-value that the pseudo-residuals depend on no feature."""
    data, model = replay.dataset, replay.model
    rows = np.random.default_rng(SAMPLE_STREAM).permutation(np.flatnonzero(data.is_train))
    features, target = data.features.iloc[rows[:MOST_ROWS]], data.target[rows[:MOST_ROWS]]
    frames = replay.frames(features)
    # A robust loss's gradient hides the rows that it has given up on.
    scale = weights.untied_scale(target - np.median(target), weights.UNWEIGHTED)
    sides = (target - frames, frames - target) if model.loss_after().robust else ()
    far_off = [residuals > FAR_OFF * scale for residuals in sides]
    gradients = model.negative_gradients_by_round(target, frames)
    gradients -= gradients.mean(axis=1, keepdims=True)
    gradients /= np.abs(gradients).max() or 1.0
    total = np.square(gradients).sum(axis=1)

    p_values, by_row = [], gradients.T.copy()
    for column in model.encoder.encode(features).T[:MOST_FEATURES]:
        order, starts, sizes = _quantile_groups(column)
        groups, count = len(sizes), len(target)
        if 1 < groups < count:
            # No product of matrices, after which BLAS's threads would spin on the other cores.
            sums = np.add.reduceat(by_row[order], starts)
            between = (np.square(sums) / sizes[:, None]).sum(axis=0)
            within = np.maximum(total - between, 0) + 1e-20  # rounding is not a pattern
            ratio = between / (groups - 1) / (within / (count - groups))
            p = fdtrc(groups - 1, count - groups, ratio)
            p_values.append(np.min([p, *(_runs_test(far[:, order]) for far in far_off)], axis=0))
    if not p_values:
        return np.ones(len(gradients))
    return np.asarray(np.minimum(1.0, len(p_values) * np.min(p_values, axis=0)))


def _runs_test(is_marked: Mask) -> Floats:
    """Returns each round's chance of so many adjacent marked rows, were they scattered."""
    marked = is_marked.sum(axis=1)
    pairs = (is_marked[:, 1:] & is_marked[:, :-1]).sum(axis=1)
    return np.asarray(bdtrc(pairs - 1, np.maximum(marked - 1, 0), marked / is_marked.shape[1]))


def _quantile_groups(column: Floats) -> tuple[Ints, Ints, Ints]:
    """Cuts a feature into equal groups: returns the rows in order, and the groups' starts and
    sizes.

    Equal values stay together, and so do missing ones.
    """
    groups, order = min(MOST_GROUPS, max(2, len(column) // LEAST_GROUP)), np.argsort(column)
    ordered = column[order]
    rank = ordered.searchsorted(ordered)
    labels = np.where(np.isnan(ordered), groups, rank * groups // len(column))
    return order, *np.unique(labels, return_index=True, return_counts=True)[1:]
