import numpy as np
import pytest

from gbviz import BoostingRegressor
from gbviz.core.binning import Binned, Binning
from gbviz.core.links import MAX_SQUARED_REACH
from gbviz.core.losses import Huber, SquaredError, Tukey
from gbviz.core.robust_scale import MAX_ROWS, fit_scale
from gbviz.core.weights import UNWEIGHTED

ROWS = 900
X = np.random.default_rng(0).normal(size=(ROWS, 3))
SIGNAL = X[:, 0] + np.random.default_rng(1).normal(0, 0.3, ROWS)
TARGETS = {
    "gaussian": SIGNAL,
    "skewed": np.exp(0.6 * SIGNAL),
    "mostly zero": np.maximum(SIGNAL - 0.3, 0),
    "two values": (SIGNAL > 0.5).astype(float),
    "five values": SIGNAL.round().clip(-2, 2),
    "a far group": SIGNAL + 40 * (X[:, 1] > 0.8),
}
HEAVY_TAIL = np.exp(X.sum(axis=1).clip(max=4) + np.random.default_rng(6).normal(0, 0.3, ROWS))


def fit(y, X=X, weight=UNWEIGHTED, loss=None):
    binning = Binning.fit(X, None)
    return fit_scale(loss or Tukey(), y, weight, Binned(binning, binning.columns(X)))


def delta(*arguments):
    return Tukey.tuning * fit(*arguments).scale


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("signs", [[1], [-1, 1]])
def test_tukey_learns_each_kind_of_target_from_a_fifth_of_bad_labels(kind, signs):
    y, rng = TARGETS[kind], np.random.default_rng(3)
    dirty = y + rng.uniform(5, 15, ROWS) * rng.choice(signs, ROWS) * y.std() * (
        rng.random(ROWS) < 0.2
    )
    clean = BoostingRegressor().fit(X[:600], y[:600]).score(X[600:], y[600:])
    assert (
        BoostingRegressor("tukey").fit(X[:600], dirty[:600]).score(X[600:], y[600:]) > clean - 0.05
    )


@pytest.mark.parametrize("seed", range(6))
def test_delta_leaves_out_two_fifths_of_bad_labels_on_one_side(seed):
    rng = np.random.default_rng(seed)
    dirty = SIGNAL[:200] + rng.uniform(5, 15, 200) * (rng.permutation(200) < 80)
    assert delta(dirty, X[:200]) < 6


def test_a_heavy_tail_lies_within_delta_if_the_features_predict_it():
    assert delta(HEAVY_TAIL) > np.quantile(HEAVY_TAIL, 0.99)
    assert delta(np.random.default_rng(3).permutation(HEAVY_TAIL)) < np.quantile(HEAVY_TAIL, 0.95)


def test_a_large_table_is_cross_validated_on_a_sample():
    X = np.random.default_rng(0).normal(size=(MAX_ROWS + 500, 3)).round(1)
    y = np.exp(X.sum(axis=1).clip(max=4)) + np.random.default_rng(1).normal(0, 0.1, len(X))
    assert delta(y, X, np.full(len(y), 2.0)) > y.max()


def test_copies_of_bad_labels_do_not_vouch_for_each_other():
    y = SIGNAL[:200] + 30 * (np.arange(200) % 10 == 0)
    assert delta(y.repeat(8), X[:200].repeat(8, axis=0)) < 25


@pytest.mark.parametrize("loss", [Tukey(), Huber()])
@pytest.mark.parametrize("y", [*TARGETS.values(), HEAVY_TAIL], ids=[*TARGETS, "a heavy tail"])
def test_the_scale_follows_the_units_and_a_weight_counts_rows(y, loss):
    plain = fit(y, loss=loss)
    for factor, offset in [(1e-200, 0), (0.1, 1e6), (-3, 0.7)]:
        other = fit(y * factor + offset, loss=loss)
        assert other.scale / abs(factor) == pytest.approx(plain.scale, rel=1e-6)
        assert (other.centre - offset) / factor == pytest.approx(plain.centre, abs=1e-6)
    times = np.random.default_rng(4).integers(1, 4, ROWS)
    weighted = fit(y, weight=times.astype(float), loss=loss)
    repeated = fit(y.repeat(times), X.repeat(times, axis=0), loss=loss)
    assert (weighted.centre, weighted.scale) == pytest.approx((repeated.centre, repeated.scale))


@pytest.mark.parametrize("y", [[7], [7, 7, 7], [1, 2], [0, 0, 0, 1], [-1e300, 0, 1e-300, 1e300]])
@pytest.mark.parametrize("loss", [Tukey(), SquaredError()])
def test_tiny_and_extreme_targets_get_a_usable_scale(y, loss):
    y = np.array(y, dtype=float)
    scale = fit(y, X[: len(y)], loss=loss)
    assert 0 < scale.scale < np.inf
    assert scale.prediction(scale.target(y)) == pytest.approx(y, abs=1e-9 * scale.scale)


def test_squared_error_keeps_a_wild_label_within_float32():
    y = np.append(SIGNAL[:-1], 1e60)
    assert fit(y, loss=SquaredError()).target(y).max() == pytest.approx(MAX_SQUARED_REACH)
