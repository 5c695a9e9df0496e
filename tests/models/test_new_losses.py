"""A loss that the package does not have, added from outside it."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.datasets import make_blobs
from sklearn.ensemble import HistGradientBoostingClassifier

from gbviz.core.links import Link
from gbviz.core.losses import LOSSES, Loss
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Regression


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
def toy(monkeypatch):
    monkeypatch.setitem(LOSSES, LogLoss.name, LogLoss)


def test_a_task_offers_only_the_losses_of_its_links(toy):
    assert list(Classes().losses) == [LogLoss.name]
    assert set(LOSSES) - set(REGRESSION.losses) == {LogLoss.name}


@pytest.mark.parametrize(("engine", "tolerance"), [("gbviz", 1e-4), ("xgboost", 0.03)])
def test_a_score_for_each_class_matches_scikit_learn(engine, tolerance, toy):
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
