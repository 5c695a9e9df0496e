"""How likely a row's class is to be wrong, given each class's probability by the other rows."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from gbviz.arrays import Floats, Ints
from gbviz.core.links import probabilities
from gbviz.studies.suspects.scoring import THRESHOLD

# The share of wrong labels. Without a floor, a table's only wrong label would pass for chance.
WRONG_SHARES = 0.05, 0.4
POWERS = 0.05, 10.0
UNLIKE = 4  # a suspect's class must be so many times less likely for it than for an average row
MOST_FITTED = 20_000  # rows, for two numbers
TINY = 1e-12

_Cell = TypeVar("_Cell", bound=np.generic)


def class_scores(p: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The calibrated probabilities, and the score that each label would get, as [class, row].

    A label is taken to be the true class, or else any other. The score is at the threshold where
    wrong and right are equally likely.
    """
    logs, step = np.log(np.maximum(p, TINY)), 1 + len(y) // MOST_FITTED

    def right_and_wrong(chance: Floats, share: float) -> tuple[Floats, Floats]:
        return (1 - share) * chance, share * (1 - chance) / (len(p) - 1)

    def surprise(guess: Floats) -> float:
        chance = own(probabilities(guess[0] * logs[:, ::step]), y[::step])
        return float(-np.log(np.add(*right_and_wrong(chance, guess[1]))).mean())

    # A robust loss overstates its certainty, by a power that is fitted along with that share.
    power, share = minimize(surprise, [1, 0.1], bounds=[POWERS, WRONG_SHARES]).x
    p = np.maximum(probabilities(power * logs), TINY)
    right, wrong = right_and_wrong(p, share)
    # A rare class is unlikely for every row, and all the more if the trees have not learned it.
    rows = np.bincount(y, minlength=len(p))
    usual = np.minimum(rows / len(y), np.bincount(y, own(p, y), len(p)) / np.maximum(rows, 1))
    odds = np.minimum(wrong / right, usual[:, None] / (UNLIKE * p))
    return p, THRESHOLD * np.log2(1 + odds)


def own(values: NDArray[_Cell], y: Ints) -> NDArray[_Cell]:
    """From an array [class, row], each row's value for its own class."""
    return values[y, np.arange(len(y))]
