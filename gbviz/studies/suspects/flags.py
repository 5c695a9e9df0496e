"""Acting on suspect rows: a preview of the fit without them, and the table with its flags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings

OF_ONE_CAUSE = 3  # rows in a list


@dataclass(frozen=True)
class Refit:
    before: dict[str, float]  # the task's measures
    after: dict[str, float]
    removed: int  # from the training rows
    held_out: int  # the rows scored, the same both times


def refit_without(dataset: Dataset, settings: Settings, rows: Sequence[int] | Ints) -> Refit:
    """Fits the training rows with and without the positions `rows`, and scores both fits.

    Held-out rows stay, even if listed: dropping what a model misses would flatter any model.
    """
    positions = np.asarray(rows)
    is_listed = np.isin(np.arange(len(dataset)), positions)
    if positions.dtype == bool or is_listed.sum() != len(np.unique(positions)):
        raise InputError(f"The rows to leave out must be positions from 0 to {len(dataset) - 1}.")
    remaining = dataset.is_train & ~is_listed
    if not remaining.any():
        raise InputError("Without these rows, none are left to train on. Leave out fewer.")
    if not dataset.is_test.any():
        raise InputError("The table is too small to hold out any rows for scoring.")
    examples = Examples.of(dataset.features, dataset.target)
    test = examples.take(dataset.is_test)
    before, after = (
        settings.task.measures(test.y, Fit(settings, examples.take(train)).model().predict(test))
        for train in (dataset.is_train, remaining)
    )
    return Refit(before, after, int((is_listed & dataset.is_train).sum()), len(test.y))


def without_repeats(suspects: pd.DataFrame) -> pd.DataFrame:
    """For a list: of the rows that share a cause, only the worst few."""
    shared = suspects[suspects["cause"] != ""].sort_values("score", ascending=False, kind="stable")
    return suspects.drop(index=shared.index[shared.groupby("cause").cumcount() >= OF_ONE_CAUSE])


def flags_of(rows: int, positions: Ints, suspects: pd.DataFrame) -> pd.DataFrame:
    """The columns to add to a table of so many rows. Row i of `suspects` is its `positions[i]`.

    Rows that were not scored have empty flags.
    """
    flags = suspects.drop(columns="observed").set_axis(pd.Index(positions))
    nullable = {"b": "boolean", "i": "Int64"}
    types = {name: nullable.get(dtype.kind, dtype) for name, dtype in flags.dtypes.items()}
    return flags.astype(types).reindex(range(rows))


def named_apart(added: pd.DataFrame, names: Iterable[object]) -> pd.DataFrame:
    """If one of the table's `names` is among the added ones, all of those get a prefix."""
    # Spreadsheets and databases tell names apart by neither letter case nor outer spaces.
    taken = {str(name).strip().casefold() for name in names}
    prefixes = chain(("", "gbviz_"), (f"gbviz{number}_" for number in count(2)))
    prefix = next(p for p in prefixes if taken.isdisjoint(f"{p}{n}".casefold() for n in added))
    return added.add_prefix(prefix)
