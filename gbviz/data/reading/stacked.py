"""Tells a table that goes on under a repeated header from a second table below the first."""

import re
from itertools import pairwise

import numpy as np

from gbviz.arrays import Ints
from gbviz.data.reading.footer import NOTE_LABEL, is_remark, trailing
from gbviz.data.reading.grid import Grid, Row
from gbviz.data.reading.header import Shape, follows_gap, is_detail
from gbviz.data.reading.options import SET_HEADER_ROW
from gbviz.data.reading.spelling import Kind
from gbviz.data.reading.wording import quoted, some_lines
from gbviz.errors import InputError

_MOST_TITLE_ROWS = 6
_MOST_BREAKS = 200
_PAGE_NUMBER = re.compile(r"(?i)\W*(page \d+( of \d+|/\d+)?|continued|cont'?d)\W*")
_FURNITURE = re.compile(rf"\W*({NOTE_LABEL}.*)?")  # a rule, a source or a time stamp


def first_table(
    grid: Grid,
    body: Ints,
    header: Row | None,
    above: list[Row],
    shape: Shape,
    notes: list[str],
    *,
    is_chosen: bool,
) -> Ints:
    """Returns the data rows of the first table, without headers repeated on later pages.

    A second table below it is refused, unless the user has chosen this one.
    """
    repeats = grid.matching(body, header.cells) if header else body[:0]
    known = {_wording(row) for row in above}
    between = repeats.tolist()
    for *before, head in _surroundings(grid, body, _possible_headers(grid, body, repeats, shape)):
        titles = trailing(before, shape, lambda rows: _is_title(rows, known, shape))
        new_titles = [row for row in titles if not _is_page_heading(row, known)]
        if head.position in repeats and not new_titles:
            between += [title.position for title in titles]
        elif head.position in repeats or _starts_table([*before, head], len(titles), shape):
            if not is_chosen:
                raise InputError(_second_table_message(head, new_titles, header))
            end = [*titles, head][0]
            notes.append(f"Left out line {end.line} and all below it, as a second table.")
            body = body[body < end.position]
            break
    if len(dropped := body[np.isin(body, between)]):
        what = "header" if np.isin(dropped, repeats).all() else "header and titles"
        notes.append(f"Left out the {what} repeated on {some_lines(grid.lines[dropped])}.")
        body = np.setdiff1d(body, dropped, assume_unique=True)
    return body


def _possible_headers(grid: Grid, body: Ints, repeats: Ints, shape: Shape) -> Ints:
    """Returns the indices into `body` of the rows that may start a new page or table.

    Those are the header's repeats, and rows of words near a blank line or a lone cell.
    """
    breaks = np.flatnonzero(np.diff(grid.lines[body]) > 1) + 1
    if len(shape.used) > 1:
        lone = grid.matching(body, [""] * (len(grid.columns) - shape.used[1]), shape.used[1])
        breaks = np.union1d(breaks, np.searchsorted(body, lone))
    near = np.unique(breaks[:_MOST_BREAKS, None] + np.arange(_MOST_TITLE_ROWS + 1))
    rows = grid.rows(body[near[near < len(body)]])
    # Below the last value stand only footnotes, and above a fuller row of words a title.
    last_value = max((row.position for row in rows if shape.has_value(row)), default=0)
    wordy = [
        row.position
        for row, below in pairwise(rows)
        if shape.is_all_words(row)
        and (row.position < last_value or rows[-1].position < body[-1])
        and not (shape.is_all_words(below) and len(below.filled) > len(row.filled))
    ]
    return np.searchsorted(body, np.union1d(np.array(wordy, int), repeats))


def _surroundings(grid: Grid, body: Ints, indices: Ints) -> list[list[Row]]:
    """Returns, for each of these indices, the few rows that lead up to it and then its own."""
    spans = [range(max(0, at - _MOST_TITLE_ROWS - 1), at + 1) for at in indices if at]
    needed = sorted({at for span in spans for at in span})
    rows = dict(zip(needed, grid.rows(body[needed]), strict=True))
    return [[rows[at] for at in span] for span in spans]


def _is_title(rows: list[Row], known: set[str], shape: Shape) -> bool:
    """Whether the last of these rows is a title or a remark between two pages or tables."""
    previous, row = rows[-2:]
    if _wording(row) in known or is_remark(row, previous, shape):
        return True
    if shape.is_familiar(row) or len(shape.used) == 1:
        return False
    # A lone word may be a row of data, but not where the first table has a title too.
    is_lone_word = bool(known) and len(row.filled) == 1 and not shape.has_value(row)
    is_label = len(row.filled) == 1 or is_detail(row, shape)
    return is_lone_word or (is_label and follows_gap(previous, row))


def _is_page_heading(title: Row, known: set[str]) -> bool:
    """Whether every page of one table might carry this title, as it would a page number."""
    return _wording(title) in known or _FURNITURE.fullmatch(_wording(title)) is not None


def _starts_table(rows: list[Row], titles: int, shape: Shape) -> bool:
    """Whether the last row is a second table's header, rather than a slip in the data.

    Two of these must show: several words, a gap, a title.
    """
    head = rows[-1]
    has_gap = any(follows_gap(*pair) for pair in pairwise(rows[-titles - 2 :]))
    signs = sum([shape.count(head, Kind.WORD) > 1, has_gap, titles > 0])
    return signs > 1 and len(head.filled) > 1 and not shape.is_familiar(head)


def _wording(row: Row) -> str:
    """Returns a row's text without any page number, to recognise a repeated title."""
    return _PAGE_NUMBER.sub("", " ".join(row.filled))


def _second_table_message(head: Row, titles: list[Row], header: Row | None) -> str:
    """Returns the error for a file with a second table, and how to choose either."""
    title = f", under {quoted(' '.join(titles[-1].filled))}" if titles else ""
    return (
        f"A second table seems to start on line {head.line}{title}: "
        f"{quoted(', '.join(head.filled))}. {SET_HEADER_ROW} to {header.line if header else 0} "
        f"to read only the first, or to {head.line} for the second."
    )
