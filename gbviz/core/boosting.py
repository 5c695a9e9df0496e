"""Gradient boosting (Friedman, 2001)."""

from collections.abc import Iterator

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.losses import Loss, SquaredError
from gbviz.core.tree import Tree, TreeGrower
from gbviz.core.weights import subsampled


def boost(
    grower: TreeGrower,
    target: Floats,
    weight: Floats,
    start: Floats,
    loss: Loss,
    learning_rate: float,
    subsample: float,
    rng: np.random.Generator,
) -> Iterator[tuple[Tree, Loss]]:
    """Yields each round's tree, and the loss as that round used it, for as long as asked."""
    scores = start.copy()
    residual = np.empty_like(target)
    while True:
        np.subtract(target, scores, out=residual)
        loss = loss.adapted(residual, weight)
        sample = subsampled(weight, len(target), subsample, rng)

        # 1. Grow a tree on the pseudo-residuals: how hard each row pulls on its prediction.
        #    A row that is too far away to pull does not count.
        pull = loss.pull(residual)
        tree = grower.grow(pull, loss.heeded(residual, pull, sample))
        leaves = tree.leaves(grower.columns, grower.workers)

        # 2. Give each leaf the value that lowers the loss most. The tree comes with the mean
        #    pull, which for squared error is that value already.
        if not isinstance(loss, SquaredError):
            tree.values[:] = loss.best_steps(residual, sample, leaves, len(tree.nodes))

        # 3. Shrink it, and add it to the prediction.
        tree.add_to(scores, leaves, learning_rate)
        yield tree, loss
