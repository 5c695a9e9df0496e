"""Tasks: all that differs between one kind of target and another. Studies and pages ask here."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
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
    """How a score of predictions is named, and which way it improves."""

    name: str  # within a sentence
    higher_is_better: bool


class Phrases(NamedTuple):
    """The parts of shared sentences that depend on the kind of target."""

    bad_labels: str  # as a column's heading: "12 outliers"
    corrupted: str  # "12 of them corrupted or moved"
    copies: str  # "12 rows are exact copies of another row"
    stratified: str  # what stands before "5-fold cross-validation" of rows drawn at random


@dataclass(frozen=True)
class Task(ABC):
    """A kind of target, with its checks, losses, metrics and folds."""

    classes: tuple[Any, ...] = ()

    name: ClassVar[str]  # as the `task` argument spells it
    phrases: ClassVar[Phrases]
    label_dtype: ClassVar[type | None] = None  # of a column of labels; None lets pandas infer it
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
    def check_target(self, y: Any, rows: int) -> Floats:
        """The labels as numbers that a loss takes. Raises an InputError for unusable ones."""

    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        """What the predictions still miss, in the shape of the predictions."""
        return observed - predicted

    def drawn(
        self, observed: Floats, predicted: Floats, of: int | None = None
    ) -> tuple[Floats, Floats]:
        """The observed and the predicted number that a chart draws for each row."""
        return observed, predicted

    @abstractmethod
    def error(self, observed: Floats, predicted: Floats) -> Floats:
        """Each row's part in the measure that ranks losses and picks the stopping round."""

    @abstractmethod
    def measures_by_round(self, observed: Floats, frames: Floats) -> dict[str, Floats]:
        """Each metric's value at each round, from predictions as an array [round, …, row]."""

    def measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """The metrics of these predictions, without those that are slow to compute."""
        by_round = self.measures_by_round(observed, predicted[None])
        return {name: float(values[0]) for name, values in by_round.items()}

    @abstractmethod
    def strata(self, y: Floats) -> Ints:
        """A number for each row. Every fold gets its share of the rows with each number."""

    def fold_strata(self, y: Floats) -> Ints:
        """A number for each row, by which a cross-validation stratifies its folds."""
        return self.strata(y)

    def labels_telling_copies_apart(self, y: Floats) -> Floats:
        """What rows with equal features must also share to be held out together, as copies."""
        return y

    def shows_scatter(self, y: Floats) -> bool:
        """Whether these labels alone can show how far a given model usually misses."""
        return True

    def check_folds(self, labels_of_parts: Iterable[Floats]) -> None:  # noqa: B027
        """Raises an InputError if some part of a split cannot be trained on or scored."""

    @property
    def class_weight_argument(self) -> Any:
        """The `class_weight` that would give an estimator this task's weights, or None."""
        return None

    @property
    def main_metric(self) -> str:
        """The key in `metrics` of the score that is shown unless another is asked for."""
        return next(iter(self.metrics))

    def all_measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """Every one of `metrics` for these predictions, the slow ones too."""
        return self.measures(observed, predicted)

    def weighted(self, y: Floats, weight: Floats) -> Floats:
        """The rows' sample weights, multiplied by any class weights."""
        return weight

    def fit_link(self, loss: Loss, y: Floats, weight: Floats, binned: Binned) -> Link:
        """The link between scores and predictions that this loss needs for these labels."""
        if isinstance(loss, ResidualLoss):
            return fit_scale(loss, y, weight, binned)
        return loss.link.fit(y, weight)

    @property
    def losses(self) -> dict[str, type[Loss]]:
        """The losses that this kind of target offers, by name."""
        return {name: loss for name, loss in LOSSES.items() if loss.link in self.links}

    @property
    def suited_losses(self) -> dict[str, type[Loss]]:
        """The losses on offer that can take this target's number of classes."""
        return {
            k: loss for k, loss in self.losses.items() if len(self.classes) <= loss.most_classes
        }

    def find_loss(self, text: str) -> Loss:
        """The loss that a name or a formula stands for. Raises an InputError with a hint."""
        if text in (losses := self.losses):
            return losses[text]()
        # Words without a lone r among them were meant as a name. The r of r² stands alone.
        is_words = re.fullmatch(r"[\w:' -]{0,40}", text)
        has_r = re.search(r"(?<![a-z])r\b", text.lower(), re.ASCII)
        if self.takes_formulas and (has_r or not is_words):
            return read_formula(text)
        names = {other: name for name in losses for other in (name, *losses[name].aliases)}
        guess = get_close_matches(text.lower(), names, 1)
        hint = f" Did you mean {names[guess[0]]!r}?" if guess else ""
        if text in LOSSES:
            hint = f" That is for {'classifiers' if LOSSES[text].link is Odds else 'regressors'}."
        formula = ", or a formula in r and delta" if self.takes_formulas else ""
        raise InputError(f"loss must be one of {', '.join(losses)}{formula}, not {text!r}.{hint}")


class Regression(Task):
    """A target of amounts."""

    name = "regression"
    phrases = Phrases(
        bad_labels="outliers",
        corrupted="corrupted or moved",
        copies="are exact copies of",
        stratified="",
    )
    links, corruptions = (Scale, Log), KINDS
    takes_formulas = takes_line_search = True
    bad_label, metrics = "outlier", {"r2": Metric("R²", True), "mae": Metric("MAE", False)}
    baseline, resistant = SquaredError.name, PseudoHuber.name
    compared = tuple(each.name for each in (SquaredError, AbsoluteError, Huber, PseudoHuber, Tukey))

    def check_target(self, y: Any, rows: int) -> Floats:
        """Validates the labels and returns them as floats."""
        return check_target(y, rows)

    def error(self, observed: Floats, predicted: Floats) -> Floats:
        """Each row's absolute error."""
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
        """Puts all rows in one stratum, since regression folds are not stratified."""
        return np.zeros(len(y), np.int64)

    def fold_strata(self, y: Floats) -> Ints:
        """Marks the zeros, so that each fold of a mostly zero target has other amounts too."""
        return np.asarray(y == 0, np.int64)

    def shows_scatter(self, y: Floats) -> bool:
        """Whether the labels are not all equal."""
        return bool(np.ptp(y))


@dataclass(frozen=True)
class Classification(Task):
    """Labels are places among the classes, and predictions are probabilities: see `Odds`."""

    class_weight: tuple[float, ...] | str | None = None  # the text is "balanced"

    name, label_dtype = "classification", object
    phrases = Phrases(
        bad_labels="flips",
        corrupted="flipped or added",
        copies="have the same features as",
        stratified="stratified ",
    )
    links, corruptions, bad_label = (Odds,), FLIPS, "flipped label"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "accuracy": Metric("accuracy", True),
        "auc": Metric("AUC", True),
        "log_loss": Metric("log-loss", False),
    }
    baseline, resistant = LogLoss.name, RobustLogLoss.name
    compared = baseline, Exponential.name, resistant

    def with_weights(self, given: Any) -> "Classification":
        """This task with an estimator's `class_weight` argument, checked."""
        if isinstance(given, Mapping):
            return replace(self, class_weight=class_weights(given, self.classes))
        if not (given is None or (isinstance(given, str) and given == "balanced")):
            raise InputError(f'class_weight must be "balanced", a dict or None, not {given!r}.')
        return replace(self, class_weight=given)

    @property
    def class_weight_argument(self) -> Any:
        """The class weights as an estimator takes them: a dict, "balanced" or None."""
        if isinstance(self.class_weight, tuple):
            return dict(zip(self.classes, self.class_weight, strict=True))
        return self.class_weight

    def check_target(self, y: Any, rows: int) -> Floats:
        """Validates the labels and returns each one's position among the classes."""
        return class_codes(y, rows, self.classes)

    def weighted(self, y: Floats, weight: Floats) -> Floats:
        """Multiplies each row's sample weight by the weight of its class."""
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
        """Returns the logit or softmax link, after checking that the loss suits the classes."""
        if (count := len(self.classes)) > loss.most_classes:
            raise InputError(
                f"The {loss.label} takes {loss.most_classes} classes, and the target has {count}. "
                f"Choose {listed(list(self.suited_losses), 'or')}."
            )
        if not np.ptp(y):
            raise InputError("Only one class has rows with a weight above zero.")
        return Odds(count)  # whether or not these rows have them all

    def residual(self, observed: Floats, predicted: Floats) -> Floats:
        """The 0/1 indicator of the observed class minus the predicted probability."""
        return Odds(len(self.classes)).target(observed) - predicted

    def drawn(
        self, observed: Floats, predicted: Floats, of: int | None = None
    ) -> tuple[Floats, Floats]:
        """Whether it is `of` a class, by default its own, and the probability of that."""
        asked = self.strata(observed) if of is None else np.full(len(observed), of)
        return 1.0 * (observed == asked), of_each_class(predicted)[asked, np.arange(len(asked))]

    def error(self, observed: Floats, predicted: Floats) -> Floats:
        """1 for each row whose likeliest class is not its label, and 0 for the others."""
        likeliest = predicted.argmax(axis=0) if predicted.ndim == 2 else predicted > 0.5
        return np.not_equal(likeliest, observed).astype(float)

    def measures_by_round(self, observed: Floats, frames: Floats) -> dict[str, Floats]:
        """The accuracy and the mean log-loss at every round."""
        rows = end_to_end(observed, frames)
        each_row = self.error(*rows), LogLoss().value(*Odds(len(self.classes)).for_loss(*rows))
        error, loss = np.reshape(each_row, (2, len(frames), -1)).mean(axis=2)
        return {"accuracy": 1 - error, "log_loss": loss}

    def all_measures(self, observed: Floats, predicted: Floats) -> dict[str, float]:
        """AUC sets each class that is there against the rest, and takes the mean."""
        members = np.atleast_2d(Odds(len(self.classes)).target(observed)) == 1
        areas = []
        for is_member, probability in zip(members, np.atleast_2d(predicted), strict=True):
            if is_member.any() and not is_member.all():
                rest, of_members = np.sort(probability[~is_member]), probability[is_member]
                beaten = rest.searchsorted(of_members, "left") + rest.searchsorted(
                    of_members, "right"
                )
                areas.append(beaten.mean() / 2 / len(rest))  # a tie counts a half
        return self.measures(observed, predicted) | {"auc": float(np.mean(areas or np.nan))}

    def strata(self, y: Floats) -> Ints:
        """Each row's class, by which folds are stratified."""
        return y.astype(np.int64)

    def labels_telling_copies_apart(self, y: Floats) -> Floats:
        """Zeros: held out apart, equal rows of two classes would teach each other's opposite."""
        return np.zeros(len(y))

    def check_folds(self, labels_of_parts: Iterable[Floats]) -> None:
        """Raises InputError if any part of a split holds only one class."""
        if not all(np.ptp(labels) for labels in labels_of_parts):
            raise InputError(
                "This split leaves only one class to train on or to score, as when the rows are "
                "sorted by class. Split by another column, or at random."
            )


REGRESSION = Regression()
METRICS = {**Regression.metrics, **Classification.metrics}


def task_for(classes: tuple[Any, ...]) -> Task:
    """Classification of these classes, or regression if there are none."""
    return Classification(classes) if classes else REGRESSION
