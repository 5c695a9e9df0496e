"""A loss and settings in XGBoost's terms: as we run them, and as code for people without gbviz."""

from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.links import Log
from gbviz.core.losses import AbsoluteError, Loss, ResidualLoss
from gbviz.models.settings import Settings

# Of an average row's. Without it a far group weighs too little ever to get a leaf.
LEAST_STIFFNESS = 0.25
DECIMALS = 30  # XGBoost refuses a parameter that is too small for float32


def tree_parameters(settings: Settings) -> dict[str, float]:
    return {
        "learning_rate": settings.learning_rate,
        "max_depth": min(settings.max_depth or 0, 2**31 - 1),
        "min_child_weight": settings.min_samples_leaf * settings.task.usual_curvature,
    }


def own_objective(loss: Loss) -> dict[str, Any]:
    """XGBoost's parameters for a loss that it has, unless that one needs our care."""
    if not loss.xgboost_name or (isinstance(loss, ResidualLoss) and loss.stiffness_code):
        return {}
    power = {"tweedie_variance_power": vars(loss)["power"]} if "power" in loss.takes else {}
    return {"objective": loss.xgboost_name, **power}


def term_units(loss: Loss, unit: float) -> tuple[float, float]:
    """By what XGBoost's gradient and Hessian grow when the labels are multiplied by `unit`."""
    if loss.link is Log:
        return unit**loss.degree, unit**loss.degree
    return 1.0 if isinstance(loss, AbsoluteError) else unit, 1.0


def rescaled(parameters: dict[str, Any], gradient: float, hessian: float) -> dict[str, Any]:
    """Those that grow the same trees once gradients and Hessians are so many times as large."""
    step = gradient / hessian
    factors = {"min_child_weight": hessian, "reg_lambda": hessian, "reg_alpha": gradient}
    factors |= {"gamma": gradient * step, "max_delta_step": step, "huber_slope": step}
    return parameters | {
        name: round(float(f"{parameters[name] * factor:.4g}"), DECIMALS)
        for name, factor in factors.items()
        if parameters.get(name) and factor != 1
    }


def in_our_units(native: dict[str, Any], loss: Loss, unit: float) -> dict[str, Any]:
    """Makes the engine, whose labels were divided by `unit`, do what plain XGBoost would."""
    return native and rescaled(native | own_objective(loss), *term_units(loss, 1 / unit))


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
