"""Gives back a text file by editing its lines, so that every other byte stays as it was."""

import io
import re
from collections.abc import Callable, Iterator

import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.dialect import Dialect
from gbviz.data.reading.options import SPACES
from gbviz.data.reading.origin import TextOrigin
from gbviz.export.giveback.edit import Edit, stand_in_names
from gbviz.export.spreadsheet import FORMULA_SIGNS, defused

_BOM = "\ufeff"
_UNICODE = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def edited(data: bytes, rows: Ints, origin: TextOrigin, edit: Edit) -> bytes:
    """`rows` are the lines on which the table's rows start."""
    dialect, place = origin.dialect, origin.placement
    bom, encoding, lines = _decoded(data, origin.encoding)
    newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    widths = {}
    for start, cells, span in _records(lines, [*place.headers, *rows], dialect):
        lines[start : start + span] = ["".join(lines[start : start + span])] + [""] * (span - 1)
        widths[start] = len(cells)
    lines = list(map(_defuser(dialect), lines))

    def extend(line: int, blanks: int, fields: list[str], glue: str = dialect.separator) -> None:
        text = lines[line - 1].rstrip("\r\n")
        ending = lines[line - 1][len(text) :]
        lines[line - 1] = glue.join([text, *[""] * blanks, *fields]) + ending

    for line in rows[~edit.kept]:
        lines[line - 1] = ""
    if edit.added.shape[1]:
        names = [_field(name, origin) for name in edit.added]
        for line in place.headers:
            # A comment may list the names with commas, whatever parts the data.
            is_listed = dialect.separator == SPACES or widths[line - 1] == 1
            is_listed &= lines[line - 1].count(",") == place.width - 1
            extend(line, place.spare, names, ", " if is_listed else dialect.separator)
        added = edit.added[edit.kept].astype(object).itertuples(index=False)
        for line, values in zip(rows[edit.kept].tolist(), added, strict=True):
            blanks = place.width + place.spare - widths[line - 1]
            extend(line, blanks, [_field(value, origin) for value in values])
        if not len(place.headers):
            theirs = [_field(name, origin) for name in stand_in_names(place.width + place.spare)]
            lines.insert(rows[0] - 1, dialect.separator.join(theirs + names) + newline)
    return (bom + "".join(lines)).encode(encoding, errors="replace")


def cells_of(data: bytes, table: Table, origin: TextOrigin) -> pd.DataFrame:
    *_, lines = _decoded(data, origin.encoding)
    rows = [cells for _, cells, _ in _records(lines, table.lines.tolist(), origin.dialect)]
    cells = pd.DataFrame(rows).reindex(columns=origin.placement.columns)
    return cells.set_axis(table.frame.columns, axis="columns")


def _decoded(data: bytes, encoding: str) -> tuple[str, str, list[str]]:
    """The byte order mark if there is one, the exact encoding, and the lines with their ends."""
    marked = [name for name in _UNICODE if data.startswith(_BOM.encode(name))]
    encoding = marked[0] if marked else encoding
    text = data.decode(encoding).removeprefix(_BOM)
    return _BOM * bool(marked), encoding, io.StringIO(text, newline="").readlines()


def _records(
    lines: list[str], starts: list[int], dialect: Dialect
) -> Iterator[tuple[int, list[str], int]]:
    """For the row on each of these lines: its index, its cells, and how many lines it takes."""
    end = 0

    def following() -> Iterator[str]:
        nonlocal end
        while end < len(lines):
            end += 1
            yield lines[end - 1]

    for line in starts:
        end = start = line - 1
        yield start, next(dialect.split(following())), end - start


def _defuser(dialect: Dialect) -> Callable[[str], str]:
    """Makes the function that defuses the cells of a row where they stand."""
    quote, escaped = dialect.quote, r"\\.|" if dialect.escape else ""
    edge = r" \t" if dialect.separator == SPACES else re.escape(dialect.separator)
    quoted = rf"({quote})(?:{escaped}{quote}{quote}|[^{quote}])*{quote}?"
    field = re.compile(rf" *(?:{quoted})?(?:{escaped}[^{edge}\r\n])*", re.DOTALL)
    # Most rows have no sign but that of a plain number, and need no closer look.
    sign, number = f"[{FORMULA_SIGNS}]", rf"[0-9]+(?:[.,][0-9]+)?(?:[{edge}]|\s*$)"
    has_sign = re.compile(rf"{quote}\s*{sign}|(?<!\w){sign}(?!{number})|=").search
    # A spreadsheet knows only double quotes without escapes, so no others shield a separator.
    shielded = dialect.separator if dialect == Dialect(dialect.separator) else ""

    def defuse(found: re.Match[str]) -> str:
        opening = found.end(1) - found.start() if found[1] else 0
        head, cell = found[0][:opening], found[0][opening:]
        return head + defused(cell, shielded, "''" if quote == "'" else "'")

    return lambda row: field.sub(defuse, row) if has_sign(row) else row


def _field(value: object, origin: TextOrigin) -> str:
    separator, quote = origin.dialect.separator, origin.dialect.quote
    if value is pd.NA or value != value or value in (None, ""):
        return "NA" if separator == SPACES else ""  # spaces cannot show an empty field
    if isinstance(value, float):
        # Semicolons part the cells where commas are in the numbers.
        usual = "," if origin.dialect.separator == ";" else "."
        text = str(value).replace(".", origin.placement.decimal or usual)
    else:
        text = defused(value, separator) if isinstance(value, str) else str(value)
    if separator in text or quote in text or "\n" in text:
        return quote + text.replace(quote, 2 * quote) + quote
    return text
