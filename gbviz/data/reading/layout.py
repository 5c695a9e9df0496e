"""Decides which rows of a grid are the table, and what its columns are called."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Ints
from gbviz.data.phrases import counted
from gbviz.data.reading.footer import without_footer
from gbviz.data.reading.grid import Grid, Row
from gbviz.data.reading.header import Shape, find_header, first_data_row, is_units
from gbviz.data.reading.limits import SPARE_LINES
from gbviz.data.reading.options import SET_HEADER_ROW, SET_SEPARATOR, SPACES
from gbviz.data.reading.spelling import Kind, kind_of
from gbviz.data.reading.wording import quoted, some_lines
from gbviz.errors import InputError

_MOST_UNIT_ROWS = 2
_MOST_GAPS = 200


@dataclass(frozen=True)
class Layout:
    names: list[str]  # as written, one for each column of the table; "" where there is none
    body: Ints  # the positions of the data rows in the grid
    header: Row | None


def find_layout(grid: Grid, header_row: int | None, notes: list[str]) -> Layout:
    filled = grid.filled_positions()
    if not len(filled):
        raise InputError("The file is empty.")
    if header_row and header_row not in grid.lines[filled]:
        raise InputError(
            f"No row starts on line {header_row}. {SET_HEADER_ROW} to the line of the column "
            "names, or to 0 if there are none."
        )
    top = grid.rows(filled[grid.lines[filled] >= (header_row or 0)][:SPARE_LINES])
    shape = Shape.of(top)
    if header_row is None:
        header = find_header(top, shape)
        _note_header(header, top[0], notes)
    else:
        header = top[0] if header_row else None

    start = header or first_data_row(top, shape)
    if len(above := filled[filled < start.position]):
        notes.append(f"Left out {some_lines(grid.lines[above])}, above the table.")
    body = filled[filled >= start.position]
    if header:
        body = _below_header(grid, body[1:], header, shape, notes)
    body = without_footer(grid, body, shape, notes)
    if not len(body):
        raise InputError(
            f"The file has no rows of data below line {start.line}. "
            f"{SET_HEADER_ROW} to 0 if that line is data."
        )
    _refuse_second_table(grid, body, shape)

    names = _names(grid, header, body, notes) if header else [""] * _usual_width(grid, body)
    _check_widths(grid, body, len(names), notes)
    return Layout(names, body, header)


def _note_header(header: Row | None, first: Row, notes: list[str]) -> None:
    if header is None:
        notes.append('Found no header, so the columns are called "column 1", "column 2" and so on.')
    elif header is not first or any(kind_of(cell) is Kind.VALUE for cell in header.filled):
        notes.append(f"Took line {header.line} as the header.")


def _below_header(grid: Grid, body: Ints, header: Row, shape: Shape, notes: list[str]) -> Ints:
    """Drops rows of units, and the header where joined files or pages repeat it."""
    if len(repeats := grid.matching(body, header.cells)):
        notes.append(f"Left out the header repeated on {some_lines(grid.lines[repeats])}.")
        body = np.setdiff1d(body, repeats, assume_unique=True)
    for row in grid.rows(body[:_MOST_UNIT_ROWS]):
        if not is_units(row, shape):
            break
        notes.append(f"Left out line {row.line} as units: {quoted(', '.join(row.filled))}.")
        body = body[1:]
    return body


def _refuse_second_table(grid: Grid, body: Ints, shape: Shape) -> None:
    after_gaps = np.flatnonzero(np.diff(grid.lines[body]) > 1)[:_MOST_GAPS] + 1
    # The second table may have a title of its own.
    suspects = np.union1d(after_gaps, np.minimum(after_gaps + 1, len(body) - 1))
    for row in grid.rows(body[suspects]):
        if shape.is_all_words(row) and shape.count(row, Kind.WORD) > 1:
            raise InputError(
                f"A second table seems to start on line {row.line}: "
                f"{quoted(', '.join(row.filled))}. Save each table on its own. "
                f"{SET_HEADER_ROW} to {row.line} to read only the second."
            )


def _usual_width(grid: Grid, body: Ints) -> int:
    return int(np.bincount(grid.widths[body]).argmax())


def _names(grid: Grid, header: Row, body: Ints, notes: list[str]) -> list[str]:
    names = header.cells[: header.width]
    # R writes no name above the row names. After commas, an extra field is likelier a decimal.
    if grid.separator in (SPACES, "\t") and (grid.widths[body] == header.width + 1).all():
        labels = grid.cells(0, body)
        ends_in_separator = len(grid.matching(body, [""], start=header.width)) == len(body)
        is_count = labels[:9].to_pylist() == [str(n + 1) for n in range(min(9, len(body)))]
        is_label = kind_of(labels[0].as_py()) is Kind.WORD and len(labels.unique()) == len(body)
        if not ends_in_separator and (is_count or is_label):
            notes.append("The header is one name short, so the first column holds row names.")
            return ["", *names]
    return names


def _check_widths(grid: Grid, body: Ints, width: int, notes: list[str]) -> None:
    """A field too many or too few may have moved values into the wrong columns."""
    widths = grid.widths[body]
    long = body[widths > width]
    bad = np.setdiff1d(long, grid.matching(long, [""] * (len(grid.columns) - width), start=width))
    if grid.separator == SPACES:
        bad = body[widths != width]  # spaces do not show which field is missing
    if len(bad):
        raise InputError(
            f"Line {grid.lines[bad[0]]} has {counted(int(grid.widths[bad[0]]), 'field')}, but the "
            f"table has {counted(width, 'column')}. Put quotes around a cell that holds the "
            f"separator, and mark an empty one with ?. {SET_SEPARATOR} if the fields are split "
            f"wrongly. {SET_HEADER_ROW} if the names are on another line."
        )
    usual = _usual_width(grid, body)
    if len(short := body[(widths < width) & ((widths != usual) | (usual < width - 1))]):
        notes.append(
            f"Too few fields on {some_lines(grid.lines[short])}: took the last ones as missing."
        )
    if len(long := body[widths > max(width, usual)]):
        notes.append(f"Ignored extra empty fields at the end of {some_lines(grid.lines[long])}.")
