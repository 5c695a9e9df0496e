"""Tasks: all that differs between one kind of target and another. Studies and pages ask here."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.formula import read_formula
from gbviz.core.links import Link, Log, Odds, Scale, end_to_end, of_each_class
from gbviz.core.losses import (
    LOSSES,
    AbsoluteError,
    Exponential,
    Huber,
    LogLoss,
    Loss,
    PseudoHuber,
    ResidualLoss,
    RobustLogLoss,
    SquaredError,
    Tukey,
)
from gbviz.core.robust_scale import fit_scale
from gbviz.data.corruption import FLIPS, KINDS, Kind
from gbviz.data.phrases import listed
from gbviz.errors import InputError
from gbviz.models.classes import class_codes, class_weights
from gbviz.models.inputs import check_target, check_weight


class Metric(NamedTuple):
    name: str  # within a sentence
    higher_is_better: bool


@dataclass(frozen=True)
class Task(ABC):
    classes: tuple[Any, ...] = ()

    links: ClassVar[tuple[type[Link], ...]]  # it offers every loss that has one of these
    baseline: ClassVar[str]  # the usual loss, against which the others are judged
    resistant: ClassVar[str]  # the one that a sweep sets beside it, unless told otherwise
    compared: ClassVar[tuple[str, ...]]  # in a verdict
    corruptions: ClassVar[Mapping[str, Kind]]  # the ways in which labels go bad
    bad_label: ClassVar[str]  # what one of those is called
    metrics: ClassVar[Mapping[str, Metric]]  # those of `all_measures`, with the usual one first
    takes_formulas: ClassVar[bool] = False
    takes_line_search: ClassVar[bool] = False

    @abstractmethod
    def check_target(self, y: Any, rows: int) -> Floats: ...

    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        return observed - predicted

    def drawn(
        self, observed: Floats, predicted: Floats, of: int | None = None
    ) -> tuple[Floats, Floats]:
        """One observed and one predicted number for each row, whose difference is its miss."""
        return observed, predicted

    @abstractmethod
    def error(self, observed: Floats, predicted: Floats) -> Floats:
        """Each row's part in the measure that ranks losses and picks the stopping round."""

    @abstractmethod
    def measures_by_round(self, observed: Floats, frames: Floats) -> dict[str, Floats]:
        """Of predictions as an array [round, …, row]."""

    def measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        by_round = self.measures_by_round(observed, predicted[None])
        return {name: float(values[0]) for name, values in by_round.items()}

    @abstractmethod
    def strata(self, y: Floats) -> Ints:
        """A number for each row. Every fold gets its share of the rows with each number."""

    def all_measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """With those that cost too much to take at every round."""
        return self.measures(observed, predicted)

    def weighted(self, y: Floats, weight: Floats) -> Floats:
        """The rows' weights, once their labels are taken into account."""
        return weight

    def fit_link(self, loss: Loss, y: Floats, weight: Floats, binned: Binned) -> Link:
        if isinstance(loss, ResidualLoss):
            return fit_scale(loss, y, weight, binned)
        return loss.link.fit(y, weight)

    @property
    def losses(self) -> dict[str, type[Loss]]:
        return {name: loss for name, loss in LOSSES.items() if loss.link in self.links}

    @property
    def suited_losses(self) -> dict[str, type[Loss]]:
        """Without those that cannot take so many classes."""
        return {
            k: loss for k, loss in self.losses.items() if len(self.classes) <= loss.most_classes
        }

    def find_loss(self, text: str) -> Loss:
        if text in (losses := self.losses):
            return losses[text]()
        # Words without a lone r among them were meant as a name.
        is_words = re.fullmatch(r"[\w:' -]{0,40}", text)
        if self.takes_formulas and (not is_words or re.search(r"(?<![a-z])r\b", text.lower())):
            return read_formula(text)
        names = {other: name for name in losses for other in (name, *losses[name].aliases)}
        guess = get_close_matches(text.lower(), names, 1)
        hint = f" Did you mean {names[guess[0]]!r}?" if guess else ""
        if text in LOSSES:
            hint = f" That is for {'classifiers' if LOSSES[text].link is Odds else 'regressors'}."
        formula = ", or a formula in r and delta" * self.takes_formulas
        raise InputError(f"loss must be one of {', '.join(losses)}{formula}, not {text!r}.{hint}")


class Regression(Task):
    links, corruptions = (Scale, Log), KINDS
    takes_formulas = takes_line_search = True
    bad_label, metrics = "outlier", {"r2": Metric("R²", True), "mae": Metric("MAE", False)}
    baseline, resistant = SquaredError.name, PseudoHuber.name
    compared = tuple(each.name for each in (SquaredError, AbsoluteError, Huber, PseudoHuber, Tukey))

    def check_target(self, y: Any, rows: int) -> Floats:
        return check_target(y, rows)

    def error(self, observed: Floats, predicted: Floats) -> Floats:
        return np.abs(observed - predicted)

    def measures_by_round(self, observed: Floats, frames: Floats) -> dict[str, Floats]:
        """R² is NaN for a constant target."""
        unit = np.ptp(observed) or np.nan  # keeps the squares in range
        error, variance = self.error(observed, frames), np.var((observed - observed[0]) / unit)
        return {
            "r2": 1 - np.square(error / unit).mean(axis=1) / variance,
            "mae": error.mean(axis=1),
        }

    def strata(self, y: Floats) -> Ints:
        return np.zeros(len(y), np.int64)


@dataclass(frozen=True)
class Classification(Task):
    """Labels are places among the classes, and predictions are probabilities: see `Odds`."""

    class_weight: tuple[float, ...] | str | None = None  # the text is "balanced"

    links, corruptions, bad_label = (Odds,), FLIPS, "flipped label"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "accuracy": Metric("accuracy", True),
        "auc": Metric("AUC", True),
        "log_loss": Metric("log-loss", False),
    }
    baseline, resistant = LogLoss.name, RobustLogLoss.name
    compared = baseline, Exponential.name, resistant

    def with_weights(self, given: Any) -> "Classification":
        if isinstance(given, Mapping):
            return replace(self, class_weight=class_weights(given, self.classes))
        if not (given is None or (isinstance(given, str) and given == "balanced")):
            raise InputError(f'class_weight must be "balanced", a dict or None, not {given!r}.')
        return replace(self, class_weight=given)

    def check_target(self, y: Any, rows: int) -> Floats:
        return class_codes(y, rows, self.classes)

    def weighted(self, y: Floats, weight: Floats) -> Floats:
        if self.class_weight is None:
            return weight
        codes, weight = self.strata(y), weights.counts(weight, len(y))
        if self.class_weight == "balanced":
            totals = np.bincount(codes, weight)
            factors = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, 1)
        else:
            factors = np.array(self.class_weight)
        if not (weight := weight * factors[codes]).any():
            raise InputError("class_weight leaves no row with a weight above zero.")
        return check_weight(weight, len(y))

    def fit_link(self, loss: Loss, y: Floats, weight: Floats, binned: Binned) -> Link:
        if (count := len(self.classes)) > loss.most_classes:
            raise InputError(
                f"The {loss.label} takes {loss.most_classes} classes, and the target has {count}. "
                f"Choose {listed(list(self.suited_losses), 'or')}."
            )
        if not np.ptp(y):
            raise InputError("Only one class has rows with a weight above zero.")
        return Odds(count)  # whether or not these rows have them all

    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        return Odds(len(self.classes)).target(observed) - predicted

    def drawn(
        self, observed: Floats, predicted: Floats, of: int | None = None
    ) -> tuple[Floats, Floats]:
        """Whether it is `of` a class, by default its own, and the probability of that."""
        asked = self.strata(observed) if of is None else np.full(len(observed), of)
        return 1.0 * (observed == asked), of_each_class(predicted)[asked, np.arange(len(asked))]

    def error(self, observed: Floats, predicted: Floats) -> Floats:
        likeliest = predicted.argmax(axis=0) if predicted.ndim == 2 else predicted > 0.5
        return np.not_equal(likeliest, observed).astype(float)

    def measures_by_round(self, observed: Floats, frames: Floats) -> dict[str, Floats]:
        rows = end_to_end(observed, frames)
        each_row = self.error(*rows), LogLoss().value(*Odds(len(self.classes)).for_loss(*rows))
        error, loss = np.reshape(each_row, (2, len(frames), -1)).mean(axis=2)
        return {"accuracy": 1 - error, "log_loss": loss}

    def all_measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """AUC sets each class that is there against the rest, and takes the mean."""
        members = np.atleast_2d(Odds(len(self.classes)).target(observed)) == 1
        areas = []
        for is_own, chances in zip(members, np.atleast_2d(predicted), strict=True):
            if is_own.any() and not is_own.all():
                rest, own = np.sort(chances[~is_own]), chances[is_own]
                beaten = rest.searchsorted(own, "left") + rest.searchsorted(own, "right")
                areas.append(beaten.mean() / 2 / len(rest))  # a tie counts a half
        return self.measures(observed, predicted) | {"auc": float(np.mean(areas or np.nan))}

    def strata(self, y: Floats) -> Ints:
        return y.astype(np.int64)


REGRESSION = Regression()
METRICS = {**Regression.metrics, **Classification.metrics}


def task_for(classes: tuple[Any, ...]) -> Task:
    return Classification(classes) if classes else REGRESSION
