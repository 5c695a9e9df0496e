"""Spoiling labels on purpose."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import CORRUPTION_STREAM, Dataset
from gbviz.data.distance import distances
from gbviz.errors import InputError

MOST_SHARE = 0.45  # from a half up, nothing says which rows are the bad ones
UNITS = 2.2


class Kind(NamedTuple):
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
FLIPS = {"flip": Kind("Flipped at random", "flipped to another class at random")}
_ALL = KINDS | FLIPS


@dataclass(frozen=True)
class Corruption:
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
        """Spoils `count` training labels, and the same share of the test labels.

        Within a repeat, a larger count keeps the rows and values of a smaller one.
        """
        if self.kind not in (kinds := FLIPS if dataset.classes else KINDS):
            raise InputError(f"For this target, kind must be one of {', '.join(kinds)}.")
        check_count(dataset, count)
        if count == 0:
            return dataset
        rng = np.random.default_rng([CORRUPTION_STREAM, self.seed, repeat])
        order = rng.permutation(len(dataset))
        if self.kind == "cluster":
            order = order[np.argsort(distances(dataset.features, order[0])[order], kind="stable")]
        train, test = order[dataset.is_train[order]], order[dataset.is_test[order]]
        rows = np.concatenate([train[:count], test[: round(len(test) * count / len(train))]])
        return _with_labels(dataset, rows, self._spoiled(dataset, rng, train, test)[rows])

    def _spoiled(self, dataset: Dataset, rng: np.random.Generator, *queues: Ints) -> Floats:
        """What each row's label would become if it were chosen. The `queues` say in what order."""
        y, rows = dataset.target, len(dataset)
        sign = rng.choice([-1.0, 1.0], rows)
        reach = self.size * (float(np.std(dataset.clean_target[dataset.is_train])) or 1.0)
        match self.kind:
            case "flip":
                return (y + rng.integers(1, len(dataset.classes), rows)) % len(dataset.classes)
            case "multiply":
                return np.asarray(y * self.size * sign)
            case "decimal":
                return np.asarray(y * 10.0**sign)
            case "heavy_tail":
                return y + reach * rng.standard_cauchy(rows)
            case "zero":
                return np.zeros(rows)
            case "units":
                return y * UNITS
            case "swap":
                # Within each queue, so that no held-out label reaches the training rows.
                pairs = np.vstack([each[: len(each) // 2 * 2].reshape(-1, 2) for each in queues])
                swapped = y.copy()
                swapped[pairs] = y[pairs[:, ::-1]]
                return swapped
            case "code":
                digits = max(3, len(f"{np.abs(dataset.clean_target).max():.0f}") + 1)
                return np.full(rows, 1 - 10.0 ** min(digits, 308))
        return y + reach * rng.uniform(0.5, 1.5, rows) * (sign if self.kind == "shift" else 1)


def most_outliers(dataset: Dataset) -> int:
    return int(MOST_SHARE * dataset.is_train.sum() + 1e-9)


def count_of(dataset: Dataset, percent: float) -> int:
    return min(round(percent / 100 * int(dataset.is_train.sum())), most_outliers(dataset))


def check_count(dataset: Dataset, count: int) -> None:
    most = most_outliers(dataset)
    if not (is_whole(count, 0) and count <= most):
        raise InputError(
            f"An outlier count must be a whole number from 0 to {most}, which is "
            f"{MOST_SHARE:.0%} of the {dataset.is_train.sum()} training rows, not {count!r}."
        )


class ClassicCorruption(Corruption):
    """The classic experiment's own draw: any rows, test rows too, and afresh for each count."""

    def __str__(self) -> str:
        return "labels multiplied by ±5, drawn from all rows"

    def apply(self, dataset: Dataset, count: int, repeat: int = 0) -> Dataset:
        rng = np.random.RandomState(1000)
        rows = rng.choice(len(dataset), count, replace=False)
        return _with_labels(dataset, rows, dataset.target[rows] * 5 * rng.choice([-1, 1], count))


def _with_labels(dataset: Dataset, rows: Ints, labels: Floats) -> Dataset:
    target, is_outlier = dataset.target.copy(), dataset.is_outlier.copy()
    target[rows], is_outlier[rows] = labels, True
    return replace(dataset, target=target, is_outlier=is_outlier)
