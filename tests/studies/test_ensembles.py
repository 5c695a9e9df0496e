import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import gbviz
from gbviz.data import builtin
from gbviz.scenes.scene import Scene
from gbviz.studies.ensembles import _extrapolated, ensembles_study
from gbviz.studies.progress import finish

SOURCE = builtin.BUILT_IN["friedman"]


def test_bagging_scores_like_a_forest_and_the_parts_add_up_to_the_test_error():
    X, y, _ = SOURCE.draw(1000, 2.0, 99)
    result = gbviz.compare_ensembles(
        X, y, n_estimators=30, draw=lambda seed: SOURCE.draw(700, 2.0, seed)
    )
    last = result.errors[result.errors["trees"] == 30].set_index("method")
    assert np.allclose(last[["bias2", "variance", "noise"]].sum(axis=1), last["test_mse"], rtol=0.2)
    assert last["noise"].iloc[0] == pytest.approx(4, rel=0.15)

    train, test = result.dataset.is_train, result.dataset.is_test
    forest = RandomForestRegressor(30, max_depth=8, random_state=0).fit(X[train], y[train])
    forest_error = np.mean((forest.predict(X[test]) - y[test]) ** 2)
    assert last.loc["bagging", "test_mse"] == pytest.approx(forest_error, rel=0.1)


def test_a_draw_may_return_lists_and_columns_but_must_return_three():
    X, y, truth = SOURCE.draw(30, 2.0, 0)
    parts = X.to_numpy().tolist(), list(y), truth[:, None]
    errors = gbviz.compare_ensembles(X, y, n_estimators=1, draw=lambda _: parts).errors
    assert np.allclose(errors["noise"], np.mean((y - truth) ** 2))
    with pytest.raises(gbviz.InputError, match="y_without_noise"):
        gbviz.compare_ensembles(X, y, n_estimators=1, draw=lambda _: (X, y))


@pytest.mark.parametrize("name", ["moons", "blobs"])
def test_classes_are_bagged_like_a_forest_and_the_brier_score_splits(name):
    scene = Scene.of({"data": name, "noise": 1.5})
    features, target, truth = builtin.BUILT_IN[name].draw(1000, 1.5, 99)
    X, y = features, scene.built_in().named(target)
    result = gbviz.compare_ensembles(X, y, n_estimators=20)
    train, test = result.dataset.is_train, result.dataset.is_test
    last = result.errors[result.errors["trees"] == 20].set_index("method")["test_mse"]
    booster = gbviz.BoostingClassifier(n_estimators=20).fit(X[train], y[train])
    forest = RandomForestClassifier(20, max_depth=8, max_features=None, random_state=0)
    for method, model, close in (("boosting", booster, 1e-9), ("bagging", forest, 0.1)):
        p = model.fit(X[train], y[train]).predict_proba(X[test])
        assert last[method] == pytest.approx(brier(y[test], p), rel=close)

    # The parts add up to the mean score of fresh fits, if each label is as likely as it truly is.
    def draw(seed):
        return (X, y, truth.T) if seed == 0 else scene.draw()(seed)

    errors = gbviz.compare_ensembles(X, y, n_estimators=5, draw=draw).errors
    parts = errors.iloc[-1][["bias2", "variance", "noise"]]
    true = truth.T if truth.ndim == 2 else np.column_stack([1 - truth, truth])
    fits = (gbviz.BoostingClassifier(n_estimators=5).fit(*draw(n)[:2]) for n in range(1, 13))
    assert parts["noise"] == pytest.approx(brier(y, true))
    scores = [brier(y, fit.predict_proba(X)) for fit in fits]
    assert parts.sum() == pytest.approx(np.mean(scores), rel=0.05)
    with pytest.raises(gbviz.InputError, match="probabilities"):
        gbviz.compare_ensembles(X, y, n_estimators=1, draw=lambda _: (X, y, y))


def brier(labels, p):
    squares = np.square(p - np.equal.outer(labels, np.unique(labels))).sum(axis=1)
    return squares.mean() / (2 if p.shape[1] == 2 else 1)


@pytest.mark.parametrize("name", ["moons", "blobs"])
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_classes_are_drawn_with_any_number_of_features(name, columns):
    data = builtin.load(name)
    X = data.features.assign(x3=1.0).iloc[:, :columns]
    figure = gbviz.figures.ensembles(gbviz.compare_ensembles(X, data.labels, n_estimators=3))
    assert "Held-out Brier score" in figure.layout.title.subtitle.text
    assert sum(trace.type == "heatmap" for trace in figure.data) == 2 * (columns == 2)
    for trace in figure.data:
        if trace.name == "Ensemble":
            assert 0 <= min(trace.y) < max(trace.y) <= 1


def test_a_rough_study_has_the_same_errors_and_about_the_same_variance():
    scene = Scene.of({"data": "surface", "rows": 300, "rounds": 40})
    arguments = scene.built_in(), scene.settings(), 8, scene.draw()
    rough, full = (finish(ensembles_study(*arguments, is_rough=flag)) for flag in (True, False))
    assert (rough.is_rough, full.is_rough) == (True, False)
    assert rough.errors["test_mse"].equals(full.errors["test_mse"])
    bagged = [each.errors.query("method == 'bagging'")["variance"] for each in (rough, full)]
    assert (bagged[0] / bagged[1]).between(0.5, 2).all()  # it rests on two training sets


def test_baggings_variance_is_extrapolated_by_the_law_of_correlated_averages():
    law = 0.3 + 0.7 / np.arange(1, 41)
    bias2, variance = _extrapolated(np.full(8, 0.2), law[:8], 40)
    assert np.allclose(variance, law)
    assert np.allclose(bias2, np.full(40, 0.2))
