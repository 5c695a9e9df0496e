"""CSV for downloads, which people open in a spreadsheet."""

import re

import pandas as pd

# A spreadsheet set to another separator also starts a cell after a semicolon, tab or line break.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]{0,99}[=+\-@＝＋－＠]|\s{99})""")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|-")
_LONGEST_NUMBER = 64


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that could run as a formula gets an apostrophe first."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for position in safe.columns:
        if safe[position].dtype.kind not in "biufM":
            safe[position] = safe[position].astype(object).map(_defused, na_action="ignore")
    names = [_defused(name) for name in frame.columns]
    return safe.to_csv(index=False, header=names, lineterminator="\n")


def _defused(cell: object) -> str:
    # The writer quotes a cell for \n, but would let a bare \r start a new row.
    text = str(cell).replace("\r\n", "\n").replace("\r", "\n")
    if len(text) <= _LONGEST_NUMBER and _NUMBER.fullmatch(text):
        return text
    return _FORMULA_START.sub(r"\1'", text)
