import numpy as np
import pytest
from sklearn.datasets import make_friedman1, make_regression

from gbviz import InputError
from gbviz.data import builtin
from gbviz.data.dataset import Dataset
from gbviz.data.edits import edited

GENERATED = [key for key, each in builtin.BUILT_IN.items() if isinstance(each, builtin.Curve)]


def test_five_steps_is_the_classic_table():
    data = builtin.load("steps")
    assert data.features["x"][data.is_train].tolist() == list(range(50))
    blocks = data.target[data.is_train].reshape(5, 10)
    assert (blocks.min(axis=1) >= [10, 20, 0, 30, 13]).all()
    assert (blocks.max(axis=1) <= [15, 25, 5, 32, 17]).all()


def test_classic_is_make_regression_at_any_size():
    X, y, slopes = make_regression(1000, 5, n_informative=4, coef=True, random_state=1234)
    data = builtin.load("classic")
    assert np.array_equal(data.features, X)
    assert np.array_equal(data.target, y)
    other = builtin.load("classic", rows=90, seed=3)
    assert np.allclose(other.features @ slopes, other.target)


def test_friedman_is_scikit_learns_function():
    X, y = make_friedman1(20, random_state=0)
    features = builtin.load("friedman").features.head(20) * 0 + X
    assert np.allclose(builtin.BUILT_IN["friedman"].truth(features), y)


@pytest.mark.parametrize("key", GENERATED)
def test_generated_data_follows_size_noise_and_seed(key):
    data = builtin.load(key, 140, 1.0, 5)
    assert (data.is_train.sum(), data.is_test.sum()) == (140, 60)
    assert data.digest == builtin.load(key, 140, 1.0, 5).digest
    assert data.digest != builtin.load(key, 140, 1.0, 6).digest
    truth, louder = (builtin.load(key, 140, noise, 5).target for noise in (0.0, 2.0))
    assert np.abs(data.target - truth).max() > 0
    if not builtin.BUILT_IN[key].amounts:
        assert np.allclose(louder - truth, 2 * (data.target - truth))


@pytest.mark.parametrize(("key", "zeros"), [("counts", 0.1), ("claims", 0.6)])
def test_amounts_scatter_about_their_truth_and_are_never_negative(key, zeros):
    (_, y, truth), (_, louder, _) = (builtin.BUILT_IN[key].draw(50_000, n, 0) for n in (1.0, 2.0))
    assert y.min() == louder.min() == 0
    assert (y == 0).mean() == pytest.approx(zeros, abs=0.03)
    assert (y % 1 == 0).all() == (key == "counts")
    assert [y.mean(), louder.mean()] == pytest.approx([truth.mean()] * 2, rel=0.05)
    assert np.std(louder - truth) == pytest.approx(2 * np.std(y - truth), rel=0.1)


def test_real_tables_have_their_rows():
    assert builtin.load("diabetes").features.shape == (442, 10)
    assert builtin.load("tips").features.shape == (244, 6)
    with pytest.raises(InputError, match="steps, sine"):
        builtin.load("iris")


def test_the_digest_sees_one_cell_of_a_large_table():
    data = builtin.load("friedman", rows=60_000)
    features = data.features.copy()
    features.iloc[31_415, 7] += 1e-9
    assert Dataset.of(data.name, features, data.target, is_test=data.is_test).digest != data.digest


def test_edits_move_and_add_training_rows():
    data = builtin.load("steps")
    after = edited(data, ((3, 99.0), (len(data), -5.0), (10_000, 1.0)), ((7.5, 40.0),))
    assert len(after) == len(data) + 1
    assert after.target[[3, -1]].tolist() == [99, -5]
    assert after.features["x"].iloc[-1] == 7.5
    assert after.is_train[-1]
    assert np.flatnonzero(after.is_outlier).tolist() == [3, len(data)]
    assert after.clean_target[3] == data.target[3]
