"""Finds the row of column names among the titles, group names and units around it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode

from gbviz.data.reading.grid import Row
from gbviz.data.reading.spelling import COMMENT_MARKS, Kind, kind_of

_LOOKAHEAD = 6
_COMPARED_ROWS = 50
_LABEL = re.compile(r"(?i).*:|(exported|generated|created|printed) (by|on|at|from)")
_DECIMAL = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_NUMERAL = re.compile(r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?")
_UNIT = re.compile(r"[(\[].*[)\]]|[%€$£]|°.|[kmµ]?g|[kcm]?m[²³23]?|m?s|EUR|USD|(?i:units?)")


@dataclass(frozen=True)
class Shape:
    """What the data rows look like, to tell them from the titles and notes around them."""

    used: list[int]  # the columns that hold anything
    typed: list[int]  # those of numbers, dates or booleans
    width: int
    familiar: frozenset[tuple[int, str]] = frozenset()  # words that recur, with their column

    @classmethod
    def of(cls, rows: list[Row]) -> "Shape":
        """Infers from a file's first rows which columns are used, and which hold values."""
        # The lower half is least likely to hold titles; a short table needs all its rows.
        lower = rows[min(len(rows) // 2, max(1, len(rows) - 20)) :]
        if len(wide := [row for row in lower if len(row.filled) > 1]) > len(lower) / 2:
            lower = wide  # a footnote beside the table adds no column
        used, typed = [], []
        for column, cells in enumerate(zip(*(row.cells for row in lower), strict=True)):
            filled = [cell for cell in cells if cell]
            kinds = [kind_of(cell) for cell in filled[:: 1 + len(filled) // 20]]
            if filled:
                used.append(column)
            if Kind.VALUE in kinds and kinds.count(Kind.VALUE) >= kinds.count(Kind.WORD):
                typed.append(column)
        shape = cls(used, typed, mode(row.width for row in lower))
        return replace(shape, familiar=_recurring_words(rows, shape))

    def count(self, row: Row, kind: Kind) -> int:
        """Counts a row's cells of this kind in the typed columns, but for familiar words."""
        cells = (row.cells[at] for at in self.typed if (at, row.cells[at]) not in self.familiar)
        return sum(kind_of(cell) is kind for cell in cells)

    def has_value(self, row: Row) -> bool:
        """Whether the row has a number, a date or a boolean in a typed column."""
        return any(kind_of(row.cells[column]) is Kind.VALUE for column in self.typed)

    def is_familiar(self, row: Row) -> bool:
        """Whether the row shares a word with the data, as names and remarks hardly ever do."""
        return not self.familiar.isdisjoint(enumerate(row.cells))

    def is_data(self, row: Row) -> bool:
        """Whether the row has more values than words in the typed columns."""
        return self.count(row, Kind.VALUE) > self.count(row, Kind.WORD)

    def is_all_words(self, row: Row) -> bool:
        """Whether the row has words and no values in the typed columns, as a header does."""
        return not self.has_value(row) and self.count(row, Kind.WORD) > 0

    def names_in(self, row: Row) -> int:
        """Counts the table's columns in which the row has something."""
        return sum(bool(row.cells[column]) for column in self.used)

    def is_complete(self, row: Row) -> bool:
        """Whether the row fills every column, and more than a label and a value would."""
        return self.names_in(row) == len(self.used) > 2

    def is_full(self, row: Row) -> bool:
        """Whether the row spans the table. The first column, often an index, needs no name."""
        unnamed_index = not row.cells[self.used[0]]
        return self.names_in(row) + unnamed_index > len(self.used) / 2


def follows_gap(above: Row, row: Row) -> bool:
    """Whether a blank line parts two neighbours. In a text file, a cell may span lines."""
    last_line = above.line + sum(cell.count("\n") for cell in above.cells)
    return row.position > above.position + 1 or row.line > last_line + 1


def _recurring_words(rows: list[Row], shape: Shape) -> frozenset[tuple[int, str]]:
    """Returns the words that occur in several data rows, each with its column."""
    starts = (at for at, row in enumerate(rows) if shape.is_data(row) and not is_detail(row, shape))
    start = next(starts, len(rows))
    # Words in all of several typed columns, or after a gap, may be the names of another table.
    distinct = {
        tuple(row.cells)
        for above, row in pairwise(rows[start : start + 1] + rows[start:])
        if shape.has_value(row)
        or (len(shape.typed) == 1 and len(row.filled) > 1 and not follows_gap(above, row))
    }
    tally = Counter(cell for cells in distinct for cell in enumerate(cells))
    return frozenset(cell for cell, n in tally.items() if n > 1 and kind_of(cell[1]) is Kind.WORD)


def find_header(rows: list[Row], shape: Shape) -> Row | None:
    """Returns the header among the first rows of a file, or None if the data has none."""
    if not shape.typed:
        return next((row for row in rows if shape.is_full(row)), rows[0])
    start = _data_start(rows, shape)
    first, above = rows[start], rows[:start]
    if _has_numbers_as_names(first, rows[start + 1 :], shape):
        return first

    candidates = [row for row in above if shape.is_full(row) and shape.count(row, Kind.WORD)]
    if candidates:
        return _likeliest_header(candidates, above, shape)
    if shape.count(first, Kind.WORD) and shape.is_full(first) and _numbers_are_ordered(first):
        return first  # such as wavelengths beside a target's name; unordered numbers are data
    if above and len(above[-1].filled) > 1 and shape.is_all_words(above[-1]):
        # Too few names. Taking them for a title would hide rows that are split wrongly.
        return None if follows_gap(above[-1], first) else above[-1]
    return None


def first_data_row(rows: list[Row], shape: Shape) -> Row:
    """Returns the row on which a table without a header starts, below any titles."""

    def is_title(row: Row) -> bool:
        is_short = row.width != shape.width or not shape.is_full(row)
        return (is_short or row.cells[0].startswith("# ")) and not shape.is_data(row)

    return next((row for row in rows if not is_title(row)), rows[0])


def is_units(row: Row, shape: Shape) -> bool:
    """Whether a row just below the header describes the columns, rather than being data."""
    if shape.has_value(row) or not shape.typed:
        return False
    is_rule = all(set(cell) <= set("-=:+ ") for cell in row.filled)
    words = 0 if shape.is_familiar(row) else shape.count(row, Kind.WORD)
    has_unit = units_among([row.cells[column] for column in shape.typed]) > 0
    # A single word in a full row is rather a slip in the first row of data.
    return is_rule or has_unit or words > 1 or (words == 1 and not shape.is_full(row))


def _data_start(rows: list[Row], shape: Shape) -> int:
    """Returns the index of the first row of data, below any titles, details and header."""
    starts = [
        index for index, row in enumerate(rows) if shape.is_data(row) and not is_detail(row, shape)
    ]
    for start in starts:
        has_header = any(shape.is_complete(row) and shape.is_all_words(row) for row in rows[:start])
        if has_header or not _header_follows(rows[start : start + _LOOKAHEAD], shape):
            return start
    return starts[0] if starts else len(rows) - 1


def is_detail(row: Row, shape: Shape) -> bool:
    """Whether a row is a label and a value above the table, as "Exported:, 2024-01-31"."""
    if len(row.filled) > 2:
        return False
    return bool(_LABEL.fullmatch(row.cells[0])) or (len(shape.used) > 2 and not shape.is_full(row))


def _header_follows(rows: list[Row], shape: Shape) -> bool:
    """Whether a header comes among these rows, so that those above it only look like data."""
    return any(
        shape.is_all_words(row)
        and shape.is_data(below)
        and (follows_gap(above, row) or len(row.filled) > len(above.filled))
        for above, row, below in zip(rows, rows[1:], rows[2:], strict=False)
    )


def _has_numbers_as_names(row: Row, below: list[Row], shape: Shape) -> bool:
    """Whether a row of numbers is a header: years, months or 0, 1, 2, unlike the rows below."""
    below = below[:_COMPARED_ROWS]
    if not below or len(shape.typed) < 2:
        return False
    names = [row.cells[column] for column in shape.typed]
    data = [[other.cells[column] for column in shape.typed] for other in below]
    if all(map(_YEAR.fullmatch, names)):
        is_series = len(set(names)) == len(names) and sorted(names) in (names, names[::-1])
        return is_series and not any(all(map(_YEAR.fullmatch, cells)) for cells in data)
    if row.filled == [str(number) for number in range(len(row.filled))] and len(row.filled) > 1:
        return not any(all(map(str.isdecimal, other.filled)) for other in below)
    return all(
        kind_of(name) is Kind.VALUE and _number_pattern(name) not in map(_number_pattern, cells)
        for name, cells in zip(names, zip(*data, strict=True), strict=True)
    )


def _numbers_are_ordered(row: Row) -> bool:
    """Whether a row's numbers strictly rise, or strictly fall, from left to right."""
    numbers = [float(cell.replace(",", ".")) for cell in row.cells if _DECIMAL.fullmatch(cell)]
    return sorted(set(numbers)) in (numbers, numbers[::-1])


def _number_pattern(cell: str) -> str:
    """Returns a cell with each number in it replaced by 9, to compare how cells are written."""
    return _NUMERAL.sub("9", cell)


def _likeliest_header(candidates: list[Row], rows: list[Row], shape: Shape) -> Row:
    """Returns the candidate row that is most like a header.

    That is the fullest, and among equals the first after the last break, as units follow names.
    """

    def merit(row: Row) -> tuple[int, ...]:
        """Returns a sort key that is higher the more a row is like a header."""
        is_below_names = any(c.line < row.line and c.width >= row.width for c in candidates)
        are_units = is_below_names and units_among(row.filled) > len(row.filled) / 2
        is_remark = are_units or is_detail(row, shape)
        overhang = max(0, len(row.filled) - shape.width)
        fullness = shape.names_in(row) - overhang
        is_numbered = (
            shape.used[0] in shape.typed and kind_of(row.cells[shape.used[0]]) is Kind.VALUE
        )
        is_data = is_numbered or shape.is_familiar(row)
        is_comment = row.cells[0].startswith(COMMENT_MARKS)
        return not is_remark, not is_data, fullness, not is_comment, -overhang, len(set(row.filled))

    best = max(map(merit, candidates))
    equals = [row for row in candidates if merit(row) == best]
    # A blank line or a title is a break, but a row of data whose numbers are missing is none.
    titles = [row for row in rows if not shape.is_full(row) and not shape.is_familiar(row)]
    breaks = [b.line for a, b in pairwise(rows) if follows_gap(a, b) or a in titles]
    last = max((line for line in breaks if line <= equals[-1].line), default=0)
    return next(row for row in equals if row.line >= last)


def units_among(cells: list[str]) -> int:
    """Counts the cells that look like units, such as "kg" or "(m/s)"."""
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
