"""Finding out, by trying it on many residuals, whether a formula is a loss and of what kind."""

import math

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.formula.syntax import Term, evaluate, mentions, overflows
from gbviz.errors import InputError

TRIAL_DELTAS = (1.0, 0.3, 3.0)
NEAR = 10.0  # up to this many δ or scales a formula may not even overflow
ROUNDING = 1e-9
EFFICIENCY = 0.95
# Slopes are squared and summed, so they must stay well inside the range of a float.
GENTLEST, STEEPEST = 1e-100, 1e120

_SIZES = np.concatenate([np.geomspace(1e-9, 0.01, 30), np.geomspace(0.0103, 1e4, 400)])
_RESIDUALS = np.stack([-_SIZES, _SIZES])  # [side, distance from zero]
_OUTWARDS = np.outer([-1, 1], [0, *_SIZES[_SIZES < 100]])
_POWERS_OF_TWO = np.outer([-1, 1], 2.0 ** np.arange(-60, 110))


def check_values(term: Term) -> None:
    """Raises unless a formula's values are finite, and rise on both sides of r = 0."""
    if not mentions(term, "r"):
        raise InputError("The formula is not a loss: it must depend on the residual r.")
    for delta in TRIAL_DELTAS:
        _check_finite(term, delta)
        values = evaluate(term, _OUTWARDS, delta).clip(-STEEPEST, STEEPEST)
        highest = np.fmax.accumulate(values, axis=1)
        falls = values < highest - ROUNDING * np.maximum(np.abs(highest), 1)
        rises = highest[:, -1] > values[:, 0]
        # If neither side rises, a huge added constant may hide it. The slopes will tell.
        if falls.any() or rises.sum() == 1:
            raise _no_minimum(term, delta, falls=bool(falls.any()))


def check_slopes(term: Term, derivative: Term) -> None:
    """Raises if a formula's slope falls away from r = 0, or is too steep or flat for floats."""
    for delta in TRIAL_DELTAS:
        rise = _rise(derivative, delta)
        falls = (rise < -ROUNDING * _usual(rise)).any()
        steepest = np.nanmax(rise[:, _SIZES < 100], axis=1, initial=0)
        if falls or not steepest.all():
            raise _no_minimum(term, delta, falls=bool(falls))
        if steepest.min() < GENTLEST or _usual(rise) > STEEPEST * ROUNDING:
            raise InputError("The formula is too steep or too flat to compute with. Rescale it.")


def power_at_zero(derivative: Term) -> float:
    """Returns the p for which the slope is like |r|^p near zero: 0 at a kink, less at a cusp."""
    closer, close = np.abs(evaluate(derivative, np.outer([1e-8, 1e-6], [-1, 1]), 1.0)).sum(axis=1)
    return (math.log(close) - math.log(closer)) / math.log(100) if closer > 0 and close > 0 else 1.0


def is_convex(derivative: Term) -> bool:
    """Whether a formula's slope never lessens as the residual moves away from zero."""
    rise = _rise(derivative, 1.0)
    return not (np.diff(rise[:, _SIZES < 100]) < -1e-6 * _usual(rise)).any()


def is_robust(value: Term, derivative: Term) -> bool:
    """Whether a row's gradient levels off, or fades, as the row moves far away."""
    far = np.clip([-1e6, 1e6], *computable_range(value, derivative, 1.0))
    nearer, farther = np.abs(evaluate(derivative, np.outer([0.5, 1], far), 1.0))
    return not (farther > 1.1 * nearer + ROUNDING * _usual(_rise(derivative, 1.0))).any()


def degree(derivative: Term) -> float:
    """Returns the d for which scaling r and δ by c scales the loss by c^d, or 0 if none does."""
    r = np.array([-2.7, -0.6, 0.2, 1.3, 4.1])
    plain, doubled = evaluate(derivative, r, 1.0), evaluate(derivative, 2 * r, 2.0)
    with np.errstate(all="ignore"):
        degrees = 1 + np.log2(doubled / plain)[plain != 0]
        agree = len(degrees) > 0 and np.ptp(degrees) < 1e-6
    return round(float(degrees[0]), 6) if agree else 0.0


def efficient_delta(derivative: Term) -> float:
    """Returns the least δ that keeps 95% of the formula's best efficiency on Gaussian noise.

    This is the rule behind Huber's 1.345 and Tukey's 4.685. The efficiency is E[ψ′]² / E[ψ²],
    and for Gaussian noise E[ψ′] = E[zψ], which needs no second derivative.
    """
    deltas, z = np.geomspace(0.5, 50, 120), np.linspace(-5, 5, 200)
    density = np.exp(-z * z / 2)
    psi = evaluate(derivative, np.tile(z, (len(deltas), 1)), deltas[:, None])
    with np.errstate(all="ignore"):
        efficiency = np.nan_to_num((psi @ (z * density)) ** 2 / (psi**2 @ density), posinf=0)
    return float(deltas[np.argmax(efficiency >= EFFICIENCY * efficiency.max())])


def computable_range(value: Term, derivative: Term, delta: float) -> tuple[float, float]:
    """Returns the residuals below and above zero beyond which the formula overflows."""
    size, slope = (np.abs(evaluate(term, _POWERS_OF_TWO, delta)) for term in (value, derivative))
    usable = np.where((size < STEEPEST**2) & (slope < STEEPEST), _POWERS_OF_TWO, 0)
    return float(usable.min()), float(usable.max())


def _rise(derivative: Term, delta: float) -> Floats:
    """Returns the slope away from zero at the trial residuals, as an array [side, distance]."""
    rise: Floats = evaluate(derivative, _RESIDUALS, delta) * np.sign(_RESIDUALS)
    return rise.clip(-STEEPEST, STEEPEST)


def _usual(rise: Floats) -> float:
    """Returns the size of the slope at ordinary residuals, against which to judge rounding."""
    return float(np.nanmax(np.abs(rise[:, (_SIZES > 0.01) & (_SIZES < 1)]), initial=0))


def _check_finite(term: Term, delta: float) -> None:
    """Raises if a formula overflows near r = 0, or is undefined anywhere."""
    r = np.append(0.0, _RESIDUALS.T)  # nearest first
    values = evaluate(term, r, delta)
    broken = [
        *r[~np.isfinite(values) & (np.abs(r) <= NEAR * min(delta, 1))],
        *(first for first in r[np.isnan(values)][:1] if not overflows(term, first, delta)),
    ]
    if broken:
        where = f"r = {broken[0]:.2g}{_when(term, delta)}"
        raise InputError(f"The formula is not a loss: it is not finite at {where}.")


def _no_minimum(term: Term, delta: float, *, falls: bool) -> InputError:
    """Returns the error for a formula that does not have its minimum at r = 0."""
    fault = "falls as r moves away from there" if falls else "does not rise on both sides"
    return InputError(
        f"The formula is not a loss: it must have its minimum at r = 0, but it {fault}"
        f"{_when(term, delta)}."
    )


def _when(term: Term, delta: float) -> str:
    """Returns " when delta = …" for an error message, if the formula uses δ."""
    return f" when delta = {delta:g}" if mentions(term, "delta") else ""
