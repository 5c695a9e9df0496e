import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit, fit
from gbviz.models.parameters import ENGINES
from gbviz.models.settings import Settings

rng = np.random.default_rng(0)
SHOPS = rng.zipf(1.1, 1500) % 600  # more than a model keeps, and many that a fold never sees
X = pd.DataFrame({"shop": SHOPS.astype(str), "x": rng.normal(size=1500)})
Y = np.sin(SHOPS) + X["x"].to_numpy() + rng.standard_t(2, 1500)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_continued_fit_of_some_rows_is_a_fresh_fit_of_those_alone(engine):
    choices = {"engine": engine, "loss": "huber", "subsample": 0.8}
    examples, rows = Examples.of(X, Y), rng.permutation(1500)[:900]
    continued = Fit(Settings(**choices), examples.take(rows))
    for model in (continued.model(4), continued.model(9)):
        fresh = fit(Settings(n_estimators=model.rounds, **choices), X.iloc[rows], Y[rows])
        assert (model.settings, model.encoder) == (fresh.settings, fresh.encoder)
        assert_array_equal(model.predict(examples), fresh.predict(X))
