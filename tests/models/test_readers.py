"""Every library's model, read into ours, must give that model's own predictions on other rows."""

import json
import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier as GBClassifier
from sklearn.ensemble import GradientBoostingRegressor as GBRegressor
from sklearn.ensemble import HistGradientBoostingClassifier as HistClassifier
from sklearn.ensemble import HistGradientBoostingRegressor as HistRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import gbviz
from gbviz.models.readers import opening
from gbviz.models.readers.opening import features_for, read_model
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.tree_nodes import tree_of

RNG, ROWS = np.random.default_rng(0), 600
PLAIN = pd.DataFrame(
    {"a b": RNG.normal(size=ROWS), "count": RNG.integers(-2, 4, ROWS), "c": RNG.random(ROWS)}
)
MIXED = PLAIN.assign(
    c=PLAIN["c"].where(RNG.random(ROWS) > 0.2),
    town=pd.Categorical(RNG.choice([*"zkbmq", None], ROWS), categories=[*"zkbmq"]),
    size=pd.Categorical(RNG.choice([70, 5, 9], ROWS)),
)
SIGNAL = PLAIN.sum(axis=1) + 2 * MIXED["town"].isin([*"km"]) + 2 * (MIXED["size"] == 9)
AMOUNT = np.exp((SIGNAL + 2 * MIXED["c"].isna() + RNG.normal(size=ROWS)).to_numpy() / 4)
TWO, THREE = (pd.qcut(AMOUNT, count, labels=False) for count in (2, 3))
WORDS = np.array(["low", "mid", "high"])[THREE]
FIT, NEW = slice(400), slice(400, None)


def xgb(kind=XGBRegressor, **more):
    return kind(**{"n_estimators": 6, "n_jobs": 1, "enable_categorical": True} | more)


def lgb(kind=LGBMRegressor, **more):
    small = {"min_child_samples": 5, "min_data_per_group": 5, "num_leaves": 12}
    return kind(**{"n_estimators": 6, "n_jobs": 1, "verbose": -1} | small | more)


def own(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def on_thresholds(model, X):
    """Rows with a value on a threshold, or the nearest double or float32 to either side."""
    tables = [X]
    for column, edges in zip(model.encoder.columns, model.binning.edges, strict=True):
        if column.kind == "number" and len(edges := edges[np.abs(edges) < 1e30]):
            kinds = edges, edges.astype(np.float32)
            values = np.concatenate(
                [*kinds, *(np.nextafter(k, k + s) for k in kinds for s in (-9, 9))]
            )
            rows = X.iloc[np.arange(len(values)) % len(X)]
            tables.append(rows.assign(**{column.name: values}))
    return pd.concat(tables)


def same(ours, theirs):
    assert np.ptp(theirs) > 0.01
    assert_allclose(ours, theirs, rtol=1e-5, atol=2e-6)


def last_round(model, X, y, **more):
    replay = gbviz.watch(model, X[FIT], y[FIT], X[NEW], y[NEW], **more)
    return replay.predictions(replay.rounds, held_out=True)


CASES = [
    (gbviz.BoostingRegressor("huber", n_estimators=6), MIXED, AMOUNT),
    (gbviz.XGBoostClassifier(n_estimators=6), MIXED, WORDS),
    *((GBRegressor(n_estimators=6, **more), PLAIN, AMOUNT) for more in (
        {"loss": "huber"}, {"init": "zero", "max_leaf_nodes": 9}, {"init": Ridge()},
    )),
    (GBClassifier(n_estimators=6, loss="exponential"), PLAIN, TWO),
    (GBClassifier(n_estimators=4), PLAIN, WORDS),
    (GBClassifier(n_estimators=4, init=LogisticRegression()), PLAIN, WORDS),
    (HistRegressor(max_iter=6, loss="poisson"), MIXED, AMOUNT),
    (HistClassifier(max_iter=6), MIXED, TWO > 0),
    (HistClassifier(max_iter=4), MIXED, WORDS),
    *((xgb(**more), MIXED, AMOUNT) for more in (
        {}, {"missing": 0}, {"missing": -1, "max_cat_to_onehot": 9}, {"objective": "reg:tweedie"},
        {"objective": "reg:quantileerror", "quantile_alpha": 0.8}, {"objective": "count:poisson"},
        {"grow_policy": "lossguide", "num_parallel_tree": 3, "subsample": 0.5},
    )),
    (xgb(tree_method="exact", gamma=3, enable_categorical=False), PLAIN, AMOUNT),
    (xgb(XGBClassifier), MIXED, THREE // 2),
    (xgb(XGBClassifier, num_parallel_tree=2, subsample=0.5), MIXED, THREE),
    (xgb(XGBClassifier, objective="multi:softprob", num_class=2), MIXED, TWO),
    *((lgb(**more), MIXED, AMOUNT) for more in (
        {}, {"zero_as_missing": True}, {"use_missing": False}, {"objective": "gamma"},
        {"objective": "huber", "boost_from_average": False},
    )),
    (lgb(), MIXED.assign(town=MIXED["town"].cat.as_ordered()), AMOUNT),
    (lgb(LGBMClassifier, sigmoid=0.6), MIXED, TWO),
    (lgb(LGBMClassifier), MIXED, WORDS),
]  # fmt: skip


@pytest.mark.parametrize(("model", "X", "y"), CASES, ids=[type(c[0]).__name__ for c in CASES])
def test_the_last_round_is_the_models_own_prediction(model, X, y):
    model.fit(X[FIT], y[FIT], sample_weight=np.linspace(1, 3, 400))
    same(last_round(model, X, y), own(model, X[NEW]))
    read = read_model(model, X, y)
    rows = on_thresholds(read, X[NEW])
    if X is not PLAIN:  # a gap where training had none
        rows = pd.concat([rows, X.assign(count=np.nan)])
    theirs = own(model, rows).T
    same(read.predict(rows), theirs[1] if len(theirs) == 2 else theirs)
    assert_allclose(list(read.stages(rows))[2], read.predict(rows, 2))
    assert read.importances().sum() == pytest.approx(1)


def test_earlier_rounds_are_the_models_own_too():
    forest = xgb(XGBClassifier, num_parallel_tree=2, subsample=0.5).fit(MIXED, THREE)
    early = forest.predict_proba(MIXED, iteration_range=(0, 2))
    same(gbviz.watch(forest, MIXED, THREE).predictions(2), early)
    light = lgb().fit(MIXED, AMOUNT)
    replay = gbviz.watch(light, MIXED, AMOUNT)
    same(replay.predictions(1), light.predict(MIXED, num_iteration=1))
    assert_allclose(replay.predictions(0), AMOUNT.mean())


def test_importances_are_the_models_own():
    exact, light = GBRegressor(n_estimators=5).fit(PLAIN, AMOUNT), lgb().fit(PLAIN, AMOUNT)
    gains = light.booster_.feature_importance("gain")
    same(read_model(exact, PLAIN, AMOUNT).importances(), exact.feature_importances_)
    same(read_model(light, PLAIN, AMOUNT).importances(), gains / gains.sum())


def saved(model, path):
    getattr(model, "booster_", model).save_model(path)
    return path


@pytest.mark.parametrize(("make", "name"), [(xgb, "m.json"), (xgb, "m.ubj"), (lgb, "m.txt")])
def test_files_and_bare_boosters_go_by_the_names_of_columns_and_categories(make, name, tmp_path):
    model = make(learning_rate=0.2).fit(MIXED[FIT], AMOUNT[FIT])
    path, bare = saved(model, tmp_path / name), getattr(model, "booster_", None)
    as_read = MIXED.astype({"town": "str", "size": int}).iloc[:, ::-1]
    for given in (path, str(path), path.read_bytes(), bare or model.get_booster()):
        same(last_round(given, as_read, AMOUNT), model.predict(MIXED[NEW]))
    # XGBoost's file does not hold the rate, and none is made up.
    assert ("learning rate" in caption_of(gbviz.watch(path, MIXED, AMOUNT))) == (make is lgb)
    assert "learning rate 0.2" in caption_of(gbviz.watch(model, MIXED, AMOUNT))


@pytest.mark.parametrize("make", [xgb, lgb])
def test_more_categories_than_our_own_trees_take(make):
    codes = np.arange(3000) % 300
    X, y = pd.DataFrame({"t": pd.Categorical([f"town {c}" for c in codes])}), np.sin(codes)
    model = make().fit(X, y)
    same(gbviz.watch(model, X, y).predictions(6), model.predict(X))


def test_accented_categories_although_xgboost_garbles_their_names():
    X = MIXED.assign(
        town=MIXED["town"].cat.rename_categories(["Zürich", "Köln", "Bern", "Malmö", "Graz"])
    )
    model = xgb().fit(X, AMOUNT)
    same(last_round(model.get_booster().save_raw(), X, AMOUNT), model.predict(X[NEW]))


def test_categories_as_xgboost_3_5_spells_them_whichever_is_installed():
    model, towns = xgb().fit(MIXED, AMOUNT), ["Zürich", "Köln", "Bern", "Malmö", "Graz"]
    document = json.loads(model.get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["cats"]["enc"][3] = {
        "offsets": [0, 7, 12, 16, 22, 26],
        "utf8_bytes": list("".join(towns).encode()),
    }
    town = MIXED["town"].cat.rename_categories(towns)
    X = MIXED.assign(town=town.cat.set_categories(["Århus", *sorted(towns)]))
    same(last_round(json.dumps(document).encode(), X, AMOUNT), model.predict(MIXED[NEW]))


def test_categories_given_as_codes_and_codes_never_seen():
    X = np.c_[PLAIN["a b"], MIXED["town"].cat.codes.replace(-1, np.nan) * 100]
    new = np.r_[X, [[0, 7], [1, 900], [0, np.nan]]]
    for model in (
        xgb(feature_types=["q", "c"]).fit(X, AMOUNT),
        lgb().fit(X, AMOUNT, categorical_feature=[1]),
    ):
        same(read_model(model, X, AMOUNT).predict(new), model.predict(new))


def test_rounds_beyond_an_early_stop_are_left_out(tmp_path):
    rows, held = (PLAIN[FIT], AMOUNT[FIT]), [(PLAIN[NEW], AMOUNT[NEW])]
    first = xgb(n_estimators=99, early_stopping_rounds=3).fit(*rows, eval_set=held, verbose=False)
    stop = [lightgbm.early_stopping(3, verbose=False)]
    second = lgb(n_estimators=99).fit(*rows, eval_X=PLAIN[NEW], eval_y=AMOUNT[NEW], callbacks=stop)
    for model, given in (
        (first, first),
        (first, saved(first, tmp_path / "m.ubj")),
        (second, second),
    ):
        with pytest.warns(gbviz.FitWarning, match="stopped early"):
            same(last_round(given, PLAIN, AMOUNT), model.predict(PLAIN[NEW]))
    bare = first.get_booster()
    same(last_round(bare, PLAIN, AMOUNT), bare.inplace_predict(PLAIN[NEW]))


@pytest.mark.parametrize("last", [xgb(), lgb(), GBRegressor(n_estimators=4)])
def test_a_search_over_a_pipeline_with_sparse_output(last):
    steps = (OneHotEncoder(), ["town"]), (StandardScaler(), ["a b"])
    pipeline = make_pipeline(make_column_transformer(*steps, sparse_threshold=1), last)
    grid = {f"{pipeline.steps[-1][0]}__max_depth": [3]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(MIXED[FIT], AMOUNT[FIT])
    same(last_round(search, MIXED, AMOUNT), search.predict(MIXED[NEW]))
    assert {"town_k", "a b"} < set(features_for(read_model(search, MIXED, AMOUNT), MIXED))


@pytest.mark.parametrize("make", [xgb, lgb])
def test_a_custom_objective_needs_a_loss(make):
    model = make(objective=lambda y, p: (np.tanh(p - y), np.ones(len(y)))).fit(PLAIN, AMOUNT)
    with pytest.raises(gbviz.InputError, match="loss="):
        gbviz.watch(model, PLAIN, AMOUNT)
    for loss in ("huber", "log(cosh(r))"):
        same(last_round(model, PLAIN, AMOUNT, loss=loss), model.predict(PLAIN[NEW]))


def test_a_files_classes_take_their_names_from_the_target(tmp_path):
    model = lgb(LGBMClassifier).fit(PLAIN, WORDS)
    with pytest.warns(gbviz.FitWarning, match="0 is 'high', 1 is 'low'"):
        ours = last_round(saved(model, tmp_path / "m.txt"), PLAIN, WORDS)
    same(ours, own(model, PLAIN[NEW]))


class Doubled(GBRegressor):
    def predict(self, X):
        return 2 * super().predict(X)


@pytest.mark.parametrize(
    ("model", "y", "cause"),
    [
        (xgb(booster="dart", rate_drop=0.5), AMOUNT, "dart"),
        (XGBRegressor(booster="gblinear", n_estimators=2), AMOUNT, "gblinear"),
        (xgb(objective="rank:pairwise"), TWO, "ranking"),
        (xgb(), np.c_[AMOUNT, AMOUNT], "several outputs"),
        (lgb(boosting_type="dart"), AMOUNT, "dart"),
        (lgb(boosting_type="rf", colsample_bytree=0.5), AMOUNT, "'rf'"),
        (lgb(linear_tree=True), AMOUNT, "linear leaves"),
        (lgb(reg_sqrt=True), AMOUNT, "sqrt"),
        (lgb(LGBMClassifier, objective="multiclassova"), THREE, "multiclassova"),
        (Doubled(n_estimators=2), AMOUNT, "do not give its own predictions"),
        (Ridge(), AMOUNT, "Ridge"),
    ],
)
def test_what_cannot_be_shown_faithfully_is_refused(model, y, cause):
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.watch(model.fit(PLAIN, y), PLAIN, y)


def test_columns_that_do_not_match_and_unfitted_models_are_refused():
    model = lgb().fit(PLAIN, AMOUNT)
    for given, X, cause in (
        (model, PLAIN.rename(columns={"c": "d"}), "lacks columns.*c"),
        (model, MIXED, "model lacks.*town"),
        (model, PLAIN.to_numpy()[:, :2], "3 features.* 2 columns"),
        (model, PLAIN.assign(c="a"), "'c' held numbers"),
        (make_pipeline(StandardScaler(), lgb()), PLAIN, "not fitted"),
    ):
        with pytest.raises(gbviz.InputError, match=cause):
            gbviz.watch(given, X, AMOUNT)


@pytest.mark.parametrize("model", [xgb(), lgb(), xgb(num_parallel_tree=2, subsample=0.6)])
def test_a_drawn_condition_holds_for_the_rows_that_it_counts(model):
    replay = gbviz.watch(model.fit(PLAIN, AMOUNT), PLAIN, AMOUNT)

    def check(branch, rows):
        assert branch.rows == len(rows)
        if branch.children:
            yes = rows.eval(f"`{branch.feature}` {branch.condition.replace('≤', '<=')}")
            check(branch.children[0], rows[yes])
            check(branch.children[1], rows[~yes])

    check(tree_of(replay, 3), PLAIN)
    if model.get_params().get("num_parallel_tree"):
        leaves = model.apply(PLAIN)[:, 4]
        assert tree_of(replay, 3).leaves == len(set(leaves))
    assert "nan" not in str(
        [note.text for note in gbviz.figures.tree(replay, 3).layout.annotations]
    )
    with pytest.raises(gbviz.InputError, match="only gbviz's own"):
        gbviz.figures.gains(replay, 3)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("left_children", 0, "back to the root"),
        ("left_children", 1, "two parents"),
        ("right_children", 10**6, "out of its tree"),
        ("split_indices", 99, "feature that it lacks"),
        ("split_indices", -1, "feature that it lacks"),
        ("split_conditions", float("nan"), "no number"),
        ("left_children", "x", "damaged"),
    ],
)
def test_a_file_whose_trees_are_no_trees_is_refused(field, value, cause):
    document = json.loads(xgb().fit(PLAIN, AMOUNT).get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][0][field][1] = value
    with pytest.raises(gbviz.InputError, match=cause):
        gbviz.watch(json.dumps(document).encode(), PLAIN, AMOUNT)


@pytest.mark.parametrize(("make", "name"), [(xgb, "m.json"), (xgb, "m.ubj"), (lgb, "m.txt")])
def test_a_damaged_file_is_refused_or_still_a_model(make, name, tmp_path):
    data = saved(make(n_estimators=2, max_depth=2).fit(MIXED, AMOUNT), tmp_path / name).read_bytes()
    rng, refused = np.random.default_rng(0), 0
    for at in rng.integers(min(len(data), 2500), size=60):
        changed = data[:at] + bytes([rng.choice(list(b"09-[ \xff"))]) + data[at + 1 :]
        try:
            assert read_model(changed, MIXED, AMOUNT).predict(MIXED).shape == (ROWS,)
        except gbviz.InputError:
            refused += 1
    assert refused > 10
    with pytest.raises(gbviz.InputError, match="damaged"):
        read_model(data[:900], MIXED, AMOUNT)


def test_pickles_and_other_files_are_not_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MOST_BYTES", 2**20)
    for given, cause in (
        (pickle.dumps(xgb()), "pickle"),
        (b"a,b\n1,2\n", "no model"),
        (b'{"a":' + b"[" * 10**5, "damaged"),
        (b"{" * (2**20 + 1), "limit of 1 MB"),
        (tmp_path / "absent.json", "Cannot open"),
    ):
        with pytest.raises(gbviz.InputError, match=cause):
            gbviz.watch(given, PLAIN, AMOUNT)


@pytest.mark.parametrize("model", [xgb(XGBClassifier), gbviz.BoostingClassifier(n_estimators=6)])
def test_replay_takes_classifiers(model):
    replay = gbviz.replay(model, MIXED[FIT], WORDS[FIT], MIXED[NEW], WORDS[NEW])
    model.fit(MIXED[FIT], np.unique(WORDS, return_inverse=True)[1][FIT])
    assert replay.dataset.classes == replay.task.classes == ("high", "low", "mid")
    same(replay.predictions(6, held_out=True), own(model, MIXED[NEW]))


def test_scikit_learn_takes_a_lone_column_of_dates():
    X = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=ROWS)})
    model = GBRegressor(n_estimators=3).fit(X, AMOUNT)
    same(gbviz.watch(model, X, AMOUNT).predictions(3), model.predict(X))


def test_truth_values_are_classes_for_a_model_that_knows_only_numbers():
    model = xgb(XGBClassifier).fit(PLAIN, TWO)
    assert list(map(str, gbviz.watch(model, PLAIN, TWO > 0).dataset.classes)) == ["False", "True"]
    assert not read_model(model, PLAIN, TWO > 0).warnings


def test_replay_warns_that_it_refits_another_librarys_fitted_model():
    with pytest.warns(gbviz.FitWarning, match="gbviz.watch"):
        gbviz.replay(xgb().fit(PLAIN, AMOUNT), PLAIN, AMOUNT)
