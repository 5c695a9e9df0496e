"""Every private name of openpyxl that gbviz uses. requirements.txt bounds its version for them."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any


def stored_cells(sheet: Any) -> list[Any]:
    """Returns the cells that a sheet holds. The public ways fill in every gap between them."""
    return list(sheet._cells.values())


def stored_cell(sheet: Any, row: int, column: int) -> Any:
    """Returns the cell at this place, or None where `sheet.cell` would create one."""
    return sheet._cells.get((row, column))


def move_cell(cell: Any, row: int) -> None:
    """Moves a cell to another row of its column, in place of any cell that is there."""
    cells = cell.parent._cells
    del cells[cell.row, cell.column]
    cell.row = row
    cells[row, cell.column] = cell


def replace_cells(sheet: Any, cells: Iterable[Any]) -> None:
    """Makes these the sheet's only cells, each at its current row and column."""
    sheet._cells = {(cell.row, cell.column): cell for cell in cells}


def copy_style(source: Any, target: Any) -> None:
    """Gives one cell the font, fill, border and number format of another."""
    target._style = copy(source._style)


def keep_all_digits(cell: Any) -> None:
    """Has a cell's number saved exactly, where openpyxl would round it to 16 digits."""
    cell._value = repr(cell.value)


def has_pivot_table(book: Any) -> bool:
    """Whether any sheet of a workbook has a pivot table."""
    return any(sheet._pivots for sheet in book)


def chart_series(book: Any) -> Iterator[Any]:
    """Yields every series of every chart in a workbook."""
    for sheet in book.worksheets + book.chartsheets:
        for chart in sheet._charts:
            for plot in chart._charts:
                yield from plot.series
