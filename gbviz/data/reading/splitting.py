"""Splits text into cells, and keeps the line on which each row starts.

Arrow is several times faster than the csv module, but takes only regular files with a row on each
line. The csv module takes the rest.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gbviz.arrays import Ints
from gbviz.data.reading.dialect import Dialect
from gbviz.data.reading.grid import Grid, threads
from gbviz.data.reading.limits import MEGABYTE, SPARE_LINES, Limits
from gbviz.data.reading.options import SPACES
from gbviz.data.reading.wording import some_lines
from gbviz.errors import InputError

Record = tuple[int, list[str]]  # the line on which a row starts, and its cells

PIECE_BYTES = 2 * MEGABYTE
_BATCH_ROWS = 2_000
_MOST_ODD_ROWS = 1_000
_MOST_LINES_A_ROW = 20


def split(text: bytes, dialect: Dialect, width: int, limits: Limits, notes: list[str]) -> Grid:
    """Splits text into a grid of cells.

    `text` is UTF-8 with Unix line ends, and most of its rows have `width` cells.
    """
    limits.check_shape(columns=width)
    starts = _line_starts(text, limits)
    lines = np.flatnonzero(np.diff(starts) > 1) + 1  # those that are not empty
    if not len(lines):
        raise InputError("The file is empty.")
    has_quotes = dialect.quote.encode() in text
    if not has_quotes:
        limits.check_shape(rows=len(lines) - SPARE_LINES)

    separator = dialect.separator
    padded_quotes = has_quotes and f"{separator} {dialect.quote}".encode() in text
    padded_quotes |= has_quotes and f"  {dialect.quote}".encode() in text
    suits_arrow = separator != SPACES and separator.isascii() and not padded_quotes
    if suits_arrow and (grid := _split_in_pieces(text, dialect, width, starts, lines, limits)):
        return grid
    return _grid_of(_records(text, dialect, notes), separator, limits)


def _line_starts(text: bytes, limits: Limits) -> Ints:
    """Returns the offset of each line, and of one more. Raises early if there are too many."""
    codes = np.frombuffer(text, np.uint8)
    blocks, count = [np.array([0])], 0
    for start in range(0, len(codes), MEGABYTE):
        blocks.append(np.flatnonzero(codes[start : start + MEGABYTE] == ord("\n")) + (start + 1))
        count += len(blocks[-1])
        limits.check_shape(rows=count // _MOST_LINES_A_ROW - SPARE_LINES)
    return np.concatenate([*blocks, [len(text) + 1]])


def _split_in_pieces(
    text: bytes, dialect: Dialect, width: int, starts: Ints, lines: Ints, limits: Limits
) -> Grid | None:
    """Splits text with Arrow, a piece on each thread, or returns None if it is too irregular.

    Arrow's own threads would lose the numbers of the odd rows.
    """

    def split_piece(its_lines: Ints) -> Grid | None:
        # A quote that is open at the cut would go unnoticed: the piece ends before its cell does.
        last = text[starts[its_lines[-1] - 1] : starts[its_lines[-1]]]
        if not _quotes_close([last.decode()], dialect):
            return None
        piece = memoryview(text)[starts[its_lines[0] - 1] : starts[its_lines[-1]]]
        return _split_with_arrow(piece, dialect, width, its_lines, limits)

    count = min(len(lines), 1 + len(text) // PIECE_BYTES)
    grids = []
    with threads() as pool:
        for grid in pool.map(split_piece, np.array_split(lines, count)):
            if grid is None:
                return None
            grids.append(grid)
    return _joined(grids, limits)


def _split_with_arrow(
    text: memoryview, dialect: Dialect, width: int, lines: Ints, limits: Limits
) -> Grid | None:
    """Splits one piece of text with Arrow, or returns None if it is too irregular.

    A few rows of another width, such as a title, are split by the csv module.
    """
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        """Keeps a row of another width for later, and tells Arrow to skip it or give up."""
        odd[row.number - 1] = row.text
        return "skip" if len(odd) <= _MOST_ODD_ROWS else "error"

    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(text) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                escape_char=dialect.escape or False,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) + len(odd) != len(lines):
        return None

    widths = np.full(len(table), width, np.int32)
    regular = Grid(table.columns, np.delete(lines, list(odd)), widths, dialect.separator)
    if not odd:
        return regular
    records = ((int(lines[row]), next(dialect.split([line]))) for row, line in odd.items())
    return _joined([regular, _grid_of(records, dialect.separator, limits)], limits)


def _records(text: bytes, dialect: Dialect, notes: list[str]) -> Iterator[Record]:
    """Yields each row's first line and cells, by the csv module. Raises for an unclosed quote."""
    pending: list[str] = []  # the lines of the row that is being split

    def remembered_lines() -> Iterator[str]:
        # The extra line shows up a quote that is still open at the end.
        for line in chain(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n"), ["\n"]):
            pending.append(line)
            yield line

    line, broken = 1, []
    for cells in dialect.split(remembered_lines()):
        if len(pending) > 1:
            if not _quotes_close(pending, dialect):  # it would silently swallow the rows below
                raise InputError(
                    f"A quote opens on line {line} and is not closed at the end of its cell. "
                    "Close it or remove it."
                )
            broken.append(line)
        if cells:
            yield line, cells
        line += len(pending)
        pending.clear()
    if broken:
        notes.append(f"A quoted cell runs over several lines, starting on {some_lines(broken)}.")


def _quotes_close(lines: list[str], dialect: Dialect) -> bool:
    """Whether every quote that opens in these lines closes at the end of its cell."""
    try:
        list(dialect.split(lines, strict=True))
    except csv.Error:
        return False
    return True


def _grid_of(records: Iterable[Record], separator: str, limits: Limits) -> Grid:
    """Builds a grid from rows of cells, a batch at a time, and pads the short rows."""
    records = iter(records)
    batches: list[Grid] = []
    rows = widest = 0
    while batch := list(islice(records, _BATCH_ROWS)):
        widths = np.array([len(cells) for _, cells in batch])
        width = int(widths.max())
        rows, widest = rows + len(batch), max(widest, width)
        _check_size(rows, widest, limits)
        padded = (cells + [""] * (width - len(cells)) for _, cells in batch)
        columns = [pa.chunked_array([cells], pa.string()) for cells in zip(*padded, strict=True)]
        batches.append(Grid(columns, np.array([line for line, _ in batch]), widths, separator))
    if not batches:
        raise InputError("The file is empty.")
    return _joined(batches, limits)


def _check_size(rows: int, width: int, limits: Limits) -> None:
    """Raises if a grid of so many rows and columns would exceed the limits."""
    limits.check_shape(rows - SPARE_LINES, width)
    # One wide row among many narrow ones makes a large grid from a small file.
    limits.check_bytes(rows * width, "With its short rows filled up, the table")


def _joined(grids: list[Grid], limits: Limits) -> Grid:
    """Merges several grids into one, with the rows in the order of their lines."""
    lines = np.concatenate([grid.lines for grid in grids])
    widths = np.concatenate([grid.widths for grid in grids])
    width = max(len(grid.columns) for grid in grids)
    _check_size(len(lines), width, limits)

    # Slices of consecutive rows put the cells in order without copying them.
    order = np.argsort(lines, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(order) != 1) + 1)
    blanks = [pa.chunked_array([pa.repeat("", len(grid.lines))]) for grid in grids]
    columns = []
    for column in range(width):
        parts = [
            grid.columns[column] if column < len(grid.columns) else blank
            for grid, blank in zip(grids, blanks, strict=True)
        ]
        whole = _concatenated(parts)
        columns.append(_concatenated([whole.slice(run[0], len(run)) for run in runs]))
    return Grid(columns, lines[order], widths[order], grids[0].separator)


def _concatenated(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())
