"""Copies a workbook as xlsx, with all its sheets."""

import io
import math
import re
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.workbook.properties import CalcProperties
from openpyxl.worksheet.cell_range import CellRange
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gbviz.arrays import Ints
from gbviz.data.phrases import counted
from gbviz.data.reading import Table
from gbviz.data.reading.extent import check_extent, check_sheet
from gbviz.data.reading.origin import SheetOrigin
from gbviz.data.reading.source import ZIP
from gbviz.data.reading.wording import quoted
from gbviz.data.reading.workbook import load_sheet, merged_ranges, read_workbook
from gbviz.export.giveback import sheet as sheets
from gbviz.export.giveback.edit import Edit, stand_in_names
from gbviz.export.giveback.openpyxl_private import (
    copy_style,
    has_pivot_table,
    keep_all_digits,
    stored_cell,
    stored_cells,
)
from gbviz.export.giveback.references import ImmovableError, outdated_formulas, shift_references

_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_MOST_MERGED_CELLS = 2_000_000
_COLUMN_WIDTH = 18  # in characters: enough for a date with its time
_FORMULA = re.compile(r'<c r="(\w+)"([^<>]*)>(<f[^<>]*(?:/>|>[^<]*</f>))<v ?(?:/>|></v>)')


@dataclass(frozen=True)
class _OpenWorkbook:
    """An openpyxl workbook, with the results of its formulas, which openpyxl does not save."""

    book: Any
    results: dict[Any, Any]  # for each cell with a formula, a cell with its stored result
    is_values_only: bool = False


def edited(data: bytes, table: Table, origin: SheetOrigin, edit: Edit, notes: list[str]) -> bytes:
    """Returns a workbook with the edit applied to its table.

    The table is edited where it stands or, if that would make a number false, on a new sheet.
    """
    opened, rows, headers = (
        _open_workbook(data, origin, notes),
        table.lines,
        origin.placement.headers,
    )
    book, sheet = opened.book, opened.book[origin.sheet]
    needs_header = edit.added.shape[1] > 0 and not len(headers)
    gap = int(rows[0]) if needs_header else None
    move = sheets.RowMove(origin.sheet, rows[~edit.kept].tolist(), gap)
    has_moves = bool(move.removed or needs_header)
    try:
        outdated = _outdated(opened, table, origin, move) if has_moves else set()
    except ImmovableError as reason:
        title = _add_sheet(opened, table, origin, edit)
        notes.append(
            f"Sheet {quoted(origin.sheet)} stays whole, since {reason}. "
            f"The edited table is on a new first sheet, {quoted(title)}."
        )
        return _xlsx_bytes(book, opened.results)

    first, last = sheets.filled_columns(sheet, {*headers, *rows})
    if edit.added.shape[1]:
        _write_columns(sheet, rows.tolist(), last + 1, edit.added)
        for row in headers.tolist():
            for column, name in enumerate(edit.added, last + 1):
                _write_cell(cell := sheet.cell(row, column), name)
                copy_style(sheet.cell(row, last), cell)
        sheets.widen_filters(sheet, headers, last, list(edit.added))
    if has_moves:
        shift_references(book, move)
        sheets.move_rows(sheet, move)
    if needs_header:
        for column, name in enumerate([*stand_in_names(last + 1 - first), *edit.added], first):
            _write_cell(sheet.cell(gap, column), name)
    if outdated:
        book.calculation = CalcProperties(fullCalcOnLoad=True)
        notes.append(
            f"The rows that went were read by {counted(len(outdated), 'formula')}, which a "
            "spreadsheet works out anew on opening the file. Other programs see no result there."
        )
    return _xlsx_bytes(
        book, {cell: r for cell, r in opened.results.items() if cell not in outdated}
    )


def _outdated(
    opened: _OpenWorkbook, table: Table, origin: SheetOrigin, move: sheets.RowMove
) -> set[Any]:
    """Returns the formulas whose results change, or raises if the rows must not move."""
    book, sheet = opened.book, opened.book[origin.sheet]
    if move.removed:
        _check_totals(sheet, origin.placement.totals)
        if has_pivot_table(book):
            raise ImmovableError("a pivot table would keep its old numbers")
        others = (cell for each in book if each is not sheet for cell in stored_cells(each))
        if opened.is_values_only and any(map(_holds_number, others)):
            raise ImmovableError("numbers on other sheets may depend on its rows")
    outdated, rows = outdated_formulas(book, move), set(table.lines.tolist())
    # Only a spreadsheet could work these out anew, so other programs would find the cells empty.
    for cell in opened.results:
        if cell in outdated and cell.parent is sheet and cell.row in rows:
            raise ImmovableError(f"the value in {cell.coordinate} depends on other rows")
    return outdated


def _check_totals(sheet: Any, totals: Ints) -> None:
    """Raises `ImmovableError` if a row of totals holds fixed numbers rather than formulas."""
    by_row: dict[int, list[Any]] = {row: [] for row in totals.tolist()}
    for cell in stored_cells(sheet):
        if cell.row in by_row:
            by_row[cell.row].append(cell)
    for row, cells in by_row.items():
        if any(map(_holds_number, cells)) or not any(cell.data_type == "f" for cell in cells):
            raise ImmovableError(f"the total in row {row} is a fixed number")


def _holds_number(cell: Any) -> bool:
    return type(cell.value) in (int, float)


def _add_sheet(opened: _OpenWorkbook, table: Table, origin: SheetOrigin, edit: Edit) -> str:
    """Puts the edited table, as values in their formats, before all sheets. Returns its title."""
    book, old, rows = opened.book, opened.book[origin.sheet], table.lines[edit.kept].tolist()
    first, last = sheets.filled_columns(old, {*origin.placement.headers, *table.lines})
    new = book.create_sheet("Flagged" if edit.added.shape[1] else "Cleaned", 0)
    tops = {
        (row, area.min_col): area.min_row
        for area in old.merged_cells
        for row in range(area.min_row, area.max_row + 1)
    }
    header = origin.placement.headers[:1].tolist()
    for place, row in enumerate(header + rows, 1 if header else 2):
        for column in range(first, last + 1):
            if cell := stored_cell(old, tops.get((row, column), row), column):
                target = new.cell(place, column + 1 - first)
                source = opened.results.get(cell) if cell.data_type == "f" else cell
                if source:
                    _write_cell(target, source.value, is_error=source.data_type == "e")
                copy_style(cell, target)
    width = last + 1 - first
    names = [*([] if header else stand_in_names(width)), *edit.added]
    for column, name in enumerate(names, width + 1 if header else 1):
        _write_cell(new.cell(1, column), name)
    _write_columns(new, range(2, len(rows) + 2), width + 1, edit.added[edit.kept])
    for column in range(1, width + 1):
        new.column_dimensions[get_column_letter(column)].width = _COLUMN_WIDTH
    for sheet in book:
        sheet.sheet_view.tabSelected = sheet is new  # typing goes into every selected sheet
    book.active = new
    return str(new.title)


def _write_columns(sheet: Any, rows: Sequence[int], start: int, added: pd.DataFrame) -> None:
    """Writes the added columns into these rows of a sheet, from column `start` on."""
    cells = added.astype(object).where(added.notna(), None).to_numpy()
    for row, values in zip(rows, cells, strict=True):
        for column, value in enumerate(values, start):
            _write_cell(sheet.cell(row, column), value)


def cells_of(data: bytes, table: Table, origin: SheetOrigin) -> pd.DataFrame:
    """Returns the table's cells as text, read again from its sheet."""
    grid = read_workbook(data, origin.sheet, origin.limits, []).grid
    rows = np.searchsorted(grid.lines, table.lines)
    columns = zip(table.frame, origin.placement.columns, strict=True)
    return pd.DataFrame({name: grid.columns[i].take(rows).to_pandas() for name, i in columns})


def _open_workbook(data: bytes, origin: SheetOrigin, notes: list[str]) -> _OpenWorkbook:
    """Loads a workbook with its formats and formulas or, if that fails, with its values only."""
    try:
        archive = ZipFile(io.BytesIO(data))
        archive.getinfo("xl/workbook.xml")  # openpyxl looks for the styles nowhere else
        # It makes an object of each cell in such a range, though the file holds none.
        ranges = (
            found for part in archive.namelist() for found in _RANGE.findall(archive.read(part))
        )
        sizes = (CellRange(found.decode()).size for found in ranges)
        if sum(size["rows"] * size["columns"] for size in sizes) > _MOST_MERGED_CELLS:
            raise MemoryError
        with warnings.catch_warnings(record=True) as losses:
            book = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
            if origin.sheet not in book:  # as in the strict kind of xlsx
                raise KeyError(origin.sheet)
            formulas = [c for sheet in book for c in stored_cells(sheet) if c.data_type == "f"]
            stored = openpyxl.load_workbook(io.BytesIO(data), data_only=True) if formulas else book
    except Exception:  # it knows only xlsx, and fails in many ways on that of other programs
        notes.append("The copy has the workbook's values, without its formats and formulas.")
        return _OpenWorkbook(_values_only_workbook(data, origin), {}, is_values_only=True)
    notes.extend(dict.fromkeys(f"In copying the workbook: {loss.message}" for loss in losses))
    results = {cell: stored[cell.parent.title][cell.coordinate] for cell in formulas}
    # An empty number is the result of a formula that was never worked out.
    known = {cell: r for cell, r in results.items() if r.value is not None or r.data_type != "n"}
    return _OpenWorkbook(book, known)


def _values_only_workbook(data: bytes, origin: SheetOrigin) -> Any:
    """Returns a new openpyxl workbook with the values and merged cells of every sheet."""
    theirs, book = CalamineWorkbook.from_filelike(io.BytesIO(data)), openpyxl.Workbook()
    book.remove(book.active)
    for about in theirs.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if data.startswith(ZIP):
            check_sheet(ZipFile(io.BytesIO(data)), about.name, origin.limits)
        source, sheet = load_sheet(theirs, about.name), book.create_sheet(about.name)
        check_extent(source.height, source.width, origin.limits)
        if about.name == origin.sheet:
            book.active = sheet
        elif about.visible != SheetVisibleEnum.Visible:
            sheet.sheet_state = "hidden"
        top, left = source.start or (0, 0)
        for row, values in enumerate(source.to_python(), top + 1):
            for column, value in enumerate(values, left + 1):
                if value != "":
                    _write_cell(sheet.cell(row, column), value)
        for (top, left), (bottom, right) in merged_ranges(source):
            sheet.merged_cells.add(CellRange(None, left + 1, top + 1, right + 1, bottom + 1))
    return book


def _write_cell(cell: Any, value: object, is_error: bool = False) -> None:
    """Sets a cell's value. Text stays text, where openpyxl would make a formula of "=1"."""
    cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
    if isinstance(value, str) and not is_error:
        cell.data_type = "s"


def _xlsx_bytes(book: Any, results: dict[Any, Any]) -> bytes:
    """Returns the workbook as xlsx, with the known result of each formula written in.

    openpyxl saves a formula without its result, which is all that pandas and gbviz read.
    """
    for cell in (cell for sheet in book for cell in stored_cells(sheet)):
        if _holds_number(cell) and math.isfinite(cell.value):
            keep_all_digits(cell)
    try:
        book.save(saved := io.BytesIO())
    except OSError as error:
        error.filename = tempfile.gettempdir()  # where openpyxl drafts each sheet
        raise
    if not results:
        return saved.getvalue()
    parts = {sheet.path.lstrip("/"): sheet for sheet in book}

    def with_result(found: re.Match[str]) -> str:
        """Returns the XML of a formula cell with its stored result, if that is still known."""
        if (cell := results.get(parts[part][found[1]])) is None:
            return found[0]
        kind, value = cell.data_type, "" if cell.value is None else cell.value
        if kind == "d":
            value = to_excel(value, book.epoch)
        elif kind == "b":
            value = int(value)
        kind = {"d": "n", "s": "str"}.get(kind, kind)
        return f'<c r="{found[1]}"{found[2]} t="{kind}">{found[3]}<v>{escape(str(value))}</v>'

    with ZipFile(saved) as old, ZipFile(whole := io.BytesIO(), "w", ZIP_DEFLATED) as new:
        for part in old.namelist():
            content = old.read(part)
            new.writestr(
                part, _FORMULA.sub(with_result, content.decode()) if part in parts else content
            )
    return whole.getvalue()
