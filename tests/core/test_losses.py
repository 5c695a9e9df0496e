from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from sklearn.metrics import mean_tweedie_deviance

from gbviz.core.formula import read_formula
from gbviz.core.losses import LOSSES, Gamma, Huber, Poisson, Quantile, ResidualLoss, Tukey, Tweedie
from gbviz.core.start import linear_start
from gbviz.core.weights import UNWEIGHTED
from gbviz.figures.theme import LOSS_STYLES

DEVIANCES = [Poisson(), Gamma(), Tweedie(), Tweedie(1.01), Tweedie(1.99)]
BUILT_IN = [kind() for kind in LOSSES.values() if issubclass(kind, ResidualLoss)]
BUILT_IN += [Quantile(quantile=0.1), Quantile(quantile=0.9)]
TYPED = ["log(cosh(r/delta))", "max(3*r, -r) + r^2", "r^4", "log(1 + (r/delta)^2)"]
every_loss = pytest.mark.parametrize("loss", BUILT_IN + TYPED, ids=str)

deltas = st.floats(0.05, 5)
seeds = st.integers(0, 2**32 - 1)


def with_delta(loss, delta):
    return replace(read_formula(loss) if isinstance(loss, str) else loss, delta=delta, auto=False)


@every_loss
@given(delta=deltas, seed=seeds)
def test_derivatives_match_numerical_ones(loss, delta, seed):
    loss, step = with_delta(loss, delta), 1e-6
    r = np.random.default_rng(seed).normal(0, 2 * delta, 30)
    r = r[(np.abs(r) > 1e-3) & (np.abs(np.abs(r) - delta) > 1e-3)]  # away from the kinks
    for function, derivative in (
        (loss.value_at, loss.derivative_at),
        (loss.derivative_at, loss.hessian_at),
    ):
        numerical = (function(r + step) - function(r - step)) / (2 * step)
        np.testing.assert_allclose(derivative(r), numerical, rtol=1e-4, atol=1e-5)


@every_loss
def test_a_loss_is_least_at_zero_and_finite_far_away(loss):
    loss, r = with_delta(loss, 0.5), np.array([-1e30, -2, -1e-3, 0, 1e-3, 2, 1e30])
    assert np.array_equal(np.sign(loss.value_at(r)), r != 0)
    assert np.isfinite(
        [loss.value_at(r), loss.derivative_at(r), loss.hessian_at(r), loss.step_hessian_at(r)]
    ).all()
    assert (loss.step_hessian_at(r) >= 0).all()


@pytest.mark.parametrize("loss", BUILT_IN, ids=str)
def test_degree_says_how_the_loss_scales(loss):
    r = np.linspace(-3, 3, 13)
    scaled = with_delta(loss, 7.0).value_at(7 * r)
    assert scaled == pytest.approx(7**loss.degree * with_delta(loss, 1.0).value_at(r))


@every_loss
@given(delta=deltas, seed=seeds, weighted=st.booleans())
def test_leaf_values_match_an_independent_minimiser(loss, delta, seed, weighted):
    loss, rng = with_delta(loss, delta), np.random.default_rng(seed)
    rows = rng.integers(1, 20)
    residual = (rng.standard_t(2, rows) + rng.normal(0, 2)).round(rng.integers(1, 4))
    weight = rng.integers(1, 4, rows).astype(float) if weighted else UNWEIGHTED
    # Leaf 0 has no rows, and leaf 2 has others that must not interfere.
    leaves = np.where(np.arange(rows) % 3 == 2, 2, 1).astype(np.uint32)
    empty, step, _ = loss.minima_at(residual, weight, leaves, 3)

    own, counts = residual[leaves == 1], weight[leaves == 1] if weighted else 1.0

    def total(value):
        return np.sum(counts * loss.value_at(own - value))

    # Of a loss with several minima, we ask only for a local one that is no worse than staying.
    bounds = (
        (own.min() - 1, own.max() + 1) if loss.convex else step + np.array([-1, 1]) * delta / 50
    )
    least = minimize_scalar(total, bounds=bounds, method="bounded", options={"xatol": 1e-7}).fun
    assert empty == 0
    assert total(step) <= min(least, total(0.0)) * (1 + 1e-5) + 1e-4


@pytest.mark.parametrize("loss", DEVIANCES, ids=str)
def test_a_deviance_is_half_of_scikit_learns_and_has_its_derivatives(loss):
    y, step = np.array([0, 0.01, 1, 3, 500]), 1e-5
    y = y[~loss.unsuited(y)]
    assert len(y) == 5 - (loss == Gamma())
    score = np.linspace(-1, 2, len(y))
    theirs = mean_tweedie_deviance(y, np.exp(score), power=loss.power)
    assert loss.value(y, score).mean() == pytest.approx(theirs / 2)
    assert loss.value(7 * y, score + np.log(7)) == pytest.approx(
        7**loss.degree * loss.value(y, score)
    )
    for function, derivative in (
        (loss.value, loss.negative_gradient),
        (loss.negative_gradient, loss.hessian),
    ):
        numerical = (function(y, score + step) - function(y, score - step)) / (2 * step)
        np.testing.assert_allclose(derivative(y, score), -numerical, rtol=1e-5, atol=1e-8)


def test_each_loss_has_a_look_of_its_own_and_the_newer_ones_come_last():
    assert list(LOSSES)[6:9] == ["poisson", "gamma", "tweedie"]
    assert list(LOSS_STYLES) == list(LOSSES)
    for part in ("colour", "symbol"):
        assert len({getattr(style, part) for style in LOSS_STYLES.values()}) == len(LOSSES)
    for part in ("label", "meaning", "latex"):
        assert len({getattr(loss, part) for loss in LOSSES.values()} - {""}) == len(LOSSES)


def test_automatic_delta_follows_the_noise_between_floor_and_ceiling():
    noise = np.random.default_rng(0).normal(size=20_000)
    deltas = [Huber().adapted(size * noise, 0, UNWEIGHTED).delta for size in (0, 0.1, 0.5)]
    assert deltas == pytest.approx(1.345 * np.array([Huber.floor, 0.1, Huber.ceiling]), rel=0.03)


def test_tukeys_cut_off_and_a_given_delta_stay_put():
    for residual in (np.zeros(5), np.full(5, 100.0)):
        assert Tukey().adapted(residual, 0, UNWEIGHTED).delta == 4.685
        assert Huber(delta=3.0, auto=False).adapted(residual, 0, UNWEIGHTED).delta == 3.0


def test_the_constant_start_is_the_mean_or_the_quantile():
    target = np.random.default_rng(0).exponential(size=101)
    assert BUILT_IN[0].best_constant(target, UNWEIGHTED) == pytest.approx(target.mean())
    assert Quantile(quantile=0.9).best_constant(target, UNWEIGHTED) == np.quantile(target, 0.9)


@pytest.mark.parametrize("name", ["absolute_error", "huber", "pseudo_huber", "tukey"])
def test_a_robust_line_ignores_outliers_and_useless_columns(name):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    X = np.column_stack([x, np.full(300, 0.1), np.full(300, np.nan)])
    target = 0.8 * x + rng.normal(0, 0.05, 300) + 50 * (np.arange(300) < 20)
    start = linear_start(X, np.ones(3, dtype=bool), target, UNWEIGHTED, LOSSES[name]())
    assert [start.intercept, *start.slopes] == pytest.approx([0, 0.8, 0], abs=0.03)
