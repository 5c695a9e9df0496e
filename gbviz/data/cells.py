"""A table's names and cells as its file has them, before reading tidied them.

A model that was trained elsewhere knows these, and not gbviz's versions.
"""

import csv
import io
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import pandas as pd

from gbviz.data.reading import Table
from gbviz.data.reading.options import SPACES
from gbviz.data.reading.origin import SheetOrigin, TextOrigin


class FileCells:
    """A table's names and cells as they are written in `data`, the file it was read from."""

    def __init__(self, data: bytes, table: Table) -> None:
        self._data, self.table = data, table

    def spellings(self) -> list[pd.DataFrame]:
        """Returns the table three ways: as written, without outer spaces, and as gbviz reads it."""
        frame, origin = self.table.frame.set_axis(self.table.lines), self.table._origin
        if origin is None:  # Parquet's cells are not tidied
            return [frame]
        rows = [self._row(line) for line in self.table.lines.tolist()]
        written = pd.DataFrame(rows, frame.index, frame.columns, dtype="str")
        trimmed = written.apply(lambda cells: cells.str.strip())
        return [written.mask(written == ""), trimmed.mask(trimmed == ""), frame]

    def namings(self) -> list[list[str]]:
        """Returns each list of names that another program may give the columns, and last ours."""
        tidied, origin = list(map(str, self.table.frame)), self.table._origin
        if origin is None:
            return [tidied]
        places = origin.placement.columns
        if not len(origin.placement.headers):
            return [list(map(str, places)), tidied]
        line = int(origin.placement.headers[0])
        header = self._row(line)
        levels, pairs = [header], []
        if line > 1:
            levels.append(above := self._row(line - 1))
            pairs.append((above, header))
        if line + 1 < self.table.lines[0]:
            levels.append(below := self._row(line + 1))
            pairs.append((header, below))
        namings = [_as_pandas_names(names, places) for names in levels]
        for upper, lower in pairs:
            # A name that spans several columns is written over the first of them only.
            spanning = list(pd.Series(upper).replace("", None).ffill().fillna(""))
            for groups in (upper, spanning):
                both = list(zip(groups, lower, places, strict=True))
                namings.append([f"{group} {name}".strip() for group, name, _ in both])
                namings.append([_as_pandas_levels(*each) for each in both])
        return [*namings, tidied]

    @cached_property
    def _row(self) -> Callable[[int], list[str]]:
        """A function that returns the table's cells in the row that starts on a given line."""
        origin = self.table._origin
        assert origin is not None
        if isinstance(origin, SheetOrigin):
            row_on = _sheet_rows(self._data, origin)
        else:
            row_on = _text_rows(self._data, origin)

        def row(line: int) -> list[str]:
            cells = row_on(line)
            return [cells[at] if at < len(cells) else "" for at in origin.placement.columns]

        return row


def _sheet_rows(data: bytes, origin: SheetOrigin) -> Callable[[int], Sequence[str]]:
    """Returns a function that gives the cells of a sheet's row, by its number."""
    from gbviz.data.reading.workbook import read_workbook  # its library loads only when needed

    grid = read_workbook(data, origin.sheet, origin.limits, []).grid
    rows = zip(*(column.to_pylist() for column in grid.columns), strict=True)
    by_line = dict(zip(grid.lines.tolist(), rows, strict=True))
    return lambda line: by_line.get(line, ())


def _text_rows(data: bytes, origin: TextOrigin) -> Callable[[int], Sequence[str]]:
    """Returns a function that gives the untrimmed cells of the row that starts on a line."""
    text = data.decode(origin.encoding, errors="replace").removeprefix("\ufeff")
    lines, dialect = io.StringIO(text, newline="").readlines(), origin.dialect
    keeping_spaces = partial(
        csv.reader, delimiter=dialect.separator, quotechar=dialect.quote, escapechar=dialect.escape
    )

    def row_on(line: int) -> list[str]:
        onward = range(line - 1, len(lines))
        cells = next(dialect.split(lines[at] for at in onward), [])
        if dialect.separator == SPACES:
            return cells
        # The dialect skips the spaces that open a cell. pandas keeps them.
        padded = next(keeping_spaces(lines[at] for at in onward), [])
        return padded if len(padded) == len(cells) else cells

    return row_on


def _as_pandas_names(names: list[str], places: list[int]) -> list[str]:
    """Returns the names that pandas gives: "Unnamed: 3" for a blank, "a.1" for a second "a"."""
    seen, unique = Counter[str](), []
    for name, place in zip(names, places, strict=True):
        unique.append(
            f"{name}.{seen[name]}" if name and seen[name] else name or f"Unnamed: {place}"
        )
        seen[name] += 1
    return unique


def _as_pandas_levels(group: str, name: str, place: int) -> str:
    """Returns the name that pandas gives a column under a header of two rows, joined."""
    levels = enumerate((group, name))
    return " ".join(text or f"Unnamed: {place}_level_{level}" for level, text in levels)
