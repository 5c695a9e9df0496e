"""A chart's results as tidy tables, which the player saves as CSV."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.dataset import Dataset
from gbviz.figures.chart import Table


def table_of(parts: Iterable[Table]) -> Table:
    """Stacks tables one below the other. A single value stands for a column of that value."""
    columns: dict[str, list[Any]] = {}
    for part in parts:
        for name, values in zip(part, np.broadcast_arrays(*part.values()), strict=True):
            columns.setdefault(name, []).append(values.ravel())
    return {name: _column(np.concatenate(each)) for name, each in columns.items()}


def frame_table(frame: pd.DataFrame) -> Table:
    """Converts a DataFrame to a chart's table."""
    return {str(name): _column(values.to_numpy()) for name, values in frame.items()}


def rows_table(data: Dataset, rows: Ints, *features: int) -> Table:
    """Returns a table of these rows: their numbers, set, the given features and their labels."""
    table: Table = {"row": rows} if data.lines is None else {"line": data.lines[rows]}
    others = "training" if data.knows_split else "unknown"
    table["set"] = np.where(data.is_test[rows], "held out", others).tolist()
    table["outlier"] = _column(data.is_outlier[rows])
    for index in features:
        values = data.features.iloc[rows, index]
        table[feature_column(data, index)] = _column(values.to_numpy())
    return table | {"observed": _column(data.named(data.target[rows]))}


def rows_name(shown: int, total: int) -> str:
    """Names a table of rows in the download menu, by whether it is a sample."""
    return "rows" if shown >= total else "sampled rows"


def feature_column(data: Dataset, index: int) -> str:
    """Names a feature's column in a download, with a prefix so that it clashes with no other."""
    return f"feature_{data.features.columns[index]}"


def _column(values: np.ndarray[Any, Any]) -> Any:
    """Keeps numbers as an array, and turns all else into a list, with "" for a missing value."""
    if values.dtype.kind in "iuf":
        return values
    if values.dtype.kind in "Ub":
        return values.tolist()
    cells = pd.Series(values)
    return cells.astype(str).where(cells.notna(), "").tolist()
