"""The columns by which a person finds a row in their own file."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.origin import TextOrigin
from gbviz.data.selection import ROW_ID

MOST_IDS = 2
SHEET_ROW = "Spreadsheet row"


def row_names(
    content: bytes, table: Table, lines: Ints, left_out: Mapping[str, str]
) -> pd.DataFrame:
    """Returns the columns by which a person finds the rows on these lines in their file.

    Those are the line, the row in a spreadsheet if that differs, and the ids.
    `left_out` says why columns are no features. One that the user excluded is never shown.
    """
    places = pd.DataFrame({"Line": table.lines, SHEET_ROW: _spreadsheet_rows(content, table)})
    if (places["Line"] == places[SHEET_ROW]).all():
        places = places.drop(columns=SHEET_ROW)
    ids = [name for name, reason in left_out.items() if reason == ROW_ID and name in table.frame]
    # The suffix keeps their names apart from those of our own columns.
    cells = table.frame[ids[:MOST_IDS]].rename(columns=_as_id).reset_index(drop=True)
    names = pd.concat([places, cells], axis="columns")
    return names.iloc[table.lines.searchsorted(lines)].reset_index(drop=True)


def _as_id(name: str) -> str:
    """Returns a column's name with "(id)" added, unless it already says so."""
    return name if "id" in name.casefold() else f"{name} (id)"


def _spreadsheet_rows(content: bytes, table: Table) -> Ints:
    """Returns the row number that a spreadsheet would show for each row of the table.

    It differs from the line where cells of a text file hold line breaks.
    """
    if not isinstance(origin := table._origin, TextOrigin):
        return table.lines
    lines = io.StringIO(content.decode(origin.encoding, "replace"), newline="")
    read = 0

    def counted(line: str) -> str:
        nonlocal read
        read += 1
        return line

    last_lines = [read for _ in origin.dialect.split(map(counted, lines))]
    return np.searchsorted(last_lines, table.lines) + 1
