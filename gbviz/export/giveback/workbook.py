"""Gives back a workbook as xlsx, with all its sheets."""

import io
import math
import re
import warnings
from copy import copy
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.extent import check_extent, check_sheet
from gbviz.data.reading.origin import SheetOrigin
from gbviz.data.reading.source import ZIP
from gbviz.data.reading.workbook import load_sheet, merged_ranges, read_workbook
from gbviz.export.giveback import sheet as sheets
from gbviz.export.giveback.edit import Edit, stand_in_names

_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_MOST_MERGED_CELLS = 2_000_000
_FORMULA = re.compile(r'<c r="(\w+)"([^<>]*)>(<f[^<>]*(?:/>|>[^<]*</f>))<v ?(?:/>|></v>)')


def edited(data: bytes, rows: Ints, origin: SheetOrigin, edit: Edit, notes: list[str]) -> bytes:
    """`rows` are the table's rows in the sheet."""
    book, results = _opened(data, origin, notes)
    sheet, headers = book[origin.sheet], origin.placement.headers
    needs_header = edit.added.shape[1] > 0 and not len(headers)
    if (needs_header or not edit.kept.all()) and results:
        notes.append("Formulas became their values, since the rows that they refer to have moved.")
        for (title, place), result in results.items():
            _put(book[title][place], result.value, is_error=result.data_type == "e")
        results = {}

    if edit.added.shape[1]:
        first, last = sheets.filled_columns(sheet, {*headers, *rows})
        added = edit.added.astype(object).where(edit.added.notna(), None)
        for row, values in zip(rows.tolist(), added.itertuples(index=False), strict=True):
            for column, value in enumerate(values, last + 1):
                _put(sheet.cell(row, column), value)
        for row in headers.tolist():
            for column, name in enumerate(added, last + 1):
                _put(cell := sheet.cell(row, column), name)
                cell._style = copy(sheet.cell(row, last)._style)
        sheets.widen_lists(sheet, headers, last, list(added))
    sheets.move_rows(sheet, rows[~edit.kept], gap=rows[0] if needs_header else None)
    if needs_header:
        for column, name in enumerate([*stand_in_names(last + 1 - first), *edit.added], first):
            _put(sheet.cell(rows[0], column), name)
    return _saved(book, results)


def cells_of(data: bytes, table: Table, origin: SheetOrigin) -> pd.DataFrame:
    grid, *_ = read_workbook(data, origin.sheet, origin.limits, [])
    rows = np.searchsorted(grid.lines, table.lines)
    columns = zip(table.frame, origin.placement.columns, strict=True)
    return pd.DataFrame({name: grid.columns[i].take(rows).to_pandas() for name, i in columns})


def _opened(data: bytes, origin: SheetOrigin, notes: list[str]) -> tuple[Any, dict[Any, Any]]:
    """The workbook, and the stored result of each formula, by its sheet and its place."""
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
            formulas = [c for sheet in book for c in sheets.cells(sheet) if c.data_type == "f"]
            stored = openpyxl.load_workbook(io.BytesIO(data), data_only=True) if formulas else book
    except Exception:  # it knows only xlsx, and fails in many ways on that of other programs
        notes.append("The copy has the workbook's values, without its formats and formulas.")
        return _values_of(data, origin), {}
    notes.extend(dict.fromkeys(f"In copying the workbook: {loss.message}" for loss in losses))
    results = (stored[cell.parent.title][cell.coordinate] for cell in formulas)
    return book, {
        (cell.parent.title, cell.coordinate): cell
        for cell in results
        if cell.value is not None or cell.data_type != "n"  # else it was never worked out
    }


def _values_of(data: bytes, origin: SheetOrigin) -> Any:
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
                    _put(sheet.cell(row, column), value)
        for (top, left), (bottom, right) in merged_ranges(source):
            sheet.merged_cells.add(CellRange(None, left + 1, top + 1, right + 1, bottom + 1))
    return book


def _put(cell: Any, value: object, is_error: bool = False) -> None:
    """Text stays text, where openpyxl would make a formula of "=1"."""
    cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
    if isinstance(value, str) and not is_error:
        cell.data_type = "s"


def _saved(book: Any, results: dict[Any, Any]) -> bytes:
    """openpyxl saves a formula without its result, which is all that pandas and gbviz read."""
    for cell in (cell for sheet in book for cell in sheets.cells(sheet)):
        if type(cell.value) in (int, float) and math.isfinite(cell.value):
            cell._value = repr(cell.value)  # openpyxl would round it to 16 digits
    book.save(saved := io.BytesIO())
    if not results:
        return saved.getvalue()
    titles = {sheet.path.lstrip("/"): sheet.title for sheet in book}

    def with_result(found: re.Match[str]) -> str:
        if (cell := results.get((titles[part], found[1]))) is None:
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
                part, _FORMULA.sub(with_result, content.decode()) if part in titles else content
            )
    return whole.getvalue()
