"""Noticing when a robust loss has been too robust, or a given model is of another target."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import ResidualLoss, Tukey
from gbviz.core.tree import TreeGrower
from gbviz.models.encoding import Features
from gbviz.models.engine import Rows
from gbviz.models.model import Model

LARGE_SHARE = 0.05  # of the rows, for an ignored group to be worth a warning
COHERENT = 0.8  # of a leaf's rows, all far off on the same side
SMALLEST_GROUP = 15  # fewer scattered outliers than this fill a leaf by chance
SMALL_TABLE = 40  # rows. Below this a group is a quarter of them, and otherwise at most a fifth.
STANDSTILL = 1e-3  # of the way that one round should be able to go
GROUP_DEPTH = 4  # of the tree that looks for a group: enough to box one in on two features
LONG_FIT = 3  # rounds × learning rate, by which squared error has come 95% of the way
FAR = 0.5  # scales from the fit, at the least
TIE = 0.01  # of the targets' mean distance from their median
ENOUGH_ROWS = 2_000  # to tell a model's level
ONE_WAY = 0.9  # of the misses' total size
STUMP_REACH = 3  # scales, at which residuals are clipped so that no outlier alone makes a split
LOPSIDED = 0.01  # a loss's gradients above and below the fit differ by more than this share


def diagnose(model: Model, rows: Rows) -> tuple[str, ...]:
    """Returns warnings if a fit with a robust loss never moved, or ignores a group of rows."""
    loss = model.loss_after()
    if not (isinstance(loss, ResidualLoss) and loss.robust) or not rows.target.any():
        return ()
    scores = model.trees.scores(rows.binned.columns, rows.start)
    residual = rows.target - scores
    if _stands_still(model, rows, scores):
        return (f"The fit never left its starting value. {_advice(model, rows)}",)
    share = _ignored_share(model, loss, rows, residual)
    if share >= LARGE_SHARE:
        return (
            f"The fit ignores {share:.0%} of the rows. They lie together in feature space, far "
            f"from the fit, so they may be a real group rather than bad labels. "
            + _advice(model, rows),
        )
    return ()


def level_warnings(model: Model, X: Features, y: Floats) -> tuple[str, ...]:
    """Returns a warning if the model misses these rows all one way, and by more than a constant."""
    if model.settings.task.classes or "quantile" in model.loss_after().takes:
        return ()
    some = slice(None, None, 1 + len(y) // ENOUGH_ROWS)
    y, predicted = y[some], model.predict(X[some])
    miss, middle = np.abs(y - predicted).mean(), np.median(y)
    if miss <= np.abs(y - middle).mean() or abs(np.mean(y - predicted)) < ONE_WAY * miss:
        return ()
    return (
        f"The model predicts about {np.median(predicted):,.6g} where the target is about "
        f"{middle:,.6g}. If it was trained on a logarithm or in other units, give the target so.",
    )


def _stands_still(model: Model, rows: Rows, scores: Floats) -> bool:
    """Whether the trees added nothing, although there was something to split on and to learn."""
    rate = model.settings.learning_rate
    if np.abs(scores - rows.start).max() > STANDSTILL * rate:
        return False
    grower = TreeGrower(rows.binned, 1, model.settings.min_samples_leaf)
    stump = grower.grow((rows.target - rows.start).clip(-STUMP_REACH, STUMP_REACH), rows.weight)
    return len(stump.nodes) > 1 and bool(np.ptp(stump.values) > STANDSTILL)


def _ignored_share(model: Model, loss: ResidualLoss, rows: Rows, residual: Floats) -> float:
    """Returns the share of rows that lie together and that the loss keeps the fit from reaching."""
    settings = model.settings
    below, above = np.abs(loss.derivative_at(np.array([-1.0, 1.0]) * loss.delta / 2))
    if not np.isclose(below, above, rtol=LOPSIDED, atol=0):
        # A lopsided loss, such as a high quantile's, is meant to lie far from most rows.
        residual = residual.clip(min=0) if above > below else residual.clip(max=0)
    distance = np.abs(residual)
    side = np.sign(residual) * (distance > FAR)
    if model.rounds * settings.learning_rate < LONG_FIT:
        # A short fit may yet get there, unless the rows would have no gradient even from halfway.
        return _coherent_share(
            model, rows, side * (loss.derivative_at(residual / 2) == 0), GROUP_DEPTH
        )
    far = distance > Tukey.tuning * weights.robust_scale(residual, rows.weight)
    unlearned = distance > np.abs(rows.target - rows.start) / 2
    # Rows with a gradient may only be waiting for deeper trees, which is no fault of the loss.
    fitted_depth = min(GROUP_DEPTH, settings.max_depth or GROUP_DEPTH)
    return max(
        _coherent_share(model, rows, side * (loss.derivative_at(residual) == 0), GROUP_DEPTH),
        _coherent_share(model, rows, side * (far & unlearned), fitted_depth),
    )


def _coherent_share(model: Model, rows: Rows, side: Floats, depth: int) -> float:
    """Returns the share of rows that are far off on one side, and that a tree can pick out.

    `side` is 1 for a row far above the fit, −1 for one far below it, and otherwise 0.
    """
    if weights.mean(np.abs(side), rows.weight) < LARGE_SHARE:
        return 0.0
    # A small table has no room for such a group, so there it is a fifth or a quarter of the rows.
    smallest = min(SMALLEST_GROUP, len(side) / (5 if len(side) >= SMALL_TABLE else 4))
    min_leaf = max(smallest, model.settings.min_samples_leaf)
    tree = TreeGrower(rows.binned, depth, min_leaf).grow(side, rows.weight)
    return weights.share(side * tree.predict(rows.binned.columns) >= COHERENT, rows.weight)


def _tie_note(model: Model, rows: Rows) -> str:
    """Returns a sentence if most targets are tied at their median, and otherwise ""."""
    size = np.abs(rows.target)
    tied = weights.share(size <= TIE * weights.mean(size, rows.weight), rows.weight)
    if tied < 0.5:
        return ""
    centre = model.link.prediction(np.zeros(1))[0]
    return f"{tied:.0%} of the targets are ties, at or near {centre:.3g}. "


def _advice(model: Model, rows: Rows) -> str:
    """Returns the sentences that tell the user which settings would let the fit move."""
    larger_delta = "a larger δ, " if model.loss_after().uses_delta else ""
    is_held = model.settings.min_split_gain or model.settings.penalty(model.loss_after()) > 1
    looser = "a smaller λ or γ, " if is_held else ""
    return f"{_tie_note(model, rows)}Try {looser}{larger_delta}more rounds, or squared error."
