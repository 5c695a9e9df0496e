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
# A lower power would explain many wrong labels away, as classes that overlap everywhere.
POWERS = 0.8, 10.0
FOREIGN_POWERS = 0.5, 0.8  # boosters at their defaults are too certain
UNLIKE = 4  # a suspect's class must be so many times less likely for it than for an average row
PLAIN_GAIN = 3.0  # in log likelihood: twenty to one
MOST_FITTED = 20_000  # rows, for three numbers
TINY = 1e-12

_Cell = TypeVar("_Cell", bound=np.generic)


def class_scores(p: Floats, y: Ints, is_foreign: bool = False) -> tuple[Floats, Floats]:
    """The calibrated probabilities, and the score that each label would get, as [class, row].

    The score is at the threshold where a label is as likely to be wrong as right. Only the first
    rows, for which there is `y`, have a say. A foreign model may have been trained on them.
    """
    old, step = len(y), 1 + len(y) // MOST_FITTED
    logs, powers = np.log(np.maximum(p, TINY)), FOREIGN_POWERS if is_foreign else POWERS
    power, slips = _calibration(logs[:, :old:step], y[::step], powers)
    p = np.maximum(probabilities(power * logs), TINY)
    right, wrong = (1 - slips.sum(axis=0))[:, None] * p, slips @ p
    # A rare class is unlikely for every row, and all the more if the trees have not learned it.
    rows = np.bincount(y, minlength=len(p))
    usual = np.minimum(rows / len(y), np.bincount(y, own(p, y), len(p)) / np.maximum(rows, 1))
    usual = p[:, :old].mean(axis=1) if is_foreign else usual  # all the labels may be wrong
    odds = np.minimum(wrong / right, usual[:, None] / (UNLIKE * p))
    return p, THRESHOLD * np.log2(1 + odds)


def _calibration(logs: Floats, y: Ints, powers: tuple[float, float]) -> tuple[float, Floats]:
    """The likeliest power, which undoes a robust loss's excess of certainty, and chances of slips.

    Those are an array [label, true class]. All are equal, unless one mix-up plainly stands out.
    """
    count = len(logs)
    seen = np.bincount(y * count + logs.argmax(axis=0), minlength=count**2).reshape(count, count)
    others = 1 - np.eye(count)
    lopsided = others * (np.arange(count**2) == (seen - seen.T).argmax()).reshape(count, count)

    def slips(guess: Floats) -> Floats:
        return np.asarray(guess[1] * others / (count - 1) + guess[2] * lopsided)

    def surprise(guess: Floats) -> float:
        labelling = slips(guess) + np.diag(1 - slips(guess).sum(axis=0))
        return float(-np.log(own(labelling @ probabilities(guess[0] * logs), y)).mean())

    even, uneven = (
        minimize(surprise, [1, 0.1, 0], bounds=[powers, WRONG_SHARES, (0, more)])
        for more in (0, WRONG_SHARES[1])
    )
    best = uneven if (even.fun - uneven.fun) * len(y) > PLAIN_GAIN else even
    return best.x[0], slips(best.x)


def own(values: NDArray[_Cell], y: Ints) -> NDArray[_Cell]:
    """From an array [class, row], each row's value for its own class."""
    return values[y, np.arange(len(y))]
