"""Tells mistakes from the honest tail of the scores. Only mistakes may be left out."""

import math

import numpy as np

from gbviz.arrays import Floats, Mask
from gbviz.studies.suspects.scoring import STRONG_EVIDENCE, THRESHOLD

GAUSSIAN_TAIL_SHARE = 0.0455  # the share of Gaussian errors beyond two standard deviations
TAIL_INDICES = 1.0, 3.0  # of real tables' errors: from claims and city sizes, to prices


def beyond_the_tail(scores: Floats, all_scores: Floats) -> Mask:
    """Which of `scores` are too many, or too far out, to be the tail of `all_scores`.

    That tail is Pareto's, continued from the rows that score from 1 to 4. The alternative is that
    the top k scores are mistakes, spread evenly on a logarithmic scale. The k with the best
    Poisson likelihood ratio wins, if that is twenty to one.
    """
    ranked = -np.sort(-scores[scores > THRESHOLD])
    if not len(ranked):
        return np.zeros(len(scores), bool)
    inner, outer = np.histogram(all_scores, [THRESHOLD / 4, THRESHOLD / 2, THRESHOLD])[0] + 1
    tail_index = np.clip(math.log2(inner / outer), *TAIL_INDICES)
    honest_count = max(outer, GAUSSIAN_TAIL_SHARE * len(all_scores)) / (2**tail_index - 1)
    logs = np.log(ranked / THRESHOLD)
    log_honest_density = math.log(honest_count * tail_index) - tail_index * logs

    k = np.arange(1, len(logs) + 1)
    width = np.maximum(logs[0] - logs, 1)
    log_ratios = k * (np.log(k / width) - 1) - log_honest_density.cumsum()
    return np.asarray(
        (scores >= ranked[log_ratios.argmax()]) & (log_ratios.max() > STRONG_EVIDENCE)
    )
