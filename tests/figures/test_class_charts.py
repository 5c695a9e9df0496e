"""The Rounds and Losses charts of classes, against the estimators' own probabilities."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, zero_one_loss

import gbviz
from gbviz import figures
from gbviz.data import builtin
from gbviz.data.edits import edited
from gbviz.figures.chart import MOST_NUMBERS
from gbviz.figures.rounds_page.fit_chart import fit_chart
from gbviz.figures.rounds_page.tree_chart import gains_chart, tree_chart
from gbviz.scenes.scene import Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import root_candidates, tree_of


def fitted(name, rounds=8, **choices):
    scene = Scene.of({"data": name, "rounds": rounds} | choices)
    return Replay.of(scene.with_bad_labels(scene.built_in()), scene.settings())


def twin(replay):
    data, settings = replay.dataset, replay.model.settings
    names = "n_estimators", "learning_rate", "max_depth"
    model = gbviz.BoostingClassifier(**{name: getattr(settings, name) for name in names})
    return model.fit(data.features[data.is_train], data.labels[data.is_train])


def trace(figure, name):
    return next(each for each in figure.data if each.name == name)


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral", "blobs"])
def test_a_shapes_true_probabilities_are_calibrated(name):
    _, y, truth = builtin.BUILT_IN[name].draw(20_000, 2.0, 0)
    last = np.atleast_2d(truth)[-1]
    for band in (last < 0.2, abs(last - 0.5) < 0.3, last > 0.8):
        assert np.mean(y[band] == y.max()) == pytest.approx(last[band].mean(), abs=0.02)


@pytest.mark.parametrize("name", ["tumours", "blobs"])
def test_the_history_is_scikit_learns_scores(name):
    replay = fitted(name)
    data, model = replay.dataset, twin(replay)
    X, y = data.features[data.is_test], data.labels[data.is_test]
    assert np.allclose(replay.predictions(8, held_out=True), model.predict_proba(X))
    assert replay.history["test_loss"][8] == pytest.approx(log_loss(y, model.predict_proba(X)))
    assert replay.history["test_error_rate"][8] == pytest.approx(zero_one_loss(y, model.predict(X)))


@pytest.mark.parametrize("name", ["spiral", "blobs"])
def test_the_map_is_the_model_at_any_place_and_the_boundary_parts_its_classes(name):
    replay = fitted(name)
    figure, model = figures.rounds(replay), twin(replay)
    cells, count = trace(figure, "Probability"), len(model.classes_)
    x, y = np.random.default_rng(0).uniform(-0.9, 0.9, (2, 3000))
    codes = np.array(cells.z)[np.searchsorted(cells.y, y) - 1, np.searchsorted(cells.x, x) - 1]
    expected = model.predict_proba(pd.DataFrame({"x1": x, "x2": y}))
    likeliest, shade = np.divmod(codes, 256 // count)
    assert (likeliest == expected.argmax(axis=1)).all()
    drawn = (1 + shade / (256 // count - 1) * (count - 1)) / count
    assert np.allclose(drawn, expected.max(axis=1), atol=0.005)

    line, classes = trace(figure, "Boundary"), np.array(cells.z) // (256 // count)
    length = np.nansum(np.hypot(np.diff(line.x), np.diff(line.y)))
    upright = (classes[:, 1:] != classes[:, :-1]).sum(axis=1) @ np.diff(cells.y)
    assert length == pytest.approx(
        upright + (classes[1:] != classes[:-1]).sum(axis=0) @ np.diff(cells.x)
    )
    middles = np.column_stack(
        [np.reshape(ends, (-1, 3))[:, :2] @ [0.37, 0.63] for ends in (line.x, line.y)]
    )
    middles = pd.DataFrame(middles, columns=["x1", "x2"]).dropna()
    assert (model.predict(middles + 1e-9) != model.predict(middles - 1e-9)).all()


def test_a_points_size_follows_its_gradient():
    replay = fitted("moons")
    is_b = replay.dataset.target[replay.dataset.is_train] == 1
    sizes = trace(figures.rounds(replay), "squares").marker.size
    assert np.corrcoef(sizes, np.sqrt(replay.residuals(8)[is_b, 1]))[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("count", [2, 20])
def test_every_view_draws_any_number_of_features_and_classes(columns, count):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(200, columns))
    y = np.array([f"<b>{k}" for k in np.arange(200) % count])
    X[::9, 0] = np.nan
    replay = gbviz.replay(
        gbviz.BoostingClassifier(n_estimators=3), X[:150], y[:150], X[150:], y[150:]
    )
    drawn = [
        figures.rounds(replay), figures.rounds(replay, versus=replay),
        figures.rounds(replay, feature=0),
        figures.inside(replay, 2, label="<b>1"), figures.tree(replay, 2, label="<b>1"),
        figures.gains(replay, 2), figures.row(replay, 3), figures.contact_sheet(replay, [0, 3]),
        figures.losses(replay),
    ]  # fmt: skip
    assert all(each.data and "<b>" not in "".join(t.name for t in each.data) for each in drawn)
    with pytest.raises(gbviz.InputError, match="no class 'z'"):
        figures.tree(replay, 1, label="z")


def test_a_long_fit_of_many_rows_stays_small_enough_to_send():
    chart = fit_chart(fitted("spiral", rounds=400, rows=5000, bad=20.0))
    assert len(chart.to_json()) < 1.2 * MOST_NUMBERS * 4 * 4 / 3


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
@pytest.mark.parametrize(
    ("name", "loss"),
    [("blobs", "log_loss"), ("moons", "robust_log_loss"), ("tumours", "exponential"),
     ("diabetes", "squared_error"), ("diabetes", "huber"), ("diabetes", "absolute_error"),
     ("counts", "poisson")],
)  # fmt: skip
def test_a_trees_written_sums_add_up_and_give_its_values_and_gains(name, loss, engine):
    replay = fitted(name, 3, loss=loss, engine=engine, l2=3.0, depth=2)
    tree, chart = tree_of(replay, 3, 1), tree_chart(replay, 3, 1)
    assert root_candidates(replay, 3, 1)[0].gains.max() == pytest.approx(tree.gain, rel=1e-4)
    boxes = [each["text"] for each in chart.layout["annotations"] if "<br>G " in each["text"]]
    written = {
        id(node): np.array(re.findall(r"[GH] (-?[\d.,]*\d)", box.replace(",", "")), dtype=float)
        for node, box in zip(tree.walk(), boxes, strict=True)
    }
    for node in tree.walk():
        if node.children:
            assert written[id(node)] == pytest.approx(sum(written[id(c)] for c in node.children))
    steps = np.array([[b.value, b.newton_step] for b in tree.walk() if not b.children])
    shift = float(*re.findall(r"gbviz adds (\S+) to", chart.finding.replace("−", "-")))
    assert steps[:, 0] == pytest.approx(steps[:, 1] + shift, rel=1e-4, abs=abs(shift) / 100)
    assert loss == "poisson" or not shift
    sum_ = gains_chart(replay, 3, 1).finding.rpartition(": ")[2].replace(",", "")
    left, right, whole, gain = map(float, re.findall(r"[\d.]*\d", sum_))
    assert left + right - whole == pytest.approx(gain)
    assert gain == pytest.approx(tree.gain, abs=2e-3 * max(left, right))


def test_a_leafs_sums_are_those_of_its_rows_gradients_and_hessians():
    replay = fitted("blobs", 3, depth=1)
    tree, data = tree_of(replay, 3, 2), replay.dataset
    p, y = replay.predictions(2)[:, 2], data.target[data.is_train] == 2
    left = data.features[data.is_train][tree.feature] <= float(tree.condition[2:])
    assert pytest.approx((y - p)[left].sum()) == tree.children[0].G
    assert pytest.approx((p * (1 - p))[left].sum()) == tree.children[0].H


def test_the_losses_are_drawn_against_the_margin():
    figure = figures.losses(fitted("moons"))
    m = np.array(trace(figure, "Log-loss").x)
    assert np.allclose(trace(figure, "Log-loss").y, np.log1p(np.exp(-m)))
    assert np.allclose(trace(figure, "Exponential loss").y, np.exp(-m / 2))
    assert list(trace(figure, "0–1 loss").y) == [1, 1, 0, 0]
    assert "Exponential loss" not in [each.name for each in figures.losses(fitted("blobs")).data]


def test_only_a_class_that_exists_can_be_placed():
    data = builtin.load("moons")
    placed = edited(data, ((0, 2.0), (1, 0.5), (2, 1.0)), ((0, 0, 1), (0, 0, 5), (1, 1)))
    assert np.flatnonzero(placed.is_outlier).tolist() == [2, len(data)]
    assert placed.labels[-1] == "squares"
    assert edited(replace(data, classes=()), ((0, 1.0),), ()).target is data.target


def test_a_map_names_and_numbers_both_of_its_axes():
    replay = fitted("moons")
    for layout in (fit_chart(replay).layout, figures.rounds(replay).to_dict()["layout"]):
        assert (layout["yaxis"]["title"]["text"], layout["yaxis"]["showticklabels"]) == ("x2", True)
