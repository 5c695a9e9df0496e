"""What reading found out about a file, for copying it and for reading more of its kind."""

from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.reading.dialect import Dialect
from gbviz.data.reading.limits import Limits


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a table stands in its file, and how the file writes numbers and dates."""

    headers: Ints  # the header's line, and those that repeat it
    columns: list[int]  # the place in a row of each of the frame's columns
    width: int  # the places that the header names, or leaves blank
    spare: int  # the empty fields beyond those, in the longest row
    decimal: str | None  # unless no number had one
    day_first: bool | None  # unless no dates had an order, or their columns differ
    totals: Ints  # the lines that sum up, average or count the table's rows


@dataclass(frozen=True, eq=False)
class Gaps:
    """By column, the cells that are missing in the frame though the file has something there."""

    words: dict[str, pd.Series] = field(default_factory=dict)  # such as "free", by their lines
    declared: dict[str, list[int]] = field(default_factory=dict)  # the lines that `missing=` hit


@dataclass(frozen=True)
class TextOrigin:
    """How a table was read from a text file."""

    dialect: Dialect
    encoding: str
    placement: Placement


@dataclass(frozen=True)
class SheetOrigin:
    """How a table was read from a sheet of a workbook."""

    sheet: str
    limits: Limits
    placement: Placement


Origin: TypeAlias = TextOrigin | SheetOrigin | None  # Parquet describes itself
