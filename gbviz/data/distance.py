"""How unlike one another the rows of a table are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask

BLOCK = 8_192  # rows measured at once


def distances(features: pd.DataFrame, anchor: int, weights: Sequence[float] = ()) -> Floats:
    """Squared distances from one row."""
    total = np.zeros(len(features))
    for at, (values, is_text) in enumerate(zip(*_places(features), strict=True)):
        squares = (values != values[anchor]) / 4 if is_text else (values - values[anchor]) ** 2
        total += squares * (weights[at] if weights else 1)
    return total


def nearest(features: pd.DataFrame, groups: Sequence[Ints]) -> Floats:
    """Each row's squared distance from the nearest row of each group, as an array [group, row]."""
    from scipy.spatial.distance import cdist  # slow to import

    places, is_text = _places(features)
    ranks, codes = places[~is_text].T, places[is_text].T
    least = np.empty((len(groups), len(features)))
    for own, group in zip(least, groups, strict=True):
        for rows in (slice(at, at + BLOCK) for at in range(0, len(features), BLOCK)):
            squares = cdist(ranks[rows], ranks[group], "sqeuclidean")
            if is_text.any():
                squares += cdist(codes[rows], codes[group], "hamming") * (is_text.sum() / 4)
            own[rows] = squares.min(axis=1, initial=np.inf)
    return least


def _places(features: pd.DataFrame) -> tuple[Floats, Mask]:
    """As an array [column, row], and which columns are text. Ranks put the others on one scale."""
    is_text = np.array([dtype.kind not in "iufmM" for dtype in features.dtypes])
    columns = [
        pd.factorize(column)[0] if text else column.rank(pct=True).fillna(0.5)
        for (_, column), text in zip(features.items(), is_text, strict=True)
    ]
    return np.array(columns, dtype=float), is_text
