"""Reads scikit-learn's two boosters.

Much of what they learn has no public name, so this is the one module that uses scikit-learn's
private ones. requirements.txt bounds its version for them.
"""

from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.models.encoding import Kind
from gbviz.models.model import Origin
from gbviz.models.readers.booster import Booster
from gbviz.models.readers.categories import Labels
from gbviz.models.readers.columns import is_sparse, matched
from gbviz.models.readers.trees import Trees, codes_in, float32_threshold

OBJECTIVES: dict[str, str | None] = {
    name: name
    for name in (
        "squared_error", "absolute_error", "huber", "quantile", "poisson", "gamma", "log_loss",
        "exponential",
    )
}  # fmt: skip


def read_object(given: Any, X: Any) -> Booster:
    """Reads a fitted `GradientBoosting…` or `HistGradientBoosting…` estimator."""
    is_hist, labels = hasattr(given, "_predictors"), Labels()
    scale = 2 if given.loss == "exponential" else 1  # its scores are half the log-odds
    if is_hist:
        trees, start = _hist_trees(given), given._baseline_prediction.ravel()
        if given.is_categorical_ is not None:
            known = given._preprocessor.named_transformers_["encoder"].categories_
            places = np.flatnonzero(given.is_categorical_).tolist()
            labels = {
                at: categories[~pd.isna(categories)].tolist()
                for at, categories in zip(places, known, strict=True)
            }
    else:
        trees = _exact_trees([each.tree_ for each in given.estimators_.ravel()])
        trees.value *= scale * given.learning_rate

        def start(values: Floats) -> Floats:
            scores: Floats = scale * given._raw_predict_init(values).T.copy()
            return scores[0] if len(scores) == 1 else scores

        if given.init in (None, "zero"):
            start = start(np.zeros((1, given.n_features_in_))).ravel()
    origin, kinds = origin_of(given, type(given).__name__), dict[int, Kind]()
    table = pd.DataFrame() if is_sparse(X) else matched(origin, X)
    for at, dtype in enumerate(table.dtypes):
        if dtype.kind in "mM":  # it counts in the column's own unit, and gbviz in seconds
            tick = pd.Timedelta(1, table.iloc[:, at].dt.unit)
            trees.threshold[trees.feature == at] *= tick / pd.Timedelta(seconds=1)
            kinds[at] = "date" if dtype.kind == "M" else "duration"
    order = np.arange(len(trees.sizes)).reshape(-1, 1, given.n_trees_per_iteration_)
    alpha = given.quantile if hasattr(given, "quantile") else getattr(given, "alpha", None)
    name = given.loss if isinstance(given.loss, str) else "custom"
    return Booster(
        trees, order, start, origin, name, OBJECTIVES.get(name),
        {"learning_rate": given.learning_rate, "quantile": alpha}, lambda _: labels, kinds=kinds,
        classes=tuple(np.asarray(getattr(given, "classes_", ())).tolist()),
        delta_quantile=alpha if name == "huber" else None,
    )  # fmt: skip


def origin_of(estimator: Any, library: str) -> Origin:
    """Returns the number and names of the features that an estimator was fitted on."""
    names = tuple(getattr(estimator, "feature_names_in_", ()))
    return Origin(library, estimator.n_features_in_, names)


def _exact_trees(trees: list[Any]) -> Trees:
    """Converts the decision trees of a `GradientBoosting…` estimator."""

    def joined(field: str) -> np.ndarray[Any, Any]:
        return np.concatenate([getattr(tree, field).ravel() for tree in trees])

    sizes, weight = np.array([t.node_count for t in trees]), joined("weighted_n_node_samples")
    left, right, errors = joined("children_left"), joined("children_right"), joined("impurity")
    roots, errors = (np.cumsum(sizes) - sizes).repeat(sizes), errors * weight
    gain = np.maximum(errors - errors[roots + left] - errors[roots + right], 0)
    return Trees(
        sizes,
        left,
        right,
        feature=joined("feature"),
        threshold=float32_threshold(joined("threshold")),
        missing_left=joined("missing_go_to_left") > 0,
        value=joined("value"),
        gain=gain,
        weight=weight,
        sets={},
    )


def _hist_trees(given: Any) -> Trees:
    """Converts the trees of a `HistGradientBoosting…` estimator."""
    trees = [tree for each in given._predictors for tree in each]
    nodes, sizes = np.concatenate([t.nodes for t in trees]), np.array([len(t.nodes) for t in trees])
    tree_of, feature = np.arange(len(trees)).repeat(sizes), nodes["feature_idx"]
    if given.is_categorical_ is not None:  # it moves those columns to the front
        feature = np.argsort(~given.is_categorical_, kind="stable")[feature]
    sets = {
        at: codes_in(trees[tree_of[at]].raw_left_cat_bitsets[nodes["bitset_idx"][at]])
        for at in np.flatnonzero(nodes["is_categorical"] & ~nodes["is_leaf"]).tolist()
    }
    left, right = (np.where(nodes["is_leaf"], -1, nodes[k].astype(int)) for k in ("left", "right"))
    return Trees(
        sizes,
        left,
        right,
        feature,
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"] > 0,
        value=nodes["value"],
        gain=nodes["gain"],
        weight=nodes["count"],
        sets=sets,
    )
