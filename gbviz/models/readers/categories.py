"""Matching a model's categories to a table's cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.reading.spelling import MISSING, PLACEHOLDERS
from gbviz.errors import InputError
from gbviz.models.encoding import Column, hashable
from gbviz.models.labels import codes_of

Labels: TypeAlias = dict[int, Sequence[Any]]  # by feature, in the order of their codes
Spellings: TypeAlias = Sequence["pd.Series[Any]"]  # of one column; the last is the tidiest

TIE = 1e-6  # less than any one row's share


def known_share(cells: "pd.Series[Any]", labels: Sequence[Any]) -> float:
    """Returns the share of the cells that are among these labels."""
    counts = hashable(cells).value_counts()
    return float(counts[~np.isnan(codes_of(counts.index, labels))].sum() / len(cells))


def as_trained(spellings: Spellings, labels: Sequence[Any]) -> "pd.Series[Any]":
    """Returns the spelling of a column in which the model knows the most cells.

    "?" and its like are categories if the model knows them, and otherwise missing.
    """
    cells = max(spellings, key=lambda cells: known_share(cells, labels))
    blanks = [
        cell for cell in cells.dropna().unique() if spells_missing(cell) and cell not in labels
    ]
    return cells.mask(cells.isin(blanks))


def spells_missing(cell: object) -> bool:
    """Whether a cell is a usual way to write "missing", such as "?" or "n/a"."""
    return str(cell).strip().lower() in MISSING | PLACEHOLDERS


def is_numbers(cells: "pd.Series[Any]") -> bool:
    """Whether a column holds only numbers, truth values or nothing."""
    return cells.infer_objects().dtype.kind in "biuf" or bool(cells.isna().all())


@dataclass(frozen=True)
class Seen:
    """What LightGBM keeps of a feature's training values: their range, or their categories."""

    low: float = np.inf
    high: float = -np.inf  # with neither, no tree can split on the feature
    codes: tuple[int, ...] = ()

    @classmethod
    def parse(cls, info: str) -> "Seen":
        """Parses one entry of the `feature_infos` line in a LightGBM file."""
        if info == "none":
            return cls()
        if info.startswith("["):
            low, high = map(float, info.strip("[]").split(":"))
            return cls(low, high)
        codes = tuple(code for code in map(int, info.split(":")) if code >= 0)
        return cls(min(codes, default=np.inf), max(codes, default=-np.inf), codes)

    def could_be_codes(self, count: float) -> bool:
        """Whether the values may have been the codes of so many categories."""
        if self.low > self.high:
            return True
        return self.low >= 0 and self.high < count and self.low % 1 == self.high % 1 == 0

    def share(self, numbers: Floats) -> float:
        """Returns the share of these numbers that are in the training range or categories."""
        if self.codes:
            return float(np.isin(numbers, self.codes).mean())
        is_outside = (self.low <= self.high) & ((numbers < self.low) | (numbers > self.high))
        return float((~is_outside & ~np.isnan(numbers)).mean())


def place_lists(lists: list[list[Any]], seen: list[Seen], columns: list[Spellings]) -> Labels:
    """Finds the feature of each of LightGBM's lists of categories, which the file does not name.

    The lists are in the features' order. Each goes where it explains the most cells that the
    feature's training values would not explain as plain numbers.
    """
    typed = [at for at, column in enumerate(columns) if column[-1].dtype == "category"]
    if len(typed) == len(lists):  # as LightGBM's own `predict` goes by them
        return dict(zip(typed, lists, strict=True))
    scores = np.full((len(lists), len(columns)), -np.inf)
    for at, (trained, column) in enumerate(zip(seen, columns, strict=True)):
        if suited := [k for k, labels in enumerate(lists) if trained.could_be_codes(len(labels))]:
            cells = column[-1]
            is_plain = is_numbers(cells)
            plain = trained.share(Column("").encode(cells)) if is_plain else -1.0
            for k in suited:
                known = max(known_share(each, lists[k]) for each in column)
                scores[k, at] = known - plain + TIE * bool(trained.codes)

    def in_effect(places: list[int]) -> Labels:
        """Returns the lists that would change a prediction if they were at these features."""
        pairs = zip(places, lists, strict=True)
        splittable = {at: labels for at, labels in pairs if seen[at].low <= seen[at].high}
        return {
            at: labels for at, labels in splittable.items() if labels != list(range(len(labels)))
        }

    # A tilt to either side breaks ties in opposite ways, and so shows whether there are any.
    tilt = np.linspace(0, TIE / 2 / len(lists), len(columns))
    leftmost, rightmost = _best_in_order(scores - tilt), _best_in_order(scores + tilt)
    if not leftmost or in_effect(leftmost) != in_effect(rightmost):
        raise InputError(
            f"gbviz cannot tell which columns have the model's {len(lists)} lists of categories. "
            "In Python, give them the categorical type that they had in training."
        )
    return dict(zip(leftmost, lists, strict=True))


def _best_in_order(scores: Floats) -> list[int]:
    """Picks a column for each row, each right of the last, to maximise the total score.

    Returns an empty list if there is no such choice.
    """
    totals, before = [], np.zeros(scores.shape[1])
    for row in scores:
        totals.append(before + row)
        before = np.r_[-np.inf, np.maximum.accumulate(totals[-1])[:-1]]
    if not np.isfinite(totals[-1]).any():
        return []
    places = [scores.shape[1]]
    for total in reversed(totals):
        places.append(int(total[: places[-1]].argmax()))
    return places[:0:-1]
