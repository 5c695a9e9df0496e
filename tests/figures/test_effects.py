"""Partial dependence and importances, against scikit-learn's and against a naive loop."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

import gbviz
from gbviz import figures
from gbviz.studies.rounds import effects
from tests.figures.gallery import numbers

X, Y = make_friedman1(200, 5, noise=1, random_state=0)
CURVE = "Partial dependence"


def curve(figure, name=CURVE):
    line = next(each for each in figure.data if each.name == name)
    return np.array(line.x, float), np.array(line.y, float)


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingRegressor(n_estimators=15),
        gbviz.BoostingRegressor("poisson", n_estimators=15),
        gbviz.XGBoostRegressor("huber", n_estimators=15, init="linear"),
    ],
    ids=["scikit-learn", "log link", "linear start"],
)
def test_it_is_scikit_learns_partial_dependence(model):
    y = np.abs(Y)
    x, ours = curve(figures.effects(gbviz.watch(model.fit(X, y), X, y), features=3))
    theirs = partial_dependence(model, X, [3], method="brute", custom_values={3: x[::10]})
    assert np.allclose(ours[::10], theirs["average"][0])


@pytest.mark.parametrize("count", [2, 3])
def test_of_classes_it_is_one_classes_probability(count):
    X, y = (each[: 50 * count] for each in load_iris(return_X_y=True))
    model = gbviz.BoostingClassifier(n_estimators=5).fit(X, y)
    x, ours = curve(figures.effects(gbviz.watch(model, X, y), features=[2], label=count - 1))
    theirs = partial_dependence(model, X, [2], method="brute", custom_values={2: x})
    assert np.allclose(ours, theirs["average"][-1])


def test_an_earlier_round_is_a_shorter_models_curves_and_importances():
    long, short = (gbviz.BoostingRegressor(n_estimators=n).fit(X, Y) for n in (20, 6))
    replay = gbviz.watch(long, X, Y)
    earlier = curve(figures.effects(replay, 6, features=[0]))
    assert np.allclose(earlier, curve(figures.effects(gbviz.watch(short, X, Y), features=[0])))
    assert np.allclose(effects.importances(replay)[6], short.feature_importances_)
    assert np.ptp(curve(figures.effects(replay, 0))[1]) == 0


def test_categories_dates_and_gaps():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({
        "site": rng.choice(["a", "<b>", "c", None], 200),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30, 200), "D"),
        "empty": np.nan,
    })  # fmt: skip
    y = 3 * (table["site"] == "c") + table["day"].dt.day / 10
    replay = gbviz.watch(model := gbviz.BoostingRegressor(n_estimators=20).fit(table, y), table, y)
    for name, step in (("site", 3), ("day", 1)):
        naive = [
            model.predict(table.assign(**{name: v})).mean() for v in np.unique(table[name].dropna())
        ]
        assert np.allclose(curve(figures.effects(replay, features=name))[1][::step], naive)
    assert figures.effects(replay).layout.xaxis.ticktext == ("&lt;b&gt;", "a", "c")
    assert figures.effects(replay, panel="day").layout.xaxis.ticktext[0].startswith("2024-01")
    with pytest.raises(gbviz.InputError, match="'empty' has no value"):
        figures.effects(replay, features="empty")


def test_two_models_overlay_and_bad_labels_bend_only_one():
    y = Y + 80 * ((X[:, 3] < 0.2) & (np.arange(200) % 5 == 0))
    clean, squared, robust = (
        gbviz.replay(gbviz.BoostingRegressor(loss), X, labels)
        for loss, labels in (("squared_error", Y), ("squared_error", y), ("tukey", y))
    )
    figure, truth = (
        figures.effects(squared, versus=robust, features=3),
        figures.effects(clean, features=3),
    )
    misses = [
        np.abs(curve(figure, name)[1] - curve(truth)[1]).max()
        for name in ("A: squared error", "B: Tukey's biweight")
    ]
    assert misses[0] > 10 > 3 > misses[1]
    with pytest.raises(gbviz.InputError, match="same data"):
        figures.effects(clean, versus=robust)


@pytest.mark.parametrize("count", range(1, 7))
def test_any_number_of_features_has_a_panel_each(count):
    replay = gbviz.replay(gbviz.BoostingRegressor(n_estimators=2), np.c_[X, X], Y)
    assert (
        len({each.xaxis for each in figures.effects(replay, features=range(count)).data})
        == count + 1
    )


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(effects, "MOST_STEPS", 1)
    figure = figures.effects(gbviz.replay(gbviz.BoostingRegressor(n_estimators=3), X, Y))
    assert numbers(figure.layout.annotations[-1].text)[:2] == [100, 200]


def test_on_held_out_rows_a_column_of_noise_has_no_importance():
    rng = np.random.default_rng(0)
    X = np.c_[rng.random((1200, 2)), rng.integers(2, size=1200)]
    y = 3 * X[:, 0] + 0.6 * X[:, 2] + rng.normal(size=1200)
    model = gbviz.BoostingRegressor(max_depth=6, n_estimators=40).fit(X[:400], y[:400])
    replay = gbviz.watch(model, X[:400], y[:400], X_test=X[400:], y_test=y[400:])
    shares = effects.importances(replay)[-1]
    assert model.feature_importances_[1] > model.feature_importances_[2]
    assert shares[1] < 0.04 < shares[2] < shares[0]


def test_a_nearly_constant_feature_and_a_missing_value_show_their_effects():
    rng = np.random.default_rng(0)
    rows = np.arange(30_000)
    table = pd.DataFrame({"rare": (rows < 200) * rng.uniform(1, 2, len(rows))})
    table["gappy"] = np.where(rows % 10 == 1, np.nan, rng.random(len(rows)))
    y = 100 * (table["rare"] > 0) + 5 * table["gappy"].isna()
    model = gbviz.BoostingRegressor(n_estimators=2, learning_rate=1).fit(table, y)
    figure = figures.effects(gbviz.watch(model, table, y))
    assert np.ptp(curve(figure)[1]) > 90
    naive = model.predict(table.assign(gappy=np.nan)).mean()
    assert curve(figure, "If the value is missing")[1] == pytest.approx([naive, naive], rel=0.05)
