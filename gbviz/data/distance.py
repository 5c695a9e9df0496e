"""How unlike one another the rows of a table are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbviz.arrays import Floats


def distances(features: pd.DataFrame, anchor: int, weights: Sequence[float] = ()) -> Floats:
    """Squared distances from one row. Ranks put all columns on one scale."""
    total = np.zeros(len(features))
    for at, (_, column) in enumerate(features.items()):
        if column.dtype.kind in "iufmM":
            ranks = column.rank(pct=True).fillna(0.5).to_numpy(dtype=float)
            squares = (ranks - ranks[anchor]) ** 2
        else:
            codes = pd.factorize(column)[0]
            squares = (codes != codes[anchor]) / 4
        total += squares * (weights[at] if weights else 1)
    return total
