"""Corrupting labels on purpose."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import CORRUPTION_STREAM, Dataset
from gbviz.data.distance import distances, nearest
from gbviz.errors import InputError

MOST_SHARE = 0.45  # from a half up, nothing says which rows are the bad ones
UNITS = 2.2  # pounds in a kilogram
SHIFT_RANGE = (0.5, 1.5)  # times the size, so that shifted labels form no second copy of the curve
LANDMARKS = 128  # the rows of each class that stand for it, in finding the boundary


class Kind(NamedTuple):
    """The words for one way of corrupting labels: for a menu, and within a sentence."""

    label: str
    phrase: str


KINDS = {
    "shift": Kind("Shift both ways", "shifted up or down by about {size:g} SD"),
    "shift_up": Kind("Shift one way", "shifted up by about {size:g} SD"),
    "multiply": Kind("Multiply by ± the size", "multiplied by ±{size:g}"),
    "decimal": Kind("Slipped decimal point", "with the decimal point slipped one place"),
    "heavy_tail": Kind("Heavy-tailed noise", "with Cauchy noise of scale {size:g} SD"),
    "cluster": Kind(
        "A cluster in feature space", "shifted up by about {size:g} SD, in one cluster"
    ),
    "zero": Kind("Set to zero", "set to zero"),
    "units": Kind("A mix of units", f"multiplied by {UNITS}, as pounds among kilograms"),
    "swap": Kind("Swapped between rows", "swapped between rows"),
    "code": Kind("A code for missing", "set to a code for missing, such as −999"),
}
FLIPS = {
    "flip": Kind("Flipped at random", "flipped to another class at random"),
    "flip_one_way": Kind(
        "Flipped one way",
        f"flipped from the commonest class to the next, in at most {MOST_SHARE:.0%} of its rows",
    ),
    "flip_boundary": Kind("Flipped near the boundary", "flipped where another class is closest"),
}
_ALL = KINDS | FLIPS
_KEEP_ZEROS = ("multiply", "decimal", "zero", "units")


@dataclass(frozen=True)
class Corruption:
    """A way to corrupt labels: its kind, its size, and the seed that picks the rows."""

    kind: str = "shift"
    size: float = 5.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.kind, str) and self.kind in _ALL):
            raise InputError(f"kind must be one of {', '.join(_ALL)}, not {self.kind!r}.")
        if not (isinstance(self.size, int | float | np.number) and 0 < self.size < math.inf):
            raise InputError(f"size must be a number above 0, not {self.size!r}.")

    def __str__(self) -> str:
        return "labels " + _ALL[self.kind].phrase.format(size=self.size)

    def apply(self, dataset: Dataset, count: int, repeat: int = 0) -> Dataset:
        """Returns the data with `count` bad training labels, and as large a share of test labels.

        Only rows whose label changes are chosen. Within a repeat, a larger count keeps the rows
        and values of a smaller one.
        """
        if self.kind not in (kinds := FLIPS if dataset.classes else KINDS):
            raise InputError(f"For this target, kind must be one of {', '.join(kinds)}.")
        check_count(dataset, count, self.kind)
        if count == 0:
            return dataset
        rng = np.random.default_rng([CORRUPTION_STREAM, self.seed, repeat])
        order: Ints = rng.permutation(len(dataset))
        if self.kind == "cluster":
            order = order[np.argsort(distances(dataset.features, order[0])[order], kind="stable")]
        corrupt = self._flips if dataset.classes else self._amounts
        order, labels = corrupt(dataset, rng, order)
        order = order[labels[order] != dataset.target[order]]
        train, test = order[dataset.is_train[order]], order[dataset.is_test[order]]
        rows = np.concatenate([train[:count], test[: round(len(test) * count / (len(train) or 1))]])
        return _with_labels(dataset, rows, labels[rows])

    def _flips(self, data: Dataset, rng: np.random.Generator, order: Ints) -> tuple[Ints, Floats]:
        """Returns the rows in the order in which they flip, and the class that each would get."""
        y, classes = data.target, len(data.classes)
        train = order[data.is_train[order]]
        if self.kind == "flip_one_way":
            commonest, second = _classes_by_size(data)[:2]
            return order, np.where(y == commonest, second, y)
        if self.kind == "flip":
            labels = (y + rng.integers(1, classes, len(y))) % classes
        else:
            gaps = nearest(
                data.features, [train[y[train] == k][:LANDMARKS] for k in range(classes)]
            )
            gaps[y.astype(int), np.arange(len(y))] = np.inf
            # Each class gives the same share, or a small one among large ones would go first.
            by_class = pd.Series(gaps.min(axis=0)[order]).groupby([y[order], data.is_test[order]])
            order = order[np.argsort(by_class.rank(method="first", pct=True), kind="stable")]
            labels = gaps.argmin(axis=0)
        # One row of each class waits until the end, so that chance empties none.
        train = order[data.is_train[order]][::-1]
        spared = train[np.unique(y[train], return_index=True)[1]]
        return np.concatenate([order[~np.isin(order, spared)], spared]), labels

    def _amounts(self, data: Dataset, rng: np.random.Generator, order: Ints) -> tuple[Ints, Floats]:
        """Returns the rows in the order in which they go bad, and the label that each would get."""
        if self.kind != "swap":
            return order, self._corrupted_amounts(data, rng)
        # Each part by itself, so that no held-out label reaches the training rows.
        parts = order[data.is_train[order]], order[data.is_test[order]]
        pairs = np.vstack([_unequal_pairs(rows, data.target) for rows in parts])
        swapped = data.target.copy()
        swapped[pairs] = data.target[pairs[:, ::-1]]
        return pairs.ravel(), swapped

    def _corrupted_amounts(self, dataset: Dataset, rng: np.random.Generator) -> Floats:
        """Returns what each row's amount would become if the row were chosen."""
        y, rows = dataset.target, len(dataset)
        sign = rng.choice([-1.0, 1.0], rows)
        reach = self.size * (float(np.std(dataset.clean_target[dataset.is_train])) or 1.0)
        match self.kind:
            case "multiply":
                return -y if self.size == 1 else np.asarray(y * self.size * sign)
            case "decimal":
                return np.asarray(y * 10.0**sign)
            case "heavy_tail":
                return y + reach * rng.standard_cauchy(rows)
            case "zero":
                return np.zeros(rows)
            case "units":
                return y * UNITS
            case "code":
                digits = max(3, len(f"{np.abs(dataset.clean_target).max():.0f}") + 1)
                return np.full(rows, 1 - 10.0 ** min(digits, 308))
        shift = reach * rng.uniform(*SHIFT_RANGE, rows)
        return y + (shift * sign if self.kind == "shift" else shift)


def _unequal_pairs(rows: Ints, y: Floats) -> Ints:
    """Pairs each row in turn with the earliest unpaired one that has another label."""
    waiting, pairs = deque[int](), []  # all that wait have the same label
    for row in rows.tolist():
        if waiting and y[waiting[0]] != y[row]:
            pairs.append((waiting.popleft(), row))
        else:
            waiting.append(row)
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def _classes_by_size(dataset: Dataset) -> Ints:
    """Returns the classes, from the one with the most training rows down."""
    rows = np.bincount(dataset.target[dataset.is_train].astype(int), minlength=len(dataset.classes))
    return np.argsort(-rows, kind="stable")


def _changeable(dataset: Dataset, kind: str) -> int:
    """Returns how many training labels this kind of corruption can change, whatever the draw."""
    y = dataset.target[dataset.is_train]
    if kind in _KEEP_ZEROS:
        return int(np.count_nonzero(y))
    if kind in ("swap", "flip_one_way"):
        commonest = int(np.unique(y, return_counts=True)[1].max(initial=0))
        return len(y) - commonest if kind == "swap" else commonest
    return len(y)


def _most_of(labels: int) -> int:
    """Returns how many of so many labels may go bad, so that the good ones stay the majority."""
    return int(MOST_SHARE * labels + 1e-9)


def most_outliers(dataset: Dataset, kind: str = "") -> int:
    """Returns the largest count to offer: most of the labels that could change stay good."""
    return _most_of(_changeable(dataset, kind))


def outlier_count_for(dataset: Dataset, percent: float, kind: str = "") -> int:
    """Returns the number of bad labels for a percentage of the training rows, within the limit."""
    return min(round(percent / 100 * int(dataset.is_train.sum())), most_outliers(dataset, kind))


def check_count(dataset: Dataset, count: int, kind: str) -> None:
    """Raises unless so many training labels can be corrupted in this way."""
    rows, changeable = int(dataset.is_train.sum()), _changeable(dataset, kind)
    most, reason = _most_of(rows), f"{MOST_SHARE:.0%} of the {rows} training rows"
    if kind == "flip_one_way":
        most = _most_of(changeable)
        reason = f"{MOST_SHARE:.0%} of the {changeable} training rows of the class that is flipped"
    elif changeable < most:
        most, reason = changeable, f"as many training labels as {kind!r} is sure to change"
    if not (is_whole(count, 0) and count <= most):
        raise InputError(
            f"An outlier count must be a whole number from 0 to {most}, which is {reason}, "
            f"not {count!r}."
        )


def with_clean_test_labels(dataset: Dataset) -> Dataset:
    """Returns the data set with its held-out labels as they were before any corruption."""
    target = np.where(dataset.is_train, dataset.target, dataset.clean_target)
    return replace(dataset, target=target, is_outlier=dataset.is_outlier & dataset.is_train)


class ClassicCorruption(Corruption):
    """The classic experiment's own draw: any rows, test rows too, and afresh for each count."""

    def __str__(self) -> str:
        return "labels multiplied by ±5, drawn from all rows"

    def apply(self, dataset: Dataset, count: int, repeat: int = 0) -> Dataset:
        """Multiplies `count` labels by ±5. The seed is fixed, so every repeat is the same."""
        rng = np.random.RandomState(1000)
        rows = rng.choice(len(dataset), count, replace=False)
        return _with_labels(dataset, rows, dataset.target[rows] * 5 * rng.choice([-1, 1], count))


def _with_labels(dataset: Dataset, rows: Ints, labels: Floats) -> Dataset:
    """Returns the data set with these rows given new labels, and marked as outliers."""
    target, is_outlier = dataset.target.copy(), dataset.is_outlier.copy()
    target[rows], is_outlier[rows] = labels, True
    return replace(dataset, target=target, is_outlier=is_outlier)
