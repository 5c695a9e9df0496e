"""From a caller's table to the features that a model's trees split on."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading.wording import some_texts
from gbviz.errors import InputError
from gbviz.models.inputs import check_features
from gbviz.models.model import Origin

MOST_SPARSE_CELLS = 2 * 10**8  # once its gaps are filled, at 4 or 8 bytes each
_BRACKETS = str.maketrans("[]<", "()_")  # which XGBoost refuses, and the advised code replaces


def places_of(names: Sequence[str], columns: Sequence[str]) -> dict[str, int]:
    """Returns the index of the column for each name that has one, exactly or but for spaces."""
    exact = {column: at for at, column in enumerate(columns)}
    places = {name: exact[name] for name in names if name in exact}
    free: dict[str, list[int]] = {}
    for column, at in exact.items():
        if column not in places:
            free.setdefault(_normalised_name(column), []).append(at)
    for name in names:
        if name not in places and len(free.get(_normalised_name(name), ())) == 1:
            places[name] = free[_normalised_name(name)].pop()
    return places


def _normalised_name(name: str) -> str:
    """Returns a column's name without the differences that gbviz, XGBoost or LightGBM make."""
    name = unicodedata.normalize("NFC", name).translate(_BRACKETS)
    return " ".join(name.replace("_", " ").split())


def name_of(column: Any) -> str:
    """Returns a column's name as text, with the levels of a header joined as by XGBoost."""
    return " ".join(map(str, column)) if isinstance(column, tuple) else str(column)


def matched(origin: Origin, X: Any, who: str = "model") -> pd.DataFrame:
    """Returns the model's columns of `X` in its order, by name if it can, or by position."""
    X = check_features(X)
    table = pd.DataFrame(X, copy=False)
    table = table.set_axis([name_of(column) for column in table.columns], axis=1)
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"X has more than one column named {name!r}. Rename or drop the others.")
    if origin.names and isinstance(X, pd.DataFrame):
        places = places_of(origin.names, list(table.columns))
        if lacking := [name for name in origin.names if name not in places]:
            raise InputError(f"The table lacks columns of the {who}'s: {some_texts(lacking, 10)}.")
        table = table.iloc[:, [places[name] for name in origin.names]]
    if table.shape[1] != origin.width:
        raise InputError(
            f"The {who} has {origin.width} features, and the table {table.shape[1]} columns for "
            "them. Give it those of the fit, in their order."
        )
    if isinstance(X, pd.DataFrame):
        return table
    return table.set_axis(list(origin.names), axis=1) if origin.names else table.add_prefix("x")


def transformed(steps: tuple[Any, ...], X: Any) -> Any:
    """Returns `X` after a pipeline's transformers, as its last step receives it."""
    with refusals_of("The pipeline"):
        for step in steps:
            X = step.transform(X)
    return X


def is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def dense(X: Any, absent: float) -> Any:
    """Returns a sparse matrix as an array, with `absent` in its gaps. Stored zeros stay zeros."""
    if not is_sparse(X):
        return X
    if np.prod(X.shape) > MOST_SPARSE_CELLS:
        raise InputError(
            f"X is too large to show: its rows times the features in use are over "
            f"{MOST_SPARSE_CELLS:,}. Give a sample of its rows."
        )
    cells = X.tocsr().tocoo()
    array = np.full(X.shape, absent, np.result_type(X.dtype, np.float32))
    array[cells.coords] = cells.data
    return array


@dataclass(frozen=True, eq=False)
class UsedColumns:
    """A step that keeps only some columns of a sparse matrix, which may be too wide to fill."""

    places: Ints
    names: list[str]  # of all the columns

    def transform(self, X: Any) -> Any:
        """Returns only the kept columns of a sparse matrix."""
        if not is_sparse(X) or X.shape[1] != len(self.names):
            raise InputError(f"The rows must be a sparse matrix of {len(self.names):,} features.")
        return X.tocsr()[:, self.places]

    def get_feature_names_out(self) -> list[str]:
        return [self.names[at] for at in self.places]


def output_names(steps: tuple[Any, ...]) -> list[str]:
    """Returns the names of a pipeline's features without its steps' prefixes, or else []."""
    with suppress(AttributeError, IndexError, TypeError, ValueError):
        names = [str(name) for name in steps[-1].get_feature_names_out()]
        short = [name.rpartition("__")[2] for name in names]
        return short if len(set(short)) == len(short) else names
    return []


@contextmanager
def refusals_of(name: str) -> Iterator[None]:
    """Turns another library's error within the block into an `InputError` that names it."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, KeyError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} refuses this data or its own parameters: {reason}") from error
