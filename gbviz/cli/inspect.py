"""gbviz inspect: how a file is read."""

import json
from typing import TYPE_CHECKING, Any

import click

from gbviz.cli import options
from gbviz.cli.progress import echo_notes
from gbviz.cli.streams import echo_result

if TYPE_CHECKING:
    from gbviz.data.reading import Table
    from gbviz.data.selection import Selection

_TYPES = {"i": "integer", "f": "number", "b": "boolean", "M": "date", "O": "text"}


@options.table_command
@click.argument("file")
@options.formats(
    "table", "csv", "json", help="csv prints the cleaned table; the others describe it."
)
def inspect(file: str, form: str, **given: Any) -> None:
    """Show how FILE is read, and which of its values look like codes for "missing".

    With --target, also show which columns would be the features.
    """
    from gbviz.data.codes import code_sentences, column_codes, find_codes
    from gbviz.export.spreadsheet import count_formulas, formula_notes, to_csv

    reading, columns = options.take(given, options.READING), options.take(given, options.COLUMNS)
    table, _ = options.read_file(file, reading)
    selection = options.select_columns(table, columns) if columns else None
    if codes := find_codes(selection.dataset) if selection else column_codes(table.frame):
        echo_notes(*code_sentences(codes), options.missing_advice(codes, table))
    if form == "csv":
        frame = table.frame
        if selection:
            frame = frame.drop(columns=list(selection.left_out)).iloc[selection.rows]
        echo_notes(*formula_notes(count_formulas(frame)))
        echo_result(to_csv(frame), form)
    elif form == "json":
        echo_result(json.dumps(_summary(table, selection), indent=2) + "\n", form)
    else:
        echo_result(_summary_text(_summary(table, selection)) + "\n", form)


def _summary(table: "Table", selection: "Selection | None") -> dict[str, Any]:
    """Returns what `gbviz inspect` reports: a table's size, columns, their roles, and notes."""
    columns = [
        {
            "name": name,
            "type": _TYPES[cells.dtype.kind],
            "missing": int(cells.isna().sum()),
            "distinct": cells.nunique(),
            "example": next((str(cell) for cell in cells.dropna().head(1)), ""),
        }
        for name, cells in table.frame.items()
    ]
    if selection:
        roles = {name: f"left out: {reason}" for name, reason in selection.left_out.items()}
        roles[selection.dataset.target_name] = "target"
        for column in columns:
            column["role"] = roles.get(str(column["name"]), "feature")
    return {
        "name": table.name,
        "sheets": table.sheets,
        "rows": len(table.frame),
        "columns": columns,
        "notes": table.notes + (selection.notes if selection else ()),
    }


def _summary_text(summary: dict[str, Any]) -> str:
    """Lays out a table's summary as aligned text, with a line for each column."""
    from gbviz.data.phrases import counted
    from gbviz.data.reading.wording import printable

    columns = summary["columns"]
    rows = [list(columns[0]), *([printable(str(cell)) for cell in c.values()] for c in columns)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    size = f"{counted(summary['rows'], 'row')}, {counted(len(columns), 'column')}"
    return "\n".join([f"{summary['name']}: {size}", "", *lines])
