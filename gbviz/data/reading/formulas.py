"""The cells of a CSV file that a spreadsheet would run, and the apostrophe that makes them text."""

import re

MAYBE_FORMULA = r"[=＝(!]"  # quick to look for, and every formula below holds one of these
# After any sign but =, only a call of a function or of another program does harm.
_CALL = r'[A-Za-z][0-9]*(?:\(|\s+\(\s*")|\|.{0,999}?!'
_FORMULA = rf"(?:[=＝]\W*\w|[-=+@＝＋－＠].{{0,8192}}?(?:{_CALL}))"  # Excel runs none longer
# A spreadsheet that is set to another separator starts a cell within this one.
_START = r"(^|[,;\t\r\n])"
_UNMARKED = re.compile(rf'{_START}(?=[\s"]*{_FORMULA})', re.DOTALL)
_MARKED = re.compile(rf"""{_START}'(?=[\s"']*{_FORMULA})""", re.DOTALL)


def as_text(cell: str, separator: str = ",", mark: str = "'") -> str:
    """Returns a cell with `mark` before each formula, so that a spreadsheet shows it as text.

    `separator` is one that quotes will shield.
    """

    def marked(start: re.Match[str]) -> str:
        return start[0] if separator and start[0] == separator else start[0] + mark

    return _UNMARKED.sub(marked, cell) if re.search(MAYBE_FORMULA, cell) else cell


def as_written(cell: str) -> str:
    """Returns a cell without the apostrophes that `as_text` put in."""
    return _MARKED.sub(r"\1", cell).strip() if "'" in cell else cell
