"""CSV for downloads, which people open in a spreadsheet."""

import pandas as pd

from gbviz.data.phrases import counted
from gbviz.data.reading.formulas import MAYBE_FORMULA, as_text


def to_csv(frame: pd.DataFrame) -> str:
    """Returns a frame as CSV, with an apostrophe before any text that could run as a formula."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for position in safe.columns:
        if safe[position].dtype.kind not in "biufM":
            safe[position] = safe[position].astype(object).map(_safe_text, na_action="ignore")
    names = [_safe_text(name) for name in frame.columns]
    return safe.to_csv(index=False, header=names, lineterminator="\n")


def count_formulas(frame: pd.DataFrame, separator: str = ",") -> int:
    """Counts the names and cells of a frame that a spreadsheet would run as formulas."""
    columns = (cells for _, cells in frame.items() if cells.dtype.kind == "O")
    count = 0
    for cells in (frame.columns.to_series(), *columns):
        texts = cells.astype("str")
        tally = texts[texts.str.contains(MAYBE_FORMULA)].value_counts()
        count += sum(n for text, n in tally.items() if as_text(str(text), separator) != text)
    return count


def formula_notes(count: int) -> list[str]:
    """Returns a note that so many formulas were made text, unless there were none."""
    if not count:
        return []
    return [
        f"An apostrophe makes text of {counted(count, 'cell')} that a spreadsheet would run as a "
        "formula. gbviz reads such cells back without it."
    ]


def _safe_text(value: object) -> str:
    """Returns a cell as text that neither runs as a formula nor starts a new row."""
    # The writer quotes a cell for \n, but would let a bare \r start a new row.
    return as_text(str(value).replace("\r\n", "\n").replace("\r", "\n"))
