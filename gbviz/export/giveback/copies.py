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
    """A cleaned or flagged file that is ready to be made, with its name and media type."""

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
    """Returns a copy of the file `data`, read as `table`, in its own format and with its own cells.

    Args:
        added: Columns to put after the table's, with a row for each row of `table.frame`.
        without: The positions in `table.frame` of the rows to leave out.
        as_csv: Gives the table alone, as CSV with commas, whatever the file's format.

    With nothing to change, the copy is `data` itself, unless its format must change.
    """
    edit = Edit.of(table.frame, added, without)
    ending = ".csv" if as_csv else _original_suffix(table)
    name, media_type = (
        _copy_name(table.name, edit, ending),
        _MEDIA_TYPES.get(ending.lower(), "text/plain"),
    )
    conversion = []
    if ending == ".xlsx" and (original := PurePath(table.name).suffix.lower()) in _WORKBOOKS[1:]:
        conversion = [
            f"gbviz cannot write {original} files, so the copy is .xlsx, with the same cells."
        ]
    elif edit.is_empty and not as_csv and (ending != ".xlsx" or b"xl/workbook.xml" in data):
        return Copy(name, media_type, lambda: data)
    notes = conversion + ([] if as_csv else _foreseen_notes(table, edit))

    def make() -> bytes:
        found = list(conversion)
        content = (_converted_to_csv if as_csv else _in_original_format)(data, table, edit, found)
        notes[:] = found
        return content

    return Copy(name, media_type, make, notes)


def give_frame(
    name: str,
    frame: pd.DataFrame,
    added: pd.DataFrame | None = None,
    without: Sequence[int] | Ints = (),
) -> Copy:
    """Returns a CSV file of a frame, with columns added or rows left out, for built-in data."""
    edit = Edit.of(frame, added, without)
    return Copy(
        _copy_name(name, edit, ".csv"), "text/csv", lambda: _csv_bytes(frame, edit, [], "utf-8-sig")
    )


def is_csv_wanted(table: Table, path: Path) -> bool:
    """Whether a copy that is saved at `path` must be converted to CSV.

    Raises if the name promises a format that the table cannot be written in.
    """
    wanted, original = path.suffix.lower(), _original_suffix(table).lower()
    if wanted == original or (wanted in _PARQUET and original in _PARQUET):
        return False
    if wanted in _WORKBOOKS + _PARQUET:
        endings = original if original == ".csv" else f"{original} or .csv"
        raise InputError(f"Cannot write this table as {path}: its name must end in {endings}.")
    if isinstance(origin := table._origin, TextOrigin):
        return wanted == ".csv" and origin.dialect.separator not in ",;"
    return True


def _foreseen_notes(table: Table, edit: Edit) -> list[str]:
    """Returns the notes on how a copy will differ, as far as they are known before it is made."""
    if isinstance(origin := table._origin, TextOrigin):
        formulas = count_formulas(table.frame[edit.kept], origin.dialect.separator)
        return text.totals_notes(text.stale_totals(origin, edit)) + formula_notes(formulas)
    return [_SHEET_EDITS] if origin and not edit.kept.all() else []


def _in_original_format(data: bytes, table: Table, edit: Edit, notes: list[str]) -> bytes:
    """Returns the bytes of the edited file in the format that it came in, and adds to `notes`."""
    from gbviz.export.giveback import parquet

    if (origin := table._origin) is None:
        return parquet.edited(data, edit)
    if isinstance(origin, TextOrigin):
        return text.edited(data, table.lines, origin, edit, notes)
    from gbviz.export.giveback import workbook

    return workbook.edited(data, table, origin, edit, notes)


def _converted_to_csv(data: bytes, table: Table, edit: Edit, notes: list[str]) -> bytes:
    """Returns the bytes of the edited table as CSV, whatever the file's format."""
    from gbviz.export.giveback import parquet

    if (origin := table._origin) is None:
        return _csv_bytes(parquet.cells_of(data), edit, notes)
    if isinstance(origin, TextOrigin):
        return _csv_bytes(text.cells_of(data, table, origin), edit, notes)
    from gbviz.export.giveback import workbook

    return _csv_bytes(workbook.cells_of(data, table, origin), edit, notes)


def _original_suffix(table: Table) -> str:
    """Returns the file name suffix for a copy in the table's original format."""
    if not isinstance(table._origin, TextOrigin):
        return ".xlsx" if isinstance(table._origin, SheetOrigin) else ".parquet"
    ending = PurePath(table.name).suffix
    if ending and ending.lower() not in _WORKBOOKS + _PARQUET:
        return ending
    return ".csv" if table._origin.dialect.separator in ",;" else ".txt"


def _copy_name(name: str, edit: Edit, ending: str) -> str:
    """Returns the copy's file name, such as "sales-cleaned.csv" or "sales-flagged.csv"."""
    return f"{PurePath(name).stem}-{'flagged' if edit.added.shape[1] else 'cleaned'}{ending}"


def _csv_bytes(cells: pd.DataFrame, edit: Edit, notes: list[str], encoding: str = "utf-8") -> bytes:
    """Returns the kept rows and the added columns as CSV, with a note on any formulas in them."""
    both = [cells.reset_index(drop=True), edit.added_beside(cells.columns)]
    frame = pd.concat(both, axis="columns")[edit.kept]
    notes += formula_notes(count_formulas(frame))
    return to_csv(frame).encode(encoding)
