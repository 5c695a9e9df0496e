"""Points that a user has moved, flipped or added by hand."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset

Moves: TypeAlias = tuple[tuple[int, float], ...]  # row, and its new target
Additions: TypeAlias = tuple[tuple[float, ...], ...]  # features, target


def has_one_feature(dataset: Dataset) -> bool:
    """Whether the data set has exactly one feature, and that is numeric."""
    return _has_numeric_features(dataset, 1)


def has_two_features(dataset: Dataset) -> bool:
    """Whether the data set has exactly two features, and both are numeric."""
    return _has_numeric_features(dataset, 2)


def is_editable(dataset: Dataset) -> bool:
    """Whether a point on a plot stands for a whole row, so that it can be moved or added."""
    return has_two_features(dataset) if dataset.classes else has_one_feature(dataset)


def _has_numeric_features(dataset: Dataset, columns: int) -> bool:
    """Whether the data set has so many features, all numeric and none of them empty."""
    kinds = [dtype.kind for dtype in dataset.features.dtypes]
    is_numeric = len(kinds) == columns and all(kind in "iuf" for kind in kinds)
    if not (is_numeric and len(dataset)):
        return is_numeric
    return bool(np.isfinite(coordinates(dataset)).any(axis=0).all())


def coordinates(dataset: Dataset) -> Floats:
    """Returns the numeric features as an array [row, feature]."""
    return dataset.features.to_numpy(dtype=float, na_value=np.nan)


def only_feature(dataset: Dataset) -> Floats:
    """Returns the values of the first feature, for data that has only one."""
    return coordinates(dataset)[:, 0]


def edited(dataset: Dataset, moves: Moves, additions: Additions) -> Dataset:
    """Returns the data set with the user's moved labels and added points, marked as outliers.

    Added points are training rows after the last, and can be moved like any other.
    """
    if not (moves or additions) or not is_editable(dataset):
        return dataset

    def suits(label: float) -> bool:
        """Whether a label is possible: any amount, or the number of one of the classes."""
        return not dataset.classes or label in range(len(dataset.classes))

    width = dataset.features.shape[1] + 1
    added = np.reshape([p for p in additions if len(p) == width and suits(p[-1])], (-1, width))
    y = added[:, -1]
    target = np.concatenate([dataset.target, y])
    is_outlier = np.pad(dataset.is_outlier, (0, len(y)), constant_values=True)
    for row, value in moves:
        if row < len(target) and suits(value):
            target[row], is_outlier[row] = value, True
    features = np.vstack([coordinates(dataset), added[:, :-1]])
    return replace(
        dataset,
        features=pd.DataFrame(features, columns=dataset.features.columns),
        target=target,
        clean_target=np.concatenate([dataset.clean_target, y]),
        is_test=np.pad(dataset.is_test, (0, len(y))),
        is_outlier=is_outlier,
        lines=None if dataset.lines is None else np.pad(dataset.lines, (0, len(y))),
    )
