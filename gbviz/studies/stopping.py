"""Choosing a stopping round from the error on held-out rows."""

from collections.abc import Iterator

import numpy as np

from gbviz.arrays import Floats

FIRST_LOOK = 100  # rounds
MAX_ROUNDS = 400
WORTHWHILE_GAIN = 0.01  # of the error, over the last third of the rounds


def looks(max_rounds: int) -> Iterator[int]:
    """The rounds after which a curve is looked at: 100, 200, 400… and `max_rounds`."""
    look = FIRST_LOOK
    while look < max_rounds:
        yield look
        look *= 2
    yield max_rounds


def still_falling(errors: Floats) -> bool:
    earlier = errors[: max(1, 2 * len(errors) // 3)]
    return bool(errors.min() < (1 - WORTHWHILE_GAIN) * earlier.min())


def rounds_needed(errors: Floats, max_rounds: int) -> int:
    """The first look at which the curve has levelled off, or the first that it does not reach.

    Later rounds have no say, so a choice does not depend on how long the fit happened to be.
    """
    for look in looks(max_rounds):
        if look >= len(errors) or not still_falling(errors[: look + 1]):
            break
    return look


def best_round(errors: Floats, slack: float = 0.0) -> int:
    """The first round, from 1, whose error is within the share `slack` of the least."""
    least = errors[1:].min()
    # Gross errors raise the whole curve but not its fall, so the share is of the smaller one.
    allowance = slack * np.clip(errors[0] - least, 0, least)
    return 1 + int(np.argmax(errors[1:] <= least + allowance))
