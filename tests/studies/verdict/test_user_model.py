import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gbviz
from gbviz import InputError, compare_losses
from gbviz.models.fitting import fit
from gbviz.models.user_model import user_model_of
from gbviz.studies.folds import Split, fold_generator, make_folds
from gbviz.studies.inputs import as_dataset
from gbviz.studies.wording import number
from tests.studies.sentences import numbers_in_note
from tests.studies.synthetic import categorical, draw, linear
from tests.studies.verdict.test_classes import table
from tests.studies.verdict.test_recipes import saved

TREES = {"n_estimators": 8, "learning_rate": 0.4, "subsample": 0.8}
X, Y, _ = draw(categorical, 0, 0.05)
X, Y = X.astype({"town": "category", "kind": "category"}), 2e5 + 1e4 * Y
WEIGHT = np.random.default_rng(0).uniform(0.1, 1, len(Y))
OWN = {"enable_categorical": True, "colsample_bytree": 0.7, "min_child_weight": 3, **TREES}


def folds_of(strata):
    rng = fold_generator(0)
    repeats = (make_folds(np.arange(len(strata)), strata, Split(), rng) for _ in range(2))
    return [(fold.train, fold.test) for folds in repeats for fold in folds]


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(reg_alpha=1e4, **OWN),
        gbviz.BoostingRegressor(init="linear", l2_regularization=3, random_state=5, **TREES),
    ],
)
def test_the_baseline_scores_as_the_estimator_does_and_the_code_keeps_its_settings(model):
    verdict = compare_losses(X, Y, model=model, sample_weight=WEIGHT)
    scores, folds = verdict.scores.query("without_suspects == 0").set_index("loss"), folds_of(0 * Y)
    repeats = [
        cross_val_predict(model, X, Y, cv=cv, params={"sample_weight": WEIGHT})
        for cv in (folds[:5], folds[5:])
    ]
    expected = np.average(np.abs(Y - repeats).mean(axis=0), weights=WEIGHT)
    assert scores["mae"]["your model"] == pytest.approx(expected)
    best = scores.loc[verdict.best]
    assert best["gain"] == pytest.approx(1 - best["error"] / scores["error"]["your model"])
    assert number(scores["error"]["your model"]) in verdict.verdict.splitlines()[2]
    assert set(scores["rounds"]) == {8}
    assert "Gain over your model" in gbviz.figures.scores(verdict).to_json()
    drawn = {line.name: line.y[-1] for line in gbviz.figures.stopping(verdict).data}
    assert drawn["Your model"] == pytest.approx(scores["error"]["your model"], rel=1e-4)

    names = {"X": X, "y": Y, "sample_weight": WEIGHT}
    if isinstance(model, xgboost.XGBRegressor):
        exec(verdict.xgboost_code, names)
        kept = {"max_depth": 6, "reg_alpha": 1e4, "colsample_bytree": 0.7, "min_child_weight": 3}
        assert kept.items() <= names["parameters"].items()
        assert np.median(np.abs(saved(names).inplace_predict(X) - Y)) < best["error"]
    else:
        exec(verdict.gbviz_code, names)
        assert names["model"].get_params() == model.get_params() | {"loss": verdict.best}


@pytest.mark.parametrize("classes", ["ny", "abc"])
def test_a_classifier_is_its_own_baseline(classes):
    X, y = table(tuple(classes), 0.1)
    X, y = X[["a", "b"]], pd.factorize(y, sort=True)[0]
    model = xgboost.XGBClassifier(n_estimators=3, scale_pos_weight=3 if len(classes) == 2 else None)
    scores, folds = compare_losses(X, y, model=clone(model).fit(X, y)).scores, folds_of(y)
    hits = [cross_val_predict(model, X, y, cv=cv) == y for cv in (folds[:5], folds[5:])]
    assert scores.query("without_suspects == 0").set_index("loss")["accuracy"][
        "your model"
    ] == pytest.approx(np.mean(hits))


@pytest.mark.parametrize(
    "objective",
    [
        {"reg_alpha": 3e5, "reg_lambda": 20, "gamma": 3e9, "min_child_weight": 12},
        {"max_delta_step": 5e3, "monotone_constraints": {"b": -1}, "max_leaves": 5},
        {"interaction_constraints": [["a"], ["b"]], "objective": "reg:absoluteerror"},
        {"objective": "count:poisson", "min_child_weight": 5e6, "reg_lambda": 1e7},
    ],
)
def test_a_rival_with_the_models_own_loss_is_that_model(objective):
    """So settings that have the target's units keep their meaning on our scaled target."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(8, size=(400, 2)), columns=["a", "b"])
    y = 2e5 + 2e3 * X.a * X.b + rng.normal(0, 1e4, 400)
    model = xgboost.XGBRegressor(n_estimators=20, **objective).fit(X, y)
    settings = user_model_of(model, as_dataset(X, y), 0).settings
    unset = xgboost.XGBRegressor(n_estimators=20, objective=model.objective).fit(X, y)
    ours, far = (
        np.abs(each.predict(X) - model.predict(X)).mean() for each in (fit(settings, X, y), unset)
    )
    assert ours < far / 4


def test_an_early_stop_gives_the_rounds_and_a_model_that_wins_is_kept():
    X, y, _ = draw(linear, 0)
    model = xgboost.XGBRegressor(learning_rate=0.9, max_depth=2, early_stopping_rounds=1)
    model.fit(X[:400], y[:400], eval_set=[(X[400:], y[400:])], verbose=False)
    verdict = compare_losses(X, y, model=model, split="time", aim="mean")
    assert model.best_iteration + 1 in numbers_in_note(verdict.notes, "ran for")
    assert "Keep your model" in verdict.verdict
    assert "Keep your model" in verdict.xgboost_code


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": Ridge()}, "not a Ridge"),
        ({"model": xgboost.XGBRegressor(booster="dart")}, "booster"),
        ({"model": xgboost.XGBRFRegressor()}, "num_parallel_tree"),
        ({"model": xgboost.XGBRegressor(missing=0)}, "missing"),
        ({"model": xgboost.XGBRegressor(enable_categorical=False)}, "cannot be fitted to a fold"),
        ({"model": gbviz.BoostingRegressor("quantile", quantile=0.9)}, "quantile"),
        ({"model": gbviz.BoostingRegressor(), "max_depth": 5}, "decides max_depth"),
        ({"sample_weight": WEIGHT[1:]}, "one value for each"),
        ({"sample_weight": np.arange(500) < 9}, "weigh 0"),
    ],
)
def test_what_cannot_be_kept_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        compare_losses(X[:60], Y[:60], **options) if "model" in options else compare_losses(
            X, Y, **options
        )


def test_weights_count_in_the_fits_and_in_the_scores():
    heavy = np.arange(500) % 2
    y, weight = 10.0 * heavy + WEIGHT / 100, 1 + 98.0 * heavy
    weight[:10] = 0
    verdict = compare_losses(np.ones((500, 1)), y, sample_weight=weight, aim="mean", max_rounds=1)
    row = verdict.scores.query("loss == 'squared_error' and without_suspects == 0").iloc[0]
    assert row["rmse"] == pytest.approx(10 * np.sqrt(0.01 * 0.99), rel=0.02)
    assert "of 490 rows" in verdict.method


def lightgbm_model():
    lightgbm = pytest.importorskip("lightgbm")
    return lightgbm.LGBMRegressor(n_estimators=5, num_leaves=7, verbose=-1, n_jobs=1)


@pytest.mark.parametrize(
    "make",
    [
        lightgbm_model,
        lambda: HistGradientBoostingRegressor(max_iter=5, max_leaf_nodes=7),
        lambda: make_pipeline(StandardScaler(), GradientBoostingClassifier(n_estimators=5)),
    ],
    ids=["LightGBM", "scikit-learn", "a pipeline of classes"],
)
def test_another_librarys_booster_is_the_baseline(make):
    model, (X, y, _) = make(), draw(linear, 0)
    is_classes = hasattr(model, "predict_proba")
    y = 1 * (y > 0) if is_classes else y
    verdict, folds = compare_losses(X, y, model=model), folds_of(y if is_classes else 0 * y)
    misses = [np.abs(cross_val_predict(model, X, y, cv=cv) - y) for cv in (folds[:5], folds[5:])]
    baseline = verdict.scores.query("loss == 'your model' and without_suspects == 0")
    assert baseline["error"].item() == pytest.approx(np.mean(misses), rel=1e-3)
    assert (verdict.settings.n_estimators, verdict.settings.max_depth) == (5, 3)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (gbviz.BoostingRegressor("poisson"), "row 150"),
        (xgboost.XGBRegressor(objective="reg:gamma"), "row 150"),
        (HistGradientBoostingRegressor(loss="poisson"), "row 150"),
        (xgboost.XGBRegressor(objective="reg:squaredlogerror"), "label must be greater"),
    ],
)
def test_a_label_that_the_model_cannot_take_is_named_by_its_row_in_the_table(model, cause):
    X, y, _ = draw(linear, 0, rows=200)
    with pytest.raises(InputError, match=cause) as refusal:
        compare_losses(X, np.where(np.arange(200) == 150, -5, 50 + y), model=model)
    assert "Stack trace" not in str(refusal.value)


def test_other_losses_split_categories_as_the_installed_xgboost_does():
    model = xgboost.XGBRegressor(**OWN | {"n_estimators": 2})
    native = dict(compare_losses(X, Y, model=model).settings.native)
    config = json.loads(model.fit(X, Y).get_booster().save_config())
    used = config["learner"]["gradient_booster"]["tree_train_param"]
    assert native["max_cat_to_onehot"] == int(used["max_cat_to_onehot"])
