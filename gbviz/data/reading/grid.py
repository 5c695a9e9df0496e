"""The cells of a text file or a sheet, before any of them has a meaning."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gbviz.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Row:
    """One row of a grid, as text, with its place in the grid and in the file."""

    position: int  # in the grid
    line: int
    cells: list[str]  # stripped
    width: int

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Grid:
    """All cells of a text file or a sheet, as columns of text."""

    columns: list[pa.ChunkedArray]  # text; short rows are padded with ""
    lines: Ints
    widths: Ints  # how many fields each row had before padding
    separator: str | None = None
    stored: Sequence[Floats] | None = None  # a sheet's true numbers by column, NaN elsewhere

    def cells(self, column: int, positions: Ints) -> pa.Array:
        """Returns the stripped text of one column at the given ascending positions."""
        if not len(positions):
            return pa.array([], pa.string())
        span = self.columns[column][positions[0] : positions[-1] + 1]
        if len(span) > len(positions):
            span = span.take(positions - positions[0])
        cells = span.combine_chunks()
        # As signed bytes, everything that can be padding is at most a space.
        may_be_padded = raw_bytes(cells).view(np.int8).min(initial=127) <= ord(" ")
        return pc.utf8_trim(cells, _PADDING) if may_be_padded else cells

    def rows(self, positions: Ints) -> list[Row]:
        """Returns the rows at the given ascending positions."""
        columns = [self.cells(column, positions).to_pylist() for column in range(len(self.columns))]
        return [
            Row(int(position), int(self.lines[position]), cells, int(self.widths[position]))
            for position, *cells in zip(positions, *columns, strict=True)
        ]

    def matching(self, positions: Ints, cells: Sequence[str], start: int = 0) -> Ints:
        """Returns the positions whose rows hold exactly these cells, from column `start` on."""
        for column, cell in enumerate(cells, start):
            positions = positions[mask(pc.equal(self.cells(column, positions), cell))]
        return positions

    def filled_positions(self) -> Ints:
        """Returns the positions of the rows that are not blank."""
        filled = np.ones(len(self.lines), dtype=bool)
        filled[self.matching(np.arange(len(filled)), [""] * len(self.columns))] = False
        return np.flatnonzero(filled)


# Spaces, and the invisible characters that exports and pasting leave around a cell.
_PADDING = " \t\r\n\x0b\x0c\x00\x1a\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def raw_bytes(cells: pa.Array) -> NDArray[np.uint8]:
    """Returns the bytes behind the cells, and maybe their neighbours', for a quick first check."""
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)


def threads() -> ThreadPoolExecutor:
    """Returns a pool for work in Arrow, with few threads since each holds copies of its cells."""
    return ThreadPoolExecutor(min(pa.cpu_count(), 4))


def mask(flags: pa.Array) -> Mask:
    """Returns Arrow booleans as a NumPy mask, with null as False."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Returns which cells match the whole of a regular expression."""
    return mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def even_sample(cells: pa.Array, most: int = 200) -> pa.Array:
    """Returns evenly spaced non-null cells of a column, to rule out a type cheaply."""
    present = cells.drop_null()
    return present.take(np.arange(0, len(present), max(1, len(present) // most)))
