"""What a loss is: a function of a row's target and its score, which is the sum of the trees."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Self, TypeVar

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.links import Link, Scale

MIN_HESSIAN = 1e-6  # links make a usual row's about 1, and sums of them must not round to 0


class LeafRule(Enum):
    """How a leaf gets its value."""

    NEWTON = auto()  # G / (H + λ), as in XGBoost
    LINE_SEARCH = auto()  # the minimum of the loss on the leaf's rows, as in Friedman (2001)
    BALANCED_NEWTON = auto()  # G / (H + λ), plus the shift that `core.balance` explains


@dataclass(frozen=True)
class Loss(ABC):
    """A subclass needs a name and four methods. Its fields are named as the settings are."""

    # Those that a typed formula sets for itself are not annotated, which would make them fields.
    name = ""
    link: ClassVar[type[Link]] = Scale
    leaf_rule = LeafRule.NEWTON  # under line_search="auto"
    hessian_is_one = False  # for every row, so that Newton's step is the minimum too
    longest_step = np.inf  # to which Newton's step is cut, before the learning rate
    penalty = 0.0  # λ, unless one is chosen
    most_classes = np.inf
    robust = False  # whether a row's gradient levels off as it moves far away
    uses_delta = False
    takes: ClassVar[tuple[str, ...]] = ()  # the settings that it reads, apart from δ
    degree = 2.0  # scaling the target by c scales the loss by c ** degree

    # Its names and its formula.
    label = ""
    meaning = ""  # what it does with an outlier
    needs = ""  # of every label, if it has `unsuited` ones
    latex = derivative_latex = ""
    aliases: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def value(self, target: Floats, score: Floats) -> Floats:
        """Each row's loss."""

    @abstractmethod
    def negative_gradient(self, target: Floats, score: Floats) -> Floats:
        """−∂L/∂score, the pseudo-residual."""

    @abstractmethod
    def hessian(self, target: Floats, score: Floats) -> Floats:
        """∂²L/∂score²."""

    @abstractmethod
    def best_constant(self, target: Floats, weight: Floats) -> float | Floats:
        """The score of round 0, or a column with one for each class."""

    def step_hessian(self, target: Floats, score: Floats) -> Floats:
        """The Hessian by which Newton's step divides. Unlike the true one, it is never negative."""
        return np.maximum(self.hessian(target, score), MIN_HESSIAN)

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Each row's part in G and in H: its negative gradient, and its `step_hessian`."""
        return self.negative_gradient(target, score), self.step_hessian(target, score)

    def leaf_minima(
        self, target: Floats, score: Floats, weight: Floats, leaves: Ints, size: int
    ) -> Floats:
        """For each of `size` leaves, the v that minimises Σ L(target, score + v) over its rows."""
        raise NotImplementedError(f"A leaf's {self.label} need not have a minimum.")

    def unsuited(self, y: Floats) -> Mask:
        """The labels that it cannot take."""
        return np.zeros(len(y), dtype=bool)

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        """This loss as the next round should use it, with its automatic δ and λ."""
        return self


LOSSES: dict[str, type[Loss]] = {}
_Kind = TypeVar("_Kind", bound=type[Loss])


def register(loss: _Kind) -> _Kind:
    """Adds a loss class to LOSSES, so that users can choose it by its name."""
    LOSSES[loss.name] = loss
    return loss
