"""Telling a heavy real tail from bad labels, for losses that would otherwise cut it off.

Far labels look alike in the target. But the features foretell which rows are in a real tail, and
say nothing about which labels went bad.
"""

import math

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.robust_scale.good_labels import CUTS_PER_OCTAVE, GENEROUS_REACH, SAME
from gbviz.core.tree import TreeGrower

MOST_ROWS = 20_000  # a sample of this size shows any tail that matters to the spread
FOLDS, SHUFFLES = 3, 10  # each row is foretold by ten trees, since one alone ranks it by luck
DEPTH, MIN_LEAF = 6, 3  # a tail is a few rows in a corner, which only small leaves reach
WIDEST_GAP = 3  # octaves. Rows beyond such a gap are no tail, but a run of -9999s, say.
WORTHWHILE = 1.1  # a smaller widening hardly changes a fit

# The forest is expected to rank a real tail within about this share of the top, or within the
# tail's own share if that is larger, and to have no clue about some of its rows.
TOP, CLUELESS = 0.08, 0.25
# The odds needed for a tail, times the factor by which it raises the variance: the more a mistake
# would cost, the more it takes.
ODDS = 20


def tail_factor(target: Floats, weight: Floats, binned: Binned) -> float:
    """How many times wider the spread is with the real tail. `target` is in spreads.

    The tail ends at the cut that best parts the far rows that a forest foretells from the others.
    """
    if len(target) > MOST_ROWS:
        rows = np.random.default_rng(0).choice(len(target), MOST_ROWS, replace=False)
        target, weight = target[rows], weights.take(weight, rows)
        binned = Binned(binned.binning, binned.columns.take(rows, 1))
    distance = np.abs(target) / SAME
    far = distance > GENEROUS_REACH
    cuts = _cuts(distance[far])
    spreads = [max(weights.deviation_among(distance <= cut, target, weight), 1.0) for cut in cuts]
    if max(spreads, default=0) < WORTHWHILE:
        return 1.0

    places = np.unique(binned.columns, axis=1, return_inverse=True)[1].ravel()
    grower = TreeGrower(binned, DEPTH, MIN_LEAF)
    expected = _foretold(grower, target.clip(-GENEROUS_REACH, GENEROUS_REACH), weight, places)
    below = weights.ranks(expected, weight)
    rank = np.where(target > 0, 1 - below, below)  # from the top, on the row's own side
    witnesses = _without_copies(far, places, target)

    best, factor = math.log(ODDS), 1.0
    for cut, spread in zip(cuts, spreads, strict=True):
        tail = far & (distance <= cut)
        share = weights.share(tail, weight)
        evidence = _log_odds(rank[tail & witnesses], share) - 2 * math.log(spread)
        if evidence > best:
            best, factor = evidence, spread
    return factor


def _cuts(far_distances: Floats) -> Floats:
    """Where the tail might end."""
    octaves = np.log2(far_distances / GENEROUS_REACH)
    octaves = np.unique(np.ceil(CUTS_PER_OCTAVE * octaves)) / CUTS_PER_OCTAVE
    connected = np.logical_and.accumulate(np.diff(octaves, prepend=0) <= WIDEST_GAP)
    cuts: Floats = GENEROUS_REACH * 2 ** octaves[connected]
    return cuts


def _foretold(grower: TreeGrower, target: Floats, weight: Floats, places: Ints) -> Floats:
    """A forest's prediction for each row, from trees that saw no row with its features."""
    rng, total = np.random.default_rng(0), np.zeros(len(target))
    for _ in range(SHUFFLES):
        folds = rng.permutation(places.max() + 1)[places] % FOLDS
        for fold in range(FOLDS):
            tree = grower.grow(target, weights.only(weight, folds != fold))
            total += (folds == fold) * tree.predict(grower.columns)
    return (total / SHUFFLES).round(9)  # so that rounding errors break no ties


def _without_copies(chosen: Mask, places: Ints, target: Floats) -> Mask:
    """A copy of a row is no further evidence, and so nor is a large weight."""
    rows = np.flatnonzero(chosen)
    first = np.unique([places[rows], target[rows]], axis=1, return_index=True)[1]
    return np.isin(np.arange(len(target)), rows[first])


def _log_odds(rank: Floats, share: float) -> float:
    """For a real tail against bad labels, whose ranks are uniform."""
    top = max(TOP, share)
    density = np.exp(-rank / top) / (top * -math.expm1(-1 / top))
    return float(np.log(CLUELESS + (1 - CLUELESS) * density).sum())
