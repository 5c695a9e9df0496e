import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

import gbviz
from gbviz.data import builtin

SOURCE = builtin.BUILT_IN["friedman"]


def test_bagging_scores_like_a_forest_and_the_parts_add_up_to_the_test_error():
    X, y, _ = SOURCE.draw(1000, 2.0, 99)
    result = gbviz.compare_ensembles(
        X, y, n_estimators=30, draw=lambda seed: SOURCE.draw(700, 2.0, seed)
    )
    last = result.errors[result.errors["trees"] == 30].set_index("method")
    assert np.allclose(last[["bias2", "variance", "noise"]].sum(axis=1), last["test_mse"], rtol=0.2)
    assert last["noise"].iloc[0] == pytest.approx(4, rel=0.15)

    train, test = result.dataset.is_train, result.dataset.is_test
    forest = RandomForestRegressor(30, max_depth=8, random_state=0).fit(X[train], y[train])
    forest_error = np.mean((forest.predict(X[test]) - y[test]) ** 2)
    assert last.loc["bagging", "test_mse"] == pytest.approx(forest_error, rel=0.1)


def test_a_draw_may_return_lists_and_columns_but_must_return_three():
    X, y, truth = SOURCE.draw(30, 2.0, 0)
    parts = X.to_numpy().tolist(), list(y), truth[:, None]
    errors = gbviz.compare_ensembles(X, y, n_estimators=1, draw=lambda _: parts).errors
    assert np.allclose(errors["noise"], np.mean((y - truth) ** 2))
    with pytest.raises(gbviz.InputError, match="y_without_noise"):
        gbviz.compare_ensembles(X, y, n_estimators=1, draw=lambda _: (X, y))
