"""The columns that flag suspect rows in a copy of the user's table."""

from collections.abc import Iterable
from itertools import chain, count

import pandas as pd

from gbviz.arrays import Ints, Mask


def flags_of(rows: int, positions: Ints, suspects: pd.DataFrame, left_out: Mask) -> pd.DataFrame:
    """The columns to add to a table of so many rows. Row i of `suspects` is its `positions[i]`.

    Rows that were not scored have empty flags.
    """
    flags = suspects.drop(columns=["observed", "mistake"]).assign(left_out=left_out)
    flags = flags.set_axis(pd.Index(positions))
    nullable = {"b": "boolean", "i": "Int64"}
    types = {name: nullable.get(dtype.kind, dtype) for name, dtype in flags.dtypes.items()}
    return flags.astype(types).reindex(range(rows))


def named_apart(added: pd.DataFrame, names: Iterable[object]) -> pd.DataFrame:
    """The added columns, all with a prefix if any would repeat one of the table's `names`."""
    # Spreadsheets and databases tell names apart by neither letter case nor outer spaces.
    taken = {str(name).strip().casefold() for name in names}
    prefixes = chain(("", "gbviz_"), (f"gbviz{number}_" for number in count(2)))
    prefix = next(p for p in prefixes if taken.isdisjoint(f"{p}{n}".casefold() for n in added))
    return added.add_prefix(prefix)
