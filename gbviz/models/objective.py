"""A loss and settings in XGBoost's terms: as we run them, and as code for people without gbviz."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import Loss, ResidualLoss
from gbviz.models.settings import Settings

# Of an average row's. Without it a far group weighs too little ever to get a leaf.
LEAST_STIFFNESS = 0.25


def tree_parameters(settings: Settings) -> dict[str, float]:
    return {
        "learning_rate": settings.learning_rate,
        "max_depth": min(settings.max_depth or 0, 2**31 - 1),
        "min_child_weight": settings.min_samples_leaf * settings.task.usual_curvature,
    }


def objective(loss: Loss, target: Floats, score: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The gradient and the Hessian.

    Unless the loss takes Newton's steps, both are scaled so that the average row weighs 1:
    `min_child_weight` then counts rows, and λ means the same for every loss.
    """
    factor, (pull, stiffness) = weight if len(weight) else 1.0, loss.newton_terms(target, score)
    if not loss.newton:
        average = weights.mean(stiffness, weight) or 1.0
        factor, stiffness = factor / average, np.maximum(stiffness, LEAST_STIFFNESS * average)
    return -factor * pull, factor * stiffness


def objective_code(loss: Loss, delta: float) -> list[str]:
    """The same, for a `target` that was divided by `spread`. `delta` is where δ ends."""
    if not (isinstance(loss, ResidualLoss) and loss.stiffness_code):
        return []  # XGBoost's own will do
    rule = f"{delta:.4g} / spread"
    if loss.auto and loss.floor < loss.ceiling:
        # δ starts wide and shrinks. For its ceiling, the target's spread stands in for gbviz's.
        factor = loss.tuning * weights.MAD_TO_SD
        rule = f"max({rule}, min({factor:.3g} * np.median(np.abs(r)), {factor * loss.ceiling:.2g}))"
    return [
        "def objective(scores, _):",
        "    r = target - scores",
        f"    delta = {rule}",
        f"    weight = {loss.stiffness_code}",
        "    weight /= weight.mean() or 1",
        "    # The true curvature vanishes far from the fit, so the weight stands in for it.",
        f"    return -weight * r, np.maximum(weight, {LEAST_STIFFNESS})",
    ]
