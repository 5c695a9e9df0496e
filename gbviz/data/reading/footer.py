"""Finds the totals and footnotes in a table. A totals row would pass for a gross outlier."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from gbviz.arrays import Ints
from gbviz.data.reading.grid import Grid, Row, mask, matches, raw_bytes
from gbviz.data.reading.header import Shape, follows_gap
from gbviz.data.reading.spelling import STATISTIC, TOTAL, Kind, kind_of
from gbviz.data.reading.wording import quoted, some_lines

_MOST_FOOTER_ROWS = 50
_SUBTOTAL = r"(?i:sub-? ?total|zwischensumme)(?::| .*)?"
_TOTAL_LABEL = re.compile(rf"{TOTAL}(?: ?[:(].*)?")
NOTE_LABEL = r"(?i:sources?|notes?|quelle|generated|exported|printed|page)\b"
_NOTE = re.compile(rf"[#*©†‡¹²³]|{NOTE_LABEL}|\(?[0-9][.)]? [A-Za-z]{{4,}}\.?$")
_SENTENCE = re.compile(r"[^\W\d]{2}.* .* ")
# These may as well be the last row's name or category.
_SUMMARY_LABEL = re.compile(rf"{TOTAL} .*|.* {TOTAL}|(?:{STATISTIC}|(?i:all|overall)):?")
_ROW_COUNT = re.compile(r"(?i)\W*[0-9][0-9,.]* (rows?|records?)( \w+)?\W*")


def without_footer(grid: Grid, body: Ints, shape: Shape, notes: list[str]) -> Ints:
    """Returns the positions of the data rows without the totals, footnotes and subtotals."""
    if not shape.typed or len(body) < 2:
        return body
    tail = grid.rows(body[-_MOST_FOOTER_ROWS:])
    footer = trailing(tail, shape, lambda rows: _is_footer(rows, grid, body, shape))
    for row in footer:
        notes.append(f"Left out line {row.line}, below the data: {quoted(', '.join(row.filled))}.")
    body = body[: len(body) - len(footer)]
    if len(subtotals := _subtotals(grid, body, shape)):
        notes.append(f"Left out the subtotals on {some_lines(grid.lines[subtotals])}.")
        body = np.setdiff1d(body, subtotals, assume_unique=True)
    return body


def is_summary(row: Row, shape: Shape, *, is_below: bool) -> bool:
    """Whether a row outside the data holds a number that depends on which rows there are."""
    if any(_ROW_COUNT.fullmatch(cell) for cell in row.filled):
        return True
    if is_below and shape.has_value(row):
        return not (_NOTE.match(row.filled[0]) or _is_marked_footnote(row, shape))
    label, *rest = re.split(r":|\t", "\t".join(row.filled))
    has_label = _TOTAL_LABEL.fullmatch(label) or _SUMMARY_LABEL.fullmatch(label)
    return bool(has_label) and any(kind_of(cell.strip()) is Kind.VALUE for cell in rest)


def trailing(rows: list[Row], shape: Shape, is_apart: Callable[[list[Row]], bool]) -> list[Row]:
    """Returns the last rows that are not data: those that `is_apart` finds, and scraps."""
    start = len(rows)
    for end in range(len(rows), 1, -1):
        if is_apart(rows[:end]):
            start = end - 1
        elif not _is_scrap(rows[end - 1], shape):
            break
    return rows[start:]


def is_remark(row: Row, previous: Row, shape: Shape) -> bool:
    """Whether a row below data is a footnote or a title, in whichever column it stands."""
    label = row.filled[0]
    if len(shape.used) == 1 and row.cells[shape.used[0]]:
        return label.startswith("```")
    is_note = _NOTE.match(label) is not None
    stands_apart = follows_gap(previous, row) or row.width != shape.width
    if shape.is_familiar(row):
        return is_note and row.width != shape.width
    if len(row.filled) == 1:
        return is_note or _is_lone_remark(row, previous, stands_apart, shape)
    if is_note and (row.width != shape.width or not (shape.has_value(row) or label[0] == "#")):
        return True
    if _is_marked_footnote(row, shape):
        return stands_apart or row.cells.index(row.filled[1]) in shape.typed
    return stands_apart and shape.count(row, Kind.WORD) > 0 and not shape.is_data(row)


def _is_footer(tail: list[Row], grid: Grid, body: Ints, shape: Shape) -> bool:
    """Whether the last row of `tail` is a total or a remark below the data."""
    row, previous = tail[-1], tail[-2]
    label = row.filled[0]
    column = row.cells.index(label)
    after_gap = follows_gap(previous, row)
    is_sparse = shape.names_in(row) < shape.names_in(previous)
    follows_total = any(_TOTAL_LABEL.fullmatch(other.cells[column]) for other in tail[-5:-1])
    stands_out = column in shape.typed or after_gap or is_sparse or follows_total

    if _TOTAL_LABEL.fullmatch(label) or (stands_out and _SUMMARY_LABEL.fullmatch(label)):
        is_category = mask(pc.equal(grid.cells(column, body), label)).sum() > 1
        return not is_category
    return is_remark(row, previous, shape)


def _is_lone_remark(row: Row, previous: Row, stands_apart: bool, shape: Shape) -> bool:
    """Whether a row with a single filled cell is a remark, and not data with gaps."""
    [text] = row.filled
    column = row.cells.index(text)
    if column in shape.typed or column not in shape.used:
        return kind_of(text) is Kind.WORD
    # In a column of text, a name is rather a row whose other cells are missing.
    is_prose = " " in text if column == shape.used[0] else _SENTENCE.search(text) is not None
    is_stepped = _is_scrap(previous, shape) and any(previous.cells[:column])
    return stands_apart or is_prose or is_stepped


def _is_scrap(row: Row, shape: Shape) -> bool:
    """Whether a row holds too little to be data, should it stand below a remark."""
    if len(shape.used) == 1 or shape.is_familiar(row):
        return False
    is_sparse = len(row.filled) == 1 or not shape.is_full(row)
    return (is_sparse and not shape.has_value(row)) or _is_marked_footnote(row, shape)


def _is_marked_footnote(row: Row, shape: Shape) -> bool:
    """Whether a row is a footnote's mark, such as 1 or a), and then its text."""
    is_pair = len(row.filled) == 2 < len(shape.used)
    return is_pair and len(row.filled[0]) <= 3 and _SENTENCE.search(row.filled[1]) is not None


def _subtotals(grid: Grid, body: Ints, shape: Shape) -> Ints:
    """Returns the rows that are labelled as subtotals. `totals.py` finds others by their sums."""
    found = np.zeros(len(body), dtype=bool)
    for column in shape.used[:2]:
        cells = grid.cells(column, body)
        if raw_bytes(cells).max(initial=0) < ord("A"):  # no letters
            continue
        # Among numbers or dates, "2024 Total" cannot be a category.
        of_group = f"|(?:.* )?{TOTAL}:?" if column in shape.typed else ""
        if (labelled := matches(cells, _SUBTOTAL + of_group)).mean() <= 0.5:
            found |= labelled
    return body[found]
