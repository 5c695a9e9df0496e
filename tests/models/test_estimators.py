import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gbviz import BoostingClassifier, BoostingRegressor, XGBoostClassifier, XGBoostRegressor
from gbviz.core.kernels import routing, workspace

X, y = make_friedman1(400, 7, noise=1.0, random_state=0)
X_NEW, Y_NEW = make_friedman1(400, 7, noise=1.0, random_state=1)

both = pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])


def expected_failures(estimator):
    if isinstance(estimator, XGBoostRegressor | XGBoostClassifier):
        return {"check_sample_weight_equivalence_on_dense_data": "XGBoost sums in float32"}
    return {}


@parametrize_with_checks(
    [kind(n_estimators=30) for kind in (BoostingRegressor, XGBoostRegressor)]
    + [kind(n_estimators=15) for kind in (BoostingClassifier, XGBoostClassifier)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@both
def test_a_pickled_model_predicts_the_same(Regressor):
    model = Regressor("huber", n_estimators=10, init="linear", n_jobs=2).fit(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X_NEW), model.predict(X_NEW))


@both
def test_a_grid_search_over_a_pipeline_finds_the_robust_loss(Regressor):
    dirty = np.where(np.arange(len(y)) % 20, y, 500)
    name = f"{Regressor.__name__.lower()}__loss"
    search = GridSearchCV(
        make_pipeline(StandardScaler(), Regressor(n_estimators=40)),
        {name: ["squared_error", "huber"]},
        scoring="neg_mean_absolute_error",
        cv=2,
    ).fit(X, dirty)
    assert search.best_params_ == {name: "huber"}
    assert search.score(X_NEW, Y_NEW) > -2.5


@both
def test_each_stage_is_the_model_of_that_many_rounds(Regressor):
    stages = list(Regressor("huber", n_estimators=8).fit(X, y).staged_predict(X_NEW))
    assert len(stages) == 8
    for rounds in (1, 5, 8):
        shorter = Regressor("huber", n_estimators=rounds).fit(X, y)
        assert_array_equal(stages[rounds - 1], shorter.predict(X_NEW))


@both
def test_importances_single_out_the_informative_features(Regressor):
    importances = Regressor().fit(X, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[:5].min() > 3 * importances[5:].max()


@both
@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "huber"])
def test_subsampling_follows_its_seed_and_still_fits(Regressor, loss):
    first, again, other = (
        Regressor(loss, subsample=0.5, random_state=seed).fit(X, y) for seed in (0, 0, 1)
    )
    assert_array_equal(first.predict(X), again.predict(X))
    assert not np.allclose(first.predict(X), other.predict(X))
    assert first.score(X_NEW, Y_NEW) > 0.78


def test_each_tree_sees_its_share_of_the_rows():
    trees = BoostingRegressor(subsample=0.25).fit(X, y)._model.trees
    assert set(trees.nodes["weight"][trees.roots[:-1]]) == {len(X) / 4}


@both
def test_early_stopping_keeps_the_best_round_on_the_validation_rows(Regressor):
    settings = {"learning_rate": 0.7, "n_estimators": 60}
    stages = Regressor(**settings).fit(X, y).staged_predict(X_NEW)
    best = 1 + np.argmin([np.mean((stage - Y_NEW) ** 2) for stage in stages])
    model = Regressor(n_iter_no_change=30, **settings).fit(X, y, X_val=X_NEW, y_val=Y_NEW)
    assert model.n_estimators_ == len(list(model.staged_predict(X))) == best < 60


@both
@pytest.mark.parametrize("loss", ["squared_error", "pseudo_huber", "quantile"])
def test_early_stopping_on_a_random_share(Regressor, loss):
    model = Regressor(loss, n_estimators=3000, n_iter_no_change=10, random_state=0).fit(X, y)
    assert 10 < model.n_estimators_ < 500
    assert model.score(X_NEW, Y_NEW) > 0.7


@both
def test_a_linear_start_extrapolates(Regressor):
    model = Regressor(init="linear", n_estimators=5).fit(X, 3 * X[:, 0] - X[:, 1] + 7)
    assert_allclose(model.predict(10 * X), 30 * X[:, 0] - 10 * X[:, 1] + 7, atol=1e-4)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "huber", "tukey"])
def test_a_weight_counts_as_repeated_rows(loss):
    times = np.random.default_rng(0).integers(0, 4, len(y))
    model = BoostingRegressor(loss, n_estimators=10, max_bins=32)
    weighted = model.fit(X, y, times).predict(X_NEW)
    repeated = model.fit(X.repeat(times, axis=0), y.repeat(times)).predict(X_NEW)
    assert_allclose(weighted, repeated, atol=1e-4)


@pytest.mark.parametrize("loss", ["squared_error", "huber", "quantile"])
def test_threads_change_no_bit(monkeypatch, loss):
    monkeypatch.setattr(workspace, "SHARD_ROWS", 40)
    monkeypatch.setattr(routing, "CHUNK_ROWS", 64)
    settings = {"n_estimators": 10, "max_depth": 5, "subsample": 0.8, "random_state": 0}
    alone, *shared = (
        BoostingRegressor(loss, n_jobs=n_jobs, **settings).fit(X, y).predict(X_NEW)
        for n_jobs in (1, 2, 3, -1)
    )
    for predictions in shared:
        assert_array_equal(predictions, alone)


def test_threads_change_no_bit_of_a_large_fit():
    X, y = make_friedman1(150_000, 5, random_state=0)
    alone, shared = (BoostingRegressor(n_estimators=3, n_jobs=n).fit(X, y) for n in (1, 2))
    assert_array_equal(alone.predict(X), shared.predict(X))


def test_fits_on_several_threads_do_not_disturb_each_other():
    def predictions(depth):
        return BoostingRegressor("huber", max_depth=depth, n_estimators=30).fit(X, y).predict(X)

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(predictions, range(1, 5)))
    assert_array_equal(together, [predictions(depth) for depth in range(1, 5)])
