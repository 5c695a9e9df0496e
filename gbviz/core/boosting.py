"""Gradient boosting (Friedman, 2001): each round adds a tree that lowers the loss a little."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.balance import Balance
from gbviz.core.losses import Huber, LeafRule, Loss, ResidualLoss
from gbviz.core.tree import Tree, TreeGrower
from gbviz.core.weights import subsampled

# A loss that ignores far rows would never reach a real group that starts far away. So, as in
# MM-estimation, it starts from a robust convex fit: Huber's, until rounds × learning rate is this.
WARM_UP, WARM_UP_DELTA = 1.5, 0.4


def boost(
    grower: TreeGrower,
    target: Floats,
    weight: Floats,
    start: Floats,
    loss: Loss,
    learning_rate: float,
    subsample: float,
    rng: np.random.Generator,
    leaf_rule: LeafRule = LeafRule.NEWTON,
    penalty_for: Callable[[Loss], float] = lambda loss: loss.penalty,
) -> Iterator[tuple[list[Tree], Loss]]:
    """Yields each round's trees, and the loss as that round used it, for as long as asked.

    A regression has one score for each row, and so one tree a round. Many classes have one each.
    """
    scores = start.copy()
    each_score = list(np.ndindex(scores.shape[:-1]))
    is_balanced = leaf_rule is LeafRule.BALANCED_NEWTON
    balance = (
        Balance(target, weight, start, learning_rate, loss.longest_step) if is_balanced else None
    )
    chosen = loss
    for done in count():
        chosen = chosen.adapted(target, scores, weight)  # an automatic δ follows the residuals
        loss = loss_of_round(chosen, done, learning_rate)
        penalty = penalty_for(loss)
        sample = subsampled(weight, scores.shape[-1], subsample, rng)

        # 1. Compute each row's negative gradient, or pseudo-residual.
        negative_gradients, hessians = tree_terms(loss, leaf_rule, target, scores)

        trees = []
        for k in each_score:
            # 2. Fit a regression tree to them.
            hessian = None if hessians is None else hessians[k]
            tree = grower.grow(negative_gradients[k], sample, hessian, penalty)
            leaves, size = tree.leaves(grower.columns, grower.workers), len(tree.nodes)

            # 3. Give each leaf its value. The tree comes with G / H.
            if leaf_rule is LeafRule.LINE_SEARCH:
                tree.values[:] = loss.leaf_minima(target, scores, sample, leaves, size)
                tree.shrink(penalty)
            elif balance and hessian is not None:
                tree.values[:] = balance.leaf_values(
                    negative_gradients, hessian, sample, leaves, size, penalty
                )
            else:
                tree.shrink(penalty, loss.longest_step)

            # 4. Add the tree to the scores, times the learning rate.
            tree.add_to(scores[k], leaves, learning_rate)
            trees.append(tree)
        yield trees, loss


def loss_of_round(loss: Loss, done: int, learning_rate: float) -> Loss:
    """The loss to use after `done` rounds. A δ that the user chose gets no warm-up."""
    needs_warm_up = isinstance(loss, ResidualLoss) and loss.auto and not loss.convex
    if needs_warm_up and done * learning_rate < WARM_UP:
        return Huber(delta=WARM_UP_DELTA, auto=False, penalty=loss.penalty)
    return loss


def tree_terms(
    loss: Loss, leaf_rule: LeafRule, target: Floats, scores: Floats
) -> tuple[Floats, Floats | None]:
    """The negative gradients and Hessians on which a tree grows. None counts every Hessian as 1."""
    if leaf_rule is LeafRule.LINE_SEARCH or loss.hessian_is_one:
        return loss.negative_gradient(target, scores), None
    return loss.newton_terms(target, scores)
