"""The trees of the XGBoost engine, in gbviz's format."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING
from gbviz.models.readers.from_xgboost import read_trees


class Leaves(NamedTuple):
    """What one tree's leaves hold, by XGBoost's numbers for its nodes."""

    values: Floats
    G: Floats


def engine_trees(
    booster: xgboost.Booster,
    binning: Binning,
    learning_rate: float,
    penalties: Floats,
    custom_leaves: Sequence[Leaves] = (),
) -> Ensemble:
    """Returns the first trees of a booster that was trained on bin numbers, one for each λ given.

    `custom_leaves` replace each tree's own.
    """
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = read_trees(model["trees"][: len(penalties)])
    cut = np.clip(np.nan_to_num(trees.threshold), 0, binning.n_bins[trees.feature] - 1)
    bins, sets = np.arange(binning.n_bins[binning.categorical].max(initial=0)), {}
    for index in trees.sets:
        goes_left = trees.goes_left(index, bins)
        trees.missing_left[index], sets[index] = goes_left[MISSING], goes_left[MISSING + 1 :]

    def laid_out(values: Floats, rate: float) -> Ensemble:
        """Returns the trees in gbviz's layout, with these values, divided by `rate`, as leaves."""
        order, last_bins = np.arange(len(penalties)), cut.astype(np.int64)
        return replace(trees, value=values).laid_out(order, last_bins, sets, rate)

    ensemble = laid_out(trees.value, learning_rate)
    nodes = ensemble.nodes
    if not custom_leaves:  # each value is Newton's step, uncut
        nodes["G"] = nodes["value"] * (nodes["H"] + penalties.repeat(np.diff(ensemble.roots)))
        return ensemble
    values, G = np.zeros((2, len(trees.value)))
    for root, leaves in zip(trees.roots, custom_leaves, strict=False):
        places = slice(root, root + len(leaves.values))
        values[places], G[places] = leaves
    nodes["value"], nodes["G"] = (laid_out(each, 1).nodes["value"] for each in (values, G))
    _sum_up_gradients(ensemble)
    return ensemble


def _sum_up_gradients(ensemble: Ensemble) -> None:
    """Gives each split the sum of its children's G, from the deepest up."""
    nodes, roots = ensemble.nodes, ensemble.roots
    left = nodes["left"] + roots[:-1].repeat(np.diff(roots))
    for depth in reversed(range(nodes["depth"].max())):
        splits = np.flatnonzero((nodes["left"] > 0) & (nodes["depth"] == depth))
        nodes["G"][splits] = nodes["G"][left[splits]] + nodes["G"][left[splits] + 1]
