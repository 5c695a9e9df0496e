"""Poisson, gamma and Tweedie, through both estimators."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import mean_tweedie_deviance

import gbviz
from gbviz import InputError

pytestmark = pytest.mark.filterwarnings("error")

POWERS = {"poisson": 1, "gamma": 2, "tweedie": 1.5}
every_loss = pytest.mark.parametrize("loss", POWERS)

RNG = np.random.default_rng(0)
X = RNG.integers(40, size=(1000, 2)) / 20
MEANS = np.exp(X[:, 0] - np.abs(X[:, 1] - 1))
LABELS = {
    "poisson": RNG.poisson(5 * MEANS).astype(float),
    "gamma": RNG.gamma(4, 100 * MEANS),
    "tweedie": RNG.gamma(RNG.poisson(np.sqrt(MEANS)), 30 * np.sqrt(MEANS)),
}
TRAIN, TEST = slice(0, 600), slice(600, None)


@pytest.fixture(params=[gbviz.BoostingRegressor, gbviz.XGBoostRegressor])
def estimator(request):
    return request.param


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_the_trees_are_scikit_learns(loss):
    ours = gbviz.BoostingRegressor(loss, n_estimators=20, line_search=False)
    theirs = HistGradientBoostingRegressor(loss, max_iter=20, max_depth=3, min_samples_leaf=5)
    y = np.sqrt(LABELS[loss])  # so that no step is long enough to be cut short
    assert_allclose(*(each.fit(X, y).predict(X) for each in (ours, theirs)), rtol=1e-5)


@every_loss
@pytest.mark.parametrize("more", [{}, {"subsample": 0.7, "max_bins": None, "random_state": 0}])
def test_new_rows_lose_no_more_than_under_xgboosts_own_objective(estimator, loss, more):
    y, objective = LABELS[loss], "count:poisson" if loss == "poisson" else f"reg:{loss}"
    stumps = {"max_depth": 1, "learning_rate": 0.2, "n_estimators": 60}
    sample = more.get("subsample")
    theirs = xgboost.XGBRegressor(objective=objective, n_jobs=1, subsample=sample, **stumps)
    ours, theirs = (
        each.fit(X[TRAIN], y[TRAIN]) for each in (estimator(loss, **stumps, **more), theirs)
    )
    lost = [
        mean_tweedie_deviance(y[TEST], each.predict(X[TEST]), power=POWERS[loss])
        for each in (ours, theirs)
    ]
    assert lost[0] < 1.03 * lost[1]
    assert ours.predict(X[TRAIN]).sum() == pytest.approx(y[TRAIN].sum(), rel=0.04)


@every_loss
def test_units_change_neither_the_line_nor_the_stopping_round(estimator, loss):
    model = estimator(loss, init="linear", n_iter_no_change=3, random_state=0)
    plain, *others = (model.fit(X, LABELS[loss] * by).predict(X) / by for by in (1, 1e-9, 1e12))
    assert_allclose(others, [plain] * 2, rtol=1e-5)
    assert 3 < model.n_estimators_ < 100


@every_loss
def test_the_start_is_the_weighted_mean_or_the_generalised_linear_model(loss):
    y, weight = LABELS[loss], 1.0 + np.arange(len(X)) % 3
    line = TweedieRegressor(power=POWERS[loss], alpha=0, tol=1e-9).fit(X, y, weight).predict(X)
    for init, start in (("constant", np.average(y, weights=weight)), ("linear", line)):
        model = gbviz.BoostingRegressor(loss, init=init, n_estimators=1).fit(X, y, weight)
        assert_allclose(model._model.predict(X, rounds=0), start, rtol=1e-5)


@pytest.mark.parametrize("loss", ["poisson", "tweedie"])
def test_a_noisy_long_tailed_target_keeps_its_total_on_new_rows(estimator, loss):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(21_000, 8))
    y = (rng.random(len(x)) < 0.7) * rng.lognormal(0.2 * x[:, 0], 1.8)
    totals, deviances = [], []
    for rule in ("auto", False):
        predicted = estimator(loss, line_search=rule).fit(x[:1000], y[:1000]).predict(x[1000:])
        totals.append(predicted.mean() / y[:1000].mean())
        deviances.append(mean_tweedie_deviance(y[1000:], predicted, power=POWERS[loss]))
    assert totals[1] < 0.92
    assert totals[0] == pytest.approx(1, abs=0.05)
    assert deviances[0] < 1.01 * deviances[1]


@every_loss
def test_one_giant_label_does_not_stop_the_fit(estimator, loss):
    y = LABELS["gamma"][:200].copy()
    y[0] *= 1e5
    ratios = estimator(loss).fit(X[:200], y).predict(X[:200]) / (400 * MEANS[:200])
    assert np.median(np.abs(np.log(ratios))) < 0.3


@pytest.mark.parametrize(("loss", "power"), [*POWERS.items(), ("tweedie", 1.99)])
@pytest.mark.parametrize("huge", [1, 1e15])
def test_zeros_and_a_huge_label_overflow_nothing_in_a_long_wild_fit(estimator, loss, power, huge):
    x, y = X[:80], LABELS[loss][:80] * np.where(X[:80, 0] < 1, 1e-6 * (loss == "gamma"), 1)
    y[y.argmax()] *= huge
    # XGBoost's rounds are slower, and would have overflowed long before.
    rounds = 1000 if estimator is gbviz.BoostingRegressor else 120
    wild = {"learning_rate": 1, "max_depth": 12, "min_samples_leaf": 1, "init": "linear"}
    model = estimator(loss, n_estimators=rounds, **wild, power=power if 1 < power < 2 else 1.5)
    predicted = model.fit(x, y).predict(np.r_[X, [[1e9, 0], [-1e9, 0]]])
    assert ((predicted > 0) & (predicted < np.inf)).all()
    assert predicted[:80].sum() == pytest.approx(y.sum(), rel=0.2)


@pytest.mark.parametrize(
    ("loss", "label", "message"),
    [
        ("poisson", -2, r"0 or more.* 2 of 1,000 rows: rows 103 \(-2\), 141 \(-2\)\..* squared"),
        ("tweedie", -0.5, r"rows 103 \(-0.5\), 141 \(-0.5\)\..* choose squared error"),
        ("gamma", 0, r"above 0.*rows 103 \(0\), 141 \(0\)\..* choose Poisson or Tweedie"),
    ],
)
def test_unsuited_labels_are_named_wherever_they_come_in(estimator, loss, label, message):
    good, model = LABELS["gamma"], estimator(loss, n_estimators=2, n_iter_no_change=1)
    bad = pd.Series(good, 100 + np.arange(len(X)))
    bad.loc[[103, 141]] = label
    with pytest.raises(InputError, match=message):
        model.fit(X, bad)
    with pytest.raises(InputError, match=f"validation set.*{message}"):
        model.fit(X, good, X_val=X, y_val=bad)
    with pytest.raises(InputError, match=f"held-out rows.*{message}"):
        gbviz.replay(model, X, good, X, bad)


@every_loss
def test_a_weight_counts_as_repeated_rows(estimator, loss):
    y, times, model = LABELS[loss], np.arange(len(X)) % 4, estimator(loss, n_estimators=10)
    weighted = model.fit(X, y, times).predict(X)
    assert_allclose(model.fit(X.repeat(times, axis=0), y.repeat(times)).predict(X), weighted, 1e-4)


def test_nothing_but_zeros_is_refused(estimator):
    with pytest.raises(InputError, match="Every training label is 0"):
        estimator("poisson").fit(X, np.zeros(len(X)))


@pytest.mark.parametrize(
    ("model", "power"),
    [
        (gbviz.BoostingRegressor("tweedie", power=1.2, n_estimators=5), 1.2),
        (HistGradientBoostingRegressor("poisson", max_iter=5), 1),
        (HistGradientBoostingRegressor("gamma", max_iter=5), 2),
        (xgboost.XGBRegressor(objective="count:poisson", n_estimators=5), 1),
        (xgboost.XGBRegressor(objective="reg:gamma", n_estimators=5), 2),
        (
            xgboost.XGBRegressor(
                objective="reg:tweedie", tweedie_variance_power=1.7, n_estimators=5
            ),
            1.7,
        ),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_replay_has_the_models_predictions_and_half_its_deviance(model, power):
    y = LABELS["gamma"]
    replay, predicted = gbviz.replay(model, X, y), clone(model).fit(X, y).predict(X)
    assert_allclose(replay.predictions(0), y.mean(), rtol=1e-5)
    assert_allclose(replay.predictions(5), predicted, rtol=1e-5)
    deviance = mean_tweedie_deviance(y, predicted, power=power)
    assert replay.history["train_loss"][5] == pytest.approx(deviance / 2, rel=1e-4)
    with pytest.raises(InputError, match="rules out 1,000 of 1,000 rows"):
        gbviz.replay(model, X, -y)
