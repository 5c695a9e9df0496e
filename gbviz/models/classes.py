"""Checks on labels that name classes, and on the classes' weights."""

import reprlib
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.classes import MOST_CLASSES as MOST_CLASSES
from gbviz.errors import InputError
from gbviz.models.inputs import HEAVIEST_ROW, name_rows, target_column
from gbviz.models.labels import codes_of

Labels: TypeAlias = np.ndarray[Any, Any]


def holds_classes(y: Any, rows: int) -> bool:
    """Whether a target looks like classes rather than amounts.

    Classes are truth values, a few categories, text, or two whole numbers.
    Numbers with stray words are still amounts.
    """
    labels = pd.Series(target_column(y, rows)).dropna()
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if labels.infer_objects().dtype.kind == "b":
        return True
    if is_categorical and labels.nunique() <= MOST_CLASSES:
        return True
    if labels.infer_objects().dtype.kind in "iuf":
        return labels.nunique() == 2 and bool((labels % 1 == 0).all())
    if labels.dtype.kind not in "OS":
        return False
    return bool(
        pd.to_numeric(labels.astype(str).drop_duplicates(), errors="coerce").isna().mean() >= 0.5
    )


def classes_in(y: Any, rows: int) -> Labels:
    """Returns a target's sorted classes. Raises if they are too few, too many or amounts."""
    classes: Labels = pd.unique(_checked_labels(y, rows))
    if fractions := [c for c in classes if isinstance(c, float | np.floating) and c % 1]:
        raise InputError(
            f"Unknown label type: the target is continuous, with values such as {fractions[0]:g}. "
            "Use a regressor, or if these do name classes, pass them as text."
        )
    if len(classes) == 1:
        raise InputError(
            f"The target has only one class, {classes.tolist()[0]!r}, so there is nothing to learn."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The target has {len(classes):,} classes, and {MOST_CLASSES} is the most. Merge the "
            "rare ones, or for an amount use a regressor."
        )
    try:
        return np.sort(classes)
    except TypeError:  # labels of mixed types
        return classes[np.argsort([str(label) for label in classes], kind="stable")]


def class_codes(y: Any, rows: int, classes: Sequence[Any]) -> Floats:
    """Returns each label's index among the classes. Raises for a label that is none of them."""
    places, labels = pd.factorize(_checked_labels(y, rows))
    codes: Floats = np.array(codes_of(labels, classes), dtype=float)[places]
    if (unknown := np.isnan(codes)).any():
        raise InputError(
            f"The label {str(labels[places[unknown][0]])!r} is none of the classes "
            f"{_classes_text(classes)}. Remove or correct {name_rows(unknown, y)}."
        )
    return codes


def class_weights(given: Mapping[Any, Any], classes: Sequence[Any]) -> tuple[float, ...]:
    """Returns a weight for each class from a `class_weight` dictionary, by default 1.

    As in scikit-learn, a fold may lack a class that is given a weight.
    """
    for label, weight in given.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) <= HEAVIEST_ROW):
            raise InputError(
                f"class_weight must be from 0 to {HEAVIEST_ROW:g}, not {weight!r} for {label!r}."
            )
    codes = codes_of(given, classes)
    by_code = dict(zip(codes, given.values(), strict=True))
    unknown = [label for label, code in zip(given, codes, strict=True) if np.isnan(code)]
    if unknown and len(given) - len(unknown) < len(classes):
        raise InputError(
            f"class_weight names {unknown[0]!r}, which is none of the classes "
            f"{_classes_text(classes)}."
        )
    return tuple(float(by_code.get(code, 1)) for code in range(len(classes)))


def _checked_labels(y: Any, rows: int) -> Labels:
    """Returns the labels as an array. Raises if one is missing, infinite or a list."""
    labels = target_column(y, rows)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        # NumPy turns a number or a NaN among text into text.
        cells = np.asarray(y, dtype=object).reshape(rows)
        labels = labels if pd.api.types.infer_dtype(cells, skipna=False) == "string" else cells
    missing = np.isinf(labels) if labels.dtype.kind == "f" else False
    if (missing := pd.isna(labels) | missing).any():
        raise InputError(
            f"The target is missing (NaN) or infinite in {name_rows(missing, y)}. "
            "Remove these rows or fill them in."
        )
    if labels.dtype.kind == "O" and not all(map(pd.api.types.is_hashable, labels)):
        raise InputError("The target must have one label for each row, not a list of them.")
    return labels


def _classes_text(classes: Sequence[Any]) -> str:
    """Returns the first few classes as a list, for an error message."""
    return reprlib.repr([str(label) for label in classes])
