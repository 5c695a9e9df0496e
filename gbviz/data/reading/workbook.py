"""Turns one sheet of an xlsx, xls or ods workbook into a grid."""

import datetime
import io
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gbviz.data.reading.extent import check_archive, check_extent, check_sheet
from gbviz.data.reading.grid import Grid
from gbviz.data.reading.limits import SPARE_LINES, Limits
from gbviz.data.reading.options import SET_SHEET
from gbviz.data.reading.source import FORMATS, ZIP
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.errors import InputError

_DAMAGE = (CalamineError, BadZipFile, ParseError, zlib.error, KeyError, ValueError, OSError)
_COVER_ROWS = 5
_EPOCHS = {1900: datetime.datetime(1899, 12, 31), 1904: datetime.datetime(1904, 1, 1)}


class SheetCells(NamedTuple):
    """The cells of one sheet of a workbook."""

    grid: Grid
    sheet: str
    all_sheets: tuple[str, ...]


def read_workbook(
    data: bytes, wanted: str | int | None, limits: Limits, notes: list[str]
) -> SheetCells:
    """Reads the `wanted` sheet of a workbook, by default the first that holds a table."""
    try:
        archive = ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        if archive:
            check_archive(archive, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)

        def load(name: str) -> CalamineSheet:
            """Loads a sheet, and raises if it exceeds the limits."""
            if archive:
                check_sheet(archive, name, limits)
            sheet = load_sheet(book, name)
            check_extent(sheet.height, sheet.width, limits)
            return sheet

        if wanted is None:
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(map(load, shown or names))
            if others := [name for name in names if name != sheet.name]:
                notes.append(f"Read sheet {quoted(sheet.name)}, not {some_texts(others)}.")
        else:
            sheet = load(_find_sheet(names, wanted))
        if not sheet.height:
            raise InputError(f"Sheet {quoted(sheet.name)} is empty. {SET_SHEET} to another.")
        return SheetCells(_grid_of(sheet, notes), sheet.name, names)
    except InputError:
        raise
    except (PasswordError, RuntimeError) as error:
        raise InputError("The workbook is locked. Save it without a password.") from error
    except _DAMAGE as error:
        raise InputError(f"The file is damaged, or is not a workbook. {FORMATS}") from error


def load_sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    """Loads a sheet, with its merged cells if the format tells them."""
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """Returns the first and the last cell of each merged range, as (row, column) from 0."""
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _find_sheet(names: tuple[str, ...], wanted: str | int) -> str:
    """Returns the sheet that the user means, by its name or else by its number from 1."""
    if wanted in names:
        return str(wanted)
    known = {str(number): name for number, name in enumerate(names, 1)}
    if not isinstance(wanted, int):
        known |= {name.strip().casefold(): name for name in names}
    if found := known.get(str(wanted).strip().casefold()):
        return found
    raise InputError(
        f"There is no sheet {quoted(str(wanted))}. {SET_SHEET} to a number from 1, or to one of "
        f"{some_texts(names, 20)}."
    )


def _first_table(sheets: Iterable[CalamineSheet]) -> CalamineSheet:
    """Returns the first sheet with several rows of numbers, or else the largest."""
    passed = []
    for sheet in sheets:
        rows = sheet.to_python(nrows=SPARE_LINES) if sheet.height else []
        with_numbers = [row for row in rows if any(map(_is_number, row))]
        if sheet.width > 1 and len(with_numbers) > _COVER_ROWS:
            return sheet
        passed.append(sheet)
    if not any(sheet.height for sheet in passed):
        raise InputError("The workbook is empty.")
    return max(passed, key=lambda sheet: sheet.height * sheet.width)


def _grid_of(sheet: CalamineSheet, notes: list[str]) -> Grid:
    """Returns a sheet's cells as a grid of text, with its true numbers beside them."""
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    _fill_merged(rows, sheet, top, left, notes)
    columns, stored = [], []
    for number, cells in enumerate(zip(*rows, strict=True), left + 1):
        if epoch := _epoch_of_durations(cells):
            cells = tuple(_as_hours(cell, epoch) for cell in cells)
            notes.append(f"Read the durations in the sheet's column {number} as hours.")
        columns.append(pa.chunked_array([list(map(_as_text, cells))], pa.string()))
        stored.append(np.array([cell if _is_number(cell) else np.nan for cell in cells], float))
    lines = np.arange(len(rows)) + top + 1
    return Grid(columns, lines, np.full(len(rows), len(columns)), stored=stored)


def _fill_merged(
    rows: list[list[Any]], sheet: CalamineSheet, top: int, left: int, notes: list[str]
) -> None:
    """Copies the value of each cell that is merged downward into all of its rows."""
    filled = False
    for (first, column), (last, end) in merged_ranges(sheet):
        if column == end and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left], filled = rows[first - top][column - left], True
    if filled:
        notes.append("Repeated the value of each merged cell in all of its rows.")


def _epoch_of_durations(cells: tuple[Any, ...]) -> datetime.datetime | None:
    """Returns the workbook's day 0 if a column holds durations that look like dates, or None.

    Formatted as h:mm, less than a day comes as a time of day, and more as a date soon after day 0.
    """
    first = next((cell for cell in cells if isinstance(cell, datetime.date)), None)
    if first is None or first.year not in _EPOCHS:
        return None
    dates = [cell for cell in cells if isinstance(cell, datetime.date)]
    has_times = any(isinstance(cell, datetime.time) for cell in cells)
    are_early = all(date.year == first.year and (has_times or date.month < 3) for date in dates)
    return _EPOCHS[first.year] if are_early else None


def _as_hours(cell: Any, epoch: datetime.datetime) -> Any:
    """Returns a duration that came as a time or a date in hours. Other cells stay as they are."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(epoch, cell)
    if isinstance(cell, datetime.date):
        has_leap_day = cell.year == 1900 and cell.month > 2  # Excel counts a 29 February 1900
        cell = pd.Timestamp(cell) - epoch + datetime.timedelta(days=has_leap_day)
    return cell / datetime.timedelta(hours=1) if isinstance(cell, datetime.timedelta) else cell


def _is_number(cell: object) -> bool:
    return type(cell) in (int, float)


def _as_text(cell: object) -> str:
    """Returns a sheet's cell as a text file would write it."""
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds()} s"
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
