"""Keeps a workbook's formulas pointing at the same cells when rows of one sheet move."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_COLUMN, MAX_ROW

from gbviz.export.giveback.openpyxl_private import chart_series, stored_cells
from gbviz.export.giveback.sheet import RowMove

_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_CELLS = re.compile(rf"{_COLUMN}{_ROW}(:{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.I)
_SHEET = re.compile(r"('(?:[^']|'')+'|[^'!]+)!")
# What these functions give depends on where cells stand, which their arguments do not show.
_BY_POSITION = re.compile(r"(INDIRECT|OFFSET|ROW|CELL|ADDRESS|.*:.*)\(", re.I)


class ImmovableError(Exception):
    """Rows cannot move without making a number false. The message gives the reason as a clause."""


@dataclass(frozen=True)
class _Area:
    """A rectangle of cells on one sheet."""

    sheet: str  # in lower case, as formulas ignore it
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, sheet: str, address: str) -> "_Area":
        left, top, right, bottom = range_boundaries(address)
        return cls(sheet.lower(), left or 1, top or 1, right or MAX_COLUMN, bottom or MAX_ROW)


def outdated_formulas(book: Any, move: RowMove) -> set[Any]:
    """Returns the formula cells whose results change when the rows are removed.

    Those are the ones that read a removed row, or another such cell.
    Raises `ImmovableError` if a formula would break, or if that cannot be told.
    """
    reads = {}
    for cell in _formula_cells(book, move):
        try:
            areas = list(_areas_read(book, _formula_of(cell), cell.parent, cell.row))
            if any(move.is_of(a.sheet) and move.removes_all(a.top, a.bottom) for a in areas):
                raise ImmovableError("reads a row that is left out")
        except ImmovableError as error:
            place = f"{cell.parent.title}!{cell.coordinate}"
            raise ImmovableError(f"the formula in {place} {error}") from None
        reads[cell] = areas

    outdated: set[Any] = set()
    outdated_rows: dict[str, dict[int, list[int]]] = defaultdict(dict)  # by sheet and column

    def has_changed(area: _Area) -> bool:
        """Whether an area holds a removed row, or a formula that is known to be outdated."""
        columns = outdated_rows[area.sheet].items()
        changed = [rows for column, rows in columns if area.left <= column <= area.right]
        if move.is_of(area.sheet):
            changed.append(move.removed)
        return any(bisect_left(r, area.top) < bisect_left(r, area.bottom + 1) for r in changed)

    while True:
        known = len(outdated)
        for cell, areas in reads.items():
            if cell not in outdated and any(map(has_changed, areas)):
                outdated.add(cell)
                columns = outdated_rows[cell.parent.title.lower()]
                insort(columns.setdefault(cell.column, []), cell.row)
        if len(outdated) == known:
            return outdated


def shift_references(book: Any, move: RowMove) -> None:
    """Rewrites the references in a workbook so that they follow the rows that move.

    That covers cells, names, charts, conditional formats and validations, on every sheet.
    """
    for cell in _formula_cells(book, move):
        formula = "=" + _shifted(_formula_of(cell), cell.parent.title, move)
        if isinstance(cell.value, str):
            cell.value = formula
        else:
            cell.value.text = formula
            cell.value.ref = _shifted(cell.value.ref, cell.parent.title, move)
    for holder in (book, *book):
        for name in holder.defined_names.values():
            name.value = _shifted(name.value or "", "", move)
    for sheet in book:
        for rule in (rule for each in sheet.conditional_formatting for rule in each.rules):
            rule.formula = [_shifted(formula, sheet.title, move) for formula in rule.formula]
        for check in sheet.data_validations.dataValidation:
            check.formula1 = check.formula1 and _shifted(check.formula1, sheet.title, move)
            check.formula2 = check.formula2 and _shifted(check.formula2, sheet.title, move)
    for source, cache in _chart_sources(book):
        source.f = _shifted(source.f or "", "", move)
        setattr(source, cache, None)


def _formula_cells(book: Any, move: RowMove) -> Iterator[Any]:
    """Yields the formula cells that stay. The value of a merged cell outlives its first row."""
    for sheet in book:
        merged = {(area.min_row, area.min_col) for area in sheet.merged_cells}
        for cell in stored_cells(sheet):
            if cell.data_type == "f":
                is_removed = move.is_of(sheet.title) and move.removes_all(cell.row, cell.row)
                if not is_removed or (cell.row, cell.column) in merged:
                    yield cell


def _formula_of(cell: Any) -> str:
    """Returns a cell's formula without its "=". Raises for one that fills several cells."""
    if isinstance(cell.value, str):
        return cell.value.removeprefix("=")
    if cell.value.t != "array" or CellRange(cell.value.ref).coord != cell.coordinate:
        raise ImmovableError("fills several cells")
    return str(cell.value.text).removeprefix("=")


def _areas_read(
    book: Any, formula: str, home: Any, row: int, within: tuple[str, ...] = ()
) -> Iterator[_Area]:
    """Yields the areas that a formula in this row of sheet `home` reads.

    `within` lists the defined names that are being expanded, to stop at a circular one.
    """
    try:
        tokens = Tokenizer(f"={formula}").items
    except (TokenizerError, IndexError):
        raise ImmovableError("cannot be followed") from None
    for token in tokens:
        if token.type == Token.FUNC and _BY_POSITION.fullmatch(token.value):
            raise ImmovableError("depends on where cells stand")
        if token.subtype != Token.RANGE:
            continue
        title, address = _sheet_and_address(token.value, home.title)
        name = address.partition("[")[0].lower()
        if title.startswith("["):  # in another workbook
            continue
        if _CELLS.fullmatch(address) and ":" not in title:
            yield _Area.of(title, address)
        elif ":" in title + name:
            raise ImmovableError("cannot be followed")
        elif name not in within:
            for definition in _definitions(book, name):
                yield from _areas_read(book, definition, home, row, (*within, name))
            for area in _table_areas(book, name):
                is_own_row = "[#this row]" in address.lower()
                yield replace(area, top=row, bottom=row) if is_own_row else area


def _definitions(book: Any, name: str) -> list[str]:
    """Returns the formulas that a defined name stands for, in the workbook or any sheet."""
    defined = (each for holder in (book, *book) for each in holder.defined_names.values())
    return [each.value or "" for each in defined if each.name.lower() == name]


def _table_areas(book: Any, name: str) -> list[_Area]:
    """Returns the areas of the Excel tables that have this name."""
    return [
        _Area.of(sheet.title, table.ref)
        for sheet in book
        for table in sheet.tables.values()
        if table.displayName.lower() == name
    ]


def _sheet_and_address(reference: str, home: str) -> tuple[str, str]:
    """Splits a reference such as Sales!A1 into its sheet, by default `home`, and its address."""
    if not (found := _SHEET.match(reference)):
        return home, reference
    title = found[1][1:-1].replace("''", "'") if found[1].startswith("'") else found[1]
    return title, reference[found.end() :]


def _shifted(formula: str, home: str, move: RowMove) -> str:
    """Returns a formula with its row numbers changed to where those rows move."""
    try:
        tokens = Tokenizer(f"={formula}").items
    except (TokenizerError, IndexError):  # never a cell's: `outdated_formulas` has refused that
        return formula
    for token in tokens:
        title, address = _sheet_and_address(token.value, home)
        if token.subtype == Token.RANGE and move.is_of(title) and _CELLS.fullmatch(address):
            parts = re.split("([0-9]+)", address)
            if rows := [int(row) for row in parts[1::2]]:
                top, bottom = move.span(min(rows), max(rows))
                parts[1::2] = map(str, [top, max(top, bottom)][: len(rows)])
            token.value = token.value.removesuffix(address) + "".join(parts)
    return "".join(token.value for token in tokens)


def _chart_sources(book: Any) -> Iterator[tuple[Any, str]]:
    """Yields each range that a chart draws, and the attribute that caches its values."""
    for series in chart_series(book):
        for role in ("tx", "cat", "val", "xVal", "yVal", "bubbleSize"):
            for kind in ("num", "str", "multiLvlStr"):
                if source := getattr(getattr(series, role, None), f"{kind}Ref", None):
                    yield source, f"{kind}Cache"
