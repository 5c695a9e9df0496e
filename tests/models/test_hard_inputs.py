"""Inputs on which other boosting libraries go wrong, put to both estimators."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from gbviz import BoostingRegressor, FitWarning, InputError, XGBoostRegressor
from gbviz.core.links import Scale
from gbviz.core.losses import LOSSES
from gbviz.models.tasks import REGRESSION

pytestmark = pytest.mark.filterwarnings("error")

ROBUST = ["absolute_error", "huber", "pseudo_huber", "tukey"]
QUICK = {"n_estimators": 25, "learning_rate": 0.3}

RNG = np.random.default_rng(0)
X, X_TEST = RNG.uniform(size=(2, 600, 2))
U, U_TEST = (np.sin(4 * x[:, 0]) + 2 * x[:, 1] ** 2 + RNG.normal(0, 0.1, 600) for x in (X, X_TEST))


@pytest.fixture(params=[BoostingRegressor, XGBoostRegressor])
def estimator(request):
    return request.param


def test_a_constant_feature_gives_the_typical_label(estimator):
    X = np.ones((5, 1))
    model = estimator("pseudo_huber", delta=1.0).fit(X, [40, 50, 60, 70, 900])
    assert model.predict(X) == pytest.approx(60, abs=0.5)


@pytest.mark.parametrize("loss", [name for name in LOSSES if LOSSES[name].link is Scale])
def test_the_targets_units_and_offset_change_nothing(estimator, loss):
    model = estimator(loss, quantile=0.6, **QUICK)
    plain = model.fit(X, U).score(X_TEST, U_TEST)
    assert plain > 0.95
    for offset, factor in [(25, 4), (3e5, 1e5), (0, 1e3), (0, 1e-8), (1e9, 1), (0, 1e100)]:
        score = model.fit(X, offset + factor * U).score(X_TEST, offset + factor * U_TEST)
        assert score == pytest.approx(plain, abs=1e-4), (offset, factor)


@pytest.mark.parametrize("init", ["constant", "linear"])
def test_a_given_delta_is_in_the_targets_units(estimator, init):
    plain = estimator("huber", delta=0.2, init=init, **QUICK).fit(X, U)
    scaled = estimator("huber", delta=200.0, init=init, **QUICK).fit(X, 1000 * U - 7)
    assert scaled.delta_ == pytest.approx(200)
    assert scaled.predict(X_TEST) == pytest.approx(1000 * plain.predict(X_TEST) - 7, abs=0.01)


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("rows", [60, 300])
def test_a_far_group_is_fitted(estimator, loss, rows):
    group = np.arange(rows) % 3
    y = np.array([0, 2, 80])[group] + np.random.default_rng(0).normal(0, 0.3, rows)
    model = estimator(loss, learning_rate=0.3).fit(group[:, None], y)
    assert np.abs(model.predict(group[:, None]) - y).mean() < 0.5


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("noise", [0, 1e-6, 0.01])
def test_a_target_that_is_mostly_zero_is_fitted(estimator, loss, noise):
    y, y_test = (
        (x[:, 0] > 0.7) * (50 + 100 * x[:, 1]) + noise * u for x, u in ((X, U), (X_TEST, U_TEST))
    )
    assert estimator(loss).fit(X, y).score(X_TEST, y_test) > 0.9


@pytest.mark.parametrize("first", [20240311, 1_710_115_200])
def test_large_neighbouring_numbers_are_told_apart(estimator, first):
    feature = first + np.arange(40)[:, None] % 2
    y = 10.0 * (feature[:, 0] - first)
    assert estimator().fit(feature, y).predict(feature) == pytest.approx(y, abs=0.01)


def test_consecutive_epoch_seconds_split_perfectly(estimator):
    seconds, y = 1_710_115_200 + np.arange(100)[:, None], 1.0 * (np.arange(100) >= 37)
    assert estimator().fit(seconds, y).predict(seconds) == pytest.approx(y, abs=0.01)


def test_column_names_may_hold_brackets(estimator):
    frame = pd.DataFrame(X, columns=["mass [kg]", "age<5"])
    assert estimator(**QUICK).fit(frame, U).score(frame, U) > 0.95


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_text_columns_work_and_a_new_category_counts_as_missing(estimator, dtype):
    frame = pd.DataFrame({"town": ["Ayr", "Bath", "Cork", None] * 20}, dtype=dtype)
    model = estimator().fit(frame, [1.0, 9.0, 4.0, -5.0] * 20)
    new = pd.DataFrame({"town": ["Cork", "Bath", "Derry", None]}, dtype=dtype)
    assert model.predict(new) == pytest.approx([4, 9, -5, -5], abs=0.01)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_an_unusable_target_is_named_by_row(estimator, bad):
    y = U.copy()
    y[[3, 41]] = bad
    with pytest.raises(InputError, match="rows 3, 41"):
        estimator().fit(X, y)


@pytest.mark.parametrize(("loss", "start"), [("squared_error", np.mean), ("tukey", np.median)])
def test_round_zero_is_the_starting_value(estimator, loss, start):
    model = estimator(loss, **QUICK).fit(X, U)
    assert model._model.predict(X, rounds=0) == pytest.approx(start(U))


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("wild", [1e6, -1e300])
def test_one_wild_label_changes_little(estimator, loss, wild):
    assert estimator(loss, **QUICK).fit(X, np.append(U[:-1], wild)).score(X_TEST, U_TEST) > 0.95


@pytest.mark.parametrize("loss", REGRESSION.losses)
@pytest.mark.parametrize("rows", [1, 30])
def test_a_constant_target_is_predicted(estimator, loss, rows):
    model = estimator(loss, n_estimators=3).fit(X[:rows], np.full(rows, 4.2))
    assert model.predict(X_TEST) == pytest.approx(4.2)


@pytest.mark.parametrize("loss", ["huber", "pseudo_huber", "tukey", "log(cosh(r/delta))"])
@pytest.mark.parametrize("delta", [1e-300, 1e300])
def test_an_extreme_delta_does_no_worse_than_the_start(estimator, loss, delta):
    warnings.simplefilter("ignore", FitWarning)
    assert estimator(loss, delta=delta, n_estimators=3).fit(X, U).score(X, U) > -0.1


@pytest.mark.parametrize("level", [0.05, 0.3, 0.5, 0.9])
@pytest.mark.parametrize("init", ["constant", "linear"])
def test_a_quantile_covers_its_share_of_new_rows(estimator, level, init):
    rng = np.random.default_rng(1)
    x, x_test = rng.uniform(size=(2, 2000, 4))
    y, y_test = (v.sum(axis=1) + (0.2 + v[:, 0]) * rng.gamma(3, size=2000) for v in (x, x_test))
    covered = y_test <= estimator("quantile", quantile=level, init=init).fit(x, y).predict(x_test)
    assert covered.mean() == pytest.approx(level, abs=0.035)
    for half in (x_test[:, 0] < 0.5, x_test[:, 0] >= 0.5):
        assert covered[half].mean() == pytest.approx(level, abs=0.05)


@pytest.mark.parametrize("signs", [[1], [-1, 1]])
@pytest.mark.parametrize("shape", [np.positive, np.exp], ids=["symmetric", "skewed"])
def test_tukey_does_as_well_as_removing_a_fifth_of_bad_labels(estimator, signs, shape):
    y, y_test, rng = shape(U), shape(U_TEST), np.random.default_rng(2)
    bad = rng.random(len(y)) < 0.2
    dirty = y + bad * rng.uniform(5, 15, len(y)) * rng.choice(signs, len(y)) * y.std()
    oracle = estimator().fit(X[~bad], y[~bad]).score(X_TEST, y_test)
    assert estimator("tukey").fit(X, dirty).score(X_TEST, y_test) > oracle - 0.02


@pytest.mark.parametrize("signs", [[1], [-1, 1]])
@pytest.mark.parametrize(
    "loss", ["huber", "pseudo_huber", "absolute_error", "log(cosh(r/delta))", "log(1+(r/delta)^2)"]
)
def test_a_leaf_that_bad_labels_fill_by_chance_does_not_follow_them(loss, signs):
    x, y = load_diabetes(return_X_y=True)
    rng = np.random.default_rng(0)
    dirty = y + (rng.random(442) < 0.2) * rng.uniform(5, 15, 442) * rng.choice(signs, 442) * y.std()
    step, search = (
        BoostingRegressor(loss, line_search=rule).fit(x[:300], dirty[:300]).score(x[300:], y[300:])
        for rule in ("auto", True)
    )
    assert step > max(search, 0.15)


@pytest.mark.parametrize(
    ("loss", "line_search"), [("huber", True), ("absolute_error", True), ("tukey", "auto")]
)
@pytest.mark.parametrize(("rows", "members", "share"), [(60, 9, 0), (600, 9, 0), (600, 15, 0.2)])
def test_a_small_real_group_far_out_is_learned(estimator, loss, line_search, rows, members, share):
    is_member, rng = np.arange(rows) < members, np.random.default_rng(0)
    x, y = np.column_stack([X[:rows], is_member]), U[:rows] + 100 * is_member
    dirty = y + (rng.random(rows) < share) * rng.uniform(5, 15, rows) * U.std()
    predicted = estimator(loss, line_search=line_search).fit(x, dirty).predict(x[is_member])
    assert predicted.mean() == pytest.approx(y[is_member].mean(), rel=0.2)


def test_a_weight_is_the_row_repeated_also_among_bad_labels():
    rng = np.random.default_rng(0)
    dirty, weight = U + 10 * (rng.random(600) < 0.2), rng.integers(1, 4, 600)
    model = BoostingRegressor("huber", **QUICK)
    repeated = model.fit(X.repeat(weight, axis=0), dirty.repeat(weight)).predict(X)
    assert model.fit(X, dirty, weight).predict(X) == pytest.approx(repeated, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_bad_labels_do_not_hold_tukey_back_from_a_real_tail(seed):
    rng = np.random.default_rng(seed)
    x, x_test = rng.normal(size=(2, 3000, 3))
    y, y_test = (np.exp(v[:, 0].clip(max=2.5)) ** 1.5 * (1 + v[:, 1] / 20) for v in (x, x_test))
    bad = rng.random(len(y)) < 0.2
    dirty = y + bad * rng.uniform(5, 15, len(y)) * rng.choice([-1, 1], len(y)) * y.std()
    assert BoostingRegressor("tukey").fit(x, dirty).score(x_test, y_test) > 0.97


@pytest.mark.parametrize("signs", [[1], [-1, 1]])
def test_tukey_does_nearly_as_well_as_removing_moderately_bad_labels(estimator, signs):
    rng = np.random.default_rng(2)
    bad = rng.random(len(U)) < 0.2
    dirty = U + bad * 2.9 * rng.choice(signs, len(U)) * U.std()
    oracle = estimator().fit(X[~bad], U[~bad]).score(X_TEST, U_TEST)
    assert estimator("tukey").fit(X, dirty).score(X_TEST, U_TEST) > oracle - 0.02


@pytest.mark.parametrize("share", [0, 0.05])
def test_tukey_learns_a_heavy_tail_that_the_features_foretell(estimator, share):
    rng = np.random.default_rng(0)
    x, x_test = rng.normal(size=(2, 1500, 4)).clip(-2, 2)
    y, y_test = (
        np.exp(v[:, :3].sum(axis=1).clip(max=4)) * rng.gamma(8, size=1500) for v in (x, x_test)
    )
    bad = rng.random(len(y)) < share
    dirty = y + bad * rng.uniform(5, 15, len(y)) * rng.choice([-1, 1], len(y)) * y.std()
    oracle = estimator().fit(x[~bad], y[~bad]).score(x_test, y_test)
    assert estimator("tukey").fit(x, dirty).score(x_test, y_test) > oracle - 0.1


def test_a_huge_depth_is_no_limit(estimator):
    huge, unlimited = (estimator(max_depth=depth, **QUICK).fit(X, U) for depth in (10**12, None))
    assert np.array_equal(huge.predict(X_TEST), unlimited.predict(X_TEST))
