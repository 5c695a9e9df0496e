import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xgboost

from gbviz import compare_losses, read_table
from gbviz.core.weights import UNWEIGHTED
from gbviz.data.selection import select
from gbviz.models.encoding import Encoder
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION
from gbviz.studies.inputs import as_dataset
from gbviz.studies.verdict.recipes import RECIPES
from tests.models.test_encoding import COLUMNS
from tests.studies.synthetic import categorical, draw, smooth

ODD_NAME = "town [a<b] '\"\n); raise SystemExit #"


def columns_of(X):
    return Encoder.fit(as_dataset(X, np.zeros(len(X))).features).columns


def gbviz_code(settings, columns):
    return RECIPES[settings.task.name](settings, columns).gbviz_code()


def xgboost_code(settings, delta, columns, unit=1.0, penalty=1.0):
    return RECIPES[settings.task.name](settings, columns, delta, penalty, unit).xgboost_code()


def saved(names):
    """A fresh booster, from nothing but what the code's own saves."""
    return xgboost.Booster(model_file=names["booster"].save_raw("json"))


def run(code, X, y):
    names = {"X": X, "y": y}
    exec(code, names)
    return names["predict"]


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

    ours = run(gbviz_code(settings, columns_of(X)), X[:1000], y[:1000])
    np.testing.assert_array_equal(ours(test), model.predict(test))
    code = xgboost_code(settings, model.delta() or np.nan, columns_of(X), model.link.unit)
    theirs = run(code, X[:1000], y[:1000])
    errors = [np.abs(y[test.index] - predict(test)).mean() for predict in (ours, theirs)]
    assert errors[1] < 1.15 * errors[0]
    assert "import gbviz" not in code


@pytest.mark.parametrize("loss", ["huber", "pseudo_huber", "tukey"])
def test_the_plain_objective_is_the_engines(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = X[:, 0] + rng.normal(0, 0.3, 1000) + 30 * (rng.random(1000) < 0.02)
    settings = Settings(engine="xgboost", loss=loss)
    model = fit(settings, X, y)
    names = {"X": X, "y": y}
    exec(xgboost_code(settings, model.delta(), columns_of(X), model.link.unit), names)

    # Far from the fit, where δ would grow with the residuals if nothing held it.
    residual = model.link.target(y)
    ours = settings.make_loss().adapted(residual, 0, UNWEIGHTED).newton_terms(residual, 0)
    units = model.link.scale
    gradient, curvature = names["objective"](names["target"] - residual * units, None)
    np.testing.assert_allclose((-gradient / units, curvature), ours, rtol=0.1, atol=0.01)


@pytest.mark.parametrize("group", [None, "0"])
def test_the_code_of_a_verdict_scores_as_promised_on_new_rows(group):
    X, y, _ = draw(smooth, 0, 0.05, rows=20_000)
    X = np.column_stack([np.arange(len(y)) % 50, X])
    options = {}
    if group:
        X, options = pd.DataFrame(X), {"split": "group", "split_column": group}
    result = compare_losses(X[:600], y[:600], learning_rate=0.3, max_rounds=40, **options)
    promised = result.scores.query("without_suspects == 1").iloc[0]

    ours, theirs = (
        run(code, X[:600], y[:600]) for code in (result.gbviz_code, result.xgboost_code)
    )
    for predicted in (ours(X[600:]), theirs(X[600:])):
        assert promised["mae_low"] < np.abs(y[600:] - predicted).mean() < promised["mae_high"]


def test_plain_xgboost_takes_the_infinite_features_that_gbviz_takes():
    X, y = np.repeat([[-np.inf], [0], [np.inf]], 10, axis=0), np.repeat([1.0, 2, 4], 10)
    settings = Settings(n_estimators=10, learning_rate=1)
    predict = run(xgboost_code(settings, np.nan, columns_of(X)), X, y)
    np.testing.assert_allclose(predict(X), y, atol=0.01)


@pytest.fixture(params=["gbviz", "xgboost"])
def trained(request):
    """Runs a recipe for a model that learns a few steps exactly, and returns its `predict`."""
    settings = Settings(n_estimators=5, learning_rate=1)

    def train(X, y, columns=None):
        columns = columns or columns_of(X)
        ours, theirs = gbviz_code(settings, columns), xgboost_code(settings, np.nan, columns)
        return run(ours if request.param == "gbviz" else theirs, X, y)

    return train


ROWS = np.arange(60) % 3
STEPS = np.array([0.0, 10.0, 4.0])[ROWS]
TABLE = pd.DataFrame({"size": ROWS == 1, "age": np.arange(60) % 2, "town": ROWS == 2}).astype(
    {"size": float, "town": str}
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "names", [["size", "age", "town"], [0, 1, 2], [7, "age", 0], [("a", 1), ("a", 2), ("b", 1)]]
)
def test_a_recipe_takes_columns_by_name(trained, names):
    X = TABLE.set_axis(pd.Index(names), axis="columns")
    predict = trained(X, STEPS)
    for same in (X, X.iloc[:, [1, 0, 2]], pd.concat([pd.DataFrame({"id": ROWS}), X], axis=1)):
        np.testing.assert_allclose(predict(same), STEPS, atol=1e-3)
    with pytest.raises(KeyError, match="not in index"):
        predict(X.iloc[:, [0, 2]])


@pytest.mark.parametrize("wrap", [pa.table, pd.DataFrame.to_numpy, lambda X: X.values.tolist()])
def test_a_recipe_takes_every_kind_of_table(trained, wrap):
    np.testing.assert_allclose(trained(wrap(TABLE), STEPS)(wrap(TABLE)), STEPS, atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", [name for name in COLUMNS if name != "large neighbours"]
)  # float32
def test_a_recipe_takes_every_kind_of_column(trained, name):
    X = COLUMNS[name][0].iloc[ROWS].to_frame("x")
    predict = trained(X, STEPS)
    np.testing.assert_allclose([predict(X[at : at + 1])[0] for at in range(3)], [0, 10, 4], 0, 1e-3)


def test_a_recipe_matches_categories_of_another_type_and_names_new_ones(trained):
    predict = trained(pd.DataFrame({"shop": pd.Categorical(ROWS)}), STEPS)
    for same in (ROWS.astype(str), ROWS.astype(float)):
        np.testing.assert_allclose(predict(pd.DataFrame({"shop": same})), STEPS, atol=1e-3)
    with pytest.warns(UserWarning, match="'shop'"):
        predict(pd.DataFrame({"shop": ROWS + 2}))


def test_the_model_of_an_array_takes_arrays_without_a_warning(recwarn):
    names = {"X": ROWS[:, None], "y": STEPS}
    exec(compare_losses(**names, split="time", max_rounds=2).gbviz_code, names)
    names["model"].predict(ROWS[:, None])
    assert not recwarn


@pytest.mark.parametrize("unit", [1e4, 1e-6])
@pytest.mark.parametrize("loss", [*REGRESSION.compared, "poisson", "gamma", "tweedie"])
def test_the_saved_booster_alone_predicts_in_the_targets_units_by_name(loss, unit):
    X, y, _ = draw(categorical, 0)
    X = X.assign(shop=np.arange(500) % 3).astype(
        dict.fromkeys(["town", "kind", "shop"], "category")
    )
    y, settings = unit * (20 + y), Settings(loss=loss, n_estimators=25, learning_rate=0.3)
    model, names = fit(settings, X, y), {"X": X, "y": y}
    exec(xgboost_code(settings, model.delta(), columns_of(X), model.link.unit), names)
    few = X[X.town != "town 0"].apply(
        lambda c: c.cat.remove_unused_categories() if c.dtype == "category" else c
    )
    predicted = saved(names).predict(xgboost.DMatrix(few, enable_categorical=True))
    assert np.abs(predicted - y[few.index]).mean() < 1.3 * np.abs(model.predict(X) - y).mean()
    with pytest.raises(ValueError, match="feature_names"):
        saved(names).inplace_predict(X.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("cells", "word"),
    [
        (["1", "2.5", "-3e2"], "unknown"),
        (["1", "2.5", "-3e2"], "<0.1"),
        (["True", "false", "?"], "?"),
        (["2024-01-01", "2024-01-02", "2024-02-01"], "?"),
    ],
)
def test_a_word_that_made_read_csv_leave_a_column_as_text_counts_as_missing(trained, cells, word):
    saved = pd.DataFrame({"x": [word, *np.take(cells, ROWS), cells[0]], "y": [4, *STEPS, "?"]})
    saved = saved.to_csv(index=False).encode()
    typed, as_text = read_table(saved).frame.dropna(subset="y"), pd.read_csv(io.BytesIO(saved))
    assert typed["x"].isna()[0]
    expected = trained(typed[["x"]], typed["y"])(typed[["x"]])
    predict = trained(as_text[["x"]], as_text["y"], columns_of(typed[["x"]]))
    np.testing.assert_array_equal(predict(as_text[["x"]][:-1]), expected)
    np.testing.assert_allclose(expected[1:], STEPS, atol=0.3)


def test_numbers_that_pandas_cannot_read_are_not_taken_as_missing(trained):
    predict = trained(pd.DataFrame({"price": ROWS}), STEPS)
    with pytest.raises(ValueError, match=r"'price'.*1,250.*read_table"):
        predict(pd.DataFrame({"price": ["980", "1,250"]}))


@pytest.mark.parametrize(
    "labels", [["no", "yes", "Yes "], ["0", "1", "1"], ["False", "True", "TRUE"]]
)
def test_classes_are_read_as_the_verdict_read_them(labels):
    saved = pd.DataFrame({"x": [*ROWS, 0, 0], "y": [*np.take(labels, ROWS), "?", ""]})
    saved = saved.to_csv(index=False).encode()
    typed = select(read_table(saved), "y").dataset
    verdict = compare_losses(typed.features, typed.labels, max_rounds=2, learning_rate=1)
    as_text = pd.read_csv(io.BytesIO(saved))
    for code in (verdict.gbviz_code, verdict.xgboost_code):
        assert run(code, as_text[["x"]], as_text["y"])(as_text[:60]).tolist() == list(typed.labels)
