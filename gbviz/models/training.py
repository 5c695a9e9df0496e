"""What both engines are given: binned rows with a standardised target, and when to stop."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.losses import Loss


@dataclass(frozen=True, eq=False)
class Rows:
    columns: Ints
    target: Floats
    weight: Floats
    start: Floats  # the scores of round 0


class EarlyStopping:
    """Watches the loss on validation rows, and remembers the round where it was least."""

    def __init__(self, rows: Rows, loss: Loss, patience: int) -> None:
        self.rows = rows
        self.best_round = 0
        # Losses under different δs do not compare, so the first δ judges every round.
        self._loss = loss.adapted(rows.target - rows.start, rows.weight)
        self._patience, self._round, self._least = patience, 0, np.inf

    def is_over(self, scores: Floats) -> bool:
        """Call once a round with the validation rows' scores."""
        self._round += 1
        loss = weights.mean(self._loss.value(self.rows.target - scores), self.rows.weight)
        if loss < self._least:
            self.best_round, self._least = self._round, loss
        return self._round - self.best_round >= self._patience
