import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit, softmax
from sklearn.datasets import load_breast_cancer, make_blobs, make_classification, make_moons
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.neighbors import NearestNeighbors

import gbviz
from gbviz import BoostingClassifier, InputError, XGBoostClassifier
from gbviz.core.links import Odds
from gbviz.core.losses import Exponential, LogLoss, RobustLogLoss
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit, fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Classification
from gbviz.scenes.scene import Scene

X, THREE = make_blobs([150, 100, 50], 2, cluster_std=2, random_state=0)
X, TWO = X.round(1), (THREE > 0).astype(int)
ROBUST = "robust_log_loss"

both = pytest.mark.parametrize("Classifier", [BoostingClassifier, XGBoostClassifier])
two_and_three = pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])


def flipped(y, seed=0):
    return np.where(np.random.default_rng(seed).random(len(y)) < 0.2, 1 - y, y)


@pytest.mark.parametrize(
    ("loss", "classes"),
    [
        (LogLoss(), 2),
        (LogLoss(), 4),
        (Exponential(), 2),
        (RobustLogLoss(), 2),
        (RobustLogLoss(), 4),
    ],
)
def test_pull_and_curvature_are_the_losss_derivatives(loss, classes):
    target = Odds(classes).target(np.arange(40.0) % classes)
    score = np.random.default_rng(0).normal(0, 2, target.shape)
    for k in np.ndindex(target.shape[:-1]):
        step = np.zeros_like(score)
        step[k] = 1e-5
        slope = (loss.value(target, score + step) - loss.value(target, score - step)) / 2e-5
        bend = (
            loss.negative_gradient(target, score - step)
            - loss.negative_gradient(target, score + step)
        ) / 2e-5
        assert_allclose(loss.negative_gradient(target, score)[k], -slope, atol=1e-7)
        assert_allclose(loss.hessian(target, score)[k], bend[k], atol=1e-7)
    terms = loss.negative_gradient(target, score), loss.step_hessian(target, score)
    assert_array_equal(loss.newton_terms(target, score), terms)


@both
@pytest.mark.parametrize(("penalty", "gain"), [("auto", 0), (0, 0), (5, 2)])
def test_two_classes_match_xgboosts_own_objective_round_by_round(Classifier, penalty, gain):
    features, y = make_classification(500, 6, flip_y=0.2, weights=[0.7], random_state=0)
    ours = Classifier(n_estimators=25, max_bins=None, min_samples_leaf=1)
    ours.set_params(l2_regularization=penalty, min_split_gain=gain).fit(features, y)
    theirs = xgboost.XGBClassifier(
        n_estimators=25, learning_rate=0.1, max_depth=3, tree_method="exact", n_jobs=1,
        base_score=y.mean(), reg_lambda=None if penalty == "auto" else penalty, gamma=gain,
        min_child_weight=0 if Classifier is BoostingClassifier else 0.9999 * y.var(),
    )  # fmt: skip
    if gain:  # its exact method grows on below a poor split, and prunes afterwards
        theirs.set_params(tree_method="hist", max_bin=512)
    theirs.fit(features, y)
    for at, scores in enumerate(ours.staged_decision_function(features), 1):
        expected = theirs.predict(features, output_margin=True, iteration_range=(0, at))
        assert_allclose(scores, expected, atol=1e-4)
    assert len(ours._model.trees) == at == 25


@pytest.mark.parametrize(
    ("Classifier", "tolerance"), [(BoostingClassifier, 1e-4), (XGBoostClassifier, 0.01)]
)
def test_three_classes_match_scikit_learn(Classifier, tolerance):
    ours = Classifier(n_estimators=8, max_depth=2, l2_regularization=0).fit(X, THREE)
    theirs = HistGradientBoostingClassifier(max_iter=8, max_depth=2, min_samples_leaf=5)
    stages = [list(each.staged_predict_proba(X)) for each in (ours, theirs.fit(X, THREE))]
    assert np.abs(np.subtract(*stages)).mean() < tolerance
    assert_allclose(ours._model.predict(X, 0)[:, 0], [1 / 2, 1 / 3, 1 / 6])


@both
def test_held_out_log_loss_on_a_real_table_is_near_scikit_learns(Classifier):
    features, y = load_breast_cancer(return_X_y=True)
    peer = HistGradientBoostingClassifier(max_iter=40, max_depth=3, min_samples_leaf=5)
    ours, theirs = (
        log_loss(y[1::2], model.fit(features[::2], y[::2]).predict_proba(features[1::2]))
        for model in (Classifier(n_estimators=40), peer)
    )
    assert ours < theirs + 0.01


@both
@two_and_three
def test_every_answer_and_every_stage_agree(Classifier, y):
    model = pickle.loads(pickle.dumps(Classifier(ROBUST, n_estimators=6, n_jobs=2).fit(X, y)))
    shorter = Classifier(ROBUST, n_estimators=3).fit(X, y)
    for method in ("predict", "predict_proba", "decision_function"):
        stages = list(getattr(model, f"staged_{method}")(X))
        assert_array_equal(stages[5:], [getattr(model, method)(X)])
        assert_array_equal(stages[2], getattr(shorter, method)(X))
    scores, chances = model.decision_function(X), model.predict_proba(X)
    assert_allclose(chances, softmax(scores, 1) if y is THREE else expit(np.c_[-scores, scores]))


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes", "maybe"]),
        np.array([-7, 2**62 + 1, 2**62]),
        np.array([3.0, 1.0, 2.0]),
        np.array(["2024-03", "2023-01", "2025-01"], "datetime64[M]"),
        pd.Series(["b", "a", "c"], dtype="category"),
        pd.Series(["1", "1.0", "01"], dtype="string"),
        pd.Series([5, 4, 3], dtype="Int64"),
        pd.Series([1, "one", date(2024, 1, 1)]),
        pd.Series([(1, 2), (1, 3), (0, 9)]),
        pd.Series(pd.cut([0, 5, 9], 3)),
        pd.Series(pd.date_range("2024", periods=3, tz="UTC")),
        np.array([b"x", b"y", b"z"]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_of_any_type_come_back_as_they_were(labels):
    y = labels.take(THREE)
    predicted = BoostingClassifier(n_estimators=10).fit(X, y).predict(X)
    codes = BoostingClassifier(n_estimators=10).fit(X, THREE).predict(X)
    assert_array_equal(predicted, np.asarray(labels)[codes])
    assert predicted.dtype == np.asarray(labels).dtype


def test_truth_values_and_lists_are_labels_too():
    model = BoostingClassifier(n_estimators=5)
    assert model.fit(X, TWO == 1).predict(X).dtype == bool
    assert model.fit(X, [["b", 1][code] for code in TWO]).classes_.tolist() == [1, "b"]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 300, "only one class, 'a'"),
        (np.arange(300) % 21, "21 classes, and 20 is the most"),
        (X[:, 0], "continuous"),
        (pd.Series(X[:, 0], dtype=object), "continuous"),
        (["a", "b", np.nan] * 100, "missing .* in rows 2, 5"),
        (pd.Series(["a", None, "b"] * 100, range(10, 310)), "missing .* in rows 11, 14"),
        (pd.Series([True, False, None] * 100, dtype="boolean"), "missing"),
        (np.ma.masked_equal(np.array(["a", "b", "?"] * 100), "?"), "missing"),
        ([0, 1, np.inf] * 100, "infinite"),
        (pd.Series([[0], [1]] * 150), "one label for each row"),
        (np.eye(3)[THREE], "one value for each of 300 rows"),
    ],
)
def test_a_bad_target_is_named(y, message):
    with pytest.raises(InputError, match=message):
        BoostingClassifier().fit(X, y)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"loss": "exponential"}, "takes 2 classes, .* has 3. Choose log_loss or robust_log_loss"),
        ({"loss": "huber"}, "robust_log_loss, not 'huber'. That is for regressors"),
        ({"loss": "r^2"}, "robust_log_loss, not"),
        ({"loss": "logloss"}, "Did you mean 'log_loss'"),
        ({"class_weight": "even"}, '"balanced", a dict or None'),
        ({"class_weight": {0: -1}}, "not -1 for 0"),
        ({"class_weight": {7: 2}}, "names 7, which is none of the classes"),
        ({"class_weight": {0: 0, 1: 0}}, "Only one class has rows"),
        ({"class_weight": {0: 0, 1: 0, 2: 0}}, "class_weight leaves no row"),
    ],
)
def test_a_bad_setting_is_named(choice, message):
    with pytest.raises(InputError, match=message):
        BoostingClassifier(**choice).fit(X, THREE)


@both
@pytest.mark.parametrize("loss", ["log_loss", ROBUST])
def test_twenty_classes_are_learned(Classifier, loss):
    features, y = make_blobs(600, 4, centers=20, cluster_std=0.5, random_state=0)
    model = Classifier(loss, n_estimators=10).fit(features[::2], y[::2])
    assert model.score(features[1::2], y[1::2]) > 0.85


@both
def test_class_weights_multiply_the_rows_weights(Classifier):
    names, own = np.array(["a", "b", "c"])[THREE], 1.0 + np.arange(300) % 3

    def chances(weight, class_weight=None):
        model = Classifier(n_estimators=5, class_weight=class_weight)
        return model.fit(X, names, weight).predict_proba(X)

    assert_allclose(chances(own, {"c": 4}), chances(np.where(THREE == 2, 4 * own, own)))
    balanced = own * own.sum() / 3 / np.bincount(THREE, own)[THREE]
    assert_allclose(chances(own, "balanced"), chances(balanced), atol=1e-6)
    assert chances(own, {"c": 0})[:, 2].max() < 1e-6


@both
def test_early_stopping_holds_out_a_share_of_each_class_but_no_last_row(Classifier):
    y = np.r_[3, THREE[1:]].astype(float)
    task = Classification((0, 1, 2, 3))
    settings = Settings("log_loss", task=task, n_iter_no_change=3, engine=Classifier._engine)
    held = Fit(settings, Examples.of(X, y)).engine.validation.target.sum(axis=1)
    assert held.tolist() == [15, 10, 5, 0]
    model = Classifier(learning_rate=0.5, n_iter_no_change=3, random_state=0).fit(X, y)
    assert len(model._model.trees) == 4 * model.n_estimators_ < 200


@both
@two_and_three
def test_a_validation_set_picks_the_round_of_least_loss(Classifier, y):
    y, (train, test) = np.array(["a", "b", "c"])[y], (slice(0, 200), slice(200, None))
    model = Classifier(n_estimators=30, learning_rate=0.5).fit(X[train], y[train])
    losses = [log_loss(y[test], each) for each in model.staged_predict_proba(X[test])]
    model.set_params(n_iter_no_change=30).fit(X[train], y[train], X_val=X[test], y_val=y[test])
    assert model.n_estimators_ == np.argmin(losses) + 1 < 30
    with pytest.raises(InputError, match="validation set: The label 'z' is none of the classes"):
        model.fit(X, y, X_val=X[:2], y_val=["a", "z"])


@two_and_three
def test_a_linear_start_is_logistic_regression(y):
    start = BoostingClassifier(n_estimators=1, init="linear").fit(X, y)._model.predict(X, 0)
    expected = LogisticRegression(C=1e9, tol=1e-9).fit(X, y).predict_proba(X).T
    assert_allclose(start, expected if y is THREE else expected[1], atol=0.01)


@both
@pytest.mark.parametrize("loss", ["log_loss", "exponential", ROBUST])
@pytest.mark.parametrize("init", ["constant", "linear"])
def test_wild_settings_give_finite_probabilities(Classifier, loss, init):
    wild = {"learning_rate": 2, "max_depth": None, "min_samples_leaf": 1, "l2_regularization": 0}
    for y in (TWO, X[:, 0] > 0, TWO if loss == "exponential" else THREE):
        model = Classifier(loss, n_estimators=20, subsample=0.5, init=init, random_state=0, **wild)
        assert_allclose(model.fit(X, y).predict_proba(X).sum(axis=1), 1)


@both
def test_the_robust_loss_resists_flipped_labels_that_log_loss_learns(Classifier):
    (features, y), (new, truth) = (make_moons(n, noise=0.15, random_state=n) for n in (500, 2000))
    usual, robust = (
        Classifier(loss, max_depth=5).fit(features, flipped(y)).score(new, truth)
        for loss in ("log_loss", ROBUST)
    )
    assert robust > max(usual + 0.02, 0.96)


@both
@pytest.mark.parametrize("spoil", [np.copy, flipped])
def test_the_robust_loss_finds_a_class_of_one_row_in_twenty(Classifier, spoil):
    features, y = make_blobs([2850, 150], centers=[[0, 0], [3, 3]], random_state=0)
    found = Classifier(ROBUST).fit(features[::2], spoil(y[::2])).predict(features[1::2])
    assert found[y[1::2] == 1].mean() > 0.8
    assert found[y[1::2] == 0].mean() < 0.02


@both
def test_the_robust_losss_penalty_follows_the_classes_shares_unless_one_is_chosen(Classifier):
    y = flipped(TWO)
    for chosen in ("auto", 2.0):
        model = Classifier(ROBUST, n_estimators=10, l2_regularization=chosen).fit(X, y)
        *_, before, _ = model.staged_decision_function(X)
        penalty = RobustLogLoss.penalty_rows * y.var() if chosen == "auto" else chosen
        loss = RobustLogLoss(start=(logit(y.mean()),))
        tree = model._model.trees[9]
        leaves = tree.leaves(model._model.inputs(X)[0])
        pull, bend = (np.bincount(leaves, each) for each in loss.newton_terms(y, before))
        assert_allclose(tree.values[leaves], (pull / (bend + penalty))[leaves], atol=1e-5)
        assert_allclose(tree.nodes["G"][leaves], pull[leaves], atol=1e-4)


@pytest.mark.parametrize("Classifier", [BoostingClassifier, XGBoostClassifier])
@pytest.mark.parametrize("counts", [[[30, 70], [161, 39], [943, 57]], [[70, 20, 10], [5, 15, 80]]])
def test_the_robust_loss_gives_each_group_its_shares_of_the_classes(Classifier, counts):
    counts = np.array(counts)
    groups, y = (each.ravel().repeat(counts.ravel()) for each in np.indices(counts.shape))
    model = Classifier(ROBUST, learning_rate=0.6).fit(groups[:, None], y)
    found = model.predict_proba(np.arange(len(counts))[:, None])
    assert_allclose(found, counts / counts.sum(axis=1, keepdims=True), atol=0.005)


def test_the_robust_loss_believes_few_lone_flips_on_the_hardest_shape():
    scene = Scene.of({"data": "spiral"})
    data = scene.built_in()
    x, y = data.features[data.is_train].to_numpy(), data.target[data.is_train]
    neighbours = NearestNeighbors(n_neighbors=10).fit(x).kneighbors(return_distance=False)
    model, believed = (
        BoostingClassifier(ROBUST, learning_rate=scene.rate, max_depth=scene.depth),
        [],
    )
    for row in np.flatnonzero((y[neighbours] == y[:, None]).all(axis=1)):
        labels = np.where(np.arange(len(y)) == row, 1 - y, y)
        believed.append(model.fit(x, labels).predict(x[[row]])[0] == labels[row])
    assert len(believed) > 200
    assert np.mean(believed) <= 0.1


def test_xgboost_splits_off_a_very_rare_class():
    x = np.arange(300)[:, None]
    assert XGBoostClassifier().fit(x, x[:, 0] < 2).predict_proba(x)[0, 1] > 0.2


@pytest.mark.parametrize("loss", ["log_loss", "exponential"])
def test_a_score_is_the_log_odds(loss):
    groups, y = np.arange(200)[:, None] // 100, np.arange(200) % 100 < np.repeat([10, 70], 100)
    model = BoostingClassifier(loss, learning_rate=0.5, n_estimators=40).fit(groups, y)
    assert_allclose(model.decision_function([[0], [1]]), logit([0.1, 0.7]), atol=1e-6)


@two_and_three
def test_the_task_measures_as_scikit_learn_does(y):
    task = Classification(tuple(np.unique(y)))
    predicted = fit(Settings("log_loss", task=task, n_estimators=5), X, y).predict(X)
    chances = predicted.T if y is THREE else np.c_[1 - predicted, predicted]
    expected = {"accuracy": accuracy_score(y, chances.argmax(1)), "log_loss": log_loss(y, chances)}
    assert task.measures(y, predicted) == pytest.approx(expected)
    missed = (np.eye(y.max() + 1)[y] - chances).T
    assert_allclose(task.residual(y, predicted), missed if y is THREE else missed[1])


def test_regression_offers_no_loss_for_classes():
    own = Classification((0, 1)).losses
    assert list(own) == ["log_loss", "exponential", ROBUST]
    assert not set(own) & {*REGRESSION.losses, *Scene().loss_choices}
    for refused in (
        lambda: gbviz.BoostingRegressor("logloss").fit(X, TWO),
        lambda: gbviz.BoostingRegressor("poisson").fit(X, -TWO),
    ):
        with pytest.raises(InputError) as caught:
            refused()
        assert not any(name in str(caught.value) for name in own)


def test_a_study_takes_numbers_for_amounts_and_words_for_classes():
    with pytest.raises(InputError, match="That is for classifiers"):
        gbviz.outlier_sweep(X, THREE, losses=["log_loss"])
    with pytest.raises(InputError, match='task="classification"'):
        gbviz.compare_losses(X, np.array(["0", "1", "2", "3+"])[np.arange(len(X)) % 4])
    mixed = gbviz.compare_ensembles(X, np.array(["1", "none"])[TWO], n_estimators=1)
    assert mixed.dataset.classes == ("1", "none")
