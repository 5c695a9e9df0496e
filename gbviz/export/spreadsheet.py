"""CSV for downloads, which people open in a spreadsheet."""

import re

import pandas as pd

FORMULA_SIGNS = "-=+@＝＋－＠"
_FORMULA = re.compile(rf'[\s"]*[{FORMULA_SIGNS}]\W*\w')
# An amount or a phone number has one sign, and no operator or function after it.
_AMOUNT = re.compile(
    r"""\s*[-+]\s?(?:inf(?:inity)?|nan|
        (?:[A-Z]{3}\s|[A-Z]{0,2}[$¢-¥₠-⃀]\s?)?[(.,]?\d(?:[-\d\s.,'’()/:]*\d)?(?:e[-+]?\d+)?
        (?:\s\(\w+\)|[^-+*/^&=<>|!(]*(?:/[^\W\d]+)?)
    )[\s"']*""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_AMOUNT = 64
# A spreadsheet set to another separator starts a cell within this one. There a dash is mostly
# a list's, and does harm only if it leads to a call or to another program.
_INNER_FORMULA = re.compile(r'[,;\t\r\n](?=[ "]*(?:[=＝]|[-+@＋－＠].{0,999}?(?:\w\(|\|)))')


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that could run as a formula gets an apostrophe first."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for position in safe.columns:
        if safe[position].dtype.kind not in "biufM":
            safe[position] = safe[position].astype(object).map(_cell, na_action="ignore")
    names = [_cell(name) for name in frame.columns]
    return safe.to_csv(index=False, header=names, lineterminator="\n")


def defused(text: str, separator: str = ",", mark: str = "'") -> str:
    """The cell with `mark` before each formula. `separator` is one that quotes will shield."""
    if len(text) <= _LONGEST_AMOUNT and _AMOUNT.fullmatch(text):
        return text
    text = _INNER_FORMULA.sub(lambda found: found[0] + mark * (found[0] != separator), text)
    return mark + text if _FORMULA.match(text) else text


def _cell(value: object) -> str:
    # The writer quotes a cell for \n, but would let a bare \r start a new row.
    return defused(str(value).replace("\r\n", "\n").replace("\r", "\n"))
