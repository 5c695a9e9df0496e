"""Finds the comment lines of a text file, and the column names that one of them may hold."""

import re
from dataclasses import replace

import numpy as np

from gbviz.arrays import Ints
from gbviz.data.reading.grid import Grid, Row, matches
from gbviz.data.reading.header import Shape, units_among
from gbviz.data.reading.limits import SPARE_LINES
from gbviz.data.reading.options import SPACES
from gbviz.data.reading.spelling import COMMENT_MARKS, Kind, kind_of

_MARK = f"(?:{'|'.join(COMMENT_MARKS)})+"
_NEAREST = 3  # further up, a line with as many words as there are columns is prose


def find_comments(grid: Grid, filled: Ints) -> Ints:
    """Returns the positions of the comment lines among a text file's non-empty rows.

    A mark alone makes no comment, since #1 and #fff are cells, and "% fat" is a name.
    """
    if grid.separator is None:
        return filled[:0]
    firsts = grid.cells(0, filled)
    is_marked = matches(firsts, f"{_MARK}.*" if grid.separator == SPACES else f"{_MARK}(?: .*)?")
    if is_marked.all() or not is_marked.any():
        return filled[:0]
    if grid.separator != SPACES:
        widths = grid.widths[filled]
        is_usual = widths == np.bincount(widths[~is_marked]).argmax()
        # Above the rows, a line that the separator splits may be their header.
        is_odd = ~is_usual & ((widths == 1) | np.logical_or.accumulate(is_usual))
        return np.asarray(filled[is_marked & is_odd])
    starts_with_value = 0 in Shape.of(grid.rows(filled[~is_marked][:SPARE_LINES])).typed
    return np.asarray(filled[is_marked if starts_with_value else matches(firsts, _MARK)])


def header_among(grid: Grid, comments: Ints, first: Row) -> Row | None:
    """Returns the comment that holds the column names, or None.

    It is the last that has a word for each field of the `first` row, unless it gives their units.
    """
    rows = [as_header(grid, row) for row in grid.rows(comments[-SPARE_LINES:])]
    nearest = [row for row in rows if any(map(str.isalpha, "".join(row.cells)))][-_NEAREST:]
    # In "# a b", the mark may itself name a column that counts the rows.
    widths = (first.width, first.width - (first.cells[0] == "1" and first.width > 2))
    fitting = [row for row in nearest if row.width in widths and _are_names(row.filled)]
    if grid.separator != SPACES:
        fitting = [row for row in fitting if "," in grid.columns[0][row.position].as_py()]
    if len(fitting) > 1 and units_among(fitting[-1].filled) > units_among(fitting[-2].filled):
        return fitting[-2]
    return fitting[-1] if fitting else None


def as_header(grid: Grid, comment: Row) -> Row:
    """Splits a comment line into column names, at commas or else at spaces."""
    text = re.sub(f"^{_MARK}", "", " ".join(comment.filled)).strip()
    # A comma inside brackets, as in f(x,y), parts nothing.
    names = re.split(r" ?,(?![^(\[]*[)\]]) ?", text.rstrip(","))
    if len(names) == 1:
        names = []
        for word in comment.filled if grid.separator == SPACES else text.split():
            if names and word[0] in "([":  # a unit belongs to the name before it
                names[-1] += f" {word}"
            elif names or not re.fullmatch(_MARK, word):
                names.append(word)
    cells = (names + [""] * len(grid.columns))[: len(grid.columns)]
    return replace(comment, cells=cells, width=len(names))


def _are_names(cells: list[str]) -> bool:
    """Whether a comment's words could be column names, rather than a label or numbers."""
    is_label = cells[0].endswith(":")
    return not is_label and any(kind_of(cell) is Kind.WORD for cell in cells)
