"""A loss and settings in XGBoost's terms: as we run them, and as code for people without gbviz."""

from typing import Any, NamedTuple

from gbviz.arrays import Floats
from gbviz.core.links import Log
from gbviz.core.losses import AbsoluteError, LeafRule, Loss
from gbviz.core.objective import gradient_terms, has_warm_up
from gbviz.models.settings import Settings

DECIMALS = 30  # XGBoost refuses a parameter that is too small for float32
NEAR_ROW = 0.5  # about Tukey's Hessian halfway to δ, which few rows lie beyond after its warm-up
# XGBoost's built-in objective for each of our losses that it has.
OBJECTIVE_NAMES = {
    "squared_error": "reg:squarederror",
    "absolute_error": "reg:absoluteerror",
    "pseudo_huber": "reg:pseudohubererror",
    "quantile": "reg:quantileerror",
    "poisson": "count:poisson",
    "gamma": "reg:gamma",
    "tweedie": "reg:tweedie",
}
# The losses that need a custom objective, each with its `step_hessian_at` as NumPy code.
STEP_HESSIAN_CODE = {
    "huber": "delta / np.maximum(np.abs(r), delta)",
    "pseudo_huber": "1 / np.sqrt(1 + (r / delta) ** 2)",
    "tukey": "np.maximum(1 - (r / delta) ** 2, 0) ** 2",
}


class TermUnits(NamedTuple):
    """The factors by which a change of the labels' units multiplies the derivatives of a loss."""

    gradient: float
    hessian: float


def tree_parameters(settings: Settings) -> dict[str, float]:
    """Returns the learning rate, depth and leaf size under XGBoost's names."""
    return {
        "learning_rate": settings.learning_rate,
        "max_depth": min(settings.max_depth or 0, 2**31 - 1),
        "min_child_weight": settings.min_samples_leaf,
    }


def built_in_objective(loss: Loss) -> dict[str, Any]:
    """Returns the parameters of XGBoost's built-in objective for a loss, if that one will do."""
    if loss.name not in OBJECTIVE_NAMES or loss.name in STEP_HESSIAN_CODE:
        return {}
    power = {"tweedie_variance_power": vars(loss)["power"]} if "power" in loss.takes else {}
    return {"objective": OBJECTIVE_NAMES[loss.name], **power}


def term_units(loss: Loss, unit: float) -> TermUnits:
    """Returns how XGBoost's gradient and Hessian grow when labels are multiplied by `unit`."""
    if loss.link is Log:
        return TermUnits(unit**loss.degree, unit**loss.degree)
    return TermUnits(1.0 if isinstance(loss, AbsoluteError) else unit, 1.0)


def rescaled(parameters: dict[str, Any], gradient: float, hessian: float) -> dict[str, Any]:
    """Returns XGBoost parameters that grow the same trees from scaled gradients and Hessians."""
    step = gradient / hessian
    factors = {"min_child_weight": hessian, "reg_lambda": hessian, "reg_alpha": gradient}
    factors |= {"gamma": gradient * step, "max_delta_step": step, "huber_slope": step}
    return parameters | {
        name: round(float(f"{parameters[name] * factor:.4g}"), DECIMALS)
        for name, factor in factors.items()
        if parameters.get(name) and factor != 1
    }


def in_our_units(native: dict[str, Any], loss: Loss, unit: float) -> dict[str, Any]:
    """Converts a user's XGBoost parameters to suit labels that were divided by `unit`."""
    return native and rescaled(native | built_in_objective(loss), *term_units(loss, 1 / unit))


def lightest_hessian(loss: Loss, leaf_rule: LeafRule, target: Floats, start: Floats) -> float:
    """Returns the least Hessian above 0 at round 0, at most 1, as a row's `min_child_weight`.

    With any more, a rare class or a group far from the start could never be split off.
    """
    hessian = gradient_terms(loss, leaf_rule, target, start)[1]
    return float(hessian.min(where=hessian > 0, initial=1))


def row_hessian(loss: Loss, lightest: float) -> float:
    """Returns a row's `min_child_weight` in a round with this loss, given `lightest_hessian`.

    A warm-up has reached the far groups. Leaves of single rows would then only fit noise.
    """
    return max(lightest, NEAR_ROW) if has_warm_up(loss) else lightest
