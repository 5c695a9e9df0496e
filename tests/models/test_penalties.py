"""λ and γ, on both engines and under every loss."""

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1

import gbviz
from gbviz import BoostingRegressor, XGBoostRegressor
from gbviz.data import builtin
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION
from gbviz.scenes.scene import Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import root_candidates, tree_of

X, y = make_friedman1(300, 5, noise=0.5, random_state=0)
both = pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])


@pytest.mark.parametrize(
    ("Regressor", "own", "other"), [(BoostingRegressor, 0, 1), (XGBoostRegressor, 1, 0)]
)
def test_the_automatic_penalty_is_the_engines_own(Regressor, own, other):
    auto, same, different = (
        Regressor(n_estimators=5, l2_regularization=each).fit(X, y).predict(X)
        for each in ("auto", own, other)
    )
    assert_array_equal(auto, same)
    assert not np.allclose(auto, different)


@both
@pytest.mark.parametrize(("penalty", "gain"), [(20, 0), (0, 2), (5, 1)])
def test_they_are_xgboosts_on_the_scaled_target(Regressor, penalty, gain):
    shared = {"n_estimators": 20, "learning_rate": 0.3, "max_depth": 3}
    ours = Regressor(max_bins=None, l2_regularization=penalty, min_split_gain=gain, **shared)
    spread = 1.4826 * np.median(np.abs(y - np.median(y)))
    theirs = xgboost.XGBRegressor(
        reg_lambda=penalty, gamma=gain, min_child_weight=5, max_bin=512, n_jobs=1, **shared
    )
    assert_allclose(ours.fit(X, y).predict(X), spread * theirs.fit(X, y / spread).predict(X), 1e-4)


@pytest.mark.parametrize("loss", REGRESSION.losses)
def test_the_penalty_shrinks_a_leaf_by_its_share_of_the_curvature(loss):
    halves = np.arange(300)[:, None] < 100
    free, held = (
        BoostingRegressor(loss, n_estimators=1, l2_regularization=each, line_search=False)
        .fit(halves, y + 9 * halves[:, 0])
        ._model.trees[0]
        .nodes[1:]
        for each in (0, 50)
    )
    assert len(held) == 2
    assert free["value"].all()
    assert_allclose(held["value"], free["value"] * free["H"] / (free["H"] + 50))


@both
@pytest.mark.parametrize("loss", [*REGRESSION.losses, "log(cosh(r/delta))"])
def test_the_least_gain_prunes_whatever_the_targets_units(Regressor, loss):
    model = Regressor(loss, n_estimators=5, l2_regularization=3)
    gains = model.fit(X, y)._model.trees.nodes["gain"]
    unpruned, least = len(gains), 0.99 * np.median(gains[gains > 0])
    predicted = model.set_params(min_split_gain=least).fit(X, y).predict(X)
    nodes = model._model.trees.nodes
    assert len(nodes) < unpruned
    assert nodes["gain"][nodes["left"] > 0].min() > least
    assert_allclose(model.fit(X, y / 1024).predict(X) * 1024, predicted)


@both
@pytest.mark.parametrize("name", ["l2_regularization", "min_split_gain"])
def test_their_whole_range_works_and_nothing_else(Regressor, name):
    assert np.ptp(Regressor(n_estimators=2, **{name: 1e30}).fit(X, y).predict(X)) == 0
    assert np.ptp(Regressor(n_estimators=2, **{name: 1e-300}).fit(X, y).predict(X)) > 1
    for bad in (-1, np.nan, np.inf, "1", None):
        with pytest.raises(gbviz.InputError, match=f"{name} must be"):
            Regressor(**{name: bad}).fit(X, y)


def test_a_fit_that_they_hold_still_says_so():
    with pytest.warns(gbviz.FitWarning, match="Try a smaller λ or γ"):
        BoostingRegressor("huber", n_estimators=2, min_split_gain=1e6).fit(X, y)


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
@pytest.mark.parametrize("loss", ["squared_error", "huber", "poisson"])
def test_the_inside_of_a_round_shows_the_penalised_gains_and_leaves(engine, loss):
    settings = Settings(loss, engine=engine, n_estimators=8, max_depth=1, l2_regularization=40)
    replay = Replay.of(builtin.load("tips"), settings)
    model, made = replay.model, replay.model.loss_after()
    unit = model.link.unit**made.degree
    for at in (1, 8):
        shown = max(each.gains.max() for each in root_candidates(replay, at))
        assert shown == pytest.approx(unit * model.trees[at - 1].nodes[0]["gain"], rel=1e-4)
        assert shown == pytest.approx(root_candidates(replay, at)[0].gains.max())
        after, before = replay.predictions(at), replay.predictions(at - 1)
        added = np.log(after / before) if model.link.multiplies else after - before
        leaves = sorted(0.1 * leaf.value for leaf in tree_of(replay, at).children)
        assert leaves == pytest.approx([added.min(), added.max()])


def test_a_scene_and_a_sweep_pass_them_on():
    settings = Scene(l2=3.0, gain=0.5).settings()
    assert (settings.l2_regularization, settings.min_split_gain) == (3, 0.5)
    quick = {"counts": [0], "repeats": 1, "n_estimators": 5, "losses": ["squared_error"]}
    assert gbviz.outlier_sweep(X, y, **quick)["r2"][0] > 0.2
    assert gbviz.outlier_sweep(X, y, min_split_gain=1e6, **quick)["r2"][0] <= 0
