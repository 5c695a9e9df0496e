"""Splits a table's rows into the folds of a cross-validation."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.encoding import Column, hashable
from gbviz.studies.inputs import FEWEST_ROWS

SplitKind: TypeAlias = Literal["random", "time", "group"]
SPLIT_KINDS: tuple[SplitKind, ...] = get_args(SplitKind)

FOLDS = 5  # each fit sees 80% of the rows, so its best round nearly suits the whole table
TIME_BLOCKS = 16  # the later eight are scored, so each has at least half the rows to learn from
FEWEST_UNITS = 4  # groups or times; a time split scores half, and an interval takes two folds
MOST_COPIES = 5  # of the average row; more, and the table is taken to look its targets up
FOLD_STREAM = 4  # follows the streams of gbviz.data.dataset


@dataclass(frozen=True)
class Split:
    """How rows are held out. A time split without a column takes the rows in their order.

    A column that is not among the features brings its `values`, one for each row of the data set.
    """

    kind: SplitKind = "random"
    column: str | None = None
    values: "pd.Series[Any] | None" = field(default=None, compare=False, repr=False)
    digest: str = field(default="", init=False)  # of the values, since caches key on a split

    def __post_init__(self) -> None:
        if self.kind not in SPLIT_KINDS:
            raise InputError(f"split must be one of {', '.join(SPLIT_KINDS)}, not {self.kind!r}.")
        if self.kind == "group" and self.column is None:
            raise InputError("A group split needs the column that holds the groups.")
        if self.kind == "random" and self.column is not None:
            raise InputError(
                f"A random split takes no column. For {self.column!r}, choose time or group."
            )
        if self.values is not None:
            cells = pd.util.hash_pandas_object(hashable(self.values), index=False).to_numpy()
            vars(self)["digest"] = hashlib.sha256(cells.tobytes()).hexdigest()

    @classmethod
    def by(cls, kind: SplitKind, column: Any) -> "Split":
        """A split by a column's name, which may be a tuple, or by one value for each row."""
        if not pd.api.types.is_list_like(column) or isinstance(column, tuple):
            return cls(kind, None if column is None else str(column))
        try:
            values = pd.Series(column).infer_objects()
        except (TypeError, ValueError):
            raise InputError("split_column must be a name, or one value for each row.") from None
        return cls(kind, "split_column" if values.name is None else str(values.name), values)

    @classmethod
    def among(
        cls, kind: SplitKind, name: str | None, dataset: Dataset, table: pd.DataFrame
    ) -> "Split":
        """A split by a named column of the data set's source table, be it a feature or not."""
        if name == dataset.target_name:
            raise InputError(f"{name!r} is the target, so it cannot split the rows too.")
        return cls.by(kind, name if name is None or name in dataset.features else table[name])

    def without_groups(self, dataset: Dataset) -> Dataset:
        """The data set without its column of groups, which says nothing about a new group."""
        if self.kind != "group" or self.values is not None:
            return dataset
        features = dataset.features.loc[:, [str(name) != self.column for name in dataset.features]]
        if features.shape[1] == 0:
            raise InputError(f"{self.column!r} holds the groups, which leaves no features.")
        return replace(dataset, features=features)


@dataclass(frozen=True, eq=False)
class Fold:
    """The positions of the rows that one fit trains on, and of those that it is scored on."""

    train: Ints
    test: Ints


AT_RANDOM = Split()


def fold_generator(seed: int | None) -> np.random.Generator:
    """The random generator that draws a study's folds from this seed."""
    return np.random.default_rng(None if seed is None else [FOLD_STREAM, seed])


def split_units(features: pd.DataFrame, split: Split) -> Ints:
    """The number of each row's group, or the rank of its time. Equal ones stay in one fold."""
    if split.column is None:
        return np.arange(len(features))
    names = [str(name) for name in features.columns]
    if split.values is None and split.column not in names:
        raise InputError(f"The split column {split.column!r} is not among the features.")
    values = features.iloc[:, names.index(split.column)] if split.values is None else split.values
    if len(values) != len(features):
        raise InputError(f"split_column has {len(values):,} values for {len(features):,} rows.")
    if missing := int(values.isna().sum()):
        raise InputError(
            f"The split column {split.column!r} is empty in {missing:,} of {len(values):,} rows. "
            "Fill these in, remove them, or choose another column."
        )
    if split.kind == "group":
        return pd.factorize(hashable(values))[0]
    return np.unique(_sortable_times(split.column, values), return_inverse=True)[1]


def copy_units(features: pd.DataFrame, target: Floats) -> Ints:
    """A number for each row that its copies share, so that they are held out together."""
    cells = pd.util.hash_pandas_object(features, index=False)
    units = cells.groupby([cells.to_numpy(), target], sort=False).ngroup().to_numpy()
    rows, combinations = len(cells), cells.nunique()
    # Where few combinations of features exist, equal rows are separate observations.
    are_few = combinations <= rows / 2 and (
        combinations < FEWEST_ROWS
        or combinations <= (units.max() + 1) / 2  # each comes with several targets
        or (rows > MOST_COPIES * combinations and not _is_measured(features, combinations))
    )
    return np.arange(rows) if are_few else units


def make_folds(units: Ints, strata: Ints, split: Split, rng: np.random.Generator) -> list[Fold]:
    """The folds of one repeat. Rows that share a unit are held out together."""
    distinct, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    if len(distinct) < FEWEST_UNITS:
        raise InputError(
            f"A {split.kind} split needs at least {FEWEST_UNITS} different values, "
            f"and {split.column!r} has {len(distinct)}."
        )
    if split.kind == "time":
        return _forward_folds(units, len(distinct))
    count = min(FOLDS, len(distinct))
    rank = np.lexsort((rng.permutation(len(distinct)), strata[firsts])).argsort()
    fold = (rank % count)[units]
    return [Fold(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(count)]


def _forward_folds(units: Ints, count: int) -> list[Fold]:
    """Folds in time order: each block of the later half is predicted from all before it."""
    blocks = min(TIME_BLOCKS, count)
    block = units * blocks // count
    later = range(blocks // 2, blocks)
    return [Fold(np.flatnonzero(block < at), np.flatnonzero(block == at)) for at in later]


def _is_measured(features: pd.DataFrame, combinations: int) -> bool:
    """Whether a feature has so many fractional values that rows would not agree by chance."""
    numbers = (values.dropna() for _, values in features.items() if values.dtype.kind == "f")
    return any(each[each != each.round()].nunique() > combinations / 2 for each in numbers)


def _sortable_times(name: str, values: "pd.Series[Any]") -> Floats | Ints:
    """A column of times as numbers in the same order. Raises an InputError for text."""
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered
    if is_ordered or isinstance(values.dtype, pd.PeriodDtype):
        return pd.factorize(values, sort=True)[0]
    column = Column.fit(name, values)
    if column.kind == "category":
        raise InputError(
            f"A time split needs dates or numbers, and {name!r} holds text. "
            "Convert it, or sort the rows and split by time without a column."
        )
    return column.encode(values)
