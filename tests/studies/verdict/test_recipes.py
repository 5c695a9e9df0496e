import numpy as np
import pandas as pd
import pytest

from benchmarks.verdict import categorical, draw, smooth
from gbviz import compare_losses
from gbviz.core.weights import UNWEIGHTED
from gbviz.models.encoding import Encoder
from gbviz.models.fitting import fit
from gbviz.models.objective import objective
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION
from gbviz.studies.verdict.recipes import gbviz_code, xgboost_code

ODD_NAME = "town [a<b] '\"\n); raise SystemExit #"


def run(code, X, y):
    names = {"X": X, "y": y}
    exec(code, names)
    return names["predict"] if "predict" in names else names["model"].predict


@pytest.mark.parametrize("delta", ["auto", 4e5])
@pytest.mark.parametrize("loss", REGRESSION.compared)
def test_both_recipes_train_the_model_on_awkward_columns(loss, delta):
    X, y, bad = draw(categorical, 0, 0.05, rows=1500)
    days = np.arange(len(y)) % 365
    X = X.rename(columns={"town": ODD_NAME}).assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
        wait=pd.to_timedelta(days % 7, "h"),
        sold=pd.array([True, False, None] * 500, dtype="boolean"),
    )
    y = 3e9 + 1e5 * (y + days / 100)
    test = X[1000:][~bad[1000:]].copy()
    test.iloc[0, 0] = "a new town"
    settings = Settings(loss=loss, delta=delta, n_estimators=40, learning_rate=0.2)
    model = fit(settings, X[:1000], y[:1000])

    ours = run(gbviz_code(settings, None), X[:1000], y[:1000])
    np.testing.assert_array_equal(ours(test), model.predict(test))
    code = xgboost_code(settings, model.delta() or np.nan, Encoder.fit(X).columns, None)
    theirs = run(code, X[:1000], y[:1000])
    errors = [np.abs(y[test.index] - predict(test)).mean() for predict in (ours, theirs)]
    assert errors[1] < 1.15 * errors[0]
    assert "gbviz" not in code


@pytest.mark.parametrize("loss", ["huber", "pseudo_huber", "tukey"])
def test_the_plain_objective_is_the_engines(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = X[:, 0] + rng.normal(0, 0.3, 1000) + 30 * (rng.random(1000) < 0.02)
    settings = Settings(engine="xgboost", loss=loss)
    model = fit(settings, X, y)
    names = {"X": X, "y": y}
    exec(xgboost_code(settings, model.delta(), Encoder.fit(X).columns, None), names)

    # Far from the fit, where δ would grow with the residuals if nothing held it.
    residual = 3 * model.link.target(y)
    ours = objective(settings.make_loss().adapted(residual, 0, UNWEIGHTED), residual, 0, UNWEIGHTED)
    units = model.link.spread / names["spread"]
    gradient, curvature = names["objective"](names["target"] - residual * units, None)
    np.testing.assert_allclose((gradient / units, curvature), ours, rtol=0.1, atol=0.01)


@pytest.mark.parametrize("group", [None, "0"])
def test_the_code_of_a_verdict_scores_as_promised_on_new_rows(group):
    X, y, _ = draw(smooth, 0, 0.05, rows=20_000)
    X = np.column_stack([np.arange(len(y)) % 50, X])
    options = {}
    if group:
        X, options = pd.DataFrame(X), {"split": "group", "split_column": group}
    result = compare_losses(X[:600], y[:600], learning_rate=0.3, max_rounds=40, **options)
    promised = result.scores.set_index("loss").loc[result.best]

    ours, theirs = (
        run(code, X[:600], y[:600]) for code in (result.gbviz_code, result.xgboost_code)
    )
    new = X[600:].rename(columns=str).drop(columns=group) if group else X[600:]
    for predicted in (ours(new), theirs(X[600:])):
        assert promised["mae_low"] < np.abs(y[600:] - predicted).mean() < promised["mae_high"]


def test_plain_xgboost_takes_the_infinite_features_that_gbviz_takes():
    X, y = np.repeat([[-np.inf], [0], [np.inf]], 10, axis=0), np.repeat([1.0, 2, 4], 10)
    settings = Settings(n_estimators=10, learning_rate=1)
    predict = run(xgboost_code(settings, np.nan, Encoder.fit(X).columns, None), X, y)
    np.testing.assert_allclose(predict(X), y, atol=0.01)
