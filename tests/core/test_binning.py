import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gbviz.core import binning as binning_module
from gbviz.core.binning import Binning
from gbviz.core.kernels import MISSING

ANY_FLOATS = st.lists(st.floats(), min_size=1, max_size=40).map(np.array)


def bins_of(values, max_bins, weight=None):
    return Binning.fit(values[:, None], max_bins, weight=weight).columns(values[:, None])[0]


@given(ANY_FLOATS)
def test_exact_bins_are_the_ranks_of_the_values(values):
    bins, known = bins_of(values, None), ~np.isnan(values)
    assert_array_equal(bins[known], 1 + np.unique(values[known], return_inverse=True)[1])
    assert (bins[~known] == MISSING).all()


@given(ANY_FLOATS, ANY_FLOATS, st.integers(2, 9))
def test_a_cut_between_bins_is_a_threshold_on_values(seen, new, max_bins):
    binning = Binning.fit(seen[:, None], max_bins)
    new = np.concatenate([new[~np.isnan(new)], binning.edges[0]])
    bins = binning.columns(new[:, None])[0]
    assert binning.n_bins[0] <= max_bins + 1
    for cut in range(1, binning.n_bins[0]):
        assert_array_equal(bins <= cut, new <= binning.threshold(0, cut))


def test_neighbouring_floats_get_bins_of_their_own():
    values = 1 + np.arange(5) * np.finfo(float).eps
    assert_array_equal(bins_of(values, 255), [1, 2, 3, 4, 5])


@pytest.mark.parametrize("max_bins", [2, 254, 255, 256, 1000])
def test_bins_hold_equal_shares(max_bins):
    values = np.random.default_rng(0).lognormal(size=4 * max_bins)
    assert_array_equal(np.bincount(bins_of(values, max_bins)), [0] + [4] * max_bins)


@pytest.mark.parametrize("common", [-9.0, 0.0, 9.0])
def test_a_common_value_has_its_own_bin_and_leaves_the_rest_to_others(common):
    values = np.append(np.full(9900, common), np.random.default_rng(0).normal(size=100))
    bins = bins_of(values, 20)
    assert bins[0] not in bins[9900:]
    assert 18 <= len(set(bins)) <= 20


def test_a_weight_counts_as_repeated_rows():
    rng = np.random.default_rng(0)
    values, times = rng.normal(size=300), rng.integers(1, 5, 300)
    weighted = bins_of(values, 16, times.astype(float))
    assert_array_equal(weighted.repeat(times), bins_of(values.repeat(times), 16))


def test_a_sample_of_a_large_sorted_table_covers_its_range(monkeypatch):
    monkeypatch.setattr(binning_module, "SAMPLE_ROWS", 2000)
    counts = np.bincount(bins_of(np.arange(50_000.0), 10))[1:]
    assert counts == pytest.approx(np.full(10, 5000), rel=0.2)


def test_a_rare_flag_survives_sampling(monkeypatch):
    monkeypatch.setattr(binning_module, "SAMPLE_ROWS", 100)
    flag = np.zeros(50_000)
    flag[[7, 4242]] = 1
    assert_array_equal(bins_of(flag, 255), flag + 1)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_type_and_layout_gives_the_same_bins(dtype, order):
    X = np.random.default_rng(0).integers(2, size=(50, 3))
    typed, categorical = np.array(X, dtype, order=order), np.array([False, True, False])
    assert_array_equal(Binning.fit(typed, 255, categorical).columns(typed), X.T + 1)
