"""What a model's file does not hold is asked for, and then gives the model's own predictions."""

import json
import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.ensemble import GradientBoostingRegressor

import gbviz
from gbviz.studies.rounds.influence import influence

RNG, ROWS = np.random.default_rng(1), 600
X = RNG.normal(size=(ROWS, 3))
Y = X @ [3, 2, 1] + RNG.normal(size=ROWS)
THREE = pd.qcut(Y, 3, labels=False)
FIT, NEW = slice(400), slice(400, None)


def xgb(X, y, rounds=8, obj=None, parameters=None, **data):
    matrix = xgboost.DMatrix(X, y, enable_categorical=True, **data)
    return xgboost.train({"nthread": 1} | (parameters or {}), matrix, rounds, obj=obj)


def lgb(X, y, parameters=None, **data):
    small = {"verbose": -1, "num_threads": 1, "learning_rate": 0.3, "min_data_per_group": 5}
    rows = X if isinstance(X, lightgbm.Dataset) else lightgbm.Dataset(X, y, **data)
    return lightgbm.train(small | (parameters or {}), rows, 8)


def file_of(booster):
    if isinstance(booster, lightgbm.Booster):
        return booster.model_to_string().encode()
    return bytes(booster.save_raw("json"))


def agrees(theirs, *given, **told):
    replay = gbviz.watch(*given, **told)
    ours = replay.predictions(replay.rounds, held_out=len(given) > 3)
    assert np.ptp(theirs) > 0.1
    assert_allclose(ours[:, 1] if ours.ndim > theirs.ndim else ours, theirs, rtol=1e-4, atol=1e-5)
    return replay


def refused(cause, *given, **told):
    with pytest.raises(gbviz.InputError, match=re.escape(cause)):
        gbviz.watch(*given, **told)


@pytest.mark.parametrize("width", [3, 5_000])
def test_sparse_rows_are_read_as_each_library_reads_them(width):
    rows = sparse.csr_matrix(np.where(np.abs(X) > 0.7, X, 0))
    rows.data[::9] = 0  # a stored zero is no gap
    rows = sparse.hstack([sparse.csr_matrix((ROWS, width - 3)), rows], "csr")
    models = (
        xgboost.XGBRegressor(n_estimators=2, max_depth=2),
        GradientBoostingRegressor(n_estimators=2),
    )
    for model in (*models, lightgbm.LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1)):
        own = model.fit(rows[FIT], Y[FIT]).predict(rows[NEW])
        replay = agrees(own, model, rows[FIT].tocoo(), Y[FIT], rows[NEW], Y[NEW])
        assert replay.dataset.features.shape[1] <= 4
        assert f"x{width - 3}" in replay.dataset.features


@pytest.mark.parametrize("code", [0, -999])
@pytest.mark.parametrize("y", [Y, RNG.normal(size=ROWS)], ids=["signal", "noise"])
def test_a_number_that_stood_for_missing_is_named(code, y):
    """Without any signal the fit cannot tell, but the leaves' covers can."""
    rows = np.where(RNG.random(X.shape) < 0.3, code, X)
    model = xgb(rows[FIT], y[FIT], missing=code)
    refused(f"missing=) to {code}.", file_of(model), rows[NEW], y[NEW])
    own = model.inplace_predict(rows[NEW], missing=code)
    agrees(own, file_of(model), rows[NEW], y[NEW], missing=code)
    as_number = xgb(rows[FIT], y[FIT])
    agrees(as_number.inplace_predict(rows[NEW]), file_of(as_number), rows[NEW], y[NEW])


@pytest.mark.parametrize(
    ("in_xgboost", "in_lightgbm", "y", "inverse_link"),
    [
        ("count:poisson", "poisson", RNG.poisson(np.exp(Y / 4)), np.exp),
        ("reg:squarederror", "regression", Y, np.asarray),
        ("binary:logistic", "binary", THREE // 2, expit),
    ],
)
def test_a_base_margin_is_asked_for(in_xgboost, in_lightgbm, y, inverse_link):
    margin = X[:, 2] / 2 + 1
    first = xgb(X, y, parameters={"objective": in_xgboost}, base_margin=margin)
    second = lgb(X, y, {"objective": in_lightgbm}, init_score=margin)
    for model, own in (
        (first, first.inplace_predict(X, base_margin=margin)),
        (second, inverse_link(second.predict(X, raw_score=True) + margin)),
    ):
        refused("base_margin=", file_of(model), X, y)
        rows = file_of(model), X[FIT], y[FIT], X[NEW], y[NEW]
        refused("base_margin_test", *rows, base_margin=margin[FIT])
        replay = agrees(own[NEW], *rows, base_margin=margin[FIT], base_margin_test=margin[NEW])
        start = replay.predictions(0).reshape(400, -1)[:, -1]
        assert_allclose(start, inverse_link(margin[FIT]), atol=1e-9)
        assert gbviz.figures.effects(replay).data


def test_a_base_margin_for_each_class():
    margin, many = RNG.normal(size=(ROWS, 3)), {"objective": "multiclass", "num_class": 3}
    model = lgb(X, THREE, many, init_score=margin)
    own = softmax(model.predict(X, raw_score=True) + margin, axis=1)
    agrees(own, file_of(model), X, THREE, base_margin=margin)
    refused("to 3 of them", file_of(model), X, THREE, base_margin=margin[:, 0])
    refused("infinite in rows 0, 1", file_of(model), X, THREE, base_margin=margin + np.inf)


def test_a_start_of_zero_or_a_subsample_is_no_sign_of_a_base_margin():
    halves = np.median(Y) < Y
    balanced = lgb(X, halves, {"objective": "binary"})
    agrees(balanced.predict(X), file_of(balanced), X, halves)
    signs = lgb(X, 2.0 * halves - 1)
    agrees(signs.predict(X), file_of(signs), X, 2.0 * halves - 1)
    for seed in range(5):
        model = xgb(X, Y, parameters={"subsample": 0.3, "seed": seed})
        agrees(model.inplace_predict(X), file_of(model), X, Y)


def test_a_custom_objective_is_noticed_in_a_file():
    def logistic(score, rows):
        return expit(score) - rows.get_label(), expit(score) * expit(-score)

    y = THREE // 2
    model = xgb(X, y, obj=logistic)
    refused("loss=", file_of(model), X, y)
    refused("log-odds", file_of(model), X, y, loss="squared_error")
    agrees(expit(model.inplace_predict(X)), file_of(model), X, y, loss="log_loss")


def test_classes_that_are_not_in_sorted_order():
    is_fraud = Y > 4
    model, labels = lgb(X, is_fraud, {"objective": "binary"}), np.where(is_fraud, "fraud", "normal")
    refused("its 0 is 'normal' and its 1 is 'fraud'", file_of(model), X, labels)
    refused("its 1 is 'fraud'", file_of(model), X, labels, classes=["fraud", "normal"])
    refused("all 2", file_of(model), X, labels, classes=["normal", "fraud", "other"])
    refused("each class once", file_of(model), X, labels, classes=["fraud", "fraud"])
    replay = agrees(model.predict(X), file_of(model), X, labels, classes=["normal", "fraud"])
    assert replay.dataset.classes == ("normal", "fraud")
    assert (replay.dataset.labels == labels).all()


def test_rows_that_lack_one_of_the_classes():
    model = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(X, THREE + 1)
    rows = file_of(model.booster_), X[THREE < 2], THREE[THREE < 2] + 1
    refused("its 0 is 1 and its 1 is 2", *rows)
    replay = agrees(model.predict_proba(rows[1]), *rows, classes=[1, 2, 3])
    assert replay.history["train_error_rate"].iloc[-1] < 0.2
    agrees(model.predict_proba(X[THREE > 0]), rows[0], X[THREE > 0], THREE[THREE > 0])


def test_a_very_poor_model_is_shown_only_when_asked():
    model = xgb(X, Y)
    refused("far worse than a constant", file_of(model), X, -Y)
    with pytest.warns(gbviz.FitWarning, match="far worse than a constant"):
        agrees(model.inplace_predict(X), file_of(model), X, -Y, force=True)
    slow = xgb(X, Y + 15, parameters={"base_score": 0.5, "eta": 0.01})
    agrees(slow.inplace_predict(X), file_of(slow), X, Y + 15)


CODED = pd.DataFrame({"i": RNG.choice([1, 2, 3], ROWS), "p": RNG.choice([1, 2, 3], ROWS)})
BY_CODE = np.array([0, 9, -8, 2])[CODED["i"]] + np.array([0, -9, 8, 0])[CODED["p"]] + X[:, 0]


def as_before(model, version):
    """XGBoost's document without what later releases added."""
    document = json.loads(file_of(model)) | {"version": version}
    trees = document["learner"]["gradient_booster"]["model"]
    del trees["cats"], trees["iteration_indptr"]
    if version < [1, 6]:
        parallel, rounds = trees["gbtree_model_param"].pop("num_parallel_tree"), 8
        limits = {"best_iteration": rounds - 1, "best_ntree_limit": rounds * int(parallel)}
        document["learner"]["attributes"] = {key: str(count) for key, count in limits.items()}
    return json.dumps(document).encode()


@pytest.mark.parametrize("step", [1, 10])
def test_integer_categories_whose_names_the_file_lacks(step, tmp_path):
    plain = CODED * step
    typed, codes = plain.astype("category"), CODED - 1
    old, listed = xgb(typed, BY_CODE), lgb(typed, BY_CODE)
    lightgbm.Dataset(typed, BY_CODE, params={"verbose": -1}).save_binary(tmp_path / "rows.bin")
    ordered = lgb(typed.apply(lambda cells: cells.cat.as_ordered()), BY_CODE)
    from_binary = lgb(lightgbm.Dataset(tmp_path / "rows.bin"), None)
    for file, own in (
        (as_before(old, [3, 0, 5]), old.inplace_predict(typed)),
        (file_of(from_binary), from_binary.predict(codes.to_numpy())),
        (file_of(ordered).partition(b"pandas_categorical")[0], ordered.predict(codes.to_numpy())),
    ):
        refused("write its codes", file, plain, BY_CODE)
        agrees(own, file, codes, BY_CODE)
        agrees(own, file, typed, BY_CODE)
    cut = b"".join(file_of(listed).partition(b"end of trees")[:2])
    refused("cut short", cut, plain, BY_CODE)
    refused("only by their codes", file_of(from_binary), "town " + plain.astype(str), BY_CODE)


@pytest.mark.parametrize("named", [["i"], ["i", "p"]])
@pytest.mark.parametrize("order", [["i", "p"], ["p", "i"]])
def test_lightgbms_lists_of_categories_go_to_their_own_columns(named, order):
    typed = CODED[order].astype({"p": "category"})
    model = lgb(typed, BY_CODE, categorical_feature=named)
    agrees(model.predict(typed), file_of(model), CODED, BY_CODE)


def test_a_list_that_suits_two_columns_alike_is_not_guessed():
    flags = CODED // 2
    typed = flags.astype({"p": pd.CategoricalDtype([1, 0])})
    refused(
        "cannot tell which",
        file_of(lgb(typed, BY_CODE, categorical_feature=["i", "p"])),
        flags,
        BY_CODE,
    )


def test_fractional_codes_are_cut_as_each_library_cuts_them():
    codes = CODED.to_numpy() - 1.0
    rows = codes + RNG.choice([0, 0, 0.6, -0.5], codes.shape)
    first = xgb(codes, BY_CODE, feature_types=["c", "c"])
    second = lgb(codes, BY_CODE, categorical_feature=[0, 1])
    for model, own in ((first, first.inplace_predict(rows)), (second, second.predict(rows))):
        agrees(own, file_of(model), codes, BY_CODE, rows, BY_CODE)


def test_lightgbms_version_2():
    model = lgb(X, Y)
    text = re.sub(r"(?m)^(leaf_weight|internal_weight|is_linear)=.*\n", "", model.model_to_string())
    text = re.sub(r"version=v\d", "version=v2", text)
    for ending in (text[text.index("end of trees") :], "feature importances:\n"):
        file = (text[: text.index("end of trees")] + ending).encode()
        assert_allclose(agrees(model.predict(X), file, X, Y).predictions(0), Y.mean(), atol=1e-6)


@pytest.mark.parametrize("more", [{}, {"objective": "multi:softprob", "num_class": 3}])
def test_xgboost_1_5_does_not_state_its_parallel_trees(more):
    model = xgb(X, THREE, parameters={"num_parallel_tree": 3, "subsample": 0.7} | more)
    assert agrees(model.inplace_predict(X), as_before(model, [1, 5, 2]), X, THREE).rounds == 8


def test_regressors_of_proportions():
    y = expit(Y / 3)
    first = xgboost.XGBRegressor(objective="reg:logistic", n_estimators=8).fit(X, y)
    second = lgb(X, y, {"objective": "cross_entropy"})
    for model, given in ((first, first), (second, file_of(second))):
        replay = agrees(p := model.predict(X), given, X, y)
        cross_entropy = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
        assert replay.history["train_loss"].iloc[-1] == pytest.approx(cross_entropy, rel=1e-5)
    assert_allclose(influence(replay).residuals_or_margins, y - p, atol=1e-6)
    refused("from 0 to 1", first, X, 2 * y)
