"""Points that a user has moved, flipped or added by hand."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset

Moves: TypeAlias = tuple[tuple[int, float], ...]  # row, and its new target
Additions: TypeAlias = tuple[tuple[float, ...], ...]  # features, target


def is_one_line(dataset: Dataset) -> bool:
    return _is_numbers(dataset, 1)


def is_plane(dataset: Dataset) -> bool:
    return _is_numbers(dataset, 2)


def is_editable(dataset: Dataset) -> bool:
    """Whether a point on a plot is a whole row. An amount takes an axis, and a class a colour."""
    return is_plane(dataset) if dataset.classes else is_one_line(dataset)


def _is_numbers(dataset: Dataset, columns: int) -> bool:
    kinds = [dtype.kind for dtype in dataset.features.dtypes]
    is_numeric = len(kinds) == columns and all(kind in "iuf" for kind in kinds)
    return is_numeric and bool(np.isfinite(coordinates(dataset)).any(axis=0).all())


def coordinates(dataset: Dataset) -> Floats:
    return dataset.features.to_numpy(dtype=float, na_value=np.nan)


def line_values(dataset: Dataset) -> Floats:
    return coordinates(dataset)[:, 0]


def edited(dataset: Dataset, moves: Moves, additions: Additions) -> Dataset:
    """Added points are training rows after the last, and can be moved like any other."""
    if not (moves or additions) or not is_editable(dataset):
        return dataset

    def suits(label: float) -> bool:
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
