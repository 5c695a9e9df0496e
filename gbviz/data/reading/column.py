"""One column on its way from text to values."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.reading.wording import quoted, some_lines, some_texts

STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.Array  # stripped text
    lines: Ints
    stored: Floats | None = None  # a sheet's true numbers, NaN for its other cells

    def mention(self, where: Mask) -> str:
        """Names the first of these cells, so that the user can find it."""
        row = int(where.argmax())
        return f"{quoted(self.cells[row].as_py())} on line {self.lines[row]}"

    def stray_note(self, strays: Mask, expected: str) -> str:
        texts = self.cells.filter(strays).unique().to_pylist()
        return (
            f"Column {quoted(self.name)} holds {expected}, so took {some_texts(texts, 3)} "
            f"on {some_lines(self.lines[strays])} as missing."
        )


@dataclass(frozen=True)
class Reading:
    values: Any  # an array that pandas takes as a column; None to keep the text
    notes: list[str] = field(default_factory=list)
    # What the cells prove about the file's conventions, for columns that leave them open.
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Conventions:
    decimal: str | None
    day_first: bool | None


class AmbiguityError(Exception):
    """The column has two readings. Its neighbours may tell which is meant."""

    def __init__(
        self, message: str, about: Literal["decimal", "day_first"], usual: str | bool | None
    ) -> None:
        super().__init__(message)
        self.about = about
        self.usual = usual  # what to assume if they do not; None to refuse


def are_few(strays: Mask, good: Mask) -> bool:
    """Whether the cells that don't fit are slips, rather than a sign that the column is text."""
    slips, fits = int(np.count_nonzero(strays)), int(np.count_nonzero(good))
    return (slips == 0 < fits) or (fits >= 3 and slips <= max(1, STRAY_SHARE * (fits + slips)))
