"""Choosing a stopping round from the error on held-out rows."""

import numpy as np

from gbviz.arrays import Floats

FIRST_LOOK = 100  # rounds; the customary number at a learning rate of 0.1
MAX_ROUNDS = 400  # two doublings of that, which bounds the wait
WORTHWHILE_GAIN = 0.01  # of the error, over the last third of the rounds; less is not worth a refit


def still_falling(errors: Floats) -> bool:
    """Whether the last third of the rounds lowered the error enough to try more of them."""
    earlier = errors[: max(1, 2 * len(errors) // 3)]
    return bool(errors.min() < (1 - WORTHWHILE_GAIN) * earlier.min())


def best_round(errors: Floats, slack: float = 0.0) -> int:
    """The first round, from 1, whose error is within the share `slack` of the least."""
    least = errors[1:].min()
    # Gross errors raise the whole curve but not its fall, so the share is of the smaller one.
    allowance = slack * np.clip(errors[0] - least, 0, least)
    return 1 + int(np.argmax(errors[1:] <= least + allowance))
