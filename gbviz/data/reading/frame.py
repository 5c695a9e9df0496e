"""Builds the frame from a grid."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading.column import Column, Conventions
from gbviz.data.reading.formulas import as_written
from gbviz.data.reading.grid import Grid, Row
from gbviz.data.reading.layout import Layout, find_layout
from gbviz.data.reading.limits import Limits
from gbviz.data.reading.missing import Missing
from gbviz.data.reading.names import unique_names
from gbviz.data.reading.numerals import EXACT_INTEGERS
from gbviz.data.reading.options import Options
from gbviz.data.reading.origin import Gaps, Placement
from gbviz.data.reading.totals import find_totals
from gbviz.data.reading.values import read_columns

_SAMPLE_ROWS = 100
_LAST_MARK = re.compile(r"([.,])[0-9]+[^.,]*$")


@dataclass(frozen=True, eq=False)
class Contents:
    """The table that was found in a grid: its typed frame, and where it stands in the file."""

    frame: pd.DataFrame
    lines: Ints  # of the frame's rows
    placement: Placement
    gaps: Gaps


def contents_of(grid: Grid, options: Options, limits: Limits, notes: list[str]) -> Contents:
    """Finds the table in a grid and types its columns. It empties the grid, to save memory."""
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
    names = unique_names([as_written(layout.names[i]) for i in kept], [i + 1 for i in kept], notes)

    missing = Missing(options.missing, names)
    indices = dict(zip(names, kept, strict=True))
    headers = _header_lines(grid, layout)
    step = 1 + len(body) // _SAMPLE_ROWS
    sample = grid.rows(body[::step])

    def take_column(name: str) -> Column:
        """Removes a column from the grid, and returns its data cells."""
        index = indices[name]
        cells, grid.columns[index] = grid.cells(index, body), None
        stored = None if grid.stored is None else grid.stored[index][body]
        has_stored = stored is not None and not np.isnan(stored).all()
        return missing.from_cells(Column(name, cells, lines, stored if has_stored else None))

    given = Conventions(options.decimal, options.day_first)
    readings = read_columns(names, take_column, given, grid.separator, notes)
    values = {name: reading.values for name, reading in readings.items()}
    words = {name: each.words for name, each in readings.items() if each.words is not None}
    orders = {reading.used_day_first for reading in readings.values()} - {None}
    del readings  # or they would keep each column's values after it is narrowed
    marks = {m for n in names for m in _decimal_marks(values[n][::step], sample, indices[n])}

    are_totals = find_totals(pd.DataFrame(values, copy=False), lines, notes)
    placement = Placement(
        headers,
        columns=kept,
        width=len(layout.names),
        spare=max(0, int(grid.widths[body].max()) - len(layout.names)),
        decimal=options.decimal or min(marks, default=None),
        day_first=orders.pop() if len(orders) == 1 else None,
        totals=np.union1d(np.array(layout.totals, int), lines[are_totals]),
    )
    if are_totals.any():
        values = {name: cells[~are_totals] for name, cells in values.items()}
        lines = lines[~are_totals]
    frame = pd.DataFrame({name: _integers_if_whole(values.pop(name)) for name in names}, copy=False)
    frame = missing.from_frame(frame, lines, notes)
    return Contents(frame, lines, placement, Gaps(words, missing.lines))


def _header_lines(grid: Grid, layout: Layout) -> Ints:
    """Returns the lines of the header and of its repeats within the table."""
    if not (header := layout.header):
        return grid.lines[:0]
    between = np.setdiff1d(np.arange(header.position, layout.body[-1]), layout.body, True)
    return np.union1d([header.line], grid.lines[grid.matching(between, header.cells)])


def _decimal_marks(values: Any, rows: list[Row], index: int) -> set[str]:
    """Returns the decimal marks that a column's fractions are written with in these rows.

    The last mark in a number that is not whole cannot be a thousands mark.
    """
    if values.dtype != np.float64:
        return set()
    fractions = np.flatnonzero(np.modf(np.abs(values))[0] > 0)
    return {found[1] for i in fractions if (found := _LAST_MARK.search(rows[i].cells[index]))}


def _integers_if_whole(values: Any) -> Any:
    """Returns a column as integers if all its numbers are whole, be they 12 or 12.0."""
    if values.dtype != np.float64 or not values[0].is_integer():
        return values
    is_whole = (values == np.rint(values)).all() and np.abs(values).max() < EXACT_INTEGERS
    return values.astype(np.int64) if is_whole else values
