"""Our reading of XGBoost's trees, against XGBoost's own predictions."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gbviz.core.binning import Binning
from gbviz.core.weights import UNWEIGHTED
from gbviz.models import xgboost_engine
from gbviz.models.settings import Settings
from gbviz.models.training import Rows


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
    binning = Binning.fit(X[:1500], settings.max_bins, np.array([False, False, True, True]))
    seen, everything = (
        Rows(binning.columns(X[:n]), y[:n], UNWEIGHTED, np.zeros(n)) for n in (1500, 3000)
    )
    arguments = settings, binning, seen, settings.make_loss(), None, rng

    booster, losses = xgboost_engine.train_booster(*arguments)
    with mock.patch.object(xgboost_engine, "train_booster", return_value=(booster, losses)):
        trees, _ = xgboost_engine.train(*arguments)

    assert trees.nodes["categorical"].any()
    theirs = booster.predict(xgboost_engine.to_matrix(everything, binning, 1), output_margin=True)
    assert_allclose(trees.scores(everything.columns, everything.start), theirs, atol=1e-5)
