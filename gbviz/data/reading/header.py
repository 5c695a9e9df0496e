"""Finds the row of column names among the titles, group names and units around it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from gbviz.data.reading.grid import Row
from gbviz.data.reading.spelling import Kind, kind_of

_DATA_RUN = 3  # so many rows of values in succession are data, not export details
_COMPARED_ROWS = 50
_NUMERAL = re.compile(r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?")
_UNIT = re.compile(r"[(\[].*[)\]]|[%€$£]|°.|[kmµ]?g|[kcm]?m[²³23]?|m?s|EUR|USD|(?i:units?)")


@dataclass(frozen=True)
class Shape:
    """What the data rows look like, as a yardstick for the rows around them."""

    used: list[int]  # the columns that hold anything
    typed: list[int]  # those of numbers, dates or booleans
    width: int

    @classmethod
    def of(cls, rows: list[Row]) -> "Shape":
        # The lower half is least likely to hold titles; a short table needs all its rows.
        lower = rows[min(len(rows) // 2, max(1, len(rows) - 20)) :]
        used, typed = [], []
        for column, cells in enumerate(zip(*(row.cells for row in lower), strict=True)):
            filled = [cell for cell in cells if cell]
            kinds = [kind_of(cell) for cell in filled[:: 1 + len(filled) // 20]]
            if filled:
                used.append(column)
            if Kind.VALUE in kinds and kinds.count(Kind.VALUE) >= kinds.count(Kind.WORD):
                typed.append(column)
        return cls(used, typed, mode(row.width for row in lower))

    def count(self, row: Row, kind: Kind) -> int:
        """How many of the row's cells in the typed columns are of this kind."""
        return sum(kind_of(row.cells[column]) is kind for column in self.typed)

    def is_data(self, row: Row) -> bool:
        return self.count(row, Kind.VALUE) > self.count(row, Kind.WORD)

    def is_all_words(self, row: Row) -> bool:
        return self.count(row, Kind.WORD) > 0 and self.count(row, Kind.VALUE) == 0

    def names_in(self, row: Row) -> int:
        return sum(bool(row.cells[column]) for column in self.used)

    def is_complete(self, row: Row) -> bool:
        return self.names_in(row) == len(self.used) > 2

    def is_full(self, row: Row) -> bool:
        """Whether the row spans the table. The first column, often an index, needs no name."""
        unnamed_index = not row.cells[self.used[0]]
        return self.names_in(row) + unnamed_index > len(self.used) / 2


def find_header(rows: list[Row], shape: Shape) -> Row | None:
    """The header among the first rows of a file, or None if the data starts without one."""
    if not shape.typed:
        return next((row for row in rows if shape.is_full(row)), rows[0])
    start = _data_start(rows, shape)
    first, above = rows[start], rows[:start]
    if _has_numbers_as_names(first, rows[start + 1 :], shape):
        return first

    candidates = [row for row in above if shape.is_full(row) and shape.count(row, Kind.WORD)]
    if candidates:
        return _likeliest(candidates, shape)
    if shape.count(first, Kind.WORD) and shape.is_full(first):
        return first  # numbers as names, beside a word above a column of numbers
    if above and len(above[-1].filled) > 1 and shape.is_all_words(above[-1]):
        # Too few names. Taking them for a title would hide rows that are split wrongly.
        return above[-1] if above[-1].line + 1 == first.line else None
    return None


def first_data_row(rows: list[Row], shape: Shape) -> Row:
    """Where a table without a header starts, below any titles."""

    def is_title(row: Row) -> bool:
        is_short = row.width != shape.width or not shape.is_full(row)
        return row.cells[0].startswith("#") or (is_short and not shape.is_data(row))

    return next((row for row in rows if not is_title(row)), rows[0])


def is_units(row: Row, shape: Shape) -> bool:
    """Whether a row just below the header describes the columns, rather than being data."""
    if shape.count(row, Kind.VALUE) or not shape.typed:
        return False
    is_rule = all(set(cell) <= set("-=:+ ") and len(cell) > 2 for cell in row.filled)
    words = shape.count(row, Kind.WORD)
    has_unit = _units_among([row.cells[column] for column in shape.typed]) > 0
    # A single word in a full row is rather a slip in the first row of data.
    return is_rule or has_unit or words > 1 or (words == 1 and not shape.is_full(row))


def _data_start(rows: list[Row], shape: Shape) -> int:
    def is_data(row: Row) -> bool:
        is_detail = len(row.filled) <= 2 < len(shape.used) and not shape.is_full(row)
        return shape.is_data(row) and not is_detail and not row.cells[0].endswith(":")

    flags = [is_data(row) for row in rows]
    starts = [index for index, flag in enumerate(flags) if flag]
    for start in starts:
        # Values in the export details of a narrow table are followed by the real header.
        following = pairwise(rows[start : start + _DATA_RUN + 1])
        if not any(
            shape.is_all_words(b) and (b.line > a.line + 1 or len(b.filled) > len(a.filled))
            for a, b in following
        ) or any(map(shape.is_all_words, filter(shape.is_complete, rows[:start]))):
            return start
    return starts[0] if starts else len(rows) - 1


def _has_numbers_as_names(row: Row, below: list[Row], shape: Shape) -> bool:
    """Years, months, percentages or an unnamed frame's 0, 1, 2, above rows that differ."""

    def is_series(cells: list[str]) -> bool:
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) <= 4]
        if len(numbers) < 2 or len(numbers) < len(cells) - 1:
            return False
        steps = {b - a for a, b in pairwise(numbers)}
        if all(1900 <= number <= 2100 for number in numbers):
            return min(steps) > 0 or max(steps) < 0
        return numbers[0] == 0 and steps == {1} and len(numbers) == len(row.filled)

    def is_alike(other: Row) -> bool:
        pairs = ((row.cells[column], other.cells[column]) for column in shape.typed)
        return all(len(a) == len(b) and a.isdecimal() == b.isdecimal() for a, b in pairs)

    def is_other_form(column: int) -> bool:
        forms = {_NUMERAL.sub("9", other.cells[column]) for other in below[:_COMPARED_ROWS]}
        name = row.cells[column]
        return kind_of(name) is Kind.VALUE and _NUMERAL.sub("9", name) not in forms

    if not below:
        return False
    if len(shape.typed) > 1 and all(map(is_other_form, shape.typed)):
        return True
    names = [row.cells[column] for column in shape.typed if row.cells[column]]
    return (is_series(names) or is_series(row.filled)) and not any(map(is_alike, below))


def _likeliest(candidates: list[Row], shape: Shape) -> Row:
    """The fullest row; among equals the first after the last gap, as units follow names."""

    def merit(row: Row) -> tuple[bool, int, bool, int]:
        is_below_names = any(c.line < row.line and c.width >= row.width for c in candidates)
        are_units = is_below_names and _units_among(row.filled) > len(row.filled) / 2
        is_remark = are_units or row.cells[0].endswith(":")
        overhang = max(0, len(row.filled) - shape.width)
        fullness = shape.names_in(row) - overhang
        return not is_remark, fullness, not row.cells[0].startswith("#"), len(set(row.filled))

    best = max(map(merit, candidates))
    equals = [row for row in candidates if merit(row) == best]
    after_gaps = [b for a, b in pairwise(equals) if b.line > a.line + 1]
    return after_gaps[-1] if after_gaps else equals[0]


def _units_among(cells: list[str]) -> int:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
