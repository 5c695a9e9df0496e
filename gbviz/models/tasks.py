"""Tasks: all that differs between one kind of target and another. Studies and pages ask here."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, ClassVar

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.formula import read_formula
from gbviz.core.links import Link, Log, Scale
from gbviz.core.losses import LOSSES, AbsoluteError, Huber, Loss, PseudoHuber, SquaredError, Tukey
from gbviz.data.corruption import KINDS, Kind
from gbviz.errors import InputError
from gbviz.models.inputs import check_target


@dataclass(frozen=True)
class Task(ABC):
    links: ClassVar[tuple[type[Link], ...]]  # it offers every loss that has one of these
    baseline: ClassVar[str]  # the usual loss, against which the others are judged
    resistant: ClassVar[str]  # the one that a sweep sets beside it, unless told otherwise
    compared: ClassVar[tuple[str, ...]]  # in a verdict
    corruptions: ClassVar[Mapping[str, Kind]]  # the ways in which labels go bad

    @abstractmethod
    def check_target(self, y: Any, rows: int) -> Floats: ...

    @abstractmethod
    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        """The miss that is drawn. The player needs it to be linear in the prediction."""

    @abstractmethod
    def error(self, observed: Floats, predicted: Floats) -> Floats:
        """Each row's part in the measure that ranks losses and picks the stopping round."""

    @abstractmethod
    def measures(self, observed: Floats, predicted: Floats) -> dict[str, float]: ...

    @abstractmethod
    def strata(self, y: Floats) -> Ints:
        """A number for each row. Every fold gets its share of the rows with each number."""

    @property
    def losses(self) -> dict[str, type[Loss]]:
        return {name: loss for name, loss in LOSSES.items() if loss.link in self.links}

    def find_loss(self, text: str) -> Loss:
        if text in (losses := self.losses):
            return losses[text]()
        # Words without a lone r among them were meant as a name.
        if re.fullmatch(r"[\w:' -]{0,40}", text) and not re.search(r"(?<![a-z])r\b", text.lower()):
            names = {other: name for name in losses for other in (name, *losses[name].aliases)}
            guess = get_close_matches(text.lower(), names, 1)
            hint = f" Did you mean {names[guess[0]]!r}?" if guess else ""
            raise InputError(
                f"loss must be one of {', '.join(losses)}, or a formula in r and delta, "
                f"not {text!r}.{hint}"
            )
        return read_formula(text)


class Regression(Task):
    links, corruptions = (Scale, Log), KINDS
    baseline, resistant = SquaredError.name, PseudoHuber.name
    compared = tuple(each.name for each in (SquaredError, AbsoluteError, Huber, PseudoHuber, Tukey))

    def check_target(self, y: Any, rows: int) -> Floats:
        return check_target(y, rows)

    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        return observed - predicted

    def error(self, observed: Floats, predicted: Floats) -> Floats:
        return np.abs(observed - predicted)

    def measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """R² is NaN for a constant target."""
        unit = np.ptp(observed) or np.nan  # keeps the squares in range
        error = self.error(observed, predicted)
        r2 = 1 - np.mean(np.square(error / unit)) / np.var((observed - observed[0]) / unit)
        return {"r2": float(r2), "mae": float(error.mean())}

    def strata(self, y: Floats) -> Ints:
        return np.zeros(len(y), np.int64)


REGRESSION = Regression()
