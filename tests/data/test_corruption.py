from dataclasses import replace

import numpy as np
import pytest

from gbviz import InputError
from gbviz.data import builtin
from gbviz.data.corruption import KINDS, Corruption, most_outliers

DATA = builtin.load("friedman")
SD = DATA.target[DATA.is_train].std()


def spoiled(kind, size=10.0, count=140):
    after = Corruption(kind, size).apply(DATA, count)
    return after.target[after.is_outlier], DATA.target[after.is_outlier]


@pytest.mark.parametrize("kind", KINDS)
def test_counts_are_exact_and_nested(kind):
    few, many = (Corruption(kind).apply(DATA, count, repeat=1) for count in (35, 140))
    assert (many.is_outlier & many.is_train).sum() == 140
    assert (many.is_outlier & many.is_test).sum() == 60
    assert np.array_equal(many.is_outlier, many.target != DATA.target)
    assert np.array_equal(many.target[few.is_outlier], few.target[few.is_outlier])
    assert np.array_equal(many.clean_target, DATA.target)
    assert not np.array_equal(many.is_outlier, Corruption(kind).apply(DATA, 140, 2).is_outlier)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("zeros", "size"), [(0.6, 5), (0.95, 5), (0, 1)])
def test_every_outlier_has_a_changed_label_where_labels_are_zero_or_tied(kind, zeros, size):
    y = DATA.target.round() * (np.random.default_rng(0).random(len(DATA)) >= zeros)
    data = replace(DATA, target=y, clean_target=y)
    most = most_outliers(data, kind)
    few, many = (Corruption(kind, size).apply(data, count) for count in (5, most))
    assert np.array_equal(many.is_outlier, many.target != y)
    assert (many.target != y)[data.is_train].sum() == most > 5
    assert np.array_equal(many.target[few.is_outlier], few.target[few.is_outlier])


def test_a_count_is_refused_only_if_too_few_labels_can_change():
    claims = builtin.load("claims")
    nonzero = np.count_nonzero(claims.target[claims.is_train])
    assert most_outliers(claims, "zero") == int(0.45 * nonzero)
    assert not Corruption("zero").apply(claims, nonzero).target[claims.is_train].any()
    with pytest.raises(InputError, match=f"from 0 to {nonzero}"):
        Corruption("zero").apply(claims, nonzero + 1)


def test_each_kind_does_what_it_says():
    shifts = np.subtract(*spoiled("shift")) / SD
    assert 5 <= np.abs(shifts).min() <= np.abs(shifts).max() <= 15
    assert 0.35 < (shifts > 0).mean() < 0.65
    assert np.subtract(*spoiled("shift_up")).min() >= 5 * SD
    assert set(np.divide(*spoiled("multiply", 5)).round(9)) == {-5, 5}
    assert set(np.divide(*spoiled("decimal")).round(9)) == {0.1, 10}
    noise = np.abs(np.subtract(*spoiled("heavy_tail", 1))) / SD
    assert noise.max() > 20 * np.median(noise)


def test_a_cluster_lies_together():
    after = Corruption("cluster").apply(builtin.load("sine"), 15)
    assert np.ptp(after.features["x"][after.is_outlier & after.is_train]) < 2


@pytest.mark.parametrize("count", [-1, 316, 2.5])
def test_impossible_counts_are_refused(count):
    with pytest.raises(InputError, match="from 0 to 315"):
        Corruption().apply(DATA, count)


def test_zeros_units_swaps_and_codes_do_what_they_say():
    assert not spoiled("zero")[0].any()
    assert set(np.divide(*spoiled("units")).round(9)) == {2.2}
    assert set(spoiled("code")[0]) == {-999}
    swapped = Corruption("swap").apply(DATA, 140)
    for part in (DATA.is_train, DATA.is_test):
        assert sorted(swapped.target[part]) == sorted(DATA.target[part])
    large = replace(DATA, target=DATA.target * 1e4, clean_target=DATA.target * 1e4)
    assert Corruption("code").apply(large, 5).target.min() == -9_999_999
