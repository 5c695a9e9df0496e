import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.metrics import mean_absolute_error, r2_score

import gbviz
from gbviz.data import builtin
from gbviz.figures.outliers_page.corruption_charts import run_chart
from gbviz.figures.outliers_page.sweep_charts import sweep_chart
from gbviz.studies.sweep.calls import plan_sweep
from gbviz.studies.sweep.curves import STOCK, sweep_finding
from gbviz.studies.sweep.plan import default_counts
from tests.studies.sentences import numbers_in

DATA = builtin.load("friedman", rows=210)
X, Y = DATA.features, DATA.target
SMALL = {"counts": [0, 20], "repeats": 2, "n_estimators": 15, "engines": ["xgboost", "gbviz"]}


def test_there_is_a_row_for_each_engine_loss_count_and_repeat():
    table = gbviz.outlier_sweep(X, Y, losses=["huber", "abs(r)**1.5"], **SMALL)
    assert list(table) == ["engine", "loss", "n_outliers", "repeat", "r2", "mae", "r2_observed"]
    assert len(table.drop_duplicates(list(table)[:4])) == len(table) == 16
    clean = table[table["n_outliers"] == 0]
    assert clean["r2"].equals(clean["r2_observed"])


def test_a_cell_is_an_estimator_scored_by_scikit_learn():
    data = gbviz.outlier_run(X, Y, 30).dataset
    train, test, good = data.is_train, data.is_test, data.is_train & ~data.is_outlier
    table = gbviz.outlier_sweep(X, Y, [30], repeats=1, oracle=True).set_index("loss")

    predicted = (
        gbviz.XGBoostRegressor("pseudo_huber").fit(X[train], data.target[train]).predict(X[test])
    )
    assert table.loc["pseudo_huber", "r2"] == pytest.approx(r2_score(Y[test], predicted))
    assert table.loc["pseudo_huber", "mae"] == pytest.approx(
        mean_absolute_error(Y[test], predicted)
    )
    observed = r2_score(data.target[test], predicted)
    assert table.loc["pseudo_huber", "r2_observed"] == pytest.approx(observed)
    oracle = gbviz.XGBoostRegressor().fit(X[good], Y[good]).score(X[test], Y[test])
    assert table.loc["oracle", "r2"] == pytest.approx(oracle)
    assert table.loc["squared_error", "r2"] < table.loc["pseudo_huber", "r2"] - 0.1


def test_one_more_count_or_loss_adds_cells_and_changes_none():
    before = set(plan_sweep(DATA, counts=[0, 5]).cells())
    after = set(
        plan_sweep(
            DATA, counts=[0, 5, 9], losses=["tukey", "squared_error", "pseudo_huber"]
        ).cells()
    )
    assert before < after


def test_the_smallest_sweep_reaches_one_outlier():
    assert default_counts(builtin.load("steps"), 1) == (0, 1)


def test_a_cell_without_outliers_still_knows_their_kind():
    one, other = (plan_sweep(DATA, [0], kind=kind).cells() for kind in ("shift", "decimal"))
    assert {cell.corruption.kind for cell in other} == {"decimal"}
    assert len(one) == 2  # the repeats share a fit


def test_the_first_curve_comes_first():
    first = plan_sweep(DATA, counts=[0, 5, 9]).cells()[:3]
    assert [(cell.settings.loss, cell.count) for cell in first] == [
        ("squared_error", n) for n in (0, 5, 9)
    ]


def test_processes_and_a_dask_cluster_give_identical_numbers():
    distributed = pytest.importorskip("distributed")
    options = SMALL | {"subsample": 0.8}
    alone = gbviz.outlier_sweep(X, Y, **options)
    pd.testing.assert_frame_equal(
        gbviz.outlier_sweep(X, Y, jobs=2, **options), alone, check_exact=True
    )
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        spread = gbviz.outlier_sweep(X, Y, scheduler=cluster.scheduler_address, **options)
        assert cluster.scheduler.n_tasks > 0
    pd.testing.assert_frame_equal(spread, alone, check_exact=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"counts": [500]}, "45%"),
        ({"counts": []}, "at least one"),
        ({"kind": "typo"}, "kind must be"),
        ({"size": -1}, "size must be"),
        ({"repeats": 0}, "repeats"),
        ({"delta": -1}, "delta"),
        ({"depth": 2}, "no argument 'depth'"),
        ({"losses": ["hubr"]}, "huber"),
        ({"engines": ["lightgbm"]}, "engine"),
        ({"random_state": -1}, "seed"),
        ({"jobs": 0}, "jobs"),
        ({"losses": None}, "loss must be"),
        ({"counts": [[1, 2]]}, "flat list"),
        ({"kind": ["shift"]}, "kind must be"),
        ({"delta": np.ones(2)}, "delta must be"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.outlier_sweep(X, Y, **options)


def test_data_that_cannot_be_scored_is_refused():
    with pytest.raises(gbviz.InputError, match="too few"):
        gbviz.outlier_sweep(X[:3], Y[:3])
    with pytest.raises(gbviz.InputError, match="same target"):
        gbviz.outlier_sweep(X, 0 * Y)


def test_a_single_value_is_a_list_of_one_and_a_repeated_one_counts_once():
    quick = {"losses": "huber", "repeats": 1, "n_estimators": 2}
    single = gbviz.outlier_sweep(X, Y, 5, deltas=2.0, jobs=np.int64(1), **quick)
    assert single[["n_outliers", "delta"]].to_numpy().tolist() == [[5, 2]]
    assert single.equals(gbviz.outlier_sweep(X, Y, [5, 5], deltas=[2.0, 2.0], **quick))


def test_a_cluster_in_a_list_of_mixed_rows_is_that_of_the_table():
    table = X[["x1", "x2"]].assign(shop=[["a"], ["b"]] * 150)
    as_table, as_rows = (
        gbviz.outlier_run(each, Y, 10, kind="cluster", n_estimators=1).dataset.is_outlier
        for each in (table, table.assign(shop=["a", "b"] * 150).to_numpy().tolist())
    )
    assert np.array_equal(as_table, as_rows)
    assert np.ptp(X["x1"][as_rows]) < 0.6


def test_a_run_warns_like_a_fit_and_takes_no_lists():
    with pytest.warns(gbviz.FitWarning):
        gbviz.outlier_run(X, Y + 500 * (X["x1"] > 0.7), 0, loss="tukey", delta=10, n_estimators=5)
    with pytest.raises(gbviz.InputError, match="no 'deltas'"):
        gbviz.outlier_run(X, Y, 5, loss="huber", deltas=[1, 2])


def test_the_stock_curve_is_xgboosts_own_objective_on_the_raw_target():
    x, y = X.round(1), Y / 5 - 2  # so few values that any binning keeps them apart
    trees = {"n_estimators": 20, "learning_rate": 0.2, "max_depth": 2}
    options = {"repeats": 1, "engines": "gbviz", "losses": "pseudo_huber", "delta": 9.0}
    table = gbviz.outlier_sweep(x, y, [0, 20], stock_huber=True, **options, **trees)
    assert table["loss"].tolist() == ["pseudo_huber"] * 2 + [STOCK] * 2
    for count, r2 in zip((0, 20), table["r2"][2:], strict=True):
        data = gbviz.outlier_run(x, y, count, n_estimators=1).dataset
        theirs = xgboost.XGBRegressor(objective="reg:pseudohubererror", n_jobs=1, **trees)
        theirs.fit(x[data.is_train], data.target[data.is_train])
        assert r2 == pytest.approx(theirs.score(x[data.is_test], y[data.is_test]), abs=1e-5)


@pytest.mark.parametrize(
    ("measure", "ends"), [("r2", [-4000, -90, 0.9, 0.8]), ("mae", [500, 60, 1, 1.5])]
)
def test_a_stock_curve_far_off_the_chart_leaves_the_others_readable(measure, ends):
    rows = [("gbviz", "huber", 0, 0, 0.9, 1.0), ("gbviz", "huber", 7, 0, 0.8, 1.5)]
    rows += [("xgboost", STOCK, 0, 0, -4000, 500), ("xgboost", STOCK, 7, 0, -90, 60)]
    table = pd.DataFrame(rows, columns=["engine", "loss", "n_outliers", "repeat", "r2", "mae"])
    figure = sweep_chart(table, measure).figure()
    low, high = figure.layout.yaxis.range
    assert high - low < 3
    (arrows,) = (trace for trace in figure.data if "off the chart" in trace.name)
    assert [low < y < high for y in arrows.y] == [True, True]
    assert numbers_in(sweep_finding(table, measure)) == [0, 7, *ends]


@pytest.mark.parametrize("measure", ["r2", "mae", "r2_observed"])
def test_the_map_of_delta_and_one_run_follow_the_measure(measure):
    quick = {"n_estimators": 10, "learning_rate": 0.5}
    table = gbviz.outlier_sweep(X, Y, [30], deltas=[2.0], repeats=1, engines="gbviz", **quick)
    squared, huber = table[measure]
    gain = squared - huber if measure == "mae" else huber - squared
    assert gbviz.figures.delta_map(table, measure).data[0].z[0][0] == pytest.approx(gain)

    run = gbviz.outlier_run(X, Y, 30, engine="gbviz", **quick)
    chart, test = run_chart([run], "", measure), run.dataset.is_test
    assert numbers_in(chart.finding.replace("-", "−")) == [pytest.approx(squared, rel=5e-3)]
    labels = run.dataset.target if measure == "r2_observed" else Y
    assert chart.tables["rows"]["residual"][test] == pytest.approx((labels - run.predictions)[test])
    with pytest.raises(gbviz.InputError, match="measure must be"):
        gbviz.figures.run(run, measure="auc")


@pytest.mark.parametrize("typed", ["r²", "R²", " r ²"])
def test_a_formula_with_a_superscript_trains(typed):
    table = gbviz.outlier_sweep(X, Y, [9], losses=[typed, "r**2"], repeats=1, n_estimators=2)
    assert table["r2"][0] == table["r2"][1]


def test_the_power_reaches_tweedies_loss():
    quick = {"n_estimators": 5, "power": 1.2}
    run = gbviz.outlier_run(X, Y, 9, loss="tweedie", kind="shift_up", **quick)
    train = run.dataset.is_train
    model = gbviz.XGBoostRegressor("tweedie", **quick).fit(X[train], run.dataset.target[train])
    assert run.predictions == pytest.approx(model.predict(X))


@pytest.mark.parametrize(
    ("y", "loss", "cause"),
    [
        (Y, "poisson", r"0 or more, and some labels shifted up or down.*\(shift_up\)"),
        (Y.clip(10) - 10, "gamma", "above 0, which rules out .* choose Poisson or Tweedie"),
        (Y - 10, "tweedie", "0 or more, which rules out .* choose squared error"),
    ],
    ids=["the outliers", "zeros", "negative labels"],
)
def test_labels_that_a_loss_cannot_take_are_refused_with_the_mend(y, loss, cause):
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.outlier_sweep(X, y, losses=["huber", loss])


def test_stages_go_from_three_counts_of_every_loss_to_the_last_repeat():
    sweep = plan_sweep(builtin.load("steps"), [0, 1, 2, 8, 15], repeats=3, oracle=True)
    first, *_ = stages = sweep.stages()
    drawn = [(loss, cell.count) for loss, repeat, cell in sweep.rows() if cell in first]
    rough = {(loss, count) for loss in sweep.losses for count in (0, 8, 15)}
    assert set(drawn) == rough | {("oracle", 0)}  # which is squared error's fit
    assert [{cell.repeat for cell in stage} for stage in stages] == [{0}, {0}, {1}, {2}]
    assert sum(map(len, stages)) == len(sweep.cells())
