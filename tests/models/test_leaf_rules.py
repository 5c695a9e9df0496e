"""Both leaf rules against a short oracle, and the line search against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import gbviz
from gbviz import BoostingRegressor, XGBoostRegressor

RNG = np.random.default_rng(0)
X = RNG.uniform(size=(151, 2)).astype(np.float32).astype(float)  # as scikit-learn's trees see it
Y = (
    6
    + 4 * np.sin(5 * X[:, 0])
    + 2 * X[:, 1]
    + RNG.normal(0, 0.5, 151)
    + 20 * (RNG.random(151) < 0.1)
)
DELTA = 3.0
DERIVATIVES = {
    "huber": lambda r: r.clip(-DELTA, DELTA),
    "pseudo_huber": lambda r: r / np.sqrt(1 + (r / DELTA) ** 2),
}
SETTINGS = {"n_estimators": 6, "learning_rate": 0.5, "max_depth": 2, "min_samples_leaf": 9}


def minimum(derivative, r):
    return brentq(lambda v: derivative(r - v).sum(), r.min() - 1, r.max() + 1, xtol=1e-14)


def oracle(derivative, line_search):
    scores = np.full(len(Y), minimum(derivative, Y))
    for _ in range(SETTINGS["n_estimators"]):
        r = Y - scores
        g = derivative(r)
        h = np.ones(len(r)) if line_search else g / r
        # Weighted least squares on g / h has the gain G² / H.
        tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=9, random_state=0)
        leaves = tree.fit(X, g / h, sample_weight=h).apply(X)
        for rows in (leaves == leaf for leaf in np.unique(leaves)):
            value = minimum(derivative, r[rows]) if line_search else g[rows].sum() / h[rows].sum()
            scores[rows] += SETTINGS["learning_rate"] * value
    return scores


@pytest.mark.parametrize("line_search", [True, False])
@pytest.mark.parametrize("loss", DERIVATIVES)
def test_each_rule_is_the_published_one(loss, line_search):
    model = BoostingRegressor(
        loss, delta=DELTA, line_search=line_search, l2_regularization=0, max_bins=None, **SETTINGS
    )
    expected = oracle(DERIVATIVES[loss], line_search)
    assert_allclose(model.fit(X, Y).predict(X), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])
@pytest.mark.parametrize("loss", ["absolute_error", "quantile", "poisson", "gamma", "tweedie"])
def test_a_line_search_leaves_no_leaf_anything_to_gain(Regressor, loss):
    model = Regressor(loss, quantile=0.8, line_search=True, n_estimators=3, learning_rate=1)
    fitted = model.fit(X, Y)._model
    leaves, predicted = fitted.trees[2].leaves(fitted.inputs(X)[0]), model.predict(X)
    least, above, below = (
        np.bincount(leaves, fitted.loss_values(Y, predicted * factor) if fitted.link.multiplies
                    else fitted.loss_values(Y, predicted + factor - 1))
        for factor in (1, 1.001, 0.999)
    )  # fmt: skip
    assert len(np.unique(leaves)) > 2
    assert (least <= np.minimum(above, below) + 1e-10).all()


@pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])
def test_absolute_error_with_a_line_search_is_scikit_learns(Regressor):
    # Weights that are all different leave no median between two rows, and no equal splits.
    x, y, weight = X[:150], Y[:150], np.random.default_rng(1).uniform(1, 2, 150)
    shared = {"n_estimators": 8, "max_depth": 2, "min_samples_leaf": 1}
    ours = Regressor("absolute_error", line_search=True, max_bins=None, **shared)
    theirs = GradientBoostingRegressor(loss="absolute_error", random_state=0, **shared)
    # Halves of equal weight start both between two rows: they differ on the gradient at r = 0.
    is_low = y < np.median(y)
    weight[is_low] *= weight[~is_low].sum() / weight[is_low].sum()
    theirs.set_params(init="zero").fit(x, y - np.median(y), weight)
    assert_allclose(ours.fit(x, y, weight).predict(x), np.median(y) + theirs.predict(x), atol=1e-9)


@pytest.mark.parametrize(
    ("loss", "line_search"),
    [("huber", False), ("pseudo_huber", False), ("absolute_error", False), ("quantile", True)],
)
def test_auto_is_one_of_the_two_rules(loss, line_search):
    auto, same, other = (
        BoostingRegressor(loss, line_search=each, **SETTINGS).fit(X, Y).predict(X)
        for each in ("auto", line_search, not line_search)
    )
    assert np.array_equal(auto, same)
    assert not np.allclose(auto, other)


def test_xgboost_stops_early_and_samples_rows_under_a_line_search():
    model = XGBoostRegressor("quantile", n_iter_no_change=3, subsample=0.6, random_state=0)
    model.set_params(learning_rate=0.5).fit(X[:100], Y[:100], X_val=X[100:], y_val=Y[100:])
    errors = [np.abs(Y[100:] - each).mean() for each in model.staged_predict(X[100:])]
    assert 1 < np.argmin(errors) + 1 == model.n_estimators_ < 100


def test_line_search_takes_three_values():
    with pytest.raises(gbviz.InputError, match="line_search must be"):
        BoostingRegressor(line_search="yes").fit(X, Y)
