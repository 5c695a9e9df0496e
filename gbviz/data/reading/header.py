"""Finds the row of column names among the titles, group names and units around it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from gbviz.data.reading.grid import Row
from gbviz.data.reading.spelling import Kind, kind_of

_LOOKAHEAD = 6
_COMPARED_ROWS = 50
_LABEL = re.compile(r"(?i).*:|(exported|generated|created|printed) (by|on|at|from)")
_DECIMAL = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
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
        """Whether the row fills every column, and more than a label and a value would."""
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
    if shape.count(first, Kind.WORD) and shape.is_full(first) and _numbers_are_ordered(first):
        return first  # such as wavelengths beside a target's name; unordered numbers are data
    if above and len(above[-1].filled) > 1 and shape.is_all_words(above[-1]):
        # Too few names. Taking them for a title would hide rows that are split wrongly.
        return above[-1] if above[-1].line + 1 == first.line else None
    return None


def first_data_row(rows: list[Row], shape: Shape) -> Row:
    """Where a table without a header starts, below any titles."""

    def is_title(row: Row) -> bool:
        is_short = row.width != shape.width or not shape.is_full(row)
        return (is_short or row.cells[0].startswith("# ")) and not shape.is_data(row)

    return next((row for row in rows if not is_title(row)), rows[0])


def is_units(row: Row, shape: Shape) -> bool:
    """Whether a row just below the header describes the columns, rather than being data."""
    if shape.count(row, Kind.VALUE) or not shape.typed:
        return False
    is_rule = all(set(cell) <= set("-=:+ ") for cell in row.filled)
    words = shape.count(row, Kind.WORD)
    has_unit = _units_among([row.cells[column] for column in shape.typed]) > 0
    # A single word in a full row is rather a slip in the first row of data.
    return is_rule or has_unit or words > 1 or (words == 1 and not shape.is_full(row))


def _data_start(rows: list[Row], shape: Shape) -> int:
    starts = [
        index for index, row in enumerate(rows) if shape.is_data(row) and not _is_detail(row, shape)
    ]
    for start in starts:
        has_header = any(shape.is_complete(row) and shape.is_all_words(row) for row in rows[:start])
        if has_header or not _header_follows(rows[start : start + _LOOKAHEAD], shape):
            return start
    return starts[0] if starts else len(rows) - 1


def _is_detail(row: Row, shape: Shape) -> bool:
    """A label and a value above the table, such as "Exported:, 2024-01-31"."""
    if len(row.filled) > 2:
        return False
    return bool(_LABEL.fullmatch(row.cells[0])) or (len(shape.used) > 2 and not shape.is_full(row))


def _header_follows(rows: list[Row], shape: Shape) -> bool:
    """In a narrow table, export details look like data, until the names come after them."""
    return any(
        shape.is_all_words(row)
        and shape.is_data(below)
        and (row.line > above.line + 1 or len(row.filled) > len(above.filled))
        for above, row, below in zip(rows, rows[1:], rows[2:], strict=False)
    )


def _has_numbers_as_names(row: Row, below: list[Row], shape: Shape) -> bool:
    """Years, months, percentages or an unnamed frame's 0, 1, 2, above rows that differ."""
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
        kind_of(name) is Kind.VALUE and _form(name) not in map(_form, cells)
        for name, cells in zip(names, zip(*data, strict=True), strict=True)
    )


def _numbers_are_ordered(row: Row) -> bool:
    numbers = [float(cell.replace(",", ".")) for cell in row.cells if _DECIMAL.fullmatch(cell)]
    return sorted(set(numbers)) in (numbers, numbers[::-1])


def _form(cell: str) -> str:
    """What is left of a cell when all numbers look the same."""
    return _NUMERAL.sub("9", cell)


def _likeliest(candidates: list[Row], shape: Shape) -> Row:
    """The fullest row; among equals the first after the last gap, as units follow names."""

    def merit(row: Row) -> tuple[bool, int, bool, int]:
        is_below_names = any(c.line < row.line and c.width >= row.width for c in candidates)
        are_units = is_below_names and _units_among(row.filled) > len(row.filled) / 2
        is_remark = are_units or _is_detail(row, shape)
        overhang = max(0, len(row.filled) - shape.width)
        fullness = shape.names_in(row) - overhang
        return not is_remark, fullness, not row.cells[0].startswith("#"), len(set(row.filled))

    best = max(map(merit, candidates))
    equals = [row for row in candidates if merit(row) == best]
    after_gaps = [b for a, b in pairwise(equals) if b.line > a.line + 1]
    return after_gaps[-1] if after_gaps else equals[0]


def _units_among(cells: list[str]) -> int:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
