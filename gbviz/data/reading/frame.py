"""Builds the frame from a grid."""

import re
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading.column import Column, Conventions
from gbviz.data.reading.footer import ends_in_sums
from gbviz.data.reading.grid import Grid, Row
from gbviz.data.reading.layout import Layout, find_layout
from gbviz.data.reading.limits import Limits
from gbviz.data.reading.missing import Missing
from gbviz.data.reading.names import unique_names
from gbviz.data.reading.numerals import EXACT_INTEGERS
from gbviz.data.reading.options import Options
from gbviz.data.reading.origin import Placement
from gbviz.data.reading.values import read_columns

_SAMPLE_ROWS = 100
_LAST_MARK = re.compile(r"([.,])[0-9]+[^.,]*$")


def frame_of(
    grid: Grid, options: Options, limits: Limits, notes: list[str]
) -> tuple[pd.DataFrame, Ints, Placement]:
    """The frame, the line of each of its rows, and its place. Uses up the grid, to save memory."""
    layout = find_layout(grid, options.header_row, notes)
    body, lines = layout.body, grid.lines[layout.body]
    limits.check_shape(rows=len(body))

    # A column with neither a name nor a value is a margin, or a separator at the end of each line.
    kept = [
        index
        for index, name in enumerate(layout.names)
        if index not in layout.padding
        and (name or len(grid.matching(body, [""], start=index)) < len(body))
    ]
    names = unique_names([layout.names[i] for i in kept], [i + 1 for i in kept], notes)

    missing = Missing(options.missing, names)
    indices = dict(zip(names, kept, strict=True))
    headers = _header_lines(grid, layout)
    step = 1 + len(body) // _SAMPLE_ROWS
    sample = grid.rows(body[::step])

    def take_column(name: str) -> Column:
        index = indices[name]
        cells, grid.columns[index] = grid.cells(index, body), None
        stored = None if grid.stored is None else grid.stored[index][body]
        has_stored = stored is not None and not np.isnan(stored).all()
        return missing.from_cells(Column(name, cells, lines, stored if has_stored else None))

    given = Conventions(options.decimal, options.day_first)
    values, day_first = read_columns(names, take_column, given, grid.separator, notes)
    marks = {m for n in names for m in _decimal_marks(values[n][::step], sample, indices[n])}
    decimal = options.decimal or min(marks, default=None)
    spare = max(0, int(grid.widths[body].max()) - len(layout.names))
    placement = Placement(headers, kept, len(layout.names), spare, decimal, day_first)
    if ends_in_sums(pd.DataFrame(values, copy=False)):
        notes.append(f"Left out line {lines[-1]}, which holds the sums of the rows above it.")
        values, lines = {name: cells[:-1] for name, cells in values.items()}, lines[:-1]
    frame = pd.DataFrame({name: _narrowed(values.pop(name)) for name in names}, copy=False)
    return missing.from_frame(frame, notes), lines, placement


def _header_lines(grid: Grid, layout: Layout) -> Ints:
    if not (header := layout.header):
        return grid.lines[:0]
    between = np.setdiff1d(np.arange(header.position, layout.body[-1]), layout.body, True)
    return np.union1d([header.line], grid.lines[grid.matching(between, header.cells)])


def _decimal_marks(values: Any, rows: list[Row], index: int) -> set[str]:
    """The last mark in a number that is not whole cannot be a thousands mark."""
    if values.dtype != np.float64:
        return set()
    fractions = np.flatnonzero(np.modf(np.abs(values))[0] > 0)
    return {found[1] for i in fractions if (found := _LAST_MARK.search(rows[i].cells[index]))}


def _narrowed(values: Any) -> Any:
    """Whole numbers become integers, whether the file says 12 or 12.0."""
    if values.dtype != np.float64 or not values[0].is_integer():
        return values
    is_whole = (values == np.rint(values)).all() and np.abs(values).max() < EXACT_INTEGERS
    return values.astype(np.int64) if is_whole else values
