from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbviz import InputError
from gbviz.data import builtin, distance
from gbviz.data.corruption import FLIPS, Corruption, most_outliers
from gbviz.data.dataset import Dataset
from gbviz.scenes.scene import Scene

BLOBS = builtin.load("blobs")


def flipped(data):
    return np.flatnonzero(data.is_outlier & data.is_train)


@pytest.mark.parametrize("kind", FLIPS)
def test_flips_are_exact_nested_and_blind_to_held_out_labels(kind):
    few, many = (Corruption(kind).apply(BLOBS, count) for count in (10, 40))
    assert (len(flipped(few)), len(flipped(many))) == (10, 40)
    assert np.array_equal(many.is_outlier, many.target != BLOBS.target)
    assert np.array_equal(many.target[few.is_outlier], few.target[few.is_outlier])
    other = np.where(BLOBS.is_test, 2.0, BLOBS.target)
    again = Corruption(kind).apply(replace(BLOBS, target=other, clean_target=other), 40)
    assert np.array_equal(again.target[BLOBS.is_train], many.target[BLOBS.is_train])


def test_one_way_flips_take_less_than_half_of_the_commonest_class():
    scene = Scene.of({"data": "tumours", "kind": "flip_one_way", "bad": 45, "upto": 45})
    data = scene.built_in()
    after, benign = scene.with_bad_labels(data), (data.labels[data.is_train] == "benign").sum()
    assert set(data.labels[flipped(after)]) == {"benign"}
    assert len(flipped(after)) == int(0.45 * benign) == max(scene.sweep(data).counts)
    with pytest.raises(InputError, match=f"{benign} training rows of the class that is flipped"):
        scene.corruption.apply(data, len(flipped(after)) + 1)


@pytest.mark.parametrize("kind", FLIPS)
def test_a_rare_class_keeps_a_good_row(kind):
    y = (np.arange(40) % 20 == 7).astype(float)
    data = Dataset.of("", pd.DataFrame({"x": range(40)}), y, is_test=y < 0, classes=("a", "b"))
    for repeat in range(20):
        after = Corruption(kind).apply(data, most_outliers(data, kind), repeat)
        assert y[~after.is_outlier].any()


def test_boundary_flips_agree_with_a_naive_loop_on_mixed_features(monkeypatch):
    monkeypatch.setattr(distance, "BLOCK", 100)
    rng, rows = np.random.default_rng(0), len(BLOBS)
    mixed = BLOBS.features.assign(
        shop=rng.choice(["a", "b", None], rows),
        day=pd.to_datetime(rng.integers(0, 999, rows), unit="D").where(rng.random(rows) < 0.9),
        x1=BLOBS.features["x1"].where(rng.random(rows) < 0.9).astype("Float64"),
    )
    y, train = BLOBS.target, np.flatnonzero(BLOBS.is_train)
    ranks = mixed.drop(columns="shop").rank(pct=True).fillna(0.5).to_numpy(dtype=float)
    shops, gaps, closest = mixed["shop"].fillna("").to_numpy(), np.zeros(rows), np.zeros(rows)
    for row in train:
        rest = train[y[train] != y[row]]
        apart = np.square(ranks[rest] - ranks[row]).sum(axis=1) + (shops[rest] != shops[row]) / 4
        gaps[row], closest[row] = apart.min(), y[rest[apart.argmin()]]
    after = Corruption("flip_boundary").apply(replace(BLOBS, features=mixed), 30)
    assert np.array_equal(after.target[flipped(after)], closest[flipped(after)])
    for k in range(3):
        own = BLOBS.is_train & (y == k)
        assert after.is_outlier[own].sum() == 10
        assert gaps[own & after.is_outlier].max() <= gaps[own & ~after.is_outlier].min() + 1e-12
