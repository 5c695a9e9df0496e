"""How unlike one another the rows of a table are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask

BLOCK = 8_192  # rows measured at once
OTHER_CATEGORY = 0.25  # the squared distance between categories: that of half a column's ranks


def distances(features: pd.DataFrame, anchor: int, weights: Sequence[float] = ()) -> Floats:
    """Returns each row's squared distance from the row `anchor`, with features as ranks."""
    total = np.zeros(len(features))
    for at, (values, is_text) in enumerate(zip(*_ranks_and_codes(features), strict=True)):
        gaps = values - values[anchor]
        squares = (gaps != 0) * OTHER_CATEGORY if is_text else gaps**2
        total += squares * (weights[at] if weights else 1)
    return total


def nearest(features: pd.DataFrame, groups: Sequence[Ints]) -> Floats:
    """Returns each row's squared distance from the nearest row of each group: [group, row]."""
    from scipy.spatial.distance import cdist  # slow to import

    places, is_text = _ranks_and_codes(features)
    ranks, codes = places[~is_text].T, places[is_text].T
    least = np.empty((len(groups), len(features)))
    for of_group, group in zip(least, groups, strict=True):
        for rows in (slice(at, at + BLOCK) for at in range(0, len(features), BLOCK)):
            squares = cdist(ranks[rows], ranks[group], "sqeuclidean")
            if is_text.any():
                share_unlike = cdist(codes[rows], codes[group], "hamming")
                squares += share_unlike * (is_text.sum() * OTHER_CATEGORY)
            of_group[rows] = squares.min(axis=1, initial=np.inf)
    return least


def _ranks_and_codes(features: pd.DataFrame) -> tuple[Floats, Mask]:
    """Returns the features as an array [column, row], and which columns are text.

    Text becomes codes, and the rest ranks from 0 to 1, which puts them on one scale.
    """
    is_text = np.array([dtype.kind not in "iufmM" for dtype in features.dtypes])
    columns = [
        pd.factorize(column)[0] if text else column.rank(pct=True).fillna(0.5)
        for (_, column), text in zip(features.items(), is_text, strict=True)
    ]
    return np.array(columns, dtype=float), is_text
