"""The user's overrides. None means "work it out"."""

import re
from dataclasses import dataclass

from gbviz.data.arguments import is_whole
from gbviz.errors import InputError

SPACES = " "  # as a separator: any run of spaces and tabs
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", SPACES: "space"}
MARK_NAMES = {".": "point", ",": "comma"}

# One wording serves the app, the command line and Python.
SET_SHEET = "Set Sheet (--sheet, sheet=)"
SET_HEADER_ROW = "Set Header row (--header-row, header_row=)"
SET_SEPARATOR = "Set Separator (--separator, separator=)"
SET_DECIMAL = "Set Decimal mark (--decimal, decimal=)"
SET_ENCODING = "Set Encoding (--encoding, encoding=)"
SET_DAY_FIRST = "Set Day first (--day-first or --month-first, day_first=)"


def without_flags(message: str) -> str:
    """Returns a message without its mentions of flags and arguments, for the app."""
    return re.sub(r" \(--[a-z].*?, [a-z_]+=\)", "", message)


@dataclass(frozen=True)
class Options:
    """The arguments of `read_table` that override what it would work out, checked."""

    sheet: str | int | None
    header_row: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    day_first: bool | None
    missing: object  # checked once the columns are known

    def __post_init__(self) -> None:
        row, separator = self.header_row, self.separator
        if row is not None and not is_whole(row, 0):
            raise InputError(f"{SET_HEADER_ROW} to a line number, or to 0 for no header.")
        if separator is not None and (
            not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'
        ):
            raise InputError(
                f"{SET_SEPARATOR} to one character, "
                f"or to one of: {', '.join(SEPARATOR_NAMES.values())}."
            )
        if self.decimal not in (None, *MARK_NAMES):
            raise InputError(f'{SET_DECIMAL} to "." or ",".')
        if not isinstance(self.encoding, str | None):
            raise InputError(f"{SET_ENCODING} to a name, such as cp1250.")
        if self.day_first not in (None, True, False):
            raise InputError(f"{SET_DAY_FIRST} to True or False.")


def character(given: str | None, names: dict[str, str]) -> str | None:
    """Returns the character that a name such as "tab" stands for, or else what was given."""
    by_name = {name: char for char, name in names.items()} | {r"\t": "\t"}
    return by_name.get(given.lower(), given) if isinstance(given, str) else given
