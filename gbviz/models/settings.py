"""Everything that decides a fit, apart from the data."""

import math
import os
import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Real
from typing import Literal, TypeAlias

from gbviz.core.formula import read_formula
from gbviz.core.losses import LOSSES, Loss, Quantile
from gbviz.data.arguments import is_whole
from gbviz.errors import InputError

ENGINES = ("gbviz", "xgboost")
STARTS = ("constant", "linear")
# What other libraries call our losses. They serve only to suggest the right name.
_OTHER_NAMES = {
    **dict.fromkeys(("mse", "l2"), "squared_error"),
    **dict.fromkeys(("mae", "l1"), "absolute_error"),
    "biweight": "tukey",
    "pinball": "quantile",
}

Delta: TypeAlias = float | Literal["auto"]


@dataclass(frozen=True)
class Settings:
    """Checked when made. The names and defaults are those of the estimators."""

    engine: str = "gbviz"
    loss: str = "squared_error"
    delta: Delta = "auto"
    quantile: float = 0.5
    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | None = 3
    min_samples_leaf: int = 5
    max_bins: int | None = 255
    subsample: float = 1.0
    init: str = "constant"
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1
    random_state: int | None = 0
    n_jobs: int | None = 1

    def __post_init__(self) -> None:
        rules = {
            "engine": (self.engine in ENGINES, f"one of {', '.join(ENGINES)}"),
            "loss": (isinstance(self.loss, str), f"one of {', '.join(LOSSES)}, or a formula"),
            "delta": (
                self.delta == "auto" if isinstance(self.delta, str) else _positive(self.delta),
                '"auto" or a number above 0',
            ),
            "quantile": (_fraction(self.quantile), "between 0 and 1"),
            "n_estimators": (is_whole(self.n_estimators, 1), "a whole number from 1"),
            "learning_rate": (
                _positive(self.learning_rate) and self.learning_rate <= 2,
                "above 0 and at most 2 (beyond that, boosting diverges)",
            ),
            "max_depth": (_optional(self.max_depth, 1), "a whole number from 1, or None"),
            "min_samples_leaf": (is_whole(self.min_samples_leaf, 1), "a whole number from 1"),
            "max_bins": (_optional(self.max_bins, 2), "a whole number from 2, or None"),
            "subsample": (_fraction(self.subsample) or self.subsample == 1, "above 0, at most 1"),
            "init": (self.init in STARTS, f"one of {', '.join(STARTS)}"),
            "n_iter_no_change": (
                _optional(self.n_iter_no_change, 1),
                "a whole number from 1, or None",
            ),
            "validation_fraction": (_fraction(self.validation_fraction), "between 0 and 1"),
            "random_state": (_optional(self.random_state, 0), "a whole number from 0, or None"),
            "n_jobs": (
                _optional(self.n_jobs, -math.inf) and self.n_jobs != 0,
                "a number of threads, or -1 for all",
            ),
        }
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")
        self.make_loss()

    @property
    def threads(self) -> int:
        jobs = int(self.n_jobs or 1)
        return jobs if jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + jobs)

    def make_loss(self, spread: float = 1.0) -> Loss:
        """The loss for a target that was divided by `spread`."""
        if self.loss == Quantile.name:
            return Quantile(level=float(self.quantile))
        loss = _find_loss(self.loss)
        if self.delta == "auto" or not loss.uses_delta:
            return loss
        # Beyond these bounds a loss is absolute or squared error to the last bit, or overflows.
        return replace(loss, delta=min(max(float(self.delta) / spread, 1e-15), 1e50), auto=False)


def _find_loss(text: str) -> Loss:
    if text in LOSSES:
        return LOSSES[text]()
    # Words without a lone r among them were meant as a name.
    if re.fullmatch(r"[\w:' -]{0,40}", text) and not re.search(r"(?<![a-z])r\b", text.lower()):
        names = {name: name for name in LOSSES} | _OTHER_NAMES
        guess = get_close_matches(text.lower(), names, 1)
        hint = f" Did you mean {names[guess[0]]!r}?" if guess else ""
        raise InputError(
            f"loss must be one of {', '.join(LOSSES)}, or a formula in r and delta, "
            f"not {text!r}.{hint}"
        )
    return read_formula(text)


def _positive(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf


def _fraction(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def _optional(value: object, least: float) -> bool:
    return value is None or is_whole(value, least)
