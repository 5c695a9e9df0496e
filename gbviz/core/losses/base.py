"""What a loss is: a function of a row's target and its score, which is the sum of the trees.

In the textbook's words, the pull is the negative gradient or pseudo-residual, and the stiffness
is the Hessian, made safe to divide by.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.binning import Binned
from gbviz.core.links import Link, Scale

LEAST_CURVATURE = 1e-6  # links make a usual row's about 1, and sums of them must not round to 0


@dataclass(frozen=True)
class Loss(ABC):
    """A subclass needs a name and four methods. Its fields are named as the settings are."""

    # Those that a typed formula sets for itself are not annotated, which would make them fields.
    name = ""
    link: ClassVar[type[Link]] = Scale
    newton = True  # whether trees are grown with the stiffness, or on the pulls alone
    solves_leaves = False  # whether it has `leaf_values` of its own
    longest_step = np.inf  # that a leaf may take, before shrinking
    penalty = 0.0  # λ, unless one is chosen
    most_classes = np.inf
    robust = False  # whether a row's pull levels off as it moves far away
    uses_delta = False
    takes: ClassVar[tuple[str, ...]] = ()  # the settings that it reads, apart from δ
    degree = 2.0  # scaling the target by c scales the loss by c ** degree

    # How it is shown, and what other libraries call it.
    label = ""
    meaning = ""  # what it does with an outlier
    needs = ""  # of every label, if it has `unsuited` ones
    latex = derivative_latex = ""
    colour, marker, dash = "#6fa81e", "pentagon", "solid"
    aliases: ClassVar[tuple[str, ...]] = ()
    xgboost_name = ""
    xgboost_matches = False  # whether that objective gives the very trees that ours would

    @abstractmethod
    def value(self, target: Floats, score: Floats) -> Floats:
        """Each row's loss."""

    @abstractmethod
    def pull(self, target: Floats, score: Floats) -> Floats:
        """−∂L/∂score."""

    @abstractmethod
    def curvature(self, target: Floats, score: Floats) -> Floats:
        """∂²L/∂score²."""

    @abstractmethod
    def best_constant(self, target: Floats, weight: Floats) -> float | Floats:
        """The score of round 0, or a column with one for each class."""

    def stiffness(self, target: Floats, score: Floats) -> Floats:
        return np.maximum(self.curvature(target, score), LEAST_CURVATURE)

    def newton_terms(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """The pull and the stiffness, which may share their work."""
        return self.pull(target, score), self.stiffness(target, score)

    def leaf_values(
        self, grown: Floats, target: Floats, score: Floats, weight: Floats, leaves: Ints
    ) -> Floats:
        """What each leaf should add, in place of the value that it was `grown` with."""
        return grown

    def unsuited(self, y: Floats) -> Mask:
        """The labels that it cannot take."""
        return np.zeros(len(y), dtype=bool)

    def fit_link(self, y: Floats, weight: Floats, binned: Binned) -> Link:
        return self.link.fit(y, weight)

    def adapted(self, target: Floats, score: Floats, weight: Floats) -> Self:
        """This loss as the next round should use it."""
        return self

    def heeded(self, target: Floats, score: Floats, weight: Floats) -> Floats:
        """The rows' weights in the choice of splits."""
        return weight


LOSSES: dict[str, type[Loss]] = {}
_Kind = TypeVar("_Kind", bound=type[Loss])


def register(loss: _Kind) -> _Kind:
    """Offers it by name, in the task that has its link."""
    LOSSES[loss.name] = loss
    return loss
