"""Columns with many categories: their noise costs little, and their signal is learned."""

import numpy as np
import pandas as pd
import pytest
import xgboost

import gbviz
from gbviz import BoostingRegressor, XGBoostRegressor

both = pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])


def score(model, X, y, rows, weight=None):
    return model.fit(X[:rows], y[:rows], sample_weight=weight).score(X[rows:], y[rows:])


def with_noise_column():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, 3)), columns=list("abc"))
    y = 2 * X.a + np.sin(2 * X.b) + X.c**2 / 2 + rng.normal(0, 0.6, len(X))
    return X.assign(id=rng.integers(200, size=len(X)).astype(str)), y


@both
@pytest.mark.parametrize(("loss", "weight"), [("squared_error", None), ("huber", np.full(600, 9))])
def test_a_column_of_random_ids_costs_next_to_nothing(Regressor, loss, weight):
    X, y = with_noise_column()
    without = score(Regressor(loss), X.drop(columns="id"), y, 600, weight)
    assert score(Regressor(loss), X, y, 600, weight) > without - 0.02


@both
def test_a_thousand_postcodes_are_learned_as_by_xgboost_alone(Regressor):
    rng = np.random.default_rng(0)
    codes = rng.integers(1000, size=5000)
    X = pd.DataFrame({"postcode": pd.Categorical(codes.astype(str))})
    y = rng.normal(size=1000)[codes] + rng.normal(0, 0.2, len(codes))
    theirs = xgboost.XGBRegressor(max_depth=3, learning_rate=0.1, enable_categorical=True, n_jobs=1)
    theirs.set_params(max_cat_to_onehot=4)  # by default, XGBoost 3.5 splits off one at a time
    assert score(Regressor(), X, y, 4000) > score(theirs, X, y, 4000) - 0.04 > 0.8


@both
def test_categories_that_only_change_a_slope_are_learned(Regressor):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(30, size=3000), rng.normal(size=3000)
    X, y = pd.DataFrame({"x": x, "shop": codes.astype(str)}), rng.normal(size=30)[codes] * x
    assert score(Regressor(), X, y, 2000) > 0.85


@both
def test_a_table_of_nothing_but_noise_is_hardly_fitted(Regressor):
    X, y = with_noise_column()
    assert score(Regressor(), X[["id"]], y, 600) > -0.02


def test_the_printed_xgboost_code_leaves_a_noise_column_out():
    X, y = with_noise_column()
    names = {"X": X[:600], "y": y[:600]}
    exec(gbviz.compare_losses(**names, max_rounds=30, learning_rate=0.3).xgboost_code, names)
    assert np.var(y[600:] - names["predict"](X[600:])) < 0.15 * np.var(y)
