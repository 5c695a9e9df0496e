import re

import numpy as np
import pytest

from gbviz import BoostingRegressor, FitWarning
from gbviz.data import builtin
from gbviz.models.fitting import fit
from gbviz.models.parameters import ENGINES
from gbviz.models.settings import Settings

ROWS = 500
RNG = np.random.default_rng(0)
X = RNG.uniform(size=(ROWS, 3))
NOISE = RNG.normal(0, 0.1, ROWS)
SMOOTH = np.sin(4 * X[:, 0]) + 2 * X[:, 1] ** 2 + NOISE
FAR_GROUP = SMOOTH + 80 * (X[:, 2] > 2 / 3)
MOSTLY_ZERO = (X[:, 0] > 0.7) * (50 + 100 * X[:, 1]) + NOISE / 10
ROBUST = ["absolute_error", "huber", "pseudo_huber", "tukey"]


@pytest.fixture(params=ENGINES)
def warned(request):
    def warnings_of(y, X=X, **settings):
        return " ".join(fit(Settings(engine=request.param, **settings), X, y).warnings)

    return warnings_of


@pytest.mark.parametrize("loss", ["tukey", "min(r^2, delta^2)"])
@pytest.mark.parametrize("rounds", [5, 100])
def test_a_rejected_group_is_reported_with_its_share(warned, loss, rounds):
    message = warned(FAR_GROUP, loss=loss, delta=5.0, n_estimators=rounds)
    assert f"ignores {np.mean(X[:, 2] > 2 / 3):.0%} of the rows" in message
    assert "a larger δ" in message


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("share", [0.07, 0.33])
def test_a_far_group_is_either_fitted_or_reported(engine, loss, share):
    group = X[:, 2] < share
    model = fit(Settings(engine=engine, loss=loss), X, SMOOTH + 80 * group)
    fitted = np.mean(model.predict(X[group]) - SMOOTH[group]) > 40
    assert fitted != ("ignores" in " ".join(model.warnings))


@pytest.mark.parametrize("delta", [2.0, 5.0])
@pytest.mark.parametrize("rows", [50, 200])
def test_stumps_that_reject_most_blocks_are_reported(warned, delta, rows):
    steps = builtin.load("steps", rows=rows)
    y, X = steps.target[steps.is_train], steps.features[steps.is_train]
    message = warned(y, X, loss="tukey", delta=delta, n_estimators=50, learning_rate=1, max_depth=1)
    assert re.search(r"ignores (5\d|60)% of the rows", message)


@pytest.mark.parametrize("rows", [30, 50, 100])
def test_stumps_that_reject_scattered_outliers_are_not(warned, rows):
    for seed in range(5):
        bad = np.random.default_rng(seed).permutation(rows) < rows / 5
        assert not warned(SMOOTH[:rows] + 10 * bad, X[:rows], loss="tukey", max_depth=1)


def test_what_stumps_cannot_learn_is_not_blamed_on_the_loss(warned):
    corner = (X[:, 0] > 0.7) & (X[:, 1] > 0.7)
    assert not warned(NOISE + 10 * corner, loss="huber", max_depth=1)


def test_ties_are_named(warned):
    message = warned(MOSTLY_ZERO, loss="tukey", delta=1.0)
    assert "ignores" in message
    assert f"{np.mean(X[:, 0] <= 0.7):.0%} of the targets are ties" in message


@pytest.mark.parametrize("rounds", [1, 100])
def test_a_fit_that_never_moves_is_reported(warned, rounds):
    assert "never left" in warned(SMOOTH, loss="tukey", delta=1e-6, n_estimators=rounds)


def test_a_median_stuck_on_ties_is_reported():
    y = (np.random.default_rng(1).random(ROWS) < 0.4 * X[:, 0]) * 10.0
    with pytest.warns(FitWarning, match="never left.*ties"):
        BoostingRegressor("absolute_error", min_samples_leaf=50, line_search=True).fit(X, y)


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize(("share", "rows"), [(0, ROWS), (0.05, 50), (0.2, 100), (0.2, ROWS)])
def test_scattered_outliers_are_no_cause_for_a_warning(warned, loss, share, rows):
    rng = np.random.default_rng(2)
    y = SMOOTH + (rng.random(ROWS) < share) * rng.uniform(5, 15, ROWS)
    assert not warned(y[:rows], X[:rows], loss=loss, n_estimators=40)


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("y", [SMOOTH, FAR_GROUP, MOSTLY_ZERO], ids=["smooth", "group", "zeros"])
def test_a_short_or_slow_fit_is_not_blamed_on_the_loss(warned, loss, y):
    for rounds, rate in [(1, 0.1), (3, 0.1), (10, 0.1), (1, 1.0), (60, 0.01), (5, 1e-6)]:
        assert not warned(y, loss=loss, n_estimators=rounds, learning_rate=rate), (rounds, rate)


@pytest.mark.parametrize(
    ("loss", "level"), [("quantile", 0.05), ("quantile", 0.95), ("max(19*r, -r)", 0.5)]
)
def test_a_quantile_may_leave_most_rows_on_one_side(warned, loss, level):
    y = SMOOTH + 100 * NOISE * (X[:, 2] > 0.7)
    assert not warned(y, loss=loss, quantile=level)


@pytest.mark.parametrize("loss", ROBUST)
def test_nothing_to_learn_is_no_fault(warned, loss):
    assert not warned(SMOOTH, np.ones((ROWS, 1)), loss=loss, n_estimators=5)
    assert not warned(np.ones(ROWS), loss=loss, n_estimators=5)
    assert not warned(2 * X[:, 0], loss=loss, n_estimators=5, init="linear")
