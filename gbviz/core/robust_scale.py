"""The scale by which a fit divides its target. The automatic δ is a multiple of it."""

from dataclasses import replace

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.boosting import boost
from gbviz.core.links import Scale
from gbviz.core.losses import ResidualLoss
from gbviz.core.objective import Objective
from gbviz.core.tree import TreeGrower

# One tree finds a large group far from the median. Its leaves are so large that bad labels hardly
# ever fill three quarters of one by chance.
GROUP_DEPTH, GROUP_ROWS = 4, 20
GROUP_CLIP = 3  # scales; beyond that, a label has no more say in that tree's splits

# The short fits that compare one δ with another. With fewer folds or rounds, shallower trees or no
# λ, a δ that takes in the bad labels more often passes for as good as the best.
FOLDS, ROUNDS, RATE, DEPTH, MIN_LEAF, PENALTY = 3, 14, 0.5, 3, 5, 1.0
MAX_ROWS = 10_000  # enough for a tail of one row in a thousand to show
STANDARD_ERRORS = 2  # within which a δ is as good as the best
# A δ that doubles the errors of the best-fitted rows has let bad labels drag the fit. When they
# are many, absolute error hardly shows it: it falls on them almost as much as it rises on the rest.
BEST_FITTED, MOST_DRAG = 0.25, 2.0
# On so few rows a wide δ can be best by luck, so it goes beyond the usual only on clear evidence.
FEW_ROWS, USUAL_DELTA = 100, 3.0


def fit_scale(loss: ResidualLoss, y: Floats, weight: Floats, binned: Binned) -> Scale:
    """The median of the labels, and the scale that suits this loss."""
    link = Scale.fit(y, weight)
    if not loss.robust:
        return link.within_reach(y)
    link = replace(link, scale=link.scale * _group_scale(link.target(y), weight, binned))
    if loss.convex or loss.kinked or not loss.auto:
        return link
    delta = cross_validated_delta(loss, link.target(y), weight, binned)
    return replace(link, scale=link.scale * delta / loss.tuning)


def _group_scale(target: Floats, weight: Floats, binned: Binned) -> float:
    """The standard deviation of a cautious one-tree fit, or 1 if that is larger.

    The median absolute deviation sees only the middle half of the labels. If most are near 0 and a
    large group is not, it would make that group look like bad labels.
    """
    rows = weights.total(weight, len(target))
    min_leaf = max(MIN_LEAF, min(GROUP_ROWS, rows / 4))
    grower = TreeGrower(binned, GROUP_DEPTH, min_leaf)
    tree = grower.grow(target.clip(-GROUP_CLIP, GROUP_CLIP), weight)
    leaves, size = tree.leaves(binned.columns), len(tree.nodes)
    low, high = (weights.quantiles(target, weight, leaves, size, level) for level in (0.25, 0.75))
    return max(1.0, weights.deviation(np.clip(0, low, high)[leaves], weight))


def cross_validated_delta(
    loss: ResidualLoss, target: Floats, weight: Floats, binned: Binned
) -> float:
    """The δ for a loss that ignores rows beyond it, chosen by held-out absolute error.

    A δ that takes in bad labels raises that error, and so does one that leaves out a real tail,
    which the features predict. A wider δ wastes less of the good rows, so the choice lies midway
    between the best δ and the widest that is neither clearly worse nor dragged.
    """
    target, weight, binned = _distinct_rows(target, weight, binned)
    if len(target) < FOLDS:
        return loss.tuning
    deltas = _candidate_deltas(target)
    grower = TreeGrower(binned, DEPTH, MIN_LEAF)
    folds = np.arange(len(target)) % FOLDS
    errors, small_errors = np.empty((len(deltas), len(target))), np.empty(len(deltas))
    for at, delta in enumerate(deltas):
        # A typed formula need not mention δ, so the target is scaled and δ stays as it is.
        scale = delta / loss.tuning
        predicted = scale * _out_of_fold(loss, target / scale, weight, grower, folds)
        # |target − predicted| − |target|, in which a huge label leaves the other digits intact.
        near = target.clip(-np.abs(predicted), np.abs(predicted))
        errors[at] = weight * (np.abs(near - predicted) - np.abs(near))
        small_errors[at] = weights.quantile(np.abs(target - predicted), weight, BEST_FITTED)

    good = _as_good_as_best(errors)
    good = good[small_errors[good] <= MOST_DRAG * small_errors[good].min()]
    best = good[errors[good].sum(axis=1).argmin()]
    delta = np.sqrt(deltas[best] * deltas[good[-1]])
    if len(target) < FEW_ROWS:
        delta = min(delta, max(USUAL_DELTA, 2 * deltas[good[0]]))
    return float(delta)


def _as_good_as_best(errors: Floats) -> Ints:
    """Of errors [δ, row], the best δ and its neighbours up to the first that is clearly worse."""
    best = errors.sum(axis=1).argmin()
    excess = errors - errors[best]
    standard_error = excess.std(axis=1) * np.sqrt(errors.shape[1])
    is_worse = excess.sum(axis=1) > STANDARD_ERRORS * standard_error
    return np.flatnonzero(~is_worse & (is_worse.cumsum() == is_worse[:best].sum()))


def _candidate_deltas(target: Floats) -> Floats:
    """Powers of two: the two that follow each label's distance from the median."""
    powers = np.unique(np.ceil(np.log2(np.maximum(np.abs(target), 1))))
    deltas: Floats = 2 ** np.union1d(powers, powers + 1)
    return deltas


def _out_of_fold(
    loss: ResidualLoss, target: Floats, weight: Floats, grower: TreeGrower, folds: Ints
) -> Floats:
    """Each row's prediction by a short fit to the other folds."""
    predicted = np.empty(len(target))
    for fold in range(FOLDS):
        scores, training_weight = np.zeros(len(target)), weight * (folds != fold)
        objective = Objective(
            loss, target, training_weight, scores, RATE, penalty_for=lambda _: PENALTY
        )
        rounds = boost(objective, grower, scores, RATE)
        for _ in range(ROUNDS):
            next(rounds)
        predicted[folds == fold] = scores[folds == fold]
    return predicted


def _distinct_rows(target: Floats, weight: Floats, binned: Binned) -> tuple[Floats, Floats, Binned]:
    """At most MAX_ROWS rows, shuffled. Copies become one row, or they would predict each other."""
    rng = np.random.default_rng(0)
    key = np.unique(np.abs(target).astype(np.float32), return_inverse=True)[1] * rng.random()
    for column in binned.columns:
        key += column * rng.random()
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    chosen = rng.permutation(len(first))[:MAX_ROWS]
    rows, total_weight = first[chosen], np.bincount(group, weights.counts(weight, len(target)))
    sample = Binned(binned.binning, binned.columns.take(rows, 1))
    return target[rows], total_weight[chosen].astype(float), sample
