"""Changes to an openpyxl sheet. Its own `delete_rows` moves nothing but cells, and slowly."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.table import TableColumn
from openpyxl.xml.constants import MAX_ROW

from gbviz.arrays import Ints
from gbviz.export.giveback.openpyxl_private import (
    move_cell,
    replace_cells,
    stored_cell,
    stored_cells,
)


@dataclass(frozen=True)
class RowMove:
    """Rows are taken out of one sheet, and an empty one may be put in."""

    sheet: str
    removed: list[int]  # ascending
    gap: int | None = None  # the row above which the empty one goes

    def is_of(self, title: str) -> bool:
        """Whether the sheet with this title is the one whose rows move."""
        return title.lower() == self.sheet.lower()

    def row(self, row: int) -> int:
        """Returns a row's new number. A removed row gets that of the next one that stays."""
        is_pushed = self.gap is not None and self.gap <= row < MAX_ROW
        return row - bisect_left(self.removed, row) + is_pushed

    def span(self, top: int, bottom: int) -> tuple[int, int]:
        """Returns the new numbers of the first and the last row of a range that stay."""
        return self.row(top), self.row(bottom) - self.removes_all(bottom, bottom)

    def removes_all(self, top: int, bottom: int) -> bool:
        """Whether every row from `top` to `bottom` is removed."""
        return bisect_left(self.removed, bottom + 1) - bisect_left(self.removed, top) > bottom - top


def filled_columns(sheet: Any, rows: set[int]) -> tuple[int, int]:
    """Returns the first and the last column that hold something in these rows."""
    columns = {
        cell.column for cell in stored_cells(sheet) if cell.row in rows and cell.value is not None
    }
    top, bottom = min(rows), max(rows)
    columns |= {m.max_col for m in sheet.merged_cells if m.min_row <= bottom and m.max_row >= top}
    return min(columns), max(columns)


def widen_filters(sheet: Any, headers: Ints, last: int, names: list[Any]) -> None:
    """Extends the table's filter over the added columns, so that sorting keeps rows whole."""
    for holder in _tables_and_filters(sheet):
        area = CellRange(holder.ref)
        if area.min_row in headers and area.max_col == last:
            area.expand(right=len(names))
            holder.ref = area.coord
            if columns := getattr(holder, "tableColumns", None):
                first = max(column.id for column in columns) + 1
                columns.extend(TableColumn(id=i, name=name) for i, name in enumerate(names, first))


def move_rows(sheet: Any, move: RowMove) -> None:
    """Moves the cells, and the areas that are merged, filtered, formatted or validated."""
    is_removed = set(move.removed).__contains__

    def moved_areas(areas: Any) -> list[CellRange]:
        """Returns the cell ranges at their new rows, without those that are removed whole."""
        spans = ((area, *move.span(area.min_row, area.max_row)) for area in areas)
        return [
            CellRange(None, area.min_col, top, area.max_col, bottom)
            for area, top, bottom in spans
            if top <= bottom
        ]

    # A merged cell's value is in its first row, and must pass to the first that stays.
    for area in sheet.merged_cells:
        first_kept = next(
            (r for r in range(area.min_row, area.max_row + 1) if not is_removed(r)), None
        )
        if first_kept and (cell := stored_cell(sheet, area.min_row, area.min_col)):
            move_cell(cell, first_kept)
    sheet.merged_cells = MultiCellRange(moved_areas(sheet.merged_cells))

    staying = [cell for cell in stored_cells(sheet) if not is_removed(cell.row)]
    for cell in staying:
        cell.row = move.row(cell.row)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    replace_cells(sheet, staying)

    heights = {move.row(r): each for r, each in sheet.row_dimensions.items() if not is_removed(r)}
    sheet.row_dimensions.clear()
    for row, height in heights.items():
        height.index, sheet.row_dimensions[row] = row, height
    for holder in _tables_and_filters(sheet):
        for area in moved_areas([CellRange(holder.ref)]):
            holder.ref = area.coord

    formats, sheet.conditional_formatting = (
        sheet.conditional_formatting,
        ConditionalFormattingList(),
    )
    for each in formats:
        if areas := moved_areas(each.sqref):
            for rule in each.rules:
                sheet.conditional_formatting.add(str(MultiCellRange(areas)), rule)
    for check in sheet.data_validations.dataValidation:
        check.sqref = MultiCellRange(moved_areas(check.sqref))


def _tables_and_filters(sheet: Any) -> list[Any]:
    """Returns a sheet's Excel tables and filters, but for those over whole columns, as A:E."""
    tables = list(sheet.tables.values())
    holders = [sheet.auto_filter, *tables, *(table.autoFilter for table in tables)]
    return [
        holder for holder in holders if holder is not None and (holder.ref or "")[-1:].isdigit()
    ]
