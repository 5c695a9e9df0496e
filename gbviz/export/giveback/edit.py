"""What a copy changes, whatever its format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.arrays import Ints, Mask
from gbviz.errors import InputError
from gbviz.studies.suspects.flags import named_apart


@dataclass(frozen=True, eq=False)
class Edit:
    """The columns to add to a table, and the rows of it to keep."""

    added: pd.DataFrame  # may have no columns
    kept: Mask

    @classmethod
    def of(
        cls, frame: pd.DataFrame, added: pd.DataFrame | None, without: Sequence[int] | Ints
    ) -> "Edit":
        """Returns the edit that adds these columns and leaves out the rows at these positions."""
        rows, positions = pd.RangeIndex(len(frame)), np.asarray(without)
        if positions.dtype == bool or not np.isin(positions, rows).all():
            raise InputError(f"The rows to leave out must be positions from 0 to {rows[-1]}.")
        added = pd.DataFrame(index=rows) if added is None else added.set_axis(rows)
        return cls(named_apart(added, frame.columns), ~rows.isin(positions))

    @property
    def is_empty(self) -> bool:
        """Whether the edit keeps every row and adds no column."""
        return bool(self.kept.all()) and not self.added.shape[1]

    def added_beside(self, names: Iterable[object]) -> pd.DataFrame:
        """Returns the added columns, renamed where they would clash with one of `names`."""
        return named_apart(self.added, names)


def stand_in_names(width: int) -> list[str]:
    """Returns "column 1", "column 2"…, to give a header to a file that has none."""
    return [f"column {number + 1}" for number in range(width)]
