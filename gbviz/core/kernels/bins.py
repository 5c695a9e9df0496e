"""Looking up each value's bin."""

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import MISSING, kernel


@kernel
def find_bins(block: Floats, edges: Floats, columns: Ints, start: int) -> None:
    """Writes the bins of a block of rows to `columns[:, start:]`.

    Each row of `edges` is padded with infinity to a power of two. The binary search takes one
    step for all rows at a time, so that no step waits for the one before it.
    """
    rows, features = block.shape
    values = np.empty(rows)
    below = np.empty(rows, np.uint32)
    for feature in range(features):
        for i in range(rows):
            values[i] = block[i, feature]
            below[i] = 0
        step = edges.shape[1] // 2
        while step:
            probes = edges[feature, step - 1 :]
            for i in range(rows):
                below[i] += step * (probes[below[i]] < values[i])
            step //= 2
        bins = columns[feature, start:]
        for i in range(rows):
            bins[i] = MISSING if np.isnan(values[i]) else below[i] + 1
