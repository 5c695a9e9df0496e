"""Copies a text file by editing its lines, so that every other byte stays as it was."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading import Table
from gbviz.data.reading.dialect import Dialect
from gbviz.data.reading.formulas import MAYBE_FORMULA, as_text
from gbviz.data.reading.options import SPACES
from gbviz.data.reading.origin import TextOrigin
from gbviz.data.reading.wording import some_lines
from gbviz.export.giveback.edit import Edit, stand_in_names
from gbviz.export.spreadsheet import formula_notes

_BOM = "\ufeff"
_UNICODE = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class _Text(NamedTuple):
    """A decoded file, with what it takes to encode it again as it was."""

    bom: str  # empty if it has no byte order mark
    encoding: str
    lines: list[str]  # with their ends


class _Record(NamedTuple):
    """One row of a text file, which quoted line breaks may stretch over several lines."""

    start: int  # the index of its first line
    cells: list[str]
    line_count: int


def edited(data: bytes, rows: Ints, origin: TextOrigin, edit: Edit, notes: list[str]) -> bytes:
    """Returns a text file with the edit applied. The table's rows start on the lines `rows`."""
    dialect, place = origin.dialect, origin.placement
    bom, encoding, lines = _decoded(data, origin.encoding, "surrogateescape")
    newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    widths, totals = {}, stale_totals(origin, edit)
    for start, cells, span in _records(lines, [*place.headers, *rows, *totals], dialect):
        lines[start : start + span] = ["".join(lines[start : start + span])] + [""] * (span - 1)
        widths[start] = len(cells)
    for line in (*rows[~edit.kept], *totals):
        lines[line - 1] = ""
    lines, formulas = _without_formulas(lines, dialect)
    notes += totals_notes(totals) + formula_notes(formulas)

    def extend(
        line: int, blanks: int, fields: list[str], separator: str = dialect.separator
    ) -> None:
        """Appends some empty fields and then `fields` to a line, before its line end."""
        text = lines[line - 1].rstrip("\r\n")
        ending = lines[line - 1][len(text) :]
        lines[line - 1] = separator.join([text, *[""] * blanks, *fields]) + ending

    if edit.added.shape[1]:
        names = [_field_text(name, origin) for name in edit.added]
        for line in place.headers:
            # A comment may list the names with commas, whatever parts the data.
            is_listed = dialect.separator == SPACES or widths[line - 1] == 1
            is_listed &= lines[line - 1].count(",") == place.width - 1
            extend(line, place.spare, names, ", " if is_listed else dialect.separator)
        added = edit.added[edit.kept].astype(object).itertuples(index=False)
        for line, values in zip(rows[edit.kept].tolist(), added, strict=True):
            blanks = place.width + place.spare - widths[line - 1]
            extend(line, blanks, [_field_text(value, origin) for value in values])
        if not len(place.headers):
            their_names = [
                _field_text(name, origin) for name in stand_in_names(place.width + place.spare)
            ]
            lines.insert(rows[0] - 1, dialect.separator.join(their_names + names) + newline)
    # UTF-8 gets its stray bytes back. Another encoding may lack a sign of the added columns.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    return (bom + "".join(lines)).encode(encoding, errors)


def stale_totals(origin: TextOrigin, edit: Edit) -> Ints:
    """Returns the lines of the totals that are no longer true once rows are left out."""
    return origin.placement.totals[:0] if edit.kept.all() else origin.placement.totals


def totals_notes(lines: Ints) -> list[str]:
    """Returns a note that the totals on these lines are left out, if there are any."""
    if not len(lines):
        return []
    return [f"The totals on {some_lines(lines)} are left out too, as they would no longer be true."]


def cells_of(data: bytes, table: Table, origin: TextOrigin) -> pd.DataFrame:
    """Returns the table's cells as text, as the file spells them."""
    lines = _decoded(data, origin.encoding, "backslashreplace").lines
    rows = [record.cells for record in _records(lines, table.lines.tolist(), origin.dialect)]
    cells = pd.DataFrame(rows).reindex(columns=origin.placement.columns)
    return cells.set_axis(table.frame.columns, axis="columns")


def _decoded(data: bytes, encoding: str, errors: str) -> _Text:
    """Decodes a text file into lines, and finds its byte order mark and exact encoding."""
    marked = [name for name in _UNICODE if data.startswith(_BOM.encode(name))]
    encoding = marked[0] if marked else encoding
    text = data.decode(encoding, errors).removeprefix(_BOM)
    return _Text(_BOM if marked else "", encoding, io.StringIO(text, newline="").readlines())


def _records(lines: list[str], starts: list[int], dialect: Dialect) -> Iterator[_Record]:
    """Yields the row that starts on each of the lines `starts`, which count from 1."""
    end = 0

    def following() -> Iterator[str]:
        nonlocal end
        while end < len(lines):
            end += 1
            yield lines[end - 1]

    for line in starts:
        end = start = line - 1
        yield _Record(start, next(dialect.split(following())), end - start)


def _without_formulas(rows: list[str], dialect: Dialect) -> tuple[list[str], int]:
    """Puts an apostrophe before each cell that a spreadsheet would run as a formula.

    Returns the rows, and the number of such cells.
    """
    quote, escaped = dialect.quote, r"\\.|" if dialect.escape else ""
    edge = r" \t" if dialect.separator == SPACES else re.escape(dialect.separator)
    quoted = rf"({quote})(?:{escaped}{quote}{quote}|[^{quote}])*{quote}?"
    field = re.compile(rf" *(?:{quoted})?(?:{escaped}[^{edge}\r\n])*", re.DOTALL)
    may_have_formula = re.compile(MAYBE_FORMULA).search
    # A spreadsheet knows only double quotes without escapes, so no others shield a separator.
    shielded = dialect.separator if dialect == Dialect(dialect.separator) else ""

    count = 0

    def marked(found: re.Match[str]) -> str:
        """Returns one field with any formula in it made text, and counts it."""
        nonlocal count
        opening = found.end(1) - found.start() if found[1] else 0
        head, cell = found[0][:opening], found[0][opening:]
        text = as_text(cell, shielded, "''" if quote == "'" else "'")
        count += text != cell
        return head + text

    rows = [field.sub(marked, row) if may_have_formula(row) else row for row in rows]
    return rows, count


def _field_text(value: object, origin: TextOrigin) -> str:
    """Returns a value as a field of this file, with the file's decimal mark and quoting."""
    separator, quote = origin.dialect.separator, origin.dialect.quote
    if value is pd.NA or value != value or value in (None, ""):
        return "NA" if separator == SPACES else ""  # spaces cannot show an empty field
    if isinstance(value, float):
        # Semicolons part the cells where commas are in the numbers.
        usual = "," if origin.dialect.separator == ";" else "."
        text = str(value).replace(".", origin.placement.decimal or usual)
    else:
        text = as_text(value, separator) if isinstance(value, str) else str(value)
    if separator in text or quote in text or "\n" in text:
        return quote + text.replace(quote, 2 * quote) + quote
    return text
