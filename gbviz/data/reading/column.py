"""One column on its way from text to values."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.reading.grid import mask, matches
from gbviz.data.reading.wording import quoted, some_cells

STRAY_SHARE = 0.05
_MOST_STAND_INS = 5
_MOST_LEVELS = 12  # as many as school years or months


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

    def mention_all(self, where: Mask) -> str:
        return some_cells(self.cells.filter(where).to_pylist(), self.lines[where])

    def stray_note(self, strays: Mask, expected: str) -> str:
        return (
            f"Column {quoted(self.name)} holds {expected}, so took {self.mention_all(strays)} "
            "as missing."
        )

    def stand_ins(self, strays: Mask, good: Mask) -> Mask:
        """The strays that are a repeated word, such as POA, in the place of a measurement.

        Beside a few levels, as "studio" is beside 1, 2 and 3, a word is a category. With a digit,
        as in "<0.1" or "5+", it tells a size, and to drop it would bias the rest.
        """
        none = np.zeros_like(strays)
        if not strays.any():
            return none
        values = self.cells.filter(good)
        levels = len(values.unique())
        are_varied = levels > _MOST_LEVELS or levels > max(4, 0.7 * len(values))
        are_amounts = levels > 4 and matches(values, r".*[0-9][.,][0-9].*|.*[$€£¥%].*").any()
        words = pc.utf8_lower(self.cells)
        tally = pc.value_counts(words.filter(strays & matches(words, "[^0-9]+")))
        repeated = tally.field("values").filter(pc.greater(tally.field("counts"), 1))
        if not (are_varied or are_amounts) or len(repeated) > min(_MOST_STAND_INS, levels / 3):
            return none
        return mask(pc.is_in(words, repeated))


@dataclass(frozen=True)
class Reading:
    values: Any  # an array that pandas takes as a column; None to keep the text
    notes: list[str] = field(default_factory=list)
    # What the cells prove about the file's conventions, for columns that leave them open.
    decimal: str | None = None
    day_first: bool | None = None
    used_day_first: bool | None = None  # proven, given or assumed, where the order mattered
    words: "pd.Series[str] | None" = None  # by line, the cells lost that need not mean "missing"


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
