"""Regression on proportions by the logistic link, which only other libraries' models do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Mask
from gbviz.core.losses import LogLoss, Loss
from gbviz.models.tasks import Regression


@dataclass(frozen=True)
class CrossEntropy(LogLoss):
    """−y log p − (1 − y) log(1 − p): log-loss for a target anywhere from 0 to 1."""

    def value(self, target: Floats, score: Floats) -> Floats:
        return np.asarray(np.logaddexp(0, score) - target * score)

    def unsuited(self, y: Floats) -> Mask:
        return (y < 0) | (y > 1)

    degree, needs = 1.0, "from 0 to 1"
    meaning = "For proportions: the trees add up log-odds, and a row's gradient is its miss."
    latex, derivative_latex = r"-y\log p-(1-y)\log(1-p)", "p-y"


class Proportions(Regression):
    """Regression on a target from 0 to 1, which also offers the cross-entropy."""

    @property
    def losses(self) -> dict[str, type[Loss]]:
        return super().losses | {CrossEntropy.name: CrossEntropy}


def has_fractions(labels: np.ndarray[Any, Any]) -> bool:
    """Whether the labels are numbers, some of which lie between 0 and 1."""
    numbers = pd.Series(labels).infer_objects()
    return numbers.dtype.kind == "f" and bool(numbers.between(0, 1, "neither").any())
