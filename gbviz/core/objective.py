"""A loss on one table's rows: what each round's trees grow on, and what their leaves hold."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.balance import Balance
from gbviz.core.kernels.leaves import leaf_steps
from gbviz.core.losses import Huber, LeafRule, Loss, ResidualLoss

# A loss that ignores far rows would never reach a real group that starts far away. So, as in
# MM-estimation, it starts from a robust convex fit: Huber's, until rounds × learning rate is this.
WARM_UP, WARM_UP_DELTA = 1.5, 0.4


class RoundTerms(NamedTuple):
    """What one round's trees grow on. An empty array stands for all ones."""

    loss: Loss  # with this round's δ
    negative_gradient: Floats
    hessian: Floats
    weight: Floats  # 0 for the rows that the subsample leaves out
    penalty: float  # λ


@dataclass(eq=False)
class Objective:
    """Serves one fit, round after round, on either engine."""

    loss: Loss
    target: Floats
    weight: Floats
    start: Floats
    learning_rate: float
    _: KW_ONLY
    leaf_rule: LeafRule = LeafRule.NEWTON
    penalty_for: Callable[[Loss], float] = lambda loss: loss.penalty
    subsample: float = 1.0
    rng: np.random.Generator | None = None  # for the subsample

    def __post_init__(self) -> None:
        self._rounds_done, self._balance = 0, None
        if self.leaf_rule is LeafRule.BALANCED_NEWTON:
            self._balance = Balance(self.target, self.weight, self.start, self.learning_rate)

    def next_round(self, scores: Floats) -> RoundTerms:
        """Returns the terms for the round that follows these scores."""
        self.loss = self.loss.adapted(self.target, scores, self.weight)
        loss = loss_of_round(self.loss, self._rounds_done, self.learning_rate)
        self._rounds_done += 1
        sample = self.weight
        if self.rng and self.subsample < 1:
            sample = weights.subsampled(sample, scores.shape[-1], self.subsample, self.rng)
        negative_gradient, hessian = gradient_terms(loss, self.leaf_rule, self.target, scores)
        return RoundTerms(loss, negative_gradient, hessian, sample, self.penalty_for(loss))

    def leaf_values(self, terms: RoundTerms, scores: Floats, leaves: Ints, size: int) -> Floats:
        """Returns the value of each of `size` leaves, by the leaf rule."""
        loss, negative_gradient, hessian, weight, penalty = terms
        if self.leaf_rule is LeafRule.LINE_SEARCH:
            minima = loss.leaf_minima(self.target, scores, weight, leaves, size)
            if not penalty:
                return minima
            rows = weights.sums(np.ones(len(leaves)), weight, leaves, size)
            return minima * rows / (rows + penalty)
        steps, left_out_steps = leaf_steps(
            negative_gradient, hessian, weight, leaves, size, float(penalty), loss.longest_step
        )
        if self._balance:
            steps += self._balance.shift(left_out_steps)
        return steps


def has_warm_up(loss: Loss) -> bool:
    """Whether a fit by this loss starts with Huber's. One with a δ that the user chose does not."""
    return loss.robust and isinstance(loss, ResidualLoss) and loss.auto and not loss.convex


def loss_of_round(loss: Loss, done: int, learning_rate: float) -> Loss:
    """Returns the loss to use after `done` rounds."""
    if done * learning_rate < WARM_UP and has_warm_up(loss):
        return Huber(delta=WARM_UP_DELTA, auto=False, penalty=loss.penalty)
    return loss


def gradient_terms(
    loss: Loss, leaf_rule: LeafRule, target: Floats, scores: Floats
) -> tuple[Floats, Floats]:
    """Returns each row's negative gradient, and its Hessian. That array is empty if all are 1."""
    if leaf_rule is LeafRule.LINE_SEARCH or loss.hessian_is_one:
        return loss.negative_gradient(target, scores), weights.UNWEIGHTED
    return loss.newton_terms(target, scores)
