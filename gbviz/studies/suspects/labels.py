"""How likely a row's class is to be wrong, given each class's probability by the other rows."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.links import probabilities
from gbviz.studies.suspects.scoring import PLAIN_GAIN, THRESHOLD

# The share of wrong labels. Without a floor, a table's only wrong label would pass for chance.
WRONG_SHARES = 0.05, 0.4
# A lower power would explain many wrong labels away, as classes that overlap everywhere.
POWERS = 1.3, 10.0
FOREIGN_POWERS = 0.5, 0.8  # boosters at their defaults are too certain
UNLIKE = 4  # a suspect's class must be so many times less likely for it than for an average row
RARE = 0.5  # of the rows that a class would have if all classes were equal
LEVEL = 0.5  # a label's rate where it is least likely, over its overall rate, if flips made it
FEWEST = 5  # rows, to show that a class can be recognised, or that labels flip
LEAST_RECALL = 0.05  # below it, the model cannot tell a class's true members from flips
MOST_FITTED = 20_000  # rows, for three numbers
TINY = 1e-12

_Cell = TypeVar("_Cell", bound=np.generic)


class ClassScores(NamedTuple):
    probabilities: Floats  # calibrated, as an array [class, row]
    scores: Floats  # that each label would get, likewise
    may_be_mistaken: Mask  # for each class, whether its suspects can be taken for mistakes


def class_scores(p: Floats, plain: Floats, y: Ints, is_foreign: bool = False) -> ClassScores:
    """Scores each label by Bayes' rule. At the threshold, it is as likely to be wrong as right.

    `p` comes from a loss that resists flips, and `plain` from one that learns them as they are.
    Only the first rows, for which there is `y`, have a say. A foreign model may have been trained
    on them.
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
    # If most of it goes unrecognised, its honest members look wrong too. They then stay below the
    # threshold, in their order, unless some are recognised and the rest are spread as flips are.
    is_rare = rows < RARE * old / len(p)
    found = np.bincount(y, p[:, :old].argmax(axis=0) == y, len(p))
    far, near = np.transpose([_strays(plain[:, :old], y, label) for label in range(len(p))])
    looks_flipped = (found >= np.maximum(LEAST_RECALL * rows, FEWEST)) & (3 * far >= LEVEL * rows)
    is_spared = is_rare & (found < rows / 2) & ~looks_flipped
    odds = np.where(is_spared[:, None], odds / (1 + odds), odds)
    has_flips = far.sum() >= FEWEST and near.sum() <= far.sum() + 2 * np.sqrt(far.sum())
    return ClassScores(p, THRESHOLD * np.log2(1 + odds), ~is_rare & has_flips)


def _strays(p: Floats, y: Ints, label: int) -> list[int]:
    """How often a label occurs in the third of the rows least like its class, and in the next.

    Flips strike anywhere, whereas honest labels thin out as the rows get less like the class.
    """
    others = np.flatnonzero(p.argmax(axis=0) != label)
    has_label = y[others[p[label, others].argsort()]] == label
    return [int(third.sum()) for third in np.array_split(has_label, 3)[:2]]


def _calibration(logs: Floats, y: Ints, powers: tuple[float, float]) -> tuple[float, Floats]:
    """The likeliest power, which sharpens what flips have blurred, and the chances of slips.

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
