"""Running real XGBoost on our losses, and reading its trees back.

XGBoost is given bin numbers rather than the features themselves. It holds features as float32,
which cannot tell 20240311 from 20240312, and it refuses some column names.
"""

import json
from typing import Any

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MAX_CATEGORIES, MISSING, NODE
from gbviz.core.losses import LEAST_STIFFNESS, Loss, SquaredError
from gbviz.models.settings import Settings
from gbviz.models.training import EarlyStopping, Rows


def train(
    settings: Settings,
    binning: Binning,
    rows: Rows,
    loss: Loss,
    stopping: EarlyStopping | None,
    rng: np.random.Generator,
) -> tuple[Ensemble, list[Loss]]:
    booster, losses = train_booster(settings, binning, rows, loss, stopping, rng)
    kept = stopping.best_round if stopping else len(losses)
    return _read_trees(booster, kept, binning, float(settings.learning_rate)), losses[:kept]


def train_booster(
    settings: Settings,
    binning: Binning,
    rows: Rows,
    loss: Loss,
    stopping: EarlyStopping | None,
    rng: np.random.Generator,
) -> tuple[xgboost.Booster, list[Loss]]:
    matrix = to_matrix(rows, binning, settings.threads)
    held_out = [to_matrix(stopping.rows, binning, settings.threads)] if stopping else []
    parameters = {
        "tree_method": "hist",
        "max_bin": int(binning.n_bins.max()),
        "max_cat_to_onehot": 1,
        "max_cat_threshold": MAX_CATEGORIES + 1,
        "learning_rate": float(settings.learning_rate),
        "max_depth": min(settings.max_depth or 0, len(rows.target)),  # it must fit in an int32
        "min_child_weight": settings.min_samples_leaf,
        "subsample": float(settings.subsample),
        "base_score": 0.0,
        "seed": int(rng.integers(2**31)),
        "nthread": settings.threads,
    }
    booster = xgboost.Booster(parameters, [matrix, *held_out])
    losses = []
    for index in range(settings.n_estimators):
        if isinstance(loss, SquaredError):  # XGBoost's own, which spares a trip through Python
            booster.update(matrix, index)
        else:
            residual = rows.target - _scores(booster, matrix)
            loss = loss.adapted(residual, rows.weight)
            gradient, curvature = _objective(loss, residual, rows.weight)
            booster.boost(matrix, index, grad=gradient, hess=curvature)
        losses.append(loss)
        if stopping and stopping.is_over(_scores(booster, held_out[0])):
            break
    return booster, losses


def to_matrix(rows: Rows, binning: Binning, threads: int) -> xgboost.DMatrix:
    types = ["c" if categorical else "q" for categorical in binning.categorical]
    return xgboost.DMatrix(
        np.ascontiguousarray(rows.columns.T, dtype=np.float32),
        label=rows.target,
        weight=rows.weight if len(rows.weight) else None,
        base_margin=rows.start,
        missing=MISSING,
        feature_types=types if "c" in types else None,  # XGBoost would check them every round
        enable_categorical=True,
        nthread=threads,
    )


def _scores(booster: xgboost.Booster, matrix: xgboost.DMatrix) -> Floats:
    return booster.predict(matrix, output_margin=True, validate_features=False).astype(float)


def _objective(loss: Loss, residual: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The exact gradient, with the stiffness in place of the curvature.

    XGBoost divides by the curvature, so one that vanishes far from the fit throws it out by
    orders of magnitude. Both are scaled so that the average row weighs 1: `min_child_weight` then
    counts rows, and λ means the same for every loss.
    """
    stiffness = loss.stiffness(residual)
    average = weights.mean(stiffness, weight) or 1.0
    factor = (weight if len(weight) else 1.0) / average
    return -factor * loss.pull(residual), factor * np.maximum(stiffness, LEAST_STIFFNESS * average)


def _read_trees(booster: xgboost.Booster, count: int, binning: Binning, rate: float) -> Ensemble:
    """XGBoost's trees as ours, so that one piece of code predicts with and draws them all."""
    model = json.loads(booster.save_raw("json"))
    trees = model["learner"]["gradient_booster"]["model"]["trees"][:count]

    def joined(field: str) -> np.ndarray[Any, Any]:
        return np.array([entry for tree in trees for entry in tree[field]])

    roots = np.cumsum([0, *(len(tree["left_children"]) for tree in trees)])
    left, feature = joined("left_children"), joined("split_indices")
    condition = joined("split_conditions")  # in a leaf, its value times the learning rate
    nodes = np.zeros(roots[-1], NODE)
    nodes["left"], nodes["feature"] = np.maximum(left, 0), feature
    nodes["value"] = np.where(left < 0, condition / rate, 0)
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
