"""Our reading of XGBoost's trees, against XGBoost's own predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1

from gbviz import XGBoostRegressor
from gbviz.core.binning import Binned
from gbviz.core.links import Scale
from gbviz.core.weights import UNWEIGHTED
from gbviz.data import builtin
from gbviz.figures.rounds_page.tree_chart import gains_chart
from gbviz.models.engine import Rows
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import tree_of


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize(
    "choices",
    [{}, {"loss": "pseudo_huber", "subsample": 0.7}, {"max_depth": None, "max_bins": None}],
    ids=str,
)
def test_we_predict_what_xgboost_predicts(choices, missing):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=3000), *rng.integers([5, 4, 255], size=(3000, 3)).T])
    y = np.sin(3 * X).sum(axis=1) + rng.normal(size=3000)
    # The new rows always have gaps, whether or not the trees have seen any.
    gaps = rng.random(X.shape) < np.repeat([missing, 0.2], 1500)[:, None]
    X[gaps], y = np.nan, y + 2 * gaps[:, 0] - gaps[:, 2]
    settings = Settings(engine="xgboost", n_estimators=10, min_samples_leaf=2, **choices)
    table = pd.DataFrame(X).astype({2: "str", 3: "str"})
    fit = Fit(settings, Examples.of(table[:1500], y[:1500]))
    model, engine = fit.model(), fit.engine

    columns, start = model.inputs(table)
    matrix = engine.matrix(Rows(Binned(model.binning, columns), y, UNWEIGHTED, start))
    assert model.trees.nodes["categorical"].any()
    theirs = engine.booster.predict(matrix, output_margin=True)
    assert_allclose(model.trees.scores(columns, start), theirs, atol=1e-5)


# Each row's negative gradient and Hessian, from its target and its score.
TERMS = {
    "squared_error": lambda y, f: (y - f, np.ones(len(y))),
    "huber": lambda y, f: ((y - f).clip(-1, 1), 1 / np.maximum(np.abs(y - f), 1)),
    "poisson": lambda y, f: (y - np.exp(f), np.exp(f)),
    "gamma": lambda y, f: (y / np.exp(f) - 1, y / np.exp(f)),
    "tweedie": lambda y, f: (y / np.exp(f / 2) - np.exp(f / 2), np.exp(f / 2)),
}


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
@pytest.mark.parametrize("line_search", ["auto", False, True])
@pytest.mark.parametrize("loss", TERMS)
def test_every_node_has_the_sums_of_its_rows_even_if_its_step_is_cut(loss, line_search, engine):
    X, y = make_friedman1(300, random_state=0)
    y = y * np.select([X[:, 0] > 0.9, X[:, 0] < 0.1], [100, 0.001], 1)
    weight = 1.0 + np.arange(300) % 3
    delta = Scale.fit(y, weight).scale
    settings = Settings(loss, engine=engine, n_estimators=3, line_search=line_search, delta=delta)
    model = Fit(settings, Examples.of(X, y, weight)).model()
    (columns, start), target = model.inputs(X), model.link.target(y)
    unit = delta / model.link.scale if loss == "huber" else 1
    for done in range(3):
        nodes, leaves = model.trees[done].nodes, model.trees[done].leaves(columns)
        g, h = TERMS[loss](target / unit, model.trees.scores(columns, start, done) / unit)
        h = 1 if line_search is True else h
        sums = np.array([np.bincount(leaves, weight * of, len(nodes)) for of in (unit * g, h)])
        for index in np.flatnonzero(nodes["left"])[::-1]:
            sums[:, index] = sums[:, nodes["left"][index]] + sums[:, nodes["left"][index] + 1]
        assert_allclose([nodes["G"], nodes["H"]], sums, rtol=1e-4, atol=1e-3)
        if model.link.multiplies and line_search is not True:
            assert np.abs(sums[0] / (sums[1] + 1)).max() > 2


def test_xgboost_is_never_asked_to_predict_before_its_first_tree(monkeypatch):
    """From 3.5 it refuses to, and the tests may be running on an earlier release."""
    trees, predict = [], xgboost.Booster.predict

    def counting(booster, *arguments, **options):
        trees.append(booster.num_boosted_rounds())
        return predict(booster, *arguments, **options)

    monkeypatch.setattr(xgboost.Booster, "predict", counting)
    XGBoostRegressor("huber", n_estimators=3).fit(np.eye(20), np.arange(20))
    assert trees == [1, 2]


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
def test_the_diagram_has_the_gain_by_which_the_engine_chose(engine):
    data = builtin.load("claims", 300)
    data = replace(data, target=np.where(data.features["age"] < 22, 100, 1) * data.target)
    replay = Replay.of(data, Settings("poisson", engine=engine, n_estimators=1, max_depth=2))
    root, y = tree_of(replay, 1), data.target[data.is_train]
    assert root.children[0].newton_step > 2
    is_left = data.features["age"][data.is_train] <= float(root.condition.split()[1])
    assert_allclose(root.children[0].G, (y - y.mean())[is_left].sum(), rtol=1e-4)
    chosen_by = replay.model.trees[0].nodes[0]["gain"] * replay.model.link.unit
    assert root.gain == pytest.approx(chosen_by, rel=1e-4)
    assert ("2Gv" in gains_chart(replay, 1).finding) == (engine == "xgboost")


def test_tukey_leaves_no_row_a_leaf_of_its_own_after_its_start():
    X, y = make_friedman1(120, noise=1, random_state=0)
    y[::10] += 60
    model = Fit(Settings("tukey", engine="xgboost", n_estimators=40), Examples.of(X, y)).model()
    columns = model.inputs(X)[0]
    for done in range(15, 40):
        assert np.unique(model.trees[done].leaves(columns), return_counts=True)[1].min() >= 3
