"""Every setting of a fit, once: its default, its rule, and the words in which it is shown.

The estimators, `Settings`, the command line, the sidebar and the captions all read this table.
"""

import math
import sys
from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from gbviz.data.arguments import is_whole
from gbviz.data.phrases import counted

ENGINES = {"gbviz": "gbviz", "xgboost": "XGBoost"}
STARTS = {"constant": "Constant", "linear": "Straight line"}

Delta: TypeAlias = float | Literal["auto"]
LineSearch: TypeAlias = bool | Literal["auto"]


@dataclass(frozen=True)
class Rule:
    """Which values a parameter takes: a test, and its description for an error message."""

    wanted: str
    holds: Callable[[Any], bool]
    kind: type = float  # what a number, which may be NumPy's, becomes


@dataclass(frozen=True)
class About:
    """A parameter's rule, and the words in which the app and the command line show it."""

    rule: Rule
    label: str
    help: str
    short: str = ""  # its name where it tells two models apart
    phrase: Callable[[Any], str] = lambda _: ""  # for a caption; empty if it goes without saying


def _setting(default: object, *about: Any, **more: Any) -> Any:
    """Returns a dataclass field with this default, and an `About` as its metadata."""
    return field(default=default, metadata={"about": About(*about, **more)})


def _whole(least: int, none: str = "") -> Rule:
    """Returns the rule for a whole number from `least`. If None is allowed, `none` says why."""
    wanted = f"a whole number from {least}"
    if none:
        wanted += f", or None {none}"
    return Rule(wanted, lambda v: is_whole(v, least) or (v is None and bool(none)), int)


def _is_above_0(value: object, most: float = sys.float_info.max) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) <= most


def _is_penalty(value: object) -> bool:
    """Whether a value is a number from 0 up to what XGBoost can hold."""
    return _is_above_0(value, 1e30) or (isinstance(value, Real) and value == 0)  # XGBoost's float32


def _one_of(options: Collection[str]) -> Rule:
    """Returns the rule that a value is one of these words."""
    return Rule(f"one of {', '.join(options)}", lambda v: v in tuple(options))


_FRACTION = Rule("between 0 and 1", lambda v: _is_above_0(v) and v < 1)
_DELTA = Rule('"auto" or a number above 0', lambda v: _is_above_0(v) or str(v) == "auto")
_LAMBDA = Rule('"auto" or a number from 0 to 1e30', lambda v: _is_penalty(v) or str(v) == "auto")
_LINE_SEARCH = Rule(
    '"auto", True or False', lambda v: isinstance(v, bool | np.bool_) or str(v) == "auto", bool
)
_RATE = Rule("above 0 and at most 2 (beyond that, boosting diverges)", lambda v: _is_above_0(v, 2))
_JOBS = Rule(
    "a number of threads, or -1 for all", lambda v: v is None or (is_whole(v, -math.inf) and v), int
)


@dataclass(eq=False, repr=False)
class SharedParameters:
    """The parameters that regressors and classifiers have in common."""

    # fmt: off
    loss: str = _setting(
        "squared_error", Rule("the name of a loss, or a formula", lambda v: isinstance(v, str)),
        "Loss", "What a miss costs. Squared error predicts the mean, as do Poisson, gamma and "
        "Tweedie for counts and amounts. The others resist outliers.",
    )
    _: KW_ONLY
    n_estimators: int = _setting(
        100, _whole(1), "Rounds", "How many trees to add.", "rounds", lambda v: counted(v, "round")
    )
    learning_rate: float = _setting(
        0.1, _RATE, "Learning rate", "The share of each tree that is added.",
        "rate", "learning rate {:g}".format,
    )
    max_depth: int | None = _setting(
        3, _whole(1, "for no limit"), "Tree depth", "Depth 1 is one split, a stump.",
        "depth", lambda v: f"depth {v or 'unlimited'}",
    )
    min_samples_leaf: int = _setting(
        5, _whole(1), "Fewest rows in a leaf",
        "Small leaves follow single rows, outliers included.",
        "leaf", lambda v: f"at least {counted(v, 'row')} a leaf",
    )
    l2_regularization: Delta = _setting(
        "auto", _LAMBDA, "Leaf penalty λ",
        "Holds small leaves back: a leaf's value is multiplied by H / (H + λ), where H is its sum "
        "of Hessians. For squared error that is its rows. Auto is 0, and grows with the share of "
        "outliers under a robust loss. On XGBoost, and for classes, it is at least 1.",
        "λ", lambda v: "" if v == "auto" else f"λ = {v:g}",
    )
    min_split_gain: float = _setting(
        0.0, Rule("a number from 0 to 1e30", _is_penalty), "Least gain γ",
        "A split must gain more than this, measured on a target that is scaled to a size of 1.",
        "γ", lambda v: f"γ = {v:g}" if v > 0 else "",
    )
    max_bins: int | None = _setting(
        255, _whole(2, "for exact splits"), "Splits",
        "Splits are tried between bins of about equal size, or between all distinct values.",
        "bins", lambda v: {None: "exact splits", 255: ""}.get(v or None, f"{v} bins"),
    )
    subsample: float = _setting(
        1.0, Rule("above 0, at most 1", lambda v: _is_above_0(v, 1) or v is True),
        "Rows for each tree", "Each tree sees this share of the rows, drawn afresh.",
        "subsample", lambda v: f"{v:.0%} of the rows for each tree" if v < 1 else "",
    )
    init: str = _setting(
        "constant", _one_of(STARTS), "Starting model", "The prediction at round 0.",
        "start", lambda v: "a straight line to start" if v == "linear" else "",
    )
    n_iter_no_change: int | None = _setting(
        None, _whole(1, "never to stop early"), "Patience",
        "Stops after so many rounds without a better validation loss, and keeps the best round.",
    )
    validation_fraction: float = _setting(
        0.1, _FRACTION, "Validation share", "The share of the rows that early stopping holds out."
    )
    random_state: Any = _setting(
        None, _whole(0, "for chance"), "Seed", "Seeds the subsamples and the validation share."
    )
    n_jobs: int | None = _setting(1, _JOBS, "Threads", "It changes no result.")
    # fmt: on


@dataclass(eq=False, repr=False, kw_only=True)
class Parameters(SharedParameters):
    """A regressor's parameters: the shared ones, and those of the losses for amounts."""

    # fmt: off
    delta: Delta = _setting(
        "auto", _DELTA, "δ", "In the target's units: a robust loss discounts residuals beyond δ, "
        "so a smaller δ resists more. Auto sets it from the data.", "δ",
    )
    quantile: float = _setting(
        0.5, _FRACTION, "Quantile", "The share of rows that should lie below the fit.", "quantile"
    )
    power: float = _setting(
        1.5, Rule("between 1 and 2", lambda v: _is_above_0(v) and 1 < v < 2), "Power",
        "Near 1, Tweedie's loss is Poisson's, for counts. Near 2 it is gamma's, for amounts.",
        "power",
    )
    line_search: LineSearch = _setting(
        "auto", _LINE_SEARCH, "Leaf values",
        "A line search gives each leaf the value with the least loss, as Friedman does. Newton's "
        "step is G / (H + λ), as in XGBoost, and resists bad labels better. Auto searches for a "
        "quantile, and otherwise takes the step.",
        "leaves", lambda v: {"auto": "", True: "line search", False: "Newton's step"}[v],
    )
    # fmt: on


ABOUT: dict[str, About] = {each.name: each.metadata["about"] for each in fields(Parameters)}
ABOUT["engine"] = About(
    _one_of(ENGINES), "Engine", "The booster written from scratch, or real XGBoost."
)
