"""The way in: a file and its options, to a Table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading.limits import Limits
from gbviz.data.reading.options import MARK_NAMES, SEPARATOR_NAMES, Options, character
from gbviz.data.reading.origin import Gaps, Origin, Placement, SheetOrigin, TextOrigin
from gbviz.data.reading.source import Source, format_of, load, name_of

_DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, eq=False)
class Table:
    """A table that was read from a file, with notes on how, and each row's line."""

    frame: pd.DataFrame  # numbers, booleans, datetimes and text, under unique names
    notes: tuple[str, ...]  # what was assumed or left out, as plain text
    lines: Ints  # each row's line in the file, or its row in the sheet, from 1
    name: str
    sheets: tuple[str, ...] = ()  # all the sheets of a workbook
    _origin: Origin = field(default=None, repr=False)  # for giving the file back
    _gaps: Gaps = field(default_factory=Gaps, repr=False)


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    day_first: bool | None = None,
    missing: Iterable[str | float] | str | float | None = None,
    limits: Limits | Mapping[str, int] = _DEFAULT_LIMITS,
) -> Table:
    """Reads CSV, TSV, space-separated text, xlsx, xls, ods or Parquet, as people save them.

    Options left at None are worked out from the file, and the table's notes say what was assumed.

    Args:
        source: A path, the file's bytes, or a binary file object.
        name: What to call the table; by default, the file's name.
        sheet: A sheet's name, or its number from 1.
        header_row: The line of the column names, from 1; 0 if there are none.
        separator: One character, or "comma", "semicolon", "tab", "pipe" or "space".
        decimal: "." or ",".
        encoding: Any that Python knows, such as "cp1250".
        day_first: Whether 01/02/2024 is in February.
        missing: Numbers or words that stand for "missing", such as -200. "price=0" applies to
            that column alone.
        limits: Any of "max_bytes", "max_rows" and "max_columns", as a dictionary.

    Raises:
        InputError: The file is unreadable, too large or ambiguous.
    """
    separator, decimal = character(separator, SEPARATOR_NAMES), character(decimal, MARK_NAMES)
    options = Options(sheet, header_row, separator, decimal, encoding, day_first, missing)
    limits = Limits.of(limits)
    name = name or name_of(source)
    data = load(source, limits)
    notes: list[str] = []
    sheets: tuple[str, ...] = ()
    origin: Callable[[Placement], Origin]

    # Each format's libraries load only when a file needs them.
    match format_of(data):
        case "parquet":
            from gbviz.data.reading.missing import Missing
            from gbviz.data.reading.parquet import read_parquet

            frame = read_parquet(data, limits, notes)
            lines, declared = np.arange(1, len(frame) + 1), Missing(missing, list(frame.columns))
            frame = declared.from_frame(frame, lines, notes)
            return Table(frame, tuple(notes), lines, name, _gaps=Gaps(declared=declared.lines))
        case "workbook":
            from gbviz.data.reading.workbook import read_workbook

            grid, sheet, sheets = read_workbook(data, sheet, limits, notes)
            origin = partial(SheetOrigin, sheet, limits)
        case "text":
            from gbviz.data.reading.delimited import read_delimited

            grid, dialect, encoding = read_delimited(data, options, limits, notes)
            origin = partial(TextOrigin, dialect, encoding)
    del data  # the grid holds a copy, and the frame will be a third

    from gbviz.data.reading.frame import contents_of

    found = contents_of(grid, options, limits, notes)
    return Table(
        found.frame, tuple(notes), found.lines, name, sheets, origin(found.placement), found.gaps
    )


def reading_of(table: Table) -> dict[str, object]:
    """Returns the arguments for `read_table` that read another file as this table was read."""
    if (origin := table._origin) is None:
        return {}
    reading: dict[str, object] = {"day_first": origin.placement.day_first}
    if isinstance(origin, TextOrigin):
        reading |= {"separator": origin.dialect.separator, "decimal": origin.placement.decimal}
    if not len(origin.placement.headers):
        reading["header_row"] = 0
    return reading
