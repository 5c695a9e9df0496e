import numpy as np
import pytest

from gbviz.core.binning import Binned, Binning
from gbviz.core.links import MAX_SQUARED_REACH
from gbviz.core.losses import SquaredError, Tukey
from gbviz.core.robust_scale.tails import MOST_ROWS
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
HEAVY_TAIL = np.exp(X.sum(axis=1).clip(max=4) + np.random.default_rng(6).normal(0, 0.3, ROWS))
HARDER = TARGETS | {
    "a mild crowd": SIGNAL + MILD * (np.arange(ROWS) % 5 == 0),
    "a heavy tail": HEAVY_TAIL,
}


def fit(y, X=X, weight=UNWEIGHTED, loss=None):
    binning = Binning.fit(X, None)
    return (loss or Tukey()).fit_link(y, weight, Binned(binning, binning.columns(X)))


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


@pytest.mark.parametrize(("share", "signs"), [(0, [1]), (0.05, [1]), (0.2, [-1, 1])])
def test_a_heavy_tail_counts_if_the_features_foretell_it(share, signs):
    rng = np.random.default_rng(3)
    shift = rng.uniform(5, 15, ROWS) * rng.choice(signs, ROWS) * (rng.random(ROWS) < share)
    y = HEAVY_TAIL + shift * HEAVY_TAIL.std()
    assert fit(y).spread == pytest.approx(HEAVY_TAIL.std(), rel=0.35)
    assert fit(rng.permutation(y)).spread < HEAVY_TAIL.std() / 3


def test_a_large_table_is_searched_for_a_tail_in_a_sample():
    X = np.random.default_rng(0).normal(size=(MOST_ROWS + 5000, 3))
    y = np.exp(X.sum(axis=1).clip(max=4))
    assert fit(y, X, np.full(len(y), 2.0)).spread == pytest.approx(y.std(), rel=0.1)


@pytest.mark.parametrize("weight", [1, 1000])
def test_a_few_scattered_bad_labels_hardly_ever_pass_for_a_tail(weight):
    widened = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        y = SIGNAL[:200] + rng.uniform(6, 15, 200) * (rng.random(200) < 0.03)
        widened += fit(y, X[:200], np.full(200, float(weight))).spread > 1.25 * SIGNAL[:200].std()
    assert widened <= 1


def test_a_run_of_placeholders_is_no_tail():
    by_date, y = np.column_stack([X, np.arange(ROWS)]), SIGNAL.copy()
    y[-12:] = -999
    assert fit(y, by_date).spread == pytest.approx(SIGNAL.std(), rel=0.1)


@pytest.mark.parametrize("places", [1, 2])
def test_features_that_tell_no_rows_apart_foretell_no_tail(places):
    blank = (np.arange(ROWS) % places)[:, None].astype(float)
    assert fit(HEAVY_TAIL, blank).spread < HEAVY_TAIL.std() / 3


def test_a_crowd_that_a_feature_favours_is_taken_for_real():
    y = SIGNAL + MILD * (X[:, 1] > 0.25) * (np.arange(ROWS) % 2)
    assert fit(y).spread == pytest.approx(y.std(), rel=0.1)


@pytest.mark.parametrize("kind", HARDER)
@pytest.mark.parametrize(("factor", "offset"), [(1e-200, 0), (1e200, 0), (0.1, 1e6), (-3, 0.7)])
def test_the_scale_follows_the_units(kind, factor, offset):
    y = HARDER[kind]
    plain, other = fit(y), fit(y * factor + offset)
    assert other.spread / abs(factor) == pytest.approx(plain.spread, rel=1e-6)
    assert (other.centre - offset) / factor == pytest.approx(plain.centre, abs=1e-6)


@pytest.mark.parametrize("kind", HARDER)
def test_a_weight_counts_rows(kind):
    y, times = HARDER[kind], np.random.default_rng(4).integers(1, 4, ROWS)
    weighted = fit(y, weight=times.astype(float))
    repeated = fit(y.repeat(times), X.repeat(times, axis=0))
    assert (weighted.centre, weighted.spread) == pytest.approx((repeated.centre, repeated.spread))


@pytest.mark.parametrize("y", [[7], [7, 7, 7], [1, 2], [0, 0, 0, 1], [-1e300, 0, 1e-300, 1e300]])
@pytest.mark.parametrize("loss", [Tukey(), SquaredError()])
def test_tiny_and_extreme_targets_get_a_usable_scale(y, loss):
    y = np.array(y, dtype=float)
    scale = fit(y, X[: len(y)], loss=loss)
    assert 0 < scale.spread < np.inf
    assert scale.prediction(scale.target(y)) == pytest.approx(y, abs=1e-9 * scale.spread)


def test_squared_error_keeps_a_wild_label_within_float32():
    y = np.append(SIGNAL[:-1], 1e60)
    assert fit(y, loss=SquaredError()).target(y).max() == pytest.approx(MAX_SQUARED_REACH)
