"""Noticing when a robust loss has been too robust."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import Quantile, Tukey
from gbviz.core.tree import TreeGrower
from gbviz.models.model import Model
from gbviz.models.training import Rows

LARGE_SHARE = 0.05  # of the rows, for an ignored group to be worth a warning
COHERENT = 0.8  # of a leaf's rows, all far off on the same side
SMALLEST_GROUP = 15  # fewer scattered outliers than this fill a leaf by chance
STANDSTILL = 1e-3  # of the way that one round should be able to go
GROUP_DEPTH = 4


def diagnose(model: Model, rows: Rows) -> tuple[str, ...]:
    """Plain sentences, one for each thing that is wrong with the fit."""
    if not model.loss_after().robust or not rows.target.any():
        return ()
    scores = model.trees.scores(rows.columns, rows.start)
    residual = rows.target - scores
    advice = _tie_note(model, rows) + _advice(model)

    if _stands_still(model, rows, scores):
        return (f"The fit never left its starting value. {advice}",)
    share = _ignored_share(model, rows, residual)
    if share >= LARGE_SHARE:
        return (
            f"The fit ignores {share:.0%} of the rows. They lie together in feature space, far "
            f"from the fit, so they may be a real group rather than bad labels. {advice}",
        )
    return ()


def _stands_still(model: Model, rows: Rows, scores: Floats) -> bool:
    """Whether the trees added nothing, although there was something to split on and to learn."""
    rate = model.settings.learning_rate
    if np.abs(scores - rows.start).max() > STANDSTILL * rate:
        return False
    grower = TreeGrower(model.binning, rows.columns, 1, model.settings.min_samples_leaf)
    stump = grower.grow((rows.target - rows.start).clip(-3, 3), rows.weight)
    return len(stump.nodes) > 1 and np.ptp(stump.values) > STANDSTILL


def _ignored_share(model: Model, rows: Rows, residual: Floats) -> float:
    """The share of rows that are far from the fit and that a small tree can pick out."""
    loss = model.loss_after()
    reach = Tukey().adapted(residual, rows.weight).delta
    if loss.uses_delta and not loss.convex:
        reach = min(reach, loss.delta)
    side = np.sign(residual) * (np.abs(residual) > reach)
    if isinstance(loss, Quantile) and loss.level != 0.5:
        side[side == np.sign(0.5 - loss.level)] = 0  # it is meant to leave most rows on that side
    if weights.mean(np.abs(side), rows.weight) < LARGE_SHARE:
        return 0.0
    min_leaf = max(min(SMALLEST_GROUP, len(side) / 4), len(side) / 50)
    tree = TreeGrower(model.binning, rows.columns, GROUP_DEPTH, min_leaf).grow(side, rows.weight)
    return weights.mean(side * tree.predict(rows.columns) >= COHERENT, rows.weight)  # type: ignore[arg-type]


def _tie_note(model: Model, rows: Rows) -> str:
    tied = weights.mean(np.abs(rows.target) <= 0.01 * np.abs(rows.target).mean(), rows.weight)  # type: ignore[arg-type]
    if tied < 0.5:
        return ""
    return f"{tied:.0%} of the targets are ties, at or near {model.scale.centre:.3g}. "


def _advice(model: Model) -> str:
    larger_delta = "a larger δ, " if model.loss_after().uses_delta else ""
    return f"Try {larger_delta}more rounds, or squared error."
