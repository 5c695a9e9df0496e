"""Chooses the format and the name of a copy. Each format's libraries load when it is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.origin import SheetOrigin, TextOrigin
from gbviz.errors import InputError
from gbviz.export.giveback.edit import Edit
from gbviz.export.spreadsheet import to_csv

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".parquet": "application/vnd.apache.parquet",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".parq", ".pq")


@dataclass(frozen=True)
class Copy:
    name: str
    media_type: str
    make: Callable[[], bytes]  # takes seconds for a large file, so a page waits for the click
    notes: list[str] = field(default_factory=list)  # how it differs; `make` may add to them


def give_back(
    data: bytes,
    table: Table,
    added: pd.DataFrame | None = None,
    without: Sequence[int] | Ints = (),
    as_csv: bool = False,
) -> Copy:
    """The file `data`, which was read as `table`, in its own format and with its own cells.

    Args:
        added: Columns to put after the table's, with a row for each row of `table.frame`.
        without: The positions in `table.frame` of the rows to leave out.
        as_csv: Gives the table alone, as CSV with commas, whatever the file's format.
    """
    edit, origin = Edit.of(table.frame, added, without), table._origin
    ending = ".csv" if as_csv else _own_ending(table)
    notes = []
    if ending == ".xlsx" and (own := PurePath(table.name).suffix.lower()) in _WORKBOOKS[1:]:
        notes.append(f"gbviz cannot write {own} files, so the copy is .xlsx, with the same cells.")

    def make() -> bytes:
        from gbviz.export.giveback import parquet, text

        if origin is None:
            if as_csv:
                return _csv(parquet.cells_of(data), edit)
            return parquet.edited(data, edit)
        if isinstance(origin, TextOrigin):
            if as_csv:
                return _csv(text.cells_of(data, table, origin), edit)
            return text.edited(data, table.lines, origin, edit)
        from gbviz.export.giveback import workbook

        if as_csv:
            return _csv(workbook.cells_of(data, table, origin), edit)
        return workbook.edited(data, table.lines, origin, edit, notes)

    media_type = _MEDIA_TYPES.get(ending.lower(), "text/plain")
    return Copy(_name(table.name, edit, ending), media_type, make, notes)


def give_frame(
    name: str,
    frame: pd.DataFrame,
    added: pd.DataFrame | None = None,
    without: Sequence[int] | Ints = (),
) -> Copy:
    """As `give_back`, for data that never were a file. Gives CSV."""
    edit = Edit.of(frame, added, without)
    return Copy(_name(name, edit, ".csv"), "text/csv", lambda: _csv(frame, edit, "utf-8-sig"))


def is_csv_wanted(table: Table, path: Path) -> bool:
    """The `as_csv` that suits a name. Refuses a name that promises another format."""
    wanted, own = path.suffix.lower(), _own_ending(table).lower()
    if wanted == own or (wanted in _PARQUET and own in _PARQUET):
        return False
    if wanted in _WORKBOOKS + _PARQUET:
        endings = own if own == ".csv" else f"{own} or .csv"
        raise InputError(f"Cannot write this table as {path}: its name must end in {endings}.")
    if isinstance(origin := table._origin, TextOrigin):
        return wanted == ".csv" and origin.dialect.separator not in ",;"
    return True


def _own_ending(table: Table) -> str:
    if not isinstance(table._origin, TextOrigin):
        return ".xlsx" if isinstance(table._origin, SheetOrigin) else ".parquet"
    ending = PurePath(table.name).suffix
    if ending and ending.lower() not in _WORKBOOKS + _PARQUET:
        return ending
    return ".csv" if table._origin.dialect.separator in ",;" else ".txt"


def _name(name: str, edit: Edit, ending: str) -> str:
    return f"{PurePath(name).stem}-{'flagged' if edit.added.shape[1] else 'cleaned'}{ending}"


def _csv(cells: pd.DataFrame, edit: Edit, encoding: str = "utf-8") -> bytes:
    both = [cells.reset_index(drop=True), edit.added_beside(cells.columns)]
    return to_csv(pd.concat(both, axis="columns")[edit.kept]).encode(encoding)
