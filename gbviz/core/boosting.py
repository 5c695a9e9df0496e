"""Gradient boosting (Friedman, 2001): each round adds a tree that lowers the loss a little.

`textbook.py` is the same algorithm in plain NumPy. This one is fast, and takes every loss.
"""

from collections.abc import Iterator

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.losses import LeafRule, Loss
from gbviz.core.objective import Objective
from gbviz.core.tree import Tree, TreeGrower


def boost(
    objective: Objective, grower: TreeGrower, scores: Floats, learning_rate: float
) -> Iterator[tuple[list[Tree], Loss]]:
    """Yields each round's trees, and the loss that the round used, for as long as asked.

    `scores` begin as those of round 0, and are updated in place. A regression has one for each
    row, and so one tree a round. Many classes have one each.
    """
    each_score = list(np.ndindex(scores.shape[:-1]))
    while True:
        # 1. Compute each row's negative gradient, or pseudo-residual, and its Hessian.
        #    The Hessian is the loss's `step_hessian`, or 1 if a line search is to follow.
        loss, negative_gradient, hessian, weight, penalty = terms = objective.next_round(scores)

        trees = []
        for k in each_score:
            # 2. Fit a regression tree to them. Each leaf comes with Newton's step, G / (H + λ).
            tree = grower.grow(negative_gradient[k], weight, hessian[k], penalty, loss.longest_step)
            leaves = tree.leaves(grower.columns, grower.workers)

            # 3. Most losses keep that step by default. A line search instead gives each leaf the
            #    value with the least loss on its rows. Poisson, gamma and Tweedie shift all the
            #    leaves alike, to keep the labels' total (`core.balance`).
            if objective.leaf_rule is not LeafRule.NEWTON:
                tree.values[:] = objective.leaf_values(terms, scores, leaves, len(tree.nodes))

            # 4. Add the tree to the scores, times the learning rate.
            tree.add_to(scores[k], leaves, learning_rate)
            trees.append(tree)
        yield trees, loss
