import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.stats import f_oneway
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import gbviz
from gbviz.data import builtin
from gbviz.data.corruption import Corruption
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies.rounds.influence import influence
from gbviz.studies.rounds.patterns import pattern_p_values
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import root_candidates, tree_of

DATA = builtin.load("friedman", rows=200)
X, Y = DATA.features[DATA.is_train], DATA.target[DATA.is_train]
HELD_OUT = DATA.features[DATA.is_test], DATA.target[DATA.is_test]


@pytest.mark.parametrize(
    "model",
    [
        gbviz.BoostingRegressor("huber", n_estimators=12),
        gbviz.XGBoostRegressor("pseudo_huber", n_estimators=12),
        GradientBoostingRegressor(loss="huber", n_estimators=12, random_state=0),
        HistGradientBoostingRegressor(max_iter=12),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("features", [X, X.to_numpy()], ids=["frame", "array"])
def test_every_round_is_staged_predicts(model, features):
    replay = gbviz.replay(model, features, Y)
    stages = list(clone(model).fit(X, Y).staged_predict(X))
    assert replay.rounds == 12
    assert not hasattr(model, "n_features_in_")
    assert np.ptp(replay.predictions(0)) == 0
    assert replay.predictions(0)[0] == pytest.approx(Y.mean(), abs=0.5)
    for at, expected in enumerate(stages, 1):
        assert np.allclose(replay.residuals(at), Y - expected, rtol=0, atol=1e-10)
    assert gbviz.figures.rounds(replay, at=3).layout.title.text.endswith("round 3 of 12")


def test_xgboosts_own_regressor_starts_at_its_base_score():
    model = xgboost.XGBRegressor(n_estimators=8, n_jobs=1)
    replay = gbviz.replay(model, X, Y, *HELD_OUT)
    model.fit(X, Y)
    assert np.allclose(replay.predictions(0), Y.mean(), atol=1e-4)
    for at in (1, 5, 8):
        expected = model.predict(HELD_OUT[0], iteration_range=(0, at))
        assert np.allclose(replay.predictions(at, held_out=True), expected, atol=1e-4)


def test_the_history_is_that_of_the_residuals():
    replay = gbviz.replay(gbviz.BoostingRegressor(learning_rate=0.8), X, Y, *HELD_OUT)
    losses = [np.mean(replay.residuals(at, held_out=True) ** 2) / 2 for at in range(101)]
    assert np.allclose(replay.history["test_loss"], losses)
    assert replay.best_round == np.argmin(losses) < 100
    assert replay.history["train_mae"][7] == pytest.approx(np.abs(replay.residuals(7)).mean())
    assert np.allclose(replay.history["residual_sum"], 0, atol=1e-8)


def test_what_cannot_be_replayed_is_refused():
    with pytest.raises(gbviz.InputError, match="Ridge"):
        gbviz.replay(Ridge(), X, Y)
    with pytest.raises(gbviz.InputError, match="squaredlogerror"):
        gbviz.replay(xgboost.XGBRegressor(objective="reg:squaredlogerror"), X, Y)
    with pytest.raises(gbviz.InputError, match="from 0 to 100"):
        gbviz.replay(gbviz.BoostingRegressor(), X, Y).predictions(101)


def test_a_sample_keeps_the_outliers_whether_marked_or_not():
    data = Corruption(size=10).apply(builtin.load("friedman", rows=7000), 7)
    unmarked = type(data).of("", data.features, data.target, is_test=data.is_test)
    for each in (data, unmarked):
        rows = Replay.of(each, Settings(loss="huber", n_estimators=20)).sample(600)
        assert len(rows) == 600
        assert data.is_outlier[rows].sum() == data.is_outlier.sum()


def test_the_pattern_test_is_a_one_way_anova():
    replay = Replay.of(builtin.load("steps"), Settings(learning_rate=1, max_depth=1))
    expected = [f_oneway(*replay.residuals(at).reshape(10, 5)).pvalue for at in range(101)]
    assert np.allclose(pattern_p_values(replay), expected)


def test_a_run_of_rows_that_a_robust_loss_ignores_is_a_pattern():
    year = np.arange(24.0)
    calls = 0.1 * year + 0.05 * np.sin(7 * year) + 15 * ((year >= 14) & (year < 20))
    data = Dataset.of("calls", pd.DataFrame({"year": year}), calls, is_test=year < 0)
    replay = Replay.of(data, Settings(loss="tukey", delta=0.5))
    assert replay.residuals(100)[14:20].min() > 10
    assert pattern_p_values(replay)[100] < 0.05


def test_the_drawn_tree_is_scikit_learns_tree_of_the_residuals():
    replay = Replay.of(DATA, Settings(max_depth=1, max_bins=None))
    stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=5).fit(X, replay.residuals(3)).tree_
    tree = tree_of(replay, 4)
    assert tree.feature == X.columns[stump.feature[0]]
    assert float(tree.condition.removeprefix("≤ ")) == pytest.approx(stump.threshold[0], abs=1e-3)
    assert [child.rows for child in tree.children] == stump.n_node_samples[1:].tolist()
    assert np.allclose([child.value for child in tree.children], stump.value[1:].ravel())
    errors = stump.impurity * stump.n_node_samples
    assert root_candidates(replay, 4)[0].gains.max() == pytest.approx(errors[0] - errors[1:].sum())


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
@pytest.mark.parametrize("loss", ["squared_error", "huber", "poisson", "gamma", "tweedie"])
def test_the_root_takes_the_largest_of_the_gains_shown(engine, loss):
    replay = Replay.of(builtin.load("tips"), Settings(loss, engine=engine, learning_rate=0.5))
    for at in range(1, 30):
        found = root_candidates(replay, at)
        taken = found[0].gains[np.abs(found[0].thresholds - found[0].chosen).argmin()]
        assert taken == pytest.approx(max(each.gains.max() for each in found), rel=1e-4)


def test_the_gains_shown_leave_out_the_rows_that_tukey_ignores():
    replay = Replay.of(Corruption().apply(DATA, 25), Settings(loss="tukey"))
    start = [loss.name for loss in replay.model.losses].index("tukey")  # after the robust start
    assert (replay.model.negative_gradients(replay.residuals(start), 0, start) == 0).sum() > 10
    for at in range(start + 1, start + 10):
        gain = replay.model.trees[at - 1].nodes[0]["gain"] * replay.model.link.scale**2
        assert root_candidates(replay, at)[0].gains.max() == pytest.approx(gain)


def test_the_worst_rows_share_of_the_gradient():
    replay = Replay.of(Corruption().apply(DATA, 4), Settings(loss="huber"))
    result, sizes = influence(replay, delta=2.0), np.abs(replay.residuals(100))
    bad = replay.dataset.is_outlier[replay.dataset.is_train]
    squared, huber = sizes[bad].sum() / sizes.sum(), 4 * 2 / sizes.clip(max=2).sum()
    assert result.worst_gradient_share("squared_error") == pytest.approx(squared)
    assert result.worst_gradient_share("huber") == pytest.approx(huber)
    assert result.worst_gradient_share("tukey") == 0
    assert np.allclose(result.curves("huber", np.array([1.0, 5.0])), [[0.5, 8], [1, 2], [1, 0]])


@pytest.mark.parametrize(
    "model",
    [HistGradientBoostingRegressor(max_iter=2), xgboost.XGBRegressor(n_estimators=2, n_jobs=1)],
)
def test_the_delta_shown_for_a_foreign_model_follows_the_targets_units(model):
    small, large = (influence(gbviz.replay(model, X, unit * Y)).delta for unit in (1, 1024))
    assert large == pytest.approx(1024 * small, rel=1e-3)


def test_a_foreign_models_loss_is_in_the_targets_units():
    model = GradientBoostingRegressor(loss="huber", n_estimators=3, random_state=0)
    replay = gbviz.replay(model, X, Y)
    delta, size = np.quantile(np.abs(replay.residuals(2)), 0.9), np.abs(replay.residuals(3))
    huber = np.where(size <= delta, size**2 / 2, delta * (size - delta / 2))
    assert replay.history["train_loss"][3] == pytest.approx(huber.mean())


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        (GradientBoostingRegressor, (X.assign(x1=np.nan), Y), "refuses.*NaN"),
        (GradientBoostingRegressor, (X, Y, X.assign(x1=np.nan), Y), "held-out.*NaN"),
        (xgboost.XGBRegressor, (X.assign(x1="a"), Y), "XGBRegressor refuses"),
        (gbviz.BoostingRegressor, (X, Y, X.assign(x1="a"), Y), "held-out.*'x1'"),
        (gbviz.BoostingRegressor, (X, Y, X, Y[1:]), "held-out.*each of 200 rows"),
        (gbviz.BoostingRegressor, (X, Y, X), "both X_test and y_test"),
    ],
)
def test_data_that_a_model_cannot_take_is_refused_at_once(model, data, cause):
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.replay(model(n_estimators=2), *data)


def test_held_out_rows_that_were_never_given_are_not_an_empty_answer():
    replay = gbviz.replay(gbviz.BoostingRegressor(n_estimators=2), X, Y)
    with pytest.raises(gbviz.InputError, match="no held-out rows"):
        replay.residuals(1, held_out=True)
