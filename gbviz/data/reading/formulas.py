"""The cells of a CSV file that a spreadsheet would run, and the apostrophe that makes them text."""

import re

FORMULA_SIGNS = "-=+@＝＋－＠"
# After any sign but =, only a call of a function or of another program does harm.
_CALL = r'[A-Za-z][0-9]*(?:\(|\s+\(\s*")|\|.{0,999}?!'
_FORMULA = rf'[\s"]*(?:[=＝]\W*\w|[{FORMULA_SIGNS}].{{0,8192}}?(?:{_CALL}))'
# A spreadsheet that is set to another separator starts a cell within this one.
_START = r"(^|[,;\t\r\n])"
_UNMARKED = re.compile(rf"{_START}(?={_FORMULA})", re.DOTALL)
_MARKED = re.compile(rf"{_START}'(?={_FORMULA})", re.DOTALL)


def as_text(cell: str, separator: str = ",", mark: str = "'") -> str:
    """The cell with `mark` before each formula. `separator` is one that quotes will shield."""
    return _UNMARKED.sub(
        lambda found: found[1] if found[1] and found[1] == separator else found[1] + mark, cell
    )


def as_written(cell: str) -> str:
    """The cell without the apostrophes that `as_text` put in."""
    return _MARKED.sub(r"\1", cell).strip() if "'" in cell else cell
