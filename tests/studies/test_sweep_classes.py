import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

import gbviz
from gbviz.cli import main
from gbviz.data import builtin
from gbviz.figures.outliers_page.corruption_charts import run_chart
from gbviz.scenes.scene import Scene

QUICK = {"n_estimators": 6, "max_depth": 2}  # so few leaves that many probabilities tie
MOONS = builtin.load("moons")
X, Y = MOONS.features, MOONS.labels


@pytest.mark.parametrize("name", ["moons", "blobs"])
@pytest.mark.parametrize(
    ("engine", "estimator"), [("gbviz", "BoostingClassifier"), ("xgboost", "XGBoostClassifier")]
)
def test_a_cell_is_a_classifier_scored_by_scikit_learn(name, engine, estimator):
    X, y = builtin.load(name).features, builtin.load(name).labels
    data = gbviz.outlier_run(X, y, 60, **QUICK).dataset
    table = gbviz.outlier_sweep(X, y, [60], repeats=1, oracle=True, engines=engine, **QUICK)
    assert list(table)[4:] == ["accuracy", "auc", "log_loss", "accuracy_observed"]
    assert table["loss"].tolist() == ["log_loss", "robust_log_loss", "oracle"]
    for loss, scores in zip(table["loss"], table.iloc[:, 4:].to_numpy(), strict=True):
        train, test = data.is_train & ~(data.is_outlier & (loss == "oracle")), data.is_test
        model = getattr(gbviz, estimator)(loss.replace("oracle", "log_loss"), **QUICK)
        p = model.fit(X[train], data.labels[train]).predict_proba(X[test])
        auc = roc_auc_score(y[test], p if name == "blobs" else p[:, 1], multi_class="ovr")
        clean, observed = (
            accuracy_score(t[test], model.predict(X[test])) for t in (y, data.labels)
        )
        assert scores == pytest.approx([clean, auc, log_loss(y[test], p), observed])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stock_huber": True}, "for regression"),
        ({"deltas": [1, 2]}, "for regression"),
        ({"losses": ["huber"]}, "for regressors"),
        ({"kind": "shift"}, "flip_one_way"),
        ({"task": "classes"}, "task must be"),
    ],
)
def test_what_classes_lack_is_refused(options, cause):
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.outlier_sweep(X, Y, **options)


def test_the_figures_draw_classes():
    table = gbviz.outlier_sweep(X, MOONS.target, [0, 9], task="classification", **QUICK)
    assert "Accuracy as flipped labels" in gbviz.figures.sweep(table).layout.title.text
    with pytest.raises(gbviz.InputError, match="accuracy, auc"):
        gbviz.figures.sweep(table, "mae")

    run = gbviz.outlier_run(X, Y, 30, kind="flip_one_way", **QUICK)
    assert gbviz.figures.targets([run]).layout.xaxis.ticktext == ("dots", "squares")
    chart, data = run_chart([run], "", "accuracy_observed"), run.dataset
    assert sorted(chart.tables["histogram"]["flipped_labels"]) == [0, 30]
    own = np.where(data.labels == "squares", run.predictions, 1 - run.predictions)
    assert chart.tables["rows"]["probability_of_observed"] == pytest.approx(own)
    assert f"believes {(own > 0.5)[data.is_train & data.is_outlier].sum()}." in chart.finding


def test_a_scene_drops_what_is_for_regression():
    scene = Scene.of({"data": "moons", "metric": "mae", "classic": True, "stock": True})
    assert (scene.metric, scene.classic, scene.stock) == ("accuracy", False, False)
    assert Scene.of({"metric": "auc"}).metric == "r2"


def test_the_command_takes_its_defaults_from_the_task(tmp_path):
    X.assign(kind=MOONS.target).to_csv(file := tmp_path / "moons.csv", index=False)
    line = "--target kind --task classification --counts 9 --rounds 2 --format csv"
    result = CliRunner().invoke(main, ["sweep", str(file), *line.split()])
    table = pd.read_csv(io.StringIO(result.stdout))
    assert set(table["loss"]) == {"log_loss", "robust_log_loss"}
    assert table["auc"].min() > 0.8
