"""Chooses the format and the name of a copy. Each format's libraries load when it is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.origin import SheetOrigin, TextOrigin
from gbviz.errors import InputError
from gbviz.export.giveback import text
from gbviz.export.giveback.edit import Edit
from gbviz.export.spreadsheet import count_formulas, formula_notes, to_csv

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".parquet": "application/vnd.apache.parquet",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".parq", ".pq")
_SHEET_EDITS = (
    "Formulas follow the rows that stay. If a total or a formula cannot, your sheet stays whole, "
    'and the cleaned rows are on a new first sheet, "Cleaned".'
)


@dataclass(frozen=True)
class Copy:
    name: str
    media_type: str
    make: Callable[[], bytes]  # takes seconds for a large file, so a page waits for the click
    notes: list[str] = field(default_factory=list)  # how it differs; `make` makes them exact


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

    With nothing to change, the copy is `data` itself, unless its format must change.
    """
    edit = Edit.of(table.frame, added, without)
    ending = ".csv" if as_csv else _own_ending(table)
    name, media_type = (
        _name(table.name, edit, ending),
        _MEDIA_TYPES.get(ending.lower(), "text/plain"),
    )
    conversion = []
    if ending == ".xlsx" and (own := PurePath(table.name).suffix.lower()) in _WORKBOOKS[1:]:
        conversion = [f"gbviz cannot write {own} files, so the copy is .xlsx, with the same cells."]
    elif edit.is_empty and not as_csv and (ending != ".xlsx" or b"xl/workbook.xml" in data):
        return Copy(name, media_type, lambda: data)
    notes = conversion + ([] if as_csv else _foreseen_notes(table, edit))

    def make() -> bytes:
        found = list(conversion)
        content = (_as_csv if as_csv else _edited)(data, table, edit, found)
        notes[:] = found
        return content

    return Copy(name, media_type, make, notes)


def give_frame(
    name: str,
    frame: pd.DataFrame,
    added: pd.DataFrame | None = None,
    without: Sequence[int] | Ints = (),
) -> Copy:
    """As `give_back`, for data that never were a file. Gives CSV."""
    edit = Edit.of(frame, added, without)
    return Copy(_name(name, edit, ".csv"), "text/csv", lambda: _csv(frame, edit, [], "utf-8-sig"))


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


def _foreseen_notes(table: Table, edit: Edit) -> list[str]:
    """What can be said of the copy without the work of making it."""
    if isinstance(origin := table._origin, TextOrigin):
        formulas = count_formulas(table.frame[edit.kept], origin.dialect.separator)
        return text.totals_notes(text.stale_totals(origin, edit)) + formula_notes(formulas)
    return [_SHEET_EDITS] if origin and not edit.kept.all() else []


def _edited(data: bytes, table: Table, edit: Edit, notes: list[str]) -> bytes:
    from gbviz.export.giveback import parquet

    if (origin := table._origin) is None:
        return parquet.edited(data, edit)
    if isinstance(origin, TextOrigin):
        return text.edited(data, table.lines, origin, edit, notes)
    from gbviz.export.giveback import workbook

    return workbook.edited(data, table, origin, edit, notes)


def _as_csv(data: bytes, table: Table, edit: Edit, notes: list[str]) -> bytes:
    from gbviz.export.giveback import parquet

    if (origin := table._origin) is None:
        return _csv(parquet.cells_of(data), edit, notes)
    if isinstance(origin, TextOrigin):
        return _csv(text.cells_of(data, table, origin), edit, notes)
    from gbviz.export.giveback import workbook

    return _csv(workbook.cells_of(data, table, origin), edit, notes)


def _own_ending(table: Table) -> str:
    if not isinstance(table._origin, TextOrigin):
        return ".xlsx" if isinstance(table._origin, SheetOrigin) else ".parquet"
    ending = PurePath(table.name).suffix
    if ending and ending.lower() not in _WORKBOOKS + _PARQUET:
        return ending
    return ".csv" if table._origin.dialect.separator in ",;" else ".txt"


def _name(name: str, edit: Edit, ending: str) -> str:
    return f"{PurePath(name).stem}-{'flagged' if edit.added.shape[1] else 'cleaned'}{ending}"


def _csv(cells: pd.DataFrame, edit: Edit, notes: list[str], encoding: str = "utf-8") -> bytes:
    both = [cells.reset_index(drop=True), edit.added_beside(cells.columns)]
    frame = pd.concat(both, axis="columns")[edit.kept]
    notes += formula_notes(count_formulas(frame))
    return to_csv(frame).encode(encoding)
