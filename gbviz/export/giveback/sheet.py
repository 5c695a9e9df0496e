"""Changes to an openpyxl sheet. Its own `delete_rows` moves nothing but cells, and slowly."""

import re
from bisect import bisect_left
from typing import Any

from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.table import TableColumn

from gbviz.arrays import Ints

# A cell of the same sheet. The first choices pass over text, and over other sheets' cells.
_REFERENCE = re.compile(r""""[^"]*"|'[^']*'|![$\w:]+|(:?\$?\b[A-Z]{1,3}\$?)([0-9]+)\b(?![(!])""")


def cells(sheet: Any) -> list[Any]:
    """Those that exist. The public ways fill in every gap between them."""
    return list(sheet._cells.values())


def filled_columns(sheet: Any, rows: set[int]) -> tuple[int, int]:
    """The first and the last that are in use in these rows."""
    columns = {cell.column for cell in cells(sheet) if cell.row in rows and cell.value is not None}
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


def move_rows(sheet: Any, without: Ints, gap: int | None) -> None:
    """Takes out the rows `without`, which ascend, and puts an empty one above the row `gap`."""
    removed, is_removed = without.tolist(), set(without.tolist()).__contains__
    if not removed and gap is None:
        return

    def moved(row: int) -> int:
        """For a row that is taken out, the place of the next."""
        return row - bisect_left(removed, row) + int(gap is not None and row >= gap)

    def moved_areas(areas: Any) -> list[CellRange]:
        ends = ((a, moved(a.min_row), moved(a.max_row) - is_removed(a.max_row)) for a in areas)
        return [
            CellRange(None, a.min_col, top, a.max_col, end) for a, top, end in ends if top <= end
        ]

    def moved_reference(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        row, ends_range = int(found[2]), found[1].startswith(":")
        return f"{found[1]}{moved(row) - (ends_range and is_removed(row))}"

    # A merged cell's value is in its first row, and must pass to the first that stays.
    for area in sheet.merged_cells:
        heir = next((r for r in range(area.min_row, area.max_row + 1) if not is_removed(r)), None)
        if heir and (cell := sheet._cells.pop((area.min_row, area.min_col), None)):
            cell.row = heir
            sheet._cells[heir, area.min_col] = cell
    sheet.merged_cells = MultiCellRange(moved_areas(sheet.merged_cells))

    staying = [cell for cell in cells(sheet) if not is_removed(cell.row)]
    for cell in staying:
        cell.row = moved(cell.row)
        if cell.data_type == "f" and isinstance(cell.value, str):
            cell.value = _REFERENCE.sub(moved_reference, cell.value)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    sheet._cells = {(cell.row, cell.column): cell for cell in staying}

    heights = {moved(r): height for r, height in sheet.row_dimensions.items() if not is_removed(r)}
    sheet.row_dimensions.clear()
    for row, height in heights.items():
        height.index, sheet.row_dimensions[row] = row, height
    for holder in _lists(sheet):
        for area in moved_areas([CellRange(holder.ref)]):
            holder.ref = area.coord


def _lists(sheet: Any) -> list[Any]:
    """Excel's tables and filters, but for those over whole columns, such as A:E."""
    tables = list(sheet.tables.values())
    holders = [sheet.auto_filter, *tables, *(table.autoFilter for table in tables)]
    return [
        holder for holder in holders if holder is not None and (holder.ref or "")[-1:].isdigit()
    ]
