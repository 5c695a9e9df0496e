"""The trees of the XGBoost engine, in gbviz's format."""

import json
from collections.abc import Sequence

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING
from gbviz.models.readers.from_xgboost import read_trees


def engine_trees(
    booster: xgboost.Booster,
    binning: Binning,
    learning_rate: float,
    penalties: Floats,
    leaf_values: Sequence[Floats] = (),
) -> Ensemble:
    """Returns the first trees of a booster that was trained on bin numbers, one for each λ given.

    `leaf_values` replace each tree's own, by XGBoost's numbers for its nodes.
    """
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = read_trees(model["trees"][: len(penalties)])
    cut = np.clip(np.nan_to_num(trees.threshold), 0, binning.n_bins[trees.feature] - 1)
    bins, sets = np.arange(binning.n_bins[binning.categorical].max(initial=0)), {}
    for index in trees.sets:
        goes_left = trees.goes_left(index, bins)
        trees.missing_left[index], sets[index] = goes_left[MISSING], goes_left[MISSING + 1 :]

    def laid_out() -> Ensemble:
        """Returns the trees, with their current leaf values, in gbviz's layout."""
        return trees.laid_out(np.arange(len(penalties)), cut.astype(np.int64), sets, learning_rate)

    ensemble = laid_out()
    nodes = ensemble.nodes
    nodes["G"] = nodes["value"] * (nodes["H"] + penalties.repeat(np.diff(ensemble.roots)))
    if leaf_values:
        for root, values in zip(trees.roots, leaf_values, strict=False):
            trees.value[root : root + len(values)] = learning_rate * values
        nodes["value"] = laid_out().nodes["value"]
    return ensemble
