"""Checks on the features, targets and weights that callers pass in."""

from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.weights import UNWEIGHTED
from gbviz.errors import InputError
from gbviz.models.encoding import Features

ROWS_NAMED = 5
LARGEST_TARGET = 1e300  # the difference of two targets must not overflow
HEAVIEST_ROW = 1e12  # sums of weights are squared, in XGBoost as float32
_FOR_CLASSES = ' For classes, use a classifier, or give a study task="classification".'


def check_features(features: Any) -> Features:
    """Returns `X` as a frame or a 2D array. Raises if it is empty or has another shape."""
    X = _as_table(features)
    if X.ndim != 2:
        raise InputError(
            f"X must be a 2D table of rows and features, but its shape is {X.shape}. "
            "Reshape your data: X.reshape(-1, 1), or X.to_frame() for a Series, makes one feature."
        )
    if X.shape[0] == 0:
        raise InputError(f"X has no rows (shape={X.shape}).")
    if X.shape[1] == 0:
        raise InputError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise InputError("Complex data not supported: X holds complex numbers.")
    return X


def check_target(y: Any, rows: int) -> Floats:
    """Returns a target of amounts as floats. Raises if one is missing, infinite or too large."""
    target = _numbers(target_column(y, rows), "The target", _FOR_CLASSES)
    if not (usable := np.isfinite(target)).all():
        raise InputError(
            f"The target is missing (NaN) or infinite in {name_rows(~usable, y)}. "
            "Remove these rows or fill them in."
        )
    if (huge := np.abs(target) > LARGEST_TARGET).any():
        raise InputError(
            f"The target is too large to compute with, beyond ±{LARGEST_TARGET:g}, in "
            f"{name_rows(huge, y)}. Remove these rows or change the units."
        )
    return target


def target_column(y: Any, rows: int) -> np.ndarray[Any, Any]:
    """Returns the target as a 1D array of any type, with one value for each row."""
    if y is None:
        raise InputError("A fit requires y to be passed, but the target y is None.")
    return _column(y, "The target", rows)


def check_weight(sample_weight: Any, rows: int) -> Floats:
    """Returns `sample_weight` as floats. Raises if one is negative or missing.

    Weights count rows, so those that average below 1 are scaled up to average 1.
    """
    if sample_weight is None:
        return UNWEIGHTED
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weight = _numbers(_column(sample_weight, "sample_weight", rows), "sample_weight")
    if not (usable := np.isfinite(weight) & (weight >= 0)).all():
        where = name_rows(~usable, sample_weight)
        raise InputError(f"sample_weight is negative, missing or infinite in {where}.")
    if not weight.any():
        raise InputError("sample_weight is zero in every row, so there is nothing to fit.")
    weight = weight / max(1.0, float(weight.max()) / HEAVIEST_ROW)
    return weight / min(1.0, float(weight[weight > 0].mean()))


def take_rows(X: Features, rows: Ints | Mask) -> Features:
    """Returns some rows of a frame or an array, by position."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def _as_table(X: Any) -> Features:
    """Returns a frame for a pandas, Arrow or Polars table, and an array for anything else."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        raise InputError("Sparse input is not supported. Pass X.toarray().")
    if hasattr(X, "columns") and hasattr(X, "to_pandas"):  # Arrow and Polars
        return pd.DataFrame(X.to_pandas())
    try:
        array = _as_array(X)
    except ValueError as error:
        raise InputError(f"The rows of X must all be equally long: {error}") from None
    # One text column would otherwise turn the numbers beside it into text.
    return np.asarray(X, dtype=object) if array.dtype.kind == "U" else array


def _as_array(values: Any) -> np.ndarray[Any, Any]:
    """Returns the values as an array, with masked ones as NaN."""
    if isinstance(values, np.ma.MaskedArray):  # np.asarray would uncover what the mask hides
        cells = values.data.astype(object) if values.dtype.kind == "U" else values.data
        return np.where(mask, np.nan, cells) if (mask := np.ma.getmask(values)).any() else cells
    return np.asarray(values)


def _column(values: Any, what: str, rows: int) -> np.ndarray[Any, Any]:
    """Returns the values as a 1D array of this length, or raises an error that names `what`."""
    try:
        array = _as_array(values)
    except ValueError:
        raise InputError(f"{what} must have one value for each of {rows} rows.") from None
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must have one value for each of {rows} rows, not {array.shape}.")
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {what.lower()} holds complex numbers.")
    return array.reshape(rows)


def _numbers(array: np.ndarray[Any, Any], what: str, hint: str = "") -> Floats:
    """Returns an array as floats, or raises an error that names `what`."""
    if array.dtype.kind in "mM":
        raise InputError(f"{what} must be numbers, not dates or durations.")
    try:
        if array.dtype.kind == "O":
            array = np.where(pd.isna(array), np.nan, array)
        return np.ascontiguousarray(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be numbers: {error}.{hint}") from None


def name_rows(bad: Mask, source: Any, values: Floats | None = None, noun: str = "row") -> str:
    """Names the first few `bad` rows for a message, by the index of `source` if it has one."""
    places = np.flatnonzero(bad)
    labelled = isinstance(source, pd.Series | pd.DataFrame)
    names = list(source.index[places[:ROWS_NAMED]] if labelled else places[:ROWS_NAMED])
    if values is not None:
        names = [f"{name} ({value:g})" for name, value in zip(names, values[bad], strict=False)]
    more = f" and {len(places) - ROWS_NAMED:,} more" if len(places) > ROWS_NAMED else ""
    nouns = f"{noun}s" if len(places) > 1 else noun
    return f"{nouns} {', '.join(map(str, names))}{more}"
