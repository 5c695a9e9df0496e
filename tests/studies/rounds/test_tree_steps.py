import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from gbviz.figures.rounds_page.inside_chart import inside_chart
from gbviz.scenes.scene import Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.steps import leaf_means
from tests.figures.gallery import numbers


def replay_of(**chosen):
    scene = Scene.of({"rounds": 4, "bins": 0} | chosen)
    return Replay.of(scene.built_in(), scene.settings())


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error"])
def test_the_steps_are_those_of_a_regression_tree_on_the_pseudo_residuals(loss):
    replay = replay_of(data="sine", loss=loss, line_search=True)
    X, residuals = replay.dataset.features[replay.dataset.is_train], replay.residuals(2)
    gradients = residuals if loss == "squared_error" else np.sign(residuals)
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=5).fit(X, gradients)
    assert np.allclose(leaf_means(replay, X, 0)[3], tree.predict(X))


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
@pytest.mark.parametrize("data", ["steps", "diabetes", "counts", "moons", "blobs"])
def test_each_rounds_formula_adds_up_to_that_rows_prediction(data, engine):
    replay = replay_of(data=data, engine=engine, bins=255)
    for at, sentence in enumerate(inside_chart(replay).playback.findings[1:], 1):
        row, old, rate, leaf, new = numbers(sentence)
        worked = old * np.exp(rate * leaf) if data == "counts" else old + rate * leaf
        assert worked - old == pytest.approx(new - old, rel=0.02)
        if not replay.task.classes:
            predicted = replay.model.predict(replay.dataset.features, at)[int(row)]
            assert predicted - old == pytest.approx(new - old, rel=0.01)
