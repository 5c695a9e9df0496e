"""Losses that the package does not have, added from outside it."""

from dataclasses import dataclass

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.datasets import make_blobs
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import PoissonRegressor

import gbviz
from gbviz.core.links import Link, Log
from gbviz.core.losses import LOSSES, Loss
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Regression

both_estimators = pytest.mark.parametrize("kind", [gbviz.BoostingRegressor, gbviz.XGBoostRegressor])
X = np.random.default_rng(0).integers(40, size=(2000, 2)) / 20
MEANS = 5 * np.exp(X[:, 0] - np.abs(X[:, 1] - 1))
COUNTS = np.random.default_rng(1).poisson(MEANS)


class Poisson(Loss):
    name, link = "toy_poisson", Log

    def value(self, target, score):
        return np.exp(score) - target * score

    def pull(self, target, score):
        return target - np.exp(score)

    def curvature(self, target, score):
        return np.exp(score)


@both_estimators
def test_a_toy_loss_with_a_log_link_trains_both_engines(kind, monkeypatch):
    monkeypatch.setitem(LOSSES, Poisson.name, Poisson)
    predicted = kind(Poisson.name, max_depth=1, learning_rate=0.3).fit(X, COUNTS).predict(X)
    assert np.abs(predicted / MEANS - 1).mean() < 0.08  # a constant's is 0.8
    assert predicted.sum() == pytest.approx(COUNTS.sum(), rel=1e-3)


@dataclass(frozen=True)
class Softmax(Link):
    classes: int

    @classmethod
    def fit(cls, y, weight):
        return cls(int(y.max()) + 1)

    def target(self, y):
        return (y == np.arange(self.classes)[:, None]).astype(float)

    def prediction(self, score):
        return softmax(score, axis=0)

    def for_loss(self, y, predicted):
        return self.target(y), np.log(predicted)


class LogLoss(Loss):
    name, link = "toy_log_loss", Softmax

    def value(self, target, score):
        return -(target * np.log(softmax(score, axis=0))).sum(axis=0)

    def pull(self, target, score):
        return target - softmax(score, axis=0)

    def curvature(self, target, score):
        return softmax(score, axis=0) * (1 - softmax(score, axis=0))


class Classes(Regression):
    links = (Softmax,)


@pytest.fixture
def toys(monkeypatch):
    for loss in (Poisson, LogLoss):
        monkeypatch.setitem(LOSSES, loss.name, loss)


def test_newtons_trees_are_scikit_learns(toys):
    ours = gbviz.BoostingRegressor(Poisson.name, n_estimators=20)
    theirs = HistGradientBoostingRegressor("poisson", max_iter=20, max_depth=3, min_samples_leaf=5)
    assert_allclose(*(each.fit(X, COUNTS).predict(X) for each in (ours, theirs)), rtol=1e-5)


def test_xgboost_gets_the_plain_gradient_and_hessian(toys):
    ours = gbviz.XGBoostRegressor(Poisson.name, n_estimators=20).fit(X, COUNTS).predict(X)

    def plain(scores, _):  # from 3.5, count:poisson has another Hessian
        return np.exp(scores) - COUNTS / COUNTS.mean(), np.exp(scores)

    parameters = {"base_score": 0.0, "learning_rate": 0.1, "max_depth": 3, "min_child_weight": 5}
    matrix = xgboost.DMatrix(X, COUNTS)
    theirs = np.exp(xgboost.train(parameters, matrix, 20, obj=plain).predict(matrix))
    assert_allclose(ours, COUNTS.mean() * theirs, rtol=1e-5)


@both_estimators
def test_the_start_the_units_and_early_stopping_go_through_the_link(kind, toys):
    model = kind(Poisson.name, init="linear", n_iter_no_change=3, random_state=0)
    plain, tiny = (model.fit(X, COUNTS * unit).predict(X) / unit for unit in (1, 1e-30))
    assert_allclose(tiny, plain, rtol=1e-5)
    assert 5 < model.n_estimators_ < 100
    line = gbviz.replay(kind(Poisson.name, init="linear", n_estimators=1), X, COUNTS).predictions(0)
    assert_allclose(line, PoissonRegressor(alpha=0, tol=1e-9).fit(X, COUNTS).predict(X), rtol=1e-5)
    with pytest.raises(gbviz.InputError, match="never negative"):
        model.fit(X, COUNTS - 1)


@both_estimators
def test_a_replay_and_its_figures_follow_the_loss(kind, toys):
    replay = gbviz.replay(kind(Poisson.name, n_estimators=5), X, COUNTS)
    assert replay.history["train_loss"].is_monotonic_decreasing
    chosen = next(trace for trace in gbviz.figures.gains(replay, 3).data if trace.name == "Chosen")
    assert chosen.y[0] == pytest.approx(replay.model.trees[2].nodes[0]["gain"], rel=1e-4)
    assert Poisson.name in gbviz.figures.rounds(replay).layout.title.text
    drawn = {trace.name for trace in gbviz.figures.losses(replay).data}
    assert "Huber" in drawn
    assert Poisson.name not in drawn  # it is no function of the residual


def test_a_task_offers_only_the_losses_of_its_links(toys):
    assert list(Classes().losses) == [LogLoss.name]
    assert set(LOSSES) - set(REGRESSION.losses) == {LogLoss.name}


@pytest.mark.parametrize(("engine", "tolerance"), [("gbviz", 1e-4), ("xgboost", 0.03)])
def test_a_score_for_each_class_matches_scikit_learn(engine, tolerance, toys):
    points, labels = make_blobs([300, 200, 100], 2, cluster_std=3, random_state=0)
    choices = {"task": Classes(), "loss": LogLoss.name, "engine": engine, "max_depth": 2}
    model = fit(Settings(n_estimators=8, **choices), points := points.round(1), labels)
    theirs = HistGradientBoostingClassifier(max_iter=8, max_depth=2, min_samples_leaf=5)
    expected = np.array(list(theirs.fit(points, labels).staged_predict_proba(points)))

    start, *stages = model.stages(points)
    assert_allclose(start[:, 0], [1 / 2, 1 / 3, 1 / 6], atol=1e-6)
    assert np.abs(np.transpose(stages, (0, 2, 1)) - expected).mean() < tolerance
    assert_allclose(model.predict(points, 3), stages[2])
    stopped = fit(Settings(n_iter_no_change=2, learning_rate=0.5, **choices), points, labels)
    assert len(stopped.trees) == 3 * stopped.rounds < 300
