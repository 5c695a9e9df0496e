"""Points that a user has moved or added by hand."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset

Moves: TypeAlias = tuple[tuple[int, float], ...]  # row, and its new target
Additions: TypeAlias = tuple[tuple[float, float], ...]  # feature, target


def is_one_line(dataset: Dataset) -> bool:
    """Whether the data is one numeric feature, so that a point on a plot is a whole row."""
    is_number = dataset.features.shape[1] == 1 and dataset.features.dtypes.iloc[0].kind in "iuf"
    return is_number and bool(np.isfinite(line_values(dataset)).any())


def line_values(dataset: Dataset) -> Floats:
    return dataset.features.to_numpy(dtype=float, na_value=np.nan)[:, 0]


def edited(dataset: Dataset, moves: Moves, additions: Additions) -> Dataset:
    """Added points are training rows after the last, and can be moved like any other."""
    if not (moves or additions) or not is_one_line(dataset):
        return dataset
    x, y = np.array(additions, dtype=float).reshape(-1, 2).T
    known = line_values(dataset)
    target = np.concatenate([dataset.target, y])
    is_outlier = np.pad(dataset.is_outlier, (0, len(y)), constant_values=True)
    for row, value in moves:
        if row < len(target):
            target[row], is_outlier[row] = value, True
    return replace(
        dataset,
        features=pd.DataFrame(np.concatenate([known, x]), columns=dataset.features.columns),
        target=target,
        clean_target=np.concatenate([dataset.clean_target, y]),
        is_test=np.pad(dataset.is_test, (0, len(y))),
        is_outlier=is_outlier,
        lines=None if dataset.lines is None else np.pad(dataset.lines, (0, len(y))),
    )
