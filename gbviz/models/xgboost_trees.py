"""XGBoost's trees as ours, so that one piece of code predicts with and draws them all."""

import json
from typing import Any

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MAX_CATEGORIES, MISSING, NODE


def read_trees(
    booster: xgboost.Booster, binning: Binning, rate: float, penalties: Floats
) -> Ensemble:
    """The first trees of a booster that was trained on bin numbers, one for each λ given."""
    model = json.loads(booster.save_raw("json"))
    trees = model["learner"]["gradient_booster"]["model"]["trees"][: len(penalties)]

    def joined(field: str) -> np.ndarray[Any, Any]:
        return np.array([entry for tree in trees for entry in tree[field]])

    roots = np.cumsum([0, *(len(tree["left_children"]) for tree in trees)])
    left, feature = joined("left_children"), joined("split_indices")
    condition = joined("split_conditions")  # in a leaf, its value times the learning rate
    nodes = np.zeros(roots[-1], NODE)
    nodes["left"], nodes["feature"] = np.maximum(left, 0), feature
    nodes["value"] = np.where(left < 0, condition / rate, joined("base_weights"))
    nodes["weight"] = nodes["curvature"] = joined("sum_hessian")  # it counts no rows besides
    nodes["total"] = nodes["value"] * (nodes["curvature"] + penalties.repeat(np.diff(roots)))
    nodes["gain"] = np.where(left < 0, 0, joined("loss_changes"))
    nodes["missing_left"], nodes["categorical"] = joined("default_left"), joined("split_type")
    # XGBoost sends a row left if it is below the condition.
    nodes["cut"] = np.clip(np.ceil(np.nan_to_num(condition)) - 1, 0, binning.n_bins[feature] - 1)

    for root, tree in zip(roots, trees, strict=False):
        spans = (tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"])
        for index, start, size in zip(*spans, strict=True):
            goes_left = np.ones(MAX_CATEGORIES + 1, dtype=bool)
            goes_left[tree["categories"][start : start + size]] = False
            goes_left[MISSING] = tree["default_left"][index]
            nodes["left_set"][root + index] = np.packbits(goes_left, bitorder="little")
    return Ensemble(nodes, roots, rate)
