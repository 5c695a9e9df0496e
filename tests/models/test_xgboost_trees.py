"""Our reading of XGBoost's trees, against XGBoost's own predictions."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1

from gbviz import XGBoostRegressor
from gbviz.core.binning import Binned
from gbviz.core.weights import UNWEIGHTED
from gbviz.models.engine import Rows
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings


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


def test_every_node_has_the_weight_sum_and_value_of_its_rows():
    X, y = make_friedman1(300, random_state=0)
    model = Fit(Settings(engine="xgboost", n_estimators=3), Examples.of(X, y)).model()
    nodes, leaves = model.trees[2].nodes, model.trees[2].leaves(model.inputs(X)[0])
    pulls = (y - model.predict(X, 2)) / model.link.scale
    sums = np.array([np.bincount(leaves, each, len(nodes)) for each in (pulls, None)])
    for index in np.flatnonzero(nodes["left"])[::-1]:
        sums[:, index] = sums[:, nodes["left"][index]] + sums[:, nodes["left"][index] + 1]
    assert_allclose([nodes["G"], nodes["weight"]], sums, atol=1e-4)
    assert_allclose(nodes["value"], sums[0] / (sums[1] + 1), atol=1e-6)


def test_xgboost_is_never_asked_to_predict_before_its_first_tree(monkeypatch):
    """From 3.5 it refuses to, and the tests may be running on an earlier release."""
    trees, predict = [], xgboost.Booster.predict

    def counting(booster, *arguments, **options):
        trees.append(booster.num_boosted_rounds())
        return predict(booster, *arguments, **options)

    monkeypatch.setattr(xgboost.Booster, "predict", counting)
    XGBoostRegressor("huber", n_estimators=3).fit(np.eye(20), np.arange(20))
    assert trees == [1, 2]
