"""A table ready to be fitted: features, target, and what is known about each row."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.arguments import check_whole

TEST_SHARE = 0.3  # as in the classic Huber experiment
FEW_HELD_OUT = 15  # with fewer rows, a mean error is uncertain by a fifth or more

# One seed feeds several purposes. A shared stream would put every outlier in the test set.
SPLIT_STREAM, CORRUPTION_STREAM, SAMPLE_STREAM = 1, 2, 3


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and a target, with which rows are held out and which are known to be bad."""

    name: str
    features: pd.DataFrame
    target: Floats  # as observed, bad labels included; a class is its place among `classes`
    target_name: str
    is_test: Mask
    is_outlier: Mask
    clean_target: Floats  # before any label was corrupted or moved on purpose
    lines: Ints | None = None  # each row's line in the file that it came from
    classes: tuple[Any, ...] = ()  # none, if the target is an amount
    knows_split: bool = True  # if not, the rows that `is_train` marks may be new to the model

    @classmethod
    def of(
        cls,
        name: str,
        features: pd.DataFrame,
        target: Floats,
        target_name: str = "y",
        *,
        seed: int = 0,
        is_test: Mask | None = None,
        lines: Ints | None = None,
        classes: tuple[Any, ...] = (),
    ) -> "Dataset":
        """Returns a data set with no known outliers, split at random unless `is_test` is given."""
        is_test = random_split(len(target), seed) if is_test is None else is_test
        features = features.reset_index(drop=True)
        is_outlier = np.zeros(len(target), dtype=bool)
        return cls(name, features, target, target_name, is_test, is_outlier, target, lines, classes)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def is_train(self) -> Mask:
        """A mask of the training rows."""
        return ~self.is_test

    def training(self, noun: str) -> str:
        """Returns "training" and the noun, or only the noun if the model's rows are unknown."""
        return f"training {noun}" if self.knows_split else noun

    @property
    def labels(self) -> np.ndarray[Any, Any]:
        """The target as the user would write it."""
        return self.named(self.target)

    def named(self, target: Floats) -> np.ndarray[Any, Any]:
        """Returns a target with classes in place of their numbers. Amounts stay as they are."""
        return pd.Series(self.classes).to_numpy()[target.astype(int)] if self.classes else target

    def split(self, seed: int) -> "Dataset":
        """Returns the same rows, with another random share held out."""
        return replace(self, is_test=random_split(len(self), seed))

    def all_training(self) -> "Dataset":
        """Returns the same rows, with none held out."""
        return replace(self, is_test=np.zeros(len(self), dtype=bool))

    def take(self, rows: Ints) -> "Dataset":
        """Returns a data set of only these rows."""
        return replace(
            self,
            features=self.features.iloc[rows].reset_index(drop=True),
            target=self.target[rows],
            is_test=self.is_test[rows],
            is_outlier=self.is_outlier[rows],
            clean_target=self.clean_target[rows],
            lines=None if self.lines is None else self.lines[rows],
        )

    @cached_property
    def digest(self) -> str:
        """SHA-256 of every value and name. Caches key on this."""
        names = (self.name, self.target_name, list(self.features.dtypes.astype(str).items()))
        sha = hashlib.sha256(repr((*names, *self.classes)).encode())
        cells = pd.util.hash_pandas_object(self.features, index=False).to_numpy()
        rows = (self.target, self.clean_target, self.is_test, self.is_outlier, self.lines)
        for values in (cells, *rows):
            sha.update(b"" if values is None else values.tobytes())
        return sha.hexdigest()


def random_split(rows: int, seed: int) -> Mask:
    """Marks `TEST_SHARE` of the rows, rounded down, as held out."""
    check_whole("The seed (random_state)", seed, 0)
    order = np.random.default_rng([SPLIT_STREAM, seed]).permutation(rows)
    return order < int(rows * TEST_SHARE)
