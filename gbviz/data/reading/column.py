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

STRAY_SHARE = 0.05  # of a column's cells may be slips. With more that do not fit, it is text.
_FEWEST_FITTING = 3  # fewer values do not show what type a column has
_MOST_STAND_INS = 5  # more words than these are categories
_LEVELS_A_STAND_IN = 3  # and so are words that are not far fewer than the distinct values
_MOST_LEVELS = 12  # as many as school years or months
_FEW_LEVELS = 4  # so few values may be a rating, however they are written
_VARIED_SHARE = 0.7  # of a short column's values are distinct, if they are measurements


@dataclass(frozen=True)
class Column:
    """One column's cells as text, with its name and each cell's line in the file."""

    name: str
    cells: pa.Array  # stripped text
    lines: Ints
    stored: Floats | None = None  # a sheet's true numbers, NaN for its other cells

    def mention(self, where: Mask) -> str:
        """Names the first of these cells, so that the user can find it."""
        row = int(where.argmax())
        return f"{quoted(self.cells[row].as_py())} on line {self.lines[row]}"

    def mention_all(self, where: Mask) -> str:
        """Names the commonest of these cells and their lines, for a note."""
        return some_cells(self.cells.filter(where).to_pylist(), self.lines[where])

    def stray_note(self, strays: Mask, expected: str) -> str:
        """Returns the note that cells which do not fit the column's type became missing."""
        return (
            f"Column {quoted(self.name)} holds {expected}, so took {self.mention_all(strays)} "
            "as missing."
        )

    def stand_ins(self, strays: Mask, good: Mask) -> Mask:
        """Marks the unfitting cells that are a repeated word for "no value", such as POA.

        Beside a few levels, as "studio" is beside 1, 2 and 3, a word is a category. With a digit,
        as in "<0.1" or "5+", it tells a size, and to drop it would bias the rest.
        """
        none = np.zeros_like(strays)
        if not strays.any():
            return none
        values = self.cells.filter(good)
        levels = len(values.unique())
        are_varied = levels > _MOST_LEVELS or levels > max(_FEW_LEVELS, _VARIED_SHARE * len(values))
        are_amounts = (
            levels > _FEW_LEVELS and matches(values, r".*[0-9][.,][0-9].*|.*[$€£¥%].*").any()
        )
        words = pc.utf8_lower(self.cells)
        tally = pc.value_counts(words.filter(strays & matches(words, "[^0-9]+")))
        repeated = tally.field("values").filter(pc.greater(tally.field("counts"), 1))
        most_words = min(_MOST_STAND_INS, levels / _LEVELS_A_STAND_IN)
        if not (are_varied or are_amounts) or len(repeated) > most_words:
            return none
        return mask(pc.is_in(words, repeated))


@dataclass(frozen=True)
class Reading:
    """A column's typed values, with notes and what its cells showed of the file's conventions."""

    values: Any  # an array that pandas takes as a column; None to keep the text
    notes: list[str] = field(default_factory=list)
    # What the cells prove about the file's conventions, for columns that leave them open.
    decimal: str | None = None
    day_first: bool | None = None
    used_day_first: bool | None = None  # proven, given or assumed, where the order mattered
    words: "pd.Series[str] | None" = None  # by line, the cells lost that need not mean "missing"


@dataclass(frozen=True)
class Conventions:
    """The decimal mark and the order of day and month. None leaves one to the cells."""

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
    """Whether the cells that do not fit a type are few enough to be slips, and not text."""
    slips, fits = int(np.count_nonzero(strays)), int(np.count_nonzero(good))
    if not slips:
        return fits > 0
    return fits >= _FEWEST_FITTING and slips <= max(1, STRAY_SHARE * (fits + slips))
