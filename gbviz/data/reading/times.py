"""Reads a column of times of day, as hours, so that a tree can split them in their order."""

import numpy as np
import pyarrow as pa

from gbviz.data.reading.column import Column, Reading, are_few
from gbviz.data.reading.dates import fields_of, seconds_of_day
from gbviz.data.reading.grid import even_sample, mask, matches
from gbviz.data.reading.spelling import CLOCK, without_groups
from gbviz.data.reading.wording import quoted

_DAY, _MONTH = "(?:0?[1-9]|[12][0-9]|3[01])", "(?:0?[1-9]|1[0-2])"
# 18.30 is rather a number, and 18.03.24 a date.
_LOOK_ALIKE = rf"[0-9]+\.[0-9]+|(?:{_DAY}\.{_MONTH}|{_MONTH}\.{_DAY})\.[0-9]+"


def read_times(column: Column, cells: pa.Array) -> Reading | None:
    """Reads a column of times of day as hours, or returns None. `cells` are null where missing."""
    sample = even_sample(cells)
    is_clock, is_alike = matches(sample, without_groups(CLOCK)), matches(sample, _LOOK_ALIKE)
    if is_clock.mean() < 0.5 or are_few(is_clock & ~is_alike, is_alike):
        return None
    fields = fields_of(cells, [CLOCK])
    hours = np.where(np.isnan(fields["hour"]), np.nan, seconds_of_day(fields) / 3600)
    good = ~np.isnan(hours)
    strays = mask(cells.is_valid()) & ~good
    # Beside 45:10 or 1:100, the others are minutes or ratios too.
    if matches(cells.filter(strays), "[0-9]+:[0-9:.]+").any():
        return None
    if not are_few(strays & ~column.stand_ins(strays, good), good):
        return None
    notes = [column.stray_note(strays, "times")] if strays.any() else []
    return Reading(hours, [hours_note(column.name), *notes])


def hours_note(name: str) -> str:
    """Returns the note that a column's times of day were read as hours."""
    return f"Read the times in {quoted(name)} as hours since midnight, so 18:30 is 18.5."
