"""Bagging (Breiman, 1996): the average of trees that each saw a different resample of the rows."""

from collections.abc import Iterator

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.tree import Tree, TreeGrower


def bag(grower: TreeGrower, target: Floats, rng: np.random.Generator) -> Iterator[Tree]:
    """Yields trees for as long as asked. Unlike a booster's, none depends on another.

    A target [class, row] gets a tree for each class from each resample.
    """
    rows = target.shape[-1]
    while True:
        times_drawn = np.bincount(rng.integers(rows, size=rows), minlength=rows)
        for own in np.atleast_2d(target):
            yield grower.grow(own, times_drawn.astype(float))
