import base64
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import gbviz
from gbviz import figures
from gbviz.data import builtin
from gbviz.data.corruption import Corruption
from gbviz.figures.bagging_page.ensembles_chart import ensembles_chart
from gbviz.figures.losses_page.losses_chart import losses_chart
from gbviz.figures.outliers_page.sweep_charts import delta_map_chart, sweep_chart
from gbviz.figures.rounds_page.fit_chart import fit_chart, two_models_chart
from gbviz.figures.rounds_page.inside_chart import inside_chart
from gbviz.figures.rounds_page.maps_chart import maps_chart
from gbviz.models.settings import Settings
from gbviz.scenes.parsers import parse_rounds
from gbviz.scenes.scene import Scene
from gbviz.studies.progress import finish
from gbviz.studies.rounds.influence import influence
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.sweep.calls import plan_sweep
from tests.studies.sentences import numbers_in

SURFACE = builtin.load("surface", rows=140)
X, Y = SURFACE.features, SURFACE.target


def trace(figure, name, axis="x"):
    (found,) = [
        each
        for each in figure.data
        if (each.name, each.xaxis) == (name, axis) and each.x[0] is not None
    ]
    return found


def test_every_public_figure_is_drawn_from_public_results_and_explains_itself():
    replay = gbviz.replay(gbviz.BoostingRegressor("huber", n_estimators=20), X, Y, X, Y)
    sweep = gbviz.outlier_sweep(
        X, Y, [0, 10], repeats=2, oracle=True, deltas=[0.1, 1], n_estimators=5
    )
    run, verdict = gbviz.outlier_run(X, Y, 10), gbviz.compare_losses(X, Y, max_rounds=20)
    arguments = {
        **dict.fromkeys(
            ("rounds", "inside", "tree", "gains", "row", "maps", "losses", "effects"), (replay, 3)
        ),
        **dict.fromkeys(("sweep", "delta_map"), (sweep,)),
        **dict.fromkeys(("scores", "stopping"), (verdict,)),
        "contact_sheet": (replay, [1, 2, 20]),
        "targets": ([run],),
        "run": (run,),
        "ensembles": (gbviz.compare_ensembles(X, Y, n_estimators=5), 2),
        "suspects": (gbviz.find_suspects(X, Y),),
    }
    assert sorted(arguments) == sorted(figures.__all__)
    drawn = [getattr(figures, name)(*given) for name, given in arguments.items()]
    drawn += [
        figures.rounds(replay, versus=replay, feature="x2"),
        figures.sweep(sweep, "mae", bars=True),
    ]
    for figure in drawn:
        assert isinstance(figure, Figure)
        assert figure.data
        assert figure.layout.title.text
        assert figure.layout.xaxis.title.text or figure.layout.xaxis.visible is False


@pytest.mark.parametrize("kind", [gbviz.BoostingRegressor, gbviz.XGBoostRegressor])
def test_a_round_shows_staged_predicts_numbers_on_axes_that_fit_it(kind):
    data = builtin.load("sine")
    model = kind("huber", delta=0.2, n_estimators=9)
    replay = gbviz.replay(model, data.features, data.target)
    model.fit(data.features, data.target)
    first, fifth = figures.rounds(replay, 0), figures.rounds(replay, 5)

    curve = trace(fifth, "Prediction")
    assert np.allclose(curve.y, list(model.staged_predict(pd.DataFrame({"x": curve.x})))[4])
    residuals = data.target - list(model.staged_predict(data.features))[4]
    assert np.allclose(trace(fifth, "Training rows", "x2").y, residuals)
    assert np.allclose(np.abs(trace(fifth, "Within ±δ", "x2").y), 0.2)
    assert np.abs(trace(fifth, "Pseudo-residual", "x2").error_y.array).max() == pytest.approx(0.2)
    for figure, at in ((first, 0), (fifth, 5)):
        low, high = figure.layout.yaxis2.range
        assert np.ptp(replay.residuals(at)) / (high - low) == pytest.approx(1 / 1.16, rel=1e-4)
    assert np.allclose(fit_chart(replay).layout["yaxis2"]["range"], first.layout.yaxis2.range, 1e-4)


def test_inside_a_round_the_parts_make_the_sum():
    data = builtin.load("sine")
    replay = gbviz.replay(gbviz.BoostingRegressor("huber", delta=0.3), data.features, data.target)
    figure = figures.inside(replay, 7)
    assert np.allclose(trace(figure, "Training rows").y, replay.residuals(6).clip(-0.3, 0.3))
    added, after = (
        trace(figure, "This tree × learning rate", "x2"),
        trace(figure, "Prediction", "x3"),
    )
    assert np.allclose(after.y - added.y, trace(figures.inside(replay, 6), "Prediction", "x3").y)


@pytest.mark.parametrize("rounds", [150, 1000])
@pytest.mark.parametrize("key", ["fan", "surface"])
def test_what_goes_to_the_browser_stays_under_five_megabytes(key, rounds):
    data = builtin.load(key, rows=2500)
    replay = Replay.of(data, Settings(loss="huber", n_estimators=rounds))
    charts = [fit_chart(replay), two_models_chart(replay, replay), inside_chart(replay)]
    charts += [maps_chart(replay)] if key == "surface" else []
    for chart in charts:
        assert len(chart.to_json().encode()) < 5_000_000
        assert "sampled rows" in chart.tables


@pytest.mark.parametrize("key", ["fan", "surface"])
def test_baggings_most_trees_stay_under_five_megabytes(key):
    data = builtin.load(key, rows=1200)  # more held-out rows than are drawn
    bagging = gbviz.compare_ensembles(data.features, data.target, n_estimators=300)
    assert len(ensembles_chart(bagging).to_json().encode()) < 5_000_000


def test_the_frames_keep_their_precision_under_a_large_offset():
    replay = gbviz.replay(gbviz.BoostingRegressor(n_estimators=4), X, Y + 1e9)
    animation = json.loads(fit_chart(replay).to_json())["animations"][0]
    values = np.frombuffer(base64.b64decode(animation["values"]["f4"]), "<f4").reshape(
        animation["shape"]
    )
    shown = animation["offset"] + animation["scale"] * values[4].astype(float)
    assert np.allclose(shown, replay.predictions(4), rtol=0, atol=1e-5)


def test_every_kind_of_column_can_be_an_axis_and_names_stay_text():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "<b>$kind$</b>": rng.choice(["<i>", "%{x}", None], 80),
            "day": pd.date_range("2024-03-01", periods=80),
            "flag": rng.random(80) < 0.5,
            "gaps": np.where(rng.random(80) < 0.3, np.nan, rng.random(80)),
            "empty": np.nan,
        }
    )
    y = 5 * (table.iloc[:, 0] == "<i>") + np.arange(80) / 20 + table["flag"]
    replay = gbviz.replay(gbviz.BoostingRegressor(n_estimators=5), table, y)
    drawn = [figures.rounds(replay, feature=name) for name in table]
    drawn += [figures.tree(replay, 1), figures.gains(replay, 1)]
    texts = json.dumps([json.loads(figure.to_json()) for figure in drawn])
    assert "&lt;i&gt;" in texts
    assert "2024-0" in texts
    assert not any(raw in texts for raw in ("<i>", "$kind", "%{x}"))


@pytest.mark.parametrize("rows", [1, 2, 30])
@pytest.mark.parametrize("loss", ["squared_error", "tukey"])
def test_a_constant_target_still_draws(rows, loss):
    replay = gbviz.replay(
        gbviz.BoostingRegressor(loss, n_estimators=3), X[["x1"]][:rows], np.full(rows, 7.0)
    )
    assert set(trace(figures.rounds(replay), "Prediction").y) == {7}
    for draw in (figures.inside, figures.tree, figures.gains, figures.losses):
        assert draw(replay, 1).layout.title.text


def test_rounds_are_read_as_people_write_them():
    assert parse_rounds("1–4, 20 - 18 50") == [range(1, 5), range(18, 21), range(50, 51)]
    with pytest.raises(gbviz.InputError, match="'last' is not a round"):
        parse_rounds("1, last")


def test_a_sweep_in_progress_says_so_and_claims_no_means():
    sweep = plan_sweep(SURFACE, counts=[0, 9], deltas=[1], repeats=2, n_estimators=2)
    table = finish(sweep.run())
    for draw in (sweep_chart, delta_map_chart):
        assert "Unfinished" in draw(table[:-1], sweep=sweep).caption
        assert "Unfinished" not in draw(table, sweep=sweep).caption
    assert "Means of" not in sweep_chart(table[:-1], sweep=sweep).caption
    assert "Means of 2 " in sweep_chart(table, sweep=sweep).caption


@pytest.mark.parametrize("bad", [0, 6])
def test_the_losses_sentence_and_marks_are_of_the_outliers_or_else_the_worst_rows(bad):
    replay = Replay.of(Corruption().apply(SURFACE, bad), Settings(n_estimators=5))
    residuals = replay.residuals(5)
    sizes, is_bad = np.abs(residuals), replay.dataset.is_outlier[SURFACE.is_train]
    rows = is_bad if bad else sizes == sizes.max()
    shares = [100 * each[rows].sum() / each.sum() for each in (sizes, sizes.clip(max=0.5))]
    chart = losses_chart(influence(replay, delta=0.5, losses=["huber", "squared_error"]), "")
    assert numbers_in(chart.finding) == pytest.approx([140, rows.sum(), *shares, 0.5], abs=0.05)
    marks = trace(chart.figure(), "Outliers" if bad else "Worst-fitted rows", "x2")
    assert np.allclose(marks.y, [*residuals[rows].clip(-0.5, 0.5), *residuals[rows]])


def test_the_losses_sentence_for_classes_reads_the_gradients_curve():
    scene = Scene.of({"data": "moons", "rounds": 1})
    chart = losses_chart(influence(Replay.of(scene.built_in(), scene.settings())), "")
    margin, *said = numbers_in(chart.finding)
    names = ("Log-loss", "Exponential loss", "Robust log-loss")
    curves = [trace(chart.figure(), name, "x2") for name in names]
    assert said == pytest.approx([np.interp(margin, c.x, c.y) for c in curves], abs=0.005)


@pytest.mark.parametrize("losses", [[], "gamma", "hubr", "log_loss", [["huber"]], 3])
def test_losses_that_cannot_be_drawn_are_refused(losses):
    with pytest.raises(gbviz.InputError):
        figures.losses(Replay.of(SURFACE, Settings(n_estimators=1)), losses=losses)


@pytest.mark.parametrize("trees", [1, 30])
def test_boostings_first_bias_is_within_its_panel_and_one_tree_has_a_width(trees):
    source = builtin.BUILT_IN["surface"]
    result = gbviz.compare_ensembles(X, Y, n_estimators=trees, draw=partial(source.draw, 60, 1.0))
    figure = figures.ensembles(result, 1)
    parts = [trace(figure, name, "x5") for name in ("Noise", "Bias²", "Variance")]
    assert sum(part.y[0] for part in parts) < figure.layout.yaxis5.range[1]
    assert np.ptp(parts[1].x) > 0
    assert max(np.ptp(each.x) for each in figure.data if each.name == "Boosting") > 0
