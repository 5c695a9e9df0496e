"""How likely a row's class is to be wrong, given each class's probability by the other rows."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.links import probabilities
from gbviz.studies.suspects.scoring import STRONG_EVIDENCE, THRESHOLD

# The share of wrong labels. Without a floor, a table's only wrong label would pass for chance.
WRONG_SHARES = 0.05, 0.4
# A lower power would explain many wrong labels away, as classes that overlap everywhere.
POWERS = 1.3, 10.0
GIVEN_MODEL_POWERS = 0.5, 0.8  # boosters at their defaults are too certain
LEAST_DROP = 4  # a suspect's class must be so many times less likely for it than for an average row
RARE_CLASS = 0.5  # of the rows that a class would have if all classes were equal
FLIPPED_RATE = 0.5  # a flipped label's rate where it is least likely, over its overall rate
FEWEST_ROWS = 5  # rows, to show that a class can be recognised, or that labels flip
LEAST_RECALL = 0.05  # below it, the model cannot tell a class's true members from flips
MOST_FITTED = 20_000  # rows; plenty to fit the calibration's three parameters
TINY = 1e-12  # the least probability, so that its logarithm is finite

_Cell = TypeVar("_Cell", bound=np.generic)


class ClassScores(NamedTuple):
    """How wrong each possible label of each row would look."""

    probabilities: Floats  # calibrated, as an array [class, row]
    scores: Floats  # that each label would get, likewise
    may_be_mistaken: Mask  # for each class, whether its suspects can be taken for mistakes


def class_scores(p: Floats, plain: Floats, y: Ints, is_given_model: bool = False) -> ClassScores:
    """Scores each label by Bayes' rule. At the threshold, it is as likely to be wrong as right.

    `p` comes from a loss that resists flips, and `plain` from one that learns them as they are.
    Only the first rows, for which there is `y`, have a say. A user's model may have been trained
    on them.
    """
    old, step = len(y), 1 + len(y) // MOST_FITTED
    logs, powers = np.log(np.maximum(p, TINY)), GIVEN_MODEL_POWERS if is_given_model else POWERS
    power, flip_rates = _calibration(logs[:, :old:step], y[::step], powers)
    p = np.maximum(probabilities(power * logs), TINY)
    right, wrong = (1 - flip_rates.sum(axis=0))[:, None] * p, flip_rates @ p
    # A rare class is unlikely for every row, and all the more if the trees have not learned it.
    rows = np.bincount(y, minlength=len(p))
    usual = np.minimum(rows / len(y), np.bincount(y, at_label(p, y), len(p)) / np.maximum(rows, 1))
    usual = p[:, :old].mean(axis=1) if is_given_model else usual  # all the labels may be wrong
    odds = np.minimum(wrong / right, usual[:, None] / (LEAST_DROP * p))
    # If most of it goes unrecognised, its honest members look wrong too. They then stay below the
    # threshold, in their order, unless some are recognised and the rest are spread as flips are.
    is_rare = rows < RARE_CLASS * old / len(p)
    recognised = np.bincount(y, p[:, :old].argmax(axis=0) == y, len(p))
    far, near = np.transpose(
        [_counts_far_from_class(plain[:, :old], y, label) for label in range(len(p))]
    )
    looks_flipped = (recognised >= np.maximum(LEAST_RECALL * rows, FEWEST_ROWS)) & (
        3 * far >= FLIPPED_RATE * rows
    )
    is_spared = is_rare & (recognised < rows / 2) & ~looks_flipped
    odds = np.where(is_spared[:, None], odds / (1 + odds), odds)
    has_flips = far.sum() >= FEWEST_ROWS and near.sum() <= far.sum() + 2 * np.sqrt(far.sum())
    return ClassScores(p, THRESHOLD * np.log2(1 + odds), ~is_rare & has_flips)


def _counts_far_from_class(p: Floats, y: Ints, label: int) -> list[int]:
    """How often a label occurs in the third of the rows least like its class, and in the next.

    Flips strike anywhere, whereas honest labels thin out as the rows get less like the class.
    """
    others = np.flatnonzero(p.argmax(axis=0) != label)
    has_label = y[others[p[label, others].argsort()]] == label
    return [int(third.sum()) for third in np.array_split(has_label, 3)[:2]]


def _calibration(logs: Floats, y: Ints, powers: tuple[float, float]) -> tuple[float, Floats]:
    """Fits the power that sharpens what flips have blurred, and the rates of those flips.

    Those are an array [label, true class]. All are equal, unless one mix-up plainly stands out.
    """
    count = len(logs)
    seen = np.bincount(y * count + logs.argmax(axis=0), minlength=count**2).reshape(count, count)
    others = 1 - np.eye(count)
    lopsided = others * (np.arange(count**2) == (seen - seen.T).argmax()).reshape(count, count)

    def flip_rates(parameters: Floats) -> Floats:
        """The chance of each wrong label for each true class, as an array [label, true class]."""
        return np.asarray(parameters[1] * others / (count - 1) + parameters[2] * lopsided)

    def log_loss(parameters: Floats) -> float:
        """The given labels' log-loss, at a power, an even flip rate and one pair's extra rate."""
        labelling = flip_rates(parameters) + np.diag(1 - flip_rates(parameters).sum(axis=0))
        return float(-np.log(at_label(labelling @ probabilities(parameters[0] * logs), y)).mean())

    even, uneven = (
        minimize(log_loss, [1, 0.1, 0], bounds=[powers, WRONG_SHARES, (0, more)])
        for more in (0, WRONG_SHARES[1])
    )
    best = uneven if (even.fun - uneven.fun) * len(y) > STRONG_EVIDENCE else even
    return best.x[0], flip_rates(best.x)


def at_label(values: NDArray[_Cell], y: Ints) -> NDArray[_Cell]:
    """From an array [class, row], each row's value for the class that is its label."""
    return values[y, np.arange(len(y))]
