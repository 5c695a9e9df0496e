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
        return title.lower() == self.sheet.lower()

    def row(self, row: int) -> int:
        """Its new place; for a row that is taken out, that of the next."""
        is_pushed = self.gap is not None and self.gap <= row < MAX_ROW
        return row - bisect_left(self.removed, row) + is_pushed

    def span(self, top: int, bottom: int) -> tuple[int, int]:
        """The first and the last of these rows that stay, in their new places."""
        return self.row(top), self.row(bottom) - self.removes_all(bottom, bottom)

    def removes_all(self, top: int, bottom: int) -> bool:
        return bisect_left(self.removed, bottom + 1) - bisect_left(self.removed, top) > bottom - top


def filled_columns(sheet: Any, rows: set[int]) -> tuple[int, int]:
    """The first and the last that are in use in these rows."""
    columns = {
        cell.column for cell in stored_cells(sheet) if cell.row in rows and cell.value is not None
    }
    top, bottom = min(rows), max(rows)
    columns |= {m.max_col for m in sheet.merged_cells if m.min_row <= bottom and m.max_row >= top}
    return min(columns), max(columns)


def widen_lists(sheet: Any, headers: Ints, last: int, names: list[Any]) -> None:
    """Takes the added columns into the table's filter, lest sorting part them from their rows."""
    for holder in _lists(sheet):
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
        spans = ((area, *move.span(area.min_row, area.max_row)) for area in areas)
        return [
            CellRange(None, area.min_col, top, area.max_col, bottom)
            for area, top, bottom in spans
            if top <= bottom
        ]

    # A merged cell's value is in its first row, and must pass to the first that stays.
    for area in sheet.merged_cells:
        heir = next((r for r in range(area.min_row, area.max_row + 1) if not is_removed(r)), None)
        if heir and (cell := stored_cell(sheet, area.min_row, area.min_col)):
            move_cell(cell, heir)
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
    for holder in _lists(sheet):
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


def _lists(sheet: Any) -> list[Any]:
    """Excel's tables and filters, but for those over whole columns, such as A:E."""
    tables = list(sheet.tables.values())
    holders = [sheet.auto_filter, *tables, *(table.autoFilter for table in tables)]
    return [
        holder for holder in holders if holder is not None and (holder.ref or "")[-1:].isdigit()
    ]
