"""Gradient boosting (Friedman, 2001): each round adds a tree that lowers the loss a little."""

from collections.abc import Callable, Iterator

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.losses import Loss
from gbviz.core.tree import Tree, TreeGrower
from gbviz.core.weights import subsampled

# Of the first split's gain. Under a robust loss a far group's rows pull all but alike, and
# splitting them over the difference would leave each part too small to be believed.
TRIFLE = 1e-9


def boost(
    grower: TreeGrower,
    target: Floats,
    weight: Floats,
    start: Floats,
    loss: Loss,
    learning_rate: float,
    subsample: float,
    rng: np.random.Generator,
    penalty_for: Callable[[Loss], float] = lambda loss: loss.penalty,
) -> Iterator[tuple[list[Tree], Loss]]:
    """Yields each round's trees, and the loss as that round used it, for as long as asked.

    A regression has one score for each row, and so one tree a round. Many classes have one each.
    """
    scores = start.copy()
    each_score = list(np.ndindex(scores.shape[:-1]))
    while True:
        loss = loss.adapted(target, scores, weight)  # an automatic δ follows the residuals
        penalty, trifle = penalty_for(loss), TRIFLE if loss.robust else 0.0
        sample = subsampled(weight, scores.shape[-1], subsample, rng)
        heeded = loss.heeded(target, scores, sample)

        # 1. Ask the loss how hard each row pulls on its score: the negative gradient.
        if loss.newton:
            pull, stiffness = loss.newton_terms(target, scores)
        else:
            pull, stiffness = loss.pull(target, scores), None

        trees = []
        for k in each_score:
            # 2. Grow a tree that puts rows with like pulls together.
            curvature = None if stiffness is None else stiffness[k]
            tree = grower.grow(pull[k], heeded, curvature, penalty, trifle)
            leaves = tree.leaves(grower.columns, grower.workers)

            # 3. Each leaf comes with Newton's step, Σ pull / Σ stiffness. Some losses know better.
            if loss.solves_leaves:
                tree.values[:] = loss.leaf_values(tree.values, target[k], scores[k], sample, leaves)

            # 4. Shrink it by λ and by the learning rate, and add it to the scores.
            tree.damp(penalty)
            tree.add_to(scores[k], leaves, learning_rate)
            trees.append(tree)
        yield trees, loss
