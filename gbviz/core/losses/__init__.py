"""The losses. `regression` has those that people know, and `base` says what any must provide."""

from gbviz.core.losses.base import LOSSES, Loss
from gbviz.core.losses.regression import (
    AbsoluteError,
    Huber,
    PseudoHuber,
    Quantile,
    SquaredError,
    Tukey,
)
from gbviz.core.losses.residual import ResidualLoss

__all__ = [
    "LOSSES", "AbsoluteError", "Huber", "Loss", "PseudoHuber", "Quantile", "ResidualLoss",
    "SquaredError", "Tukey",
]  # fmt: skip
