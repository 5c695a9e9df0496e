"""The compiled trees against the naive one."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import islice
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gbviz.core import weights
from gbviz.core.binning import Binned, Binning
from gbviz.core.boosting import boost
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import routing, workspace
from gbviz.core.losses import SquaredError
from gbviz.core.objective import Objective
from gbviz.core.tree import TreeGrower
from gbviz.core.weights import UNWEIGHTED
from gbviz.core.workers import Workers
from tests.core import naive

KINDS = ("smooth", "tied", "constant", "category")
# Small limits send small tables down the paths that large ones take.
LIMITS = st.fixed_dictionaries(
    {
        "SHARD_ROWS": st.sampled_from([workspace.SHARD_ROWS, 4]),
        "CHUNK_ROWS": st.sampled_from([routing.CHUNK_ROWS, 7]),
        "HISTOGRAM_BYTES": st.sampled_from([workspace.HISTOGRAM_BYTES, 6000, 1]),
    }
)


@contextmanager
def limited(limits):
    of_workspace = {name: limits[name] for name in ("SHARD_ROWS", "HISTOGRAM_BYTES")}
    chunked = mock.patch.object(routing, "CHUNK_ROWS", limits["CHUNK_ROWS"])
    with mock.patch.multiple(workspace, **of_workspace), chunked:
        yield


def random_table(rng, rows, kinds, missing):
    levels = {"tied": 6, "constant": 1, "category": 5}
    X = np.column_stack(
        [rng.integers(levels[k], size=rows) if k in levels else rng.random(rows) for k in kinds]
    ).astype(float)
    X[rng.random(X.shape) < missing] = np.nan
    return X, np.array([kind == "category" for kind in kinds])


@st.composite
def tables(draw):
    """Features, which of them are categorical, and a target with no ties between splits."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([40, 23, 9, 2, 1]))
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=5))
    return *random_table(rng, rows, kinds, draw(st.sampled_from([0, 0.3]))), rng.normal(size=rows)


def make_grower(X, categorical, depth, min_leaf, threads=1, max_bins=None):
    binning = Binning.fit(X, max_bins, categorical)
    return TreeGrower(Binned(binning, binning.columns(X)), depth, min_leaf, Workers(threads))


def boosted(grower, target, weight, rate, rounds):
    start = np.zeros(len(target))
    trees = boost(
        Objective(SquaredError(), target, weight, start, rate), grower, start.copy(), rate
    )
    return Ensemble.of([tree for [tree], _ in islice(trees, rounds)], rate)


@given(
    table=tables(),
    depth=st.sampled_from([1, 2, 4, None]),
    min_leaf=st.sampled_from([1, 2, 5]),
    weighted=st.booleans(),
    threads=st.sampled_from([1, 3]),
    limits=LIMITS,
)
def test_boosting_adds_up_naive_trees(table, depth, min_leaf, weighted, threads, limits):
    X, categorical, target = table
    if categorical.any():  # ordering by mean finds the best subset only if any size will do
        min_leaf = 1
    weight = np.random.default_rng(0).uniform(1, 3, len(X)) if weighted else np.ones(len(X))
    with limited(limits):
        grower = make_grower(X, categorical, depth, min_leaf, threads)
        trees = boosted(grower, target, weight if weighted else UNWEIGHTED, 0.5, 3)
    expected = np.zeros(len(X))
    for scores in islice(trees.stages(grower.columns, np.zeros(len(X))), 1, None):
        expected += 0.5 * naive.tree(X, target - expected, weight, categorical, depth, min_leaf)
        assert_allclose(scores, expected, atol=1e-10)


@settings(max_examples=30)
@given(table=tables(), limits=LIMITS)
def test_rows_of_zero_weight_change_nothing(table, limits):
    X, categorical, target = table
    weight = np.resize([2.0, 0.0, 1.0], len(X))
    with limited(limits):
        grower = make_grower(X, categorical, 3, 1)
        prediction = grower.grow(target, weight).predict(grower.columns)
    seen = weight > 0
    expected = naive.tree(X[seen], target[seen], weight[seen], categorical, 3, 1)
    assert_allclose(prediction[seen], expected, atol=1e-10)


@settings(max_examples=30)
@given(table=tables(), limits=LIMITS)
def test_a_tree_with_hessian_matches_the_naive_one(table, limits):
    """Newton's step is the least-squares fit to gradient / hessian, weighted by the hessian."""
    X, categorical, gradient = table
    weight, hessian = np.random.default_rng(0).uniform([[1], [0.01]], 3, (2, len(X)))
    with limited(limits):
        grower = make_grower(X, categorical, 3, 1)
        tree = grower.grow(gradient, weight, hessian)
    expected = naive.tree(X, gradient / hessian, weight * hessian, categorical, 3, 1e-9)
    assert_allclose(tree.predict(grower.columns), expected, atol=1e-9)
    leaves = tree.leaves(grower.columns)
    for field, terms in {"weight": weight, "H": weight * hessian}.items():
        assert_allclose(tree.nodes[field][leaves], np.bincount(leaves, terms)[leaves])


def test_the_least_leaf_counts_rows_whatever_their_hessian():
    X, gradient = np.arange(20.0)[:, None], np.arange(20.0) == 0
    grower = make_grower(X, np.zeros(1, bool), 1, 5)
    for hessian in (1e-4, 1e4):
        tree = grower.grow(gradient.astype(float), UNWEIGHTED, np.full(20, hessian))
        assert list(tree.nodes["weight"]) == [20, 5, 15]


@pytest.mark.parametrize("histogram_bytes", [workspace.HISTOGRAM_BYTES, 200_000])
def test_a_tree_of_over_255_nodes_on_over_255_bins(monkeypatch, histogram_bytes):
    monkeypatch.setattr(workspace, "HISTOGRAM_BYTES", histogram_bytes)
    rng = np.random.default_rng(0)
    X, categorical = random_table(rng, 330, ["smooth", "tied"], missing=0.1)
    target = np.nansum(X, axis=1) + rng.normal(size=len(X)) / 10
    grower = make_grower(X, categorical, None, 2)
    tree = grower.grow(target)
    assert len(tree.nodes) > 255
    assert grower.columns.max() > 255
    expected = naive.tree(X, target, np.ones(len(X)), categorical, None, 2)
    assert_allclose(tree.predict(grower.columns), expected, atol=1e-10)


@pytest.mark.parametrize(("depth", "max_bins"), [(4, 255), (4, None), (None, 255), (None, None)])
def test_new_rows_follow_the_splits(depth, max_bins):
    rng = np.random.default_rng(1)
    X, categorical = random_table(rng, 3000, KINDS, missing=0.1)
    binning = Binning.fit(X[:400], max_bins, categorical)
    grower = TreeGrower(Binned(binning, binning.columns(X[:400])), depth, 1)
    trees = boosted(grower, rng.normal(size=400), UNWEIGHTED, 0.5, 2)
    columns, scores = binning.columns(X), np.zeros(len(X))
    for tree in (trees[0], trees[1]):
        expected = [naive.leaf_of(tree, bins) for bins in columns.T[::10]]
        assert_array_equal(tree.leaves(columns)[::10], expected)
        scores += 0.5 * tree.predict(columns)
    assert_allclose(trees.scores(columns, np.zeros(len(X))), scores, atol=1e-12)


@given(table=tables())
def test_nodes_record_their_rows_and_gains(table):
    X, categorical, target = table
    grower = make_grower(X, categorical, 3, 1)
    tree = grower.grow(target)
    leaves = tree.leaves(grower.columns)
    assert_array_equal(tree.nodes["weight"][leaves], np.bincount(leaves)[leaves])
    explained = np.sum((target - target.mean()) ** 2) - np.sum((target - tree.values[leaves]) ** 2)
    assert tree.nodes["gain"].sum() == pytest.approx(explained, abs=1e-10)


@pytest.mark.parametrize("heaviest", [1e3, 1e9, 1e18])
def test_rounding_of_uneven_weights_makes_no_empty_leaves(heaviest):
    rng = np.random.default_rng(2)
    X, categorical = random_table(rng, 200, ["smooth", "tied", "tied", "category"], missing=0.2)
    target, grower = rng.normal(size=200), make_grower(X, categorical, None, 1)
    tree = grower.grow(target, heaviest ** rng.random(200))
    assert set(tree.leaves(grower.columns)) == set(np.flatnonzero(tree.nodes["left"] == 0))
    assert np.abs(tree.values).max() <= np.abs(target).max() * 1.001


@pytest.mark.parametrize("value", [0.0, 0.1, 1e9 / 3])
def test_a_constant_target_is_not_split(value):
    X, categorical = random_table(np.random.default_rng(3), 500, KINDS, missing=0.1)
    tree = make_grower(X, categorical, 4, 1).grow(np.full(500, value))
    assert_allclose(tree.values, [value])


@given(
    rows=st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 4)), min_size=1, max_size=20),
    level=st.sampled_from([0.1, 0.25, 0.5, 0.9]),
)
def test_a_weighted_quantile_has_the_least_pinball_loss(rows, level):
    values, weight = np.array(rows, dtype=float).T.copy()
    repeated = np.repeat(values, weight.astype(int))
    found = weights.quantiles(values, weight, np.zeros(len(values), np.uint32), 1, level)
    residuals = repeated - np.append(values, found)[:, None]
    losses = np.maximum(level * residuals, (level - 1) * residuals).sum(axis=1)
    assert losses[-1] == pytest.approx(losses.min())
    assert weights.median(values, weight) == np.median(repeated)
    assert weights.median(repeated, UNWEIGHTED) == np.median(repeated)


def test_kernels_also_pass_as_plain_python():
    """Python checks the array bounds that compiled code does not."""
    chosen = "naive or zero_weight or uneven_weights or pinball"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", __file__, "-qx", "-p", "no:cacheprovider", "-k", chosen],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
