"""Odd data and settings give a sensible fit, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from gbviz import BoostingRegressor, InputError, XGBoostRegressor
from gbviz.models.tasks import REGRESSION

X = np.random.default_rng(0).normal(size=(60, 2))
y = 3 * X[:, 0]

pytestmark = [
    pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor]),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("loss", "hubber"),
        ("loss", None),
        ("delta", -1),
        ("delta", np.nan),
        ("delta", "big"),
        ("quantile", 1),
        ("n_estimators", 0),
        ("n_estimators", 2.5),
        ("learning_rate", 0),
        ("max_depth", 0),
        ("min_samples_leaf", 0.1),
        ("max_bins", 1),
        ("subsample", 1.5),
        ("init", "zero"),
        ("n_iter_no_change", 0),
        ("validation_fraction", 1),
        ("random_state", -1),
        ("n_jobs", 0),
    ],
)
def test_a_bad_setting_is_named(Regressor, name, value):
    with pytest.raises(InputError, match=f"{name}|{value}"):
        Regressor(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((X[:0], y[:0]), "no rows"),
        ((X[:, :0], y), "0 feature"),
        ((X[:, 0], y), "2D"),
        ((pd.Series(y), y), "2D"),
        ((None, y), "2D"),
        (([[1, 2], [3]], [1, 2]), "equally long"),
        ((sparse.csr_array(X), y), "Sparse"),
        ((pd.DataFrame({"z": y * 1j}), y), "'z' holds complex"),
        ((X, None), "y is None"),
        ((X, y[:-1]), "each of 60 rows"),
        ((X, X), "each of 60 rows"),
        ((X[:2], [[1, 2], [3]]), "each of 2 rows"),
        ((X, ["high"] * 60), "must be numbers"),
        ((X, pd.date_range("2024", periods=60)), "not dates"),
        ((X[:3], pd.Series([1, None, 3], index=list("abc"), dtype="Int64")), "in row b"),
        ((X[:3], [1, 2, -1e305]), "too large .* in row 2"),
        ((X, y, -np.ones(60)), "negative.* rows 0, 1, 2, 3, 4 and 55 more"),
        ((X, y, np.zeros(60)), "zero in every row"),
        ((X, y, np.ones(3)), "sample_weight must have one value"),
    ],
)
def test_bad_data_is_named(Regressor, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Regressor().fit(*arguments)


@pytest.mark.parametrize(
    ("patience", "validation", "cause"),
    [
        (None, {"X_val": X, "y_val": y}, "n_iter_no_change"),
        (3, {"X_val": X}, "X_val and y_val"),
        (3, {"y_val": y}, "X_val and y_val"),
        (3, {"X_val": X[:, :1], "y_val": y}, "1 features"),
        (3, {"X_val": X, "y_val": y * np.nan}, "validation set.*missing"),
    ],
)
def test_a_bad_validation_set_is_named(Regressor, patience, validation, cause):
    with pytest.raises(InputError, match=cause):
        Regressor(n_iter_no_change=patience).fit(X, y, **validation)


def test_columns_in_another_order_are_refused(Regressor):
    frame = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(InputError, match="same order"):
        Regressor(n_estimators=1).fit(frame, y).predict(frame[["b", "a"]])


def test_a_failed_refit_leaves_no_stale_model(Regressor):
    model = Regressor(n_estimators=1).fit(pd.DataFrame(X, columns=["a", "b"]), y)
    other = pd.DataFrame(X, columns=["c", "d"])
    with pytest.raises(InputError):
        model.fit(other, y * np.nan)
    with pytest.raises(NotFittedError):
        model.predict(other)


@pytest.mark.parametrize("loss", REGRESSION.losses)
@pytest.mark.parametrize("init", ["constant", "linear"])
@pytest.mark.parametrize("rows", [1, 60])
def test_one_row_or_a_constant_target_predicts_that_value(Regressor, loss, init, rows):
    model = Regressor(loss, init=init, n_estimators=3).fit(X[:rows], np.full(rows, 7.5))
    assert_array_equal(model.predict(X), 7.5)
    assert_array_equal(model.feature_importances_, 0)


@pytest.mark.parametrize("init", ["constant", "linear"])
@pytest.mark.parametrize("filler", [np.nan, None, np.inf, 1.0, "text"])
def test_a_column_that_says_nothing_is_not_used(Regressor, init, filler):
    frame = pd.DataFrame({"empty": filler, "x": X[:, 0]})
    model = Regressor(init=init, n_estimators=40).fit(frame, y)
    assert model.score(frame, y) > 0.9
    assert model.feature_importances_[0] == 0
    assert_allclose(model.fit(frame[["empty"]], y).predict(frame[["empty"]]), y.mean(), atol=1e-5)


@pytest.mark.parametrize("size", [1e-300, 1e-6, 1e6, 1e40, 1e308])
def test_weights_of_any_size_fit(Regressor, size):
    weight = size * np.random.default_rng(0).uniform(0.5, 1, 60)
    assert Regressor(n_estimators=40).fit(X, y, weight).score(X, y) > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        {"max_depth": 10**6},
        {"max_bins": 10**12},
        {"max_depth": np.int8(7), "n_estimators": np.uint8(255), "max_bins": np.uint8(255)},
        {"learning_rate": 1, "subsample": 1},
        {"learning_rate": np.float32(0.5), "subsample": np.float32(0.9)},
        {"random_state": np.random.RandomState(0), "subsample": 0.9},
        {"n_jobs": None},
    ],
    ids="+".join,
)
def test_unusual_settings_fit(Regressor, settings):
    assert Regressor(**settings).fit(X, y).score(X, y) > 0.9


def test_read_only_and_strided_arrays_fit_the_same(Regressor):
    arrays = X, y, np.linspace(1, 2, 60)
    expected = Regressor("huber", n_estimators=5).fit(*arrays).predict(X)
    for odd in ([a.copy() for a in arrays], [a.repeat(2, axis=0)[::2] for a in arrays]):
        for array in odd:
            array.flags.writeable = False
        assert_array_equal(Regressor("huber", n_estimators=5).fit(*odd).predict(odd[0]), expected)


def test_masked_values_are_missing(Regressor):
    masked = np.ma.masked_greater(X, 1)
    model = Regressor(n_estimators=5)
    assert_array_equal(
        model.fit(masked, y).predict(X), model.fit(masked.filled(np.nan), y).predict(X)
    )
    with pytest.raises(InputError, match="missing"):
        model.fit(X, np.ma.masked_greater(y, 1))
