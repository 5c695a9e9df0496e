import numpy as np
import pytest

from gbviz.core.binning import Binning
from gbviz.core.losses import SquaredError, Tukey
from gbviz.core.scale import MAX_SQUARED_REACH, Scale
from gbviz.core.weights import UNWEIGHTED

ROWS = 900
X = np.random.default_rng(0).normal(size=(ROWS, 3))
SIGNAL = X[:, 0] + np.random.default_rng(1).normal(0, 0.3, ROWS)
TARGETS = {
    "gaussian": SIGNAL,
    "pure noise": np.random.default_rng(2).normal(size=ROWS),
    "skewed": np.exp(0.6 * SIGNAL),
    "mostly zero": np.maximum(SIGNAL - 0.3, 0),
    "two values": (SIGNAL > 0.5).astype(float),
    "five values": SIGNAL.round().clip(-2, 2),
    "a far group": SIGNAL + 40 * (X[:, 1] > 0.8),
}
MILD = np.random.default_rng(5).uniform(3, 8, ROWS)
WITH_BAD_LABELS = TARGETS | {"a mild crowd": SIGNAL + MILD * (np.arange(ROWS) % 5 == 0)}


def fit(y, X=X, weight=UNWEIGHTED, loss=None):
    binning = Binning.fit(X, None)
    return Scale.fit(y, weight, binning, binning.columns(X), loss or Tukey())


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize(("share", "signs"), [(0, [1]), (0.2, [1]), (0.3, [-1, 1])])
def test_the_spread_is_the_standard_deviation_of_the_good_labels(kind, share, signs):
    y, rng = TARGETS[kind], np.random.default_rng(3)
    shift = rng.uniform(5, 15, ROWS) * rng.choice(signs, ROWS) * y.std()
    assert fit(y + shift * (rng.random(ROWS) < share)).spread == pytest.approx(y.std(), rel=0.25)


@pytest.mark.parametrize("kind", ["gaussian", "skewed", "mostly zero", "five values"])
@pytest.mark.parametrize("signs", [[1], [-1, 1]])
def test_many_mildly_bad_labels_do_not_inflate_the_spread(kind, signs):
    y, rng = TARGETS[kind], np.random.default_rng(3)
    shift = MILD * rng.choice(signs, ROWS) * y.std() * (rng.random(ROWS) < 0.25)
    assert 0.5 < fit(y + shift).spread / y.std() < 1.1


def test_a_crowd_that_a_feature_favours_is_taken_for_real():
    y = SIGNAL + MILD * (X[:, 1] > 0.25) * (np.arange(ROWS) % 2)
    assert fit(y).spread == pytest.approx(y.std(), rel=0.1)


@pytest.mark.parametrize("kind", WITH_BAD_LABELS)
@pytest.mark.parametrize(("factor", "offset"), [(1e-200, 0), (1e200, 0), (0.1, 1e6), (-3, 0.7)])
def test_the_scale_follows_the_units(kind, factor, offset):
    y = WITH_BAD_LABELS[kind]
    plain, other = fit(y), fit(y * factor + offset)
    assert other.spread / abs(factor) == pytest.approx(plain.spread, rel=1e-6)
    assert (other.centre - offset) / factor == pytest.approx(plain.centre, abs=1e-6)


@pytest.mark.parametrize("kind", WITH_BAD_LABELS)
def test_a_weight_counts_rows(kind):
    y, times = WITH_BAD_LABELS[kind], np.random.default_rng(4).integers(1, 4, ROWS)
    weighted = fit(y, weight=times.astype(float))
    repeated = fit(y.repeat(times), X.repeat(times, axis=0))
    assert (weighted.centre, weighted.spread) == pytest.approx((repeated.centre, repeated.spread))


@pytest.mark.parametrize("y", [[7], [7, 7, 7], [1, 2], [0, 0, 0, 1], [-1e300, 0, 1e-300, 1e300]])
@pytest.mark.parametrize("loss", [Tukey(), SquaredError()])
def test_tiny_and_extreme_targets_get_a_usable_scale(y, loss):
    y = np.array(y, dtype=float)
    scale = fit(y, X[: len(y)], loss=loss)
    assert 0 < scale.spread < np.inf
    assert scale.restore(scale.standardise(y)) == pytest.approx(y, abs=1e-9 * scale.spread)


def test_squared_error_keeps_a_wild_label_within_float32():
    y = np.append(SIGNAL[:-1], 1e60)
    assert fit(y, loss=SquaredError()).standardise(y).max() == pytest.approx(MAX_SQUARED_REACH)
