"""Decides which rows of a grid are the table, and what its columns are called."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Ints
from gbviz.data.phrases import counted
from gbviz.data.reading.comments import as_header, find_comments, header_among
from gbviz.data.reading.footer import is_summary, without_footer
from gbviz.data.reading.grid import Grid, Row, matches
from gbviz.data.reading.header import Shape, find_header, first_data_row, is_units
from gbviz.data.reading.limits import SPARE_LINES
from gbviz.data.reading.options import SET_HEADER_ROW, SET_SEPARATOR, SPACES
from gbviz.data.reading.spelling import Kind, kind_of
from gbviz.data.reading.stacked import first_table
from gbviz.data.reading.wording import quoted, some_lines
from gbviz.errors import InputError

_MOST_UNIT_ROWS = 2


@dataclass(frozen=True)
class Layout:
    """Which rows of a grid are the header, the data and the totals, and the columns' names."""

    names: list[str]  # as written, one for each column of the table; "" where there is none
    body: Ints  # the positions of the data rows in the grid
    header: Row | None
    padding: list[int]  # columns that hold nothing but stray commas
    totals: list[int]  # the lines around the data that hold its sums, averages or counts


def find_layout(grid: Grid, header_row: int | None, notes: list[str]) -> Layout:
    """Finds a grid's header and data rows, and notes the titles and footers left out."""
    filled = grid.filled_positions()
    if not len(filled):
        raise InputError("The file is empty.")
    if header_row and header_row not in grid.lines[filled]:
        raise InputError(
            f"No row starts on line {header_row}. {SET_HEADER_ROW} to the line of the column "
            "names, or to 0 if there are none."
        )
    comments = find_comments(grid, filled)
    rows = np.setdiff1d(filled, comments, assume_unique=True) if len(comments) else filled
    top = grid.rows(rows[grid.lines[rows] >= (header_row or 0)][:SPARE_LINES])
    if not top:
        raise InputError(f"The file has no rows of data below line {header_row}.")
    shape = Shape.of(top)
    if header_row is None:
        first = first_data_row(top, shape)
        header = find_header(top, shape) or header_among(
            grid, comments[comments < first.position], first
        )
        _note_header(header, int(filled[0]), notes)
    elif len(chosen := comments[grid.lines[comments] == header_row]):
        header = as_header(grid, grid.rows(chosen)[0])
        if header.width > shape.width:
            raise InputError(
                f"Line {header_row} has more names than the table has columns. "
                f"{SET_HEADER_ROW} to another line."
            )
    else:
        header = top[0] if header_row else None

    start = header or first_data_row(top, shape)
    if len(above := filled[filled < start.position]):
        notes.append(f"Left out {some_lines(grid.lines[above])}, above the table.")
    if len(below := comments[comments > start.position]):
        notes.append(f"Left out the comments on {some_lines(grid.lines[below])}.")
    body = rows[rows > header.position] if header else rows[rows >= start.position]
    if padding := _comma_columns(grid, header, body) if header else []:
        notes.append("Ignored the commas at the ends of the lines.")
        empty = body
        for index in set(range(len(grid.columns))) - set(padding):
            empty = grid.matching(empty, [""], start=index)
        body = np.setdiff1d(body, empty)
    titles = grid.rows(above[-SPARE_LINES:])
    body = first_table(grid, body, header, titles, shape, notes, is_chosen=header_row is not None)
    if header:
        body = _without_units(grid, body, shape, notes)
    with_footer, body = body, without_footer(grid, body, shape, notes)
    footer = grid.rows(np.setdiff1d(with_footer, body, assume_unique=True))
    totals = [row.line for row in footer if is_summary(row, shape, is_below=True)]
    if not any(shape.is_complete(row) and shape.is_all_words(row) for row in titles):
        # No other table stands above, whose totals they could be.
        totals += [row.line for row in titles if is_summary(row, shape, is_below=False)]
    if not len(body):
        raise InputError(
            f"The file has no rows of data below line {start.line}. "
            f"{SET_HEADER_ROW} to 0 if that line is data."
        )

    names = _column_names(grid, header, body, notes) if header else [""] * _usual_width(grid, body)
    _check_widths(grid, body, len(names), notes)
    return Layout(names, body, header, padding, totals)


def _note_header(header: Row | None, first_position: int, notes: list[str]) -> None:
    """Adds a note if there is no header, or if it is not plainly the first line."""
    if header is None:
        notes.append('Found no header, so the columns are called "column 1", "column 2" and so on.')
    elif header.position != first_position or any(
        kind_of(cell) is Kind.VALUE for cell in header.filled
    ):
        notes.append(f"Took line {header.line} as the header.")


def _comma_columns(grid: Grid, header: Row, body: Ints) -> list[int]:
    """Returns the columns that hold nothing but stray commas.

    A spreadsheet that took the file for comma-separated pads its lines, even the empty ones.
    """
    unnamed = (index for index, name in enumerate(header.cells) if set(name) == {","})
    return [index for index in unnamed if matches(grid.cells(index, body), ",*").all()]


def _without_units(grid: Grid, body: Ints, shape: Shape, notes: list[str]) -> Ints:
    """Returns the positions of the data rows without any rows of units below the header."""
    for row in grid.rows(body[:_MOST_UNIT_ROWS]):
        if not is_units(row, shape):
            break
        notes.append(f"Left out line {row.line} as units: {quoted(', '.join(row.filled))}.")
        body = body[1:]
    return body


def _usual_width(grid: Grid, body: Ints) -> int:
    """Returns the commonest number of fields in the data rows."""
    return int(np.bincount(grid.widths[body]).argmax())


def _column_names(grid: Grid, header: Row, body: Ints, notes: list[str]) -> list[str]:
    """Returns the header's names, with a blank first if the rows have names as R writes them."""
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
    """Raises if a row's number of fields may have moved values into the wrong columns.

    A harmless difference gets a note.
    """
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
