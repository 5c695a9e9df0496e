"""Values that stand for "missing", such as −999, and targets that are capped.

Only a column's own values are judged, so a code is found even when the features predict it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted
from gbviz.data.reading.wording import quoted, some_texts

FEWEST_REPEATS = 3  # two extremes are often equal by chance
FEWEST_VALUES = 10  # fewer are levels or doses, which may lie at any distance
MOST_CODES = 3  # at one end of a column: "refused", "don't know", "not asked"
HONEST_ZEROS = 0.25  # in more of the rows, zero means "none" unless it is very far off
NINES = re.compile(r"9+[789](\.9+)?")  # what people choose, so these need not be as far off
# How wide the gap must be between a code and the column's other values.
GAP_IN_RANGES = 2  # times the range of those: a long tail can leave a gap of one range
COMMON_ZERO_GAP = 5  # the same, for a zero in more than `HONEST_ZEROS` of the rows
NINES_GAP_AMONG_LEVELS = 5  # times the nearest of a few values: prices may be 19, 49 and 99
# A cap repeats so many times as often as any of its neighbours, and in 1% of the rows or more.
CAP_RATIO, CAP_PERCENT = 5, 1


@dataclass(frozen=True, eq=False)
class Code:
    """A value that seems to stand for "missing" in one column, with the rows that hold it."""

    column: str
    value: float
    rows: Mask
    in_target: bool

    @property
    def is_doubtful(self) -> bool:
        """Whether it is a 0 in a feature, which often means "none" however far off it lies."""
        return self.value == 0 and not self.in_target


def find_codes(dataset: Dataset) -> tuple[Code, ...]:
    """Returns the likely codes for "missing" in a data set, the target's first.

    They are values that repeat far outside the rest of their column.
    """
    codes = _codes_in(dataset.target_name, dataset.target, in_target=True)
    return (*(() if dataset.classes else codes), *column_codes(dataset.features))


def column_codes(frame: pd.DataFrame) -> tuple[Code, ...]:
    """Returns the likely codes for "missing" in each numeric column of a frame."""
    numeric = {str(name): cells for name, cells in frame.items() if cells.dtype.kind in "iuf"}
    columns = ((name, cells.to_numpy(float, na_value=np.nan)) for name, cells in numeric.items())
    return tuple(code for name, column in columns for code in _codes_in(name, column))


def code_sentences(codes: Sequence[Code]) -> list[str]:
    """Describes the codes: a sentence for each in the target, and for each value elsewhere."""
    sentences, in_features = [], dict[float, list[Code]]()
    for code in codes:
        if code.in_target:
            sentences.append(
                f"{quoted(code.column)} is {shown(code.value)} in {_row_count(code.rows)}. That is "
                'far from its other values, and looks like a code for "missing".'
            )
        else:
            in_features.setdefault(code.value, []).append(code)
    for value, same in in_features.items():
        cells = counted(sum(int(code.rows.sum()) for code in same), "cell")
        where = f"{cells} of {some_texts([code.column for code in same], 3)}"
        sure = f'{shown(value)} looks like a code for "missing" in {where}.'
        doubt = f'0 stands apart in {where}. It may mean "none", or be a code for "missing".'
        sentences.append(doubt if same[0].is_doubtful else sure)
    return sentences


def cap_notes(dataset: Dataset) -> list[str]:
    """Returns a note if the target piles up at its highest or lowest value, as under a cap.

    0 and 1 are natural ends, and get none.
    """
    if dataset.classes:
        return []
    coded = [code.value for code in _codes_in(dataset.target_name, dataset.target)]
    values, counts = _value_counts(dataset.target[~np.isin(dataset.target, coded)])
    notes = []
    for step, end, beyond in ((-1, "highest", "higher"), (1, "lowest", "lower")):
        if _is_pile(counts[::step]) and (value := values[::step][0]) not in (0, 1):
            notes.append(
                f"{quoted(dataset.target_name)} is at its {end} value, {shown(value)}, in "
                f"{_row_count(dataset.target == value)}. If that is a cap, their true values "
                f"are {beyond}, and no loss can learn by how much."
            )
    return notes


def shown(value: float) -> str:
    """Returns a number for a sentence, with all its digits and a true minus sign."""
    return re.sub("^-", "−", typed(value))


def typed(value: float) -> str:
    """Returns a number as it is typed in a file or for `missing=`: all digits, and no commas."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _row_count(rows: Mask) -> str:
    """Returns a phrase such as "20 of 500 rows"."""
    return f"{rows.sum():,} of {counted(len(rows), 'row')}"


def _value_counts(column: Floats) -> tuple[Floats, Ints]:
    """Returns a column's distinct finite values in ascending order, and their counts."""
    return np.unique(column[np.isfinite(column)], return_counts=True)


def _codes_in(name: str, column: Floats, *, in_target: bool = False) -> list[Code]:
    """Returns the likely codes for "missing" in one column."""
    values = sorted(_coded_values(*_value_counts(column)))
    return [Code(name, float(value), column == value, in_target) for value in values]


def _coded_values(values: Floats, counts: Ints) -> Iterator[float]:
    """Yields the repeated values at either end that lie far from all the others.

    It looks again after removing each, so that none hides another.
    """
    for step in (1, -1):
        inward, repeats = values[::step], counts[::step]
        for size in range(1, min(MOST_CODES, len(values) - 2) + 1):
            if repeats[size - 1] < FEWEST_REPEATS:
                break
            if _is_far(inward[:size], inward[size:], repeats[:size].sum() / counts.sum()):
                yield from inward[:size]
                yield from _coded_values(inward[size:][::step], repeats[size:][::step])
                return


def _is_far(ends: Floats, rest: Floats, share: float) -> bool:
    """Whether the values `ends` lie so far from the `rest` that they are codes for "missing".

    Both hold distinct values, from the outside in. `share` of the rows are at the ends.
    """
    gap, width = abs(rest[0] - ends[-1]), abs(rest[-1] - rest[0])
    is_varied = len(rest) >= FEWEST_VALUES
    are_nines = all(NINES.fullmatch(shown(abs(value))) for value in ends)
    if are_nines and gap > abs(rest[0]) * (1 if is_varied else NINES_GAP_AMONG_LEVELS):
        return True
    if ends[-1] < 0 <= rest[0] and not (ends % 1).any() and len(rest) > 2 * len(ends):
        # The sign sets them apart, unless they are logarithms or continue a scale: −2, −1, 0, 1.
        return bool(gap > rest[1] - rest[0] or (is_varied and len(ends) == 1))
    if is_varied and 0 in ends:
        if share > HONEST_ZEROS:
            # In half of the rows, it is all or nothing, like a fee.
            return bool(share < 1 / 2 and gap > COMMON_ZERO_GAP * width)
        # The near side's range, since a long tail on the far side brings nothing closer.
        return bool(len(ends) == 1 and gap > abs(rest[len(rest) // 2] - rest[len(rest) // 10]))
    return bool(is_varied and gap > GAP_IN_RANGES * width)


def _is_pile(counts: Ints) -> bool:
    """Whether the first count dwarfs its neighbours, and is large enough to suggest a cap."""
    if len(counts) <= FEWEST_VALUES:
        return False
    neighbours = counts[1:FEWEST_VALUES].max()
    return bool(counts[0] >= max(CAP_RATIO * neighbours, CAP_PERCENT * counts.sum() / 100))
