"""The fast booster against its plain twin."""

import ast
import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from gbviz import BoostingClassifier, BoostingRegressor
from gbviz.core import textbook

ROUNDS, RATE, DELTA = 6, 0.5, 1.5
SHAPES = pytest.mark.parametrize(("seed", "depth", "min_leaf"), [(0, 1, 1), (1, 2, 5), (2, 4, 3)])
NEGATIVE_GRADIENTS = {
    "squared_error": lambda y, prediction: y - prediction,
    "huber": lambda y, prediction: np.clip(y - prediction, -DELTA, DELTA),
    "pseudo_huber": lambda y, prediction: (y - prediction) / np.hypot(1, (y - prediction) / DELTA),
}


def table(seed):
    """Two smooth features and one with ties, and labels with heavy tails."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.random((40, 2)), rng.integers(4, size=40)])
    return X, 3 * X[:, 0] + X[:, 2] + rng.standard_t(3, size=40) / 2


def fast(estimator, depth, min_leaf, **more):
    shape = {"max_depth": depth, "min_samples_leaf": min_leaf}
    return estimator(n_estimators=ROUNDS, learning_rate=RATE, **shape, **more)


def plain(X, y, negative_gradient, **settings):
    start, trees = textbook.boost(X, y, negative_gradient, ROUNDS, RATE, **settings)
    return textbook.predict(X, start, trees, RATE)


@SHAPES
@pytest.mark.parametrize("loss", NEGATIVE_GRADIENTS)
def test_friedmans_trees(loss, seed, depth, min_leaf):
    X, y = table(seed)
    model = fast(BoostingRegressor, depth, min_leaf, loss=loss, delta=DELTA, line_search=True)
    expected = plain(X, y, NEGATIVE_GRADIENTS[loss], depth=depth, min_leaf=min_leaf)
    assert_allclose(model.fit(X, y).predict(X), expected, rtol=0, atol=1e-9)


@SHAPES
def test_hubers_default_leaf_is_newtons_step_with_reweighting(seed, depth, min_leaf):
    X, y = table(seed)
    model = fast(BoostingRegressor, depth, min_leaf, loss="huber", delta=DELTA, l2_regularization=2)
    expected = plain(
        X, y, NEGATIVE_GRADIENTS["huber"], fit_tree=textbook.xgboost_tree, l2=2,
        hessian=lambda y, prediction: DELTA / np.maximum(np.abs(y - prediction), DELTA),
        depth=depth, min_leaf=min_leaf,
    )  # fmt: skip
    assert_allclose(model.fit(X, y).predict(X), expected, rtol=0, atol=1e-9)


@SHAPES
@pytest.mark.parametrize("gamma", [0, 0.5])
def test_xgboosts_trees_for_two_classes(gamma, seed, depth, min_leaf):
    X, amount = table(seed)
    y = (amount > np.quantile(amount, 0.6)).astype(int)
    model = fast(BoostingClassifier, depth, min_leaf, min_split_gain=gamma)
    expected = plain(
        X, y, lambda y, score: y - expit(score), fit_tree=textbook.xgboost_tree, gamma=gamma,
        hessian=lambda y, score: expit(score) * expit(-score), depth=depth, min_leaf=min_leaf,
    )  # fmt: skip
    assert_allclose(model.fit(X, y).decision_function(X), expected, rtol=0, atol=1e-9)


def test_it_needs_only_numpy_and_has_at_most_60_lines_of_code():
    source = inspect.getsource(textbook)
    nodes = list(ast.walk(ast.parse(source)))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["import numpy as np"]
    outside_docstrings = "".join(source.split('"""')[::2]).splitlines()
    assert len([line for line in outside_docstrings if line.split("#")[0].strip()]) <= 60
