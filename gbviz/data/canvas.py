"""A data set of nothing but the points that a user has clicked or pasted."""

import numpy as np
import pandas as pd

from gbviz.data.builtin import Source
from gbviz.data.dataset import Dataset
from gbviz.data.edits import Additions
from gbviz.data.reading import read_table
from gbviz.errors import InputError

CANVAS = Source("Your own points", "Points that you click onto an empty canvas, or paste.")


def dataset_of(points: Additions, seed: int) -> Dataset:
    """Returns the data set with a row for each (x, y), in their order."""
    x, y = np.reshape([point for point in points if len(point) == 2], (-1, 2)).T
    return Dataset.of(CANVAS.title, pd.DataFrame({"x": x}), y, seed=seed)


def read_points(text: str, most: int, largest: float) -> Additions:
    """Reads pasted lines of x and y, with or without a header, as any table is read."""
    table = read_table(text.encode(), name="the pasted text")
    frame = table.frame
    if frame.shape[1] != 2:
        raise InputError(f"Paste two columns, x and then y. This has {frame.shape[1]}.")
    if len(frame) > most:
        raise InputError(f"That is {len(frame):,} points, and there is room for {most}.")
    for name, column in frame.items():
        if column.dtype.kind not in "iuf":
            raise InputError(f"Both columns must be numbers, and {name} is not.")
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    if len(gaps := table.lines[~(np.abs(values) <= largest).all(axis=1)]):
        raise InputError(f"Line {gaps[0]} needs two numbers, of at most {largest:g}.")
    return tuple(map(tuple, values.tolist()))
