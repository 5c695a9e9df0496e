import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, mean_pinball_loss
from sklearn.model_selection import cross_val_score

from gbviz import BoostingRegressor

TABLES = {
    "friedman": lambda: make_friedman1(1000, 6, noise=1.0, random_state=0),
    "diabetes": lambda: load_diabetes(return_X_y=True),
}


@pytest.mark.parametrize(
    ("depth", "rate", "weighted", "linear"),
    [(1, 1.0, False, False), (3, 0.1, False, False), (6, 0.1, True, False), (3, 0.3, True, True)],
)
def test_exact_splits_match_at_every_round(depth, rate, weighted, linear):
    X, y = make_friedman1(300, 5, noise=1.0, random_state=0)
    X = X.astype(np.float32).astype(float)  # as scikit-learn's trees see it
    weight = np.random.default_rng(0).uniform(1, 3, len(y)) if weighted else None
    shared = {"n_estimators": 60, "max_depth": depth, "learning_rate": rate, "min_samples_leaf": 1}
    ours = BoostingRegressor(max_bins=None, init="linear" if linear else "constant", **shared)
    start = _Float64Line() if linear else None
    theirs = GradientBoostingRegressor(random_state=0, init=start, **shared)
    stages = [list(model.fit(X, y, weight).staged_predict(X)) for model in (ours, theirs)]
    assert_allclose(*stages, rtol=0, atol=1e-8)


class _Float64Line(LinearRegression):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X.astype(float), y, sample_weight)


def test_importances_match():
    X, y = make_friedman1(500, 7, noise=1.0, random_state=0)
    ours = BoostingRegressor(max_bins=None, min_samples_leaf=20).fit(X, y)
    theirs = GradientBoostingRegressor(min_samples_leaf=20, random_state=0).fit(X, y)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-6)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_robust_losses_score_as_well_on_held_out_rows(table, loss):
    # Several folds, because on one split of a small table either may lead by 0.03.
    ours, theirs = (
        cross_val_score(model, *TABLES[table](), cv=4).mean()
        for model in (
            BoostingRegressor(loss),
            GradientBoostingRegressor(loss=loss, min_samples_leaf=5, random_state=0),
        )
    )
    assert ours >= theirs - 0.025


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("level", [0.1, 0.5, 0.9])
def test_quantiles_lose_as_little_on_held_out_rows(table, level):
    # Several folds again: on one split either may lead by 8%.
    pinball = make_scorer(mean_pinball_loss, alpha=level)
    ours, theirs = (
        cross_val_score(model, *TABLES[table](), cv=5, scoring=pinball).mean()
        for model in (
            BoostingRegressor("quantile", quantile=level),
            GradientBoostingRegressor(
                loss="quantile", alpha=level, min_samples_leaf=5, random_state=0
            ),
        )
    )
    assert ours <= 1.05 * theirs
