"""What a chart says and saves is true of its result."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

import gbviz
from gbviz import figures
from gbviz.figures.chart import frozen
from gbviz.figures.corruption_charts import run_chart, targets_chart
from gbviz.figures.fit_chart import fit_chart, rivals_chart
from gbviz.figures.inside_chart import inside_chart
from gbviz.figures.sweep_charts import delta_map_chart, sweep_chart
from gbviz.figures.tree_chart import tree_chart
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.scene import Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.sweep.cells import Score
from gbviz.studies.sweep.classic import classic_sweep
from tests.figures.gallery import houses, numbers

X, Y = houses()
LAPTOP_ROOM = 485  # pixels, below a lesson's banner and the player's controls


@pytest.fixture(scope="module")
def replay():
    model = gbviz.BoostingRegressor(n_estimators=40, max_depth=5)
    return gbviz.replay(model, X[:110], Y[:110], X[110:], Y[110:])


@pytest.fixture
def sweep():
    """Huber gains a hundredth for each outlier and repeat, less δ."""
    models = [("squared_error", np.nan), ("huber", 0.1), ("huber", 0.2)]
    rows = [
        ("gbviz", loss, delta, count, repeat, np.nan_to_num(count * (repeat + 1) / 100 - delta))
        for loss, delta in models
        for count in (0, 35, 210)
        for repeat in range(3)
    ]
    return pd.DataFrame(rows, columns=["engine", "loss", "delta", "n_outliers", "repeat", "r2"])


def table(chart, name, frame=0):
    return pd.DataFrame(frozen(chart.tables[name], frame))


def lesson(name):
    scene = Scene.of(LESSONS[name])
    models = filter(None, (scene.settings(), scene.rival_settings()))
    return [Replay.of(scene.built_in(), settings) for settings in models]


def test_a_panel_stands_alone_with_a_title_and_the_held_out_score(replay):
    figure = figures.rounds(replay, 7, panel="residuals", title="Mine")
    predicted = replay.predictions(7, held_out=True)
    r2, mae = r2_score(Y[110:], predicted), mean_absolute_error(Y[110:], predicted)
    assert figure.layout.title.text == "Mine"
    assert numbers(figure.layout.title.subtitle.text) == [7, 40, round(r2, 3), round(mae)]
    assert [axis.title.text for axis in figure.select_yaxes()] == ["Residual"]
    listed = {trace.name: trace for trace in figure.data if trace.showlegend}
    assert np.allclose(listed["Training rows"].y, replay.residuals(7))
    assert figures.rounds(replay, 7, panel=1, title="Mine").to_json() == figure.to_json()


@pytest.mark.parametrize("wrong", [{"panel": "resid"}, {"panel": 4}, {"panel": True}, {"title": 3}])
def test_a_wrong_panel_or_title_is_named(replay, wrong):
    with pytest.raises(gbviz.InputError, match=r"'residuals', 'loss'|title must be text"):
        figures.rounds(replay, **wrong)


def test_a_late_rounds_histogram_and_steps_fill_their_axes(replay):
    histogram = figures.rounds(replay, panel="histogram").layout.xaxis.range
    assert np.ptp(histogram) < 2.5 * np.abs(replay.residuals(40)).max()
    added = figures.inside(replay, 40, panel="added")
    assert np.ptp(added.data[0].y) > 0.8 * np.ptp(added.layout.yaxis.range)


def test_the_tables_of_a_fit_hold_its_numbers(replay):
    steps = table(inside_chart(replay, 2), "rows", 5)
    assert steps[f"feature_{X.columns[2]}"].tolist() == X.iloc[:110, 2].tolist()
    assert np.allclose(steps["added"], replay.predictions(5) - replay.predictions(4))
    errors = table(fit_chart(replay), "errors")
    assert np.allclose(errors["held_out_mae"], replay.history["test_mae"])
    nodes = table(tree_chart(replay, 1), "nodes")
    leaves = nodes[~nodes["node"].isin(nodes["parent"])]  # those too deep to draw as well
    assert leaves["rows"].sum() == 110
    moves = np.repeat(0.1 * leaves["leaf_value"], leaves["rows"])
    assert np.allclose(np.sort(moves), np.sort(replay.predictions(1) - replay.predictions(0)))


@pytest.mark.parametrize("bars", [False, True])
def test_a_sweeps_table_has_true_counts_and_ranges(sweep, bars):
    saved = table(sweep_chart(sweep, bars=bars), "scores").query("delta == 0.1")
    assert saved["n_outliers"].tolist() == [0, 35, 210]
    assert np.allclose(saved[["r2_lowest", "r2_mean", "r2_highest"]][-1:], [2, 4.1, 6.2])


def test_a_band_hides_with_its_curve(sweep):
    traces = sweep_chart(sweep).traces
    listed = {trace["legendgroup"] for trace in traces if trace["showlegend"]}
    assert [trace["legendgroup"] in listed for trace in traces if "fill" in trace] == [True] * 2


def test_the_map_has_a_colour_for_every_gain_and_counts_its_draws(sweep):
    chart = delta_map_chart(sweep)
    assert (chart.traces[0]["zmin"], chart.traces[0]["zmax"]) == pytest.approx((-0.2, 4.1))
    assert "3 draws" in chart.caption
    assert table(chart, "gains")["r2_gain_highest"].max() == pytest.approx(6.2)


@pytest.mark.parametrize("counts", [[0], [0, 1]])
def test_a_short_axis_of_counts_has_whole_ticks(sweep, counts):
    sweep["n_outliers"] = sweep["n_outliers"].replace(35, 1)
    across = figures.sweep(sweep[sweep["n_outliers"].isin(counts)]).layout.xaxis
    assert across.dtick == 1
    assert across.range[0] > -1


def test_the_classic_preset_says_what_its_count_counts():
    classic = classic_sweep()
    scores = dict.fromkeys(classic.cells(), Score(defaultdict(float)))
    chart = sweep_chart(classic.table(scores), sweep=classic)
    assert "all labels" in chart.layout["xaxis"]["title"]["text"]
    assert (9, 6) in pairwise(numbers(chart.caption))
    run = classic.fit(classic.cells()[9])
    assert numbers(run_chart([run], "").title) == [9, 6]
    bins = table(targets_chart([run.dataset], [9], ""), "histograms")
    assert bins[["good_labels", "outliers"]].sum().tolist() == [694, 6]


def test_a_caption_names_the_kinds_of_all_its_runs():
    kinds = ((0, "shift"), (5, "decimal"), (9, "multiply"))
    runs = [gbviz.outlier_run(X, Y, count, kind=kind, n_estimators=1) for count, kind in kinds]
    caption = figures.targets(runs).layout.annotations[-1].text
    assert [word in caption for word in ("shifted", "decimal", "multiplied")] == [False, True, True]


def test_a_lessons_point_shows_on_a_laptop():
    (deep,) = lesson("overfitting")
    layout, losses = fit_chart(deep).layout, deep.history["test_loss"]
    assert layout["yaxis3"].get("type") != "log"
    assert losses.iloc[-1] - losses.min() > np.ptp(layout["yaxis3"]["range"]) / 6
    assert max(layout["height"], rivals_chart(*lesson("rate")).layout["height"]) <= LAPTOP_ROOM
