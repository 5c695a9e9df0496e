"""A loss typed as a formula in r and delta, such as `log(cosh(r/delta))`."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.formula import shape
from gbviz.core.formula.syntax import Term, evaluate, mentions, parse
from gbviz.core.losses import Huber, LeafRule, ResidualLoss, Tukey

CACHED_FORMULAS = 128
DIFFERENCE_STEP = 1e-5
KINK_POWER = 0.25  # a slope like |r|^p with p below this is as good as a jump


@dataclass(frozen=True, kw_only=True)
class Formula(ResidualLoss):
    """A loss that was typed as a formula. It pickles and trains without sympy.

    `read_formula` makes one. Its value is counted from that at r = 0. Where the formula would
    overflow, it goes on as a straight line.
    """

    name: str
    uses_delta: bool
    robust: bool
    convex: bool
    kinked: bool
    degree: float
    tuning: float
    floor: float
    ceiling: float

    cusped: bool  # whether the slope is infinite at r = 0
    term: Term
    derivative: Term
    latex: str
    derivative_latex: str
    label, meaning = "your formula", "r is in scales of the target."

    def value_at(self, r: Floats) -> Floats:
        inner = np.clip(r, *self._range)
        at_zero = evaluate(self.term, np.zeros(1), self.delta)[0]
        values: Floats = evaluate(self.term, inner, self.delta) - at_zero
        return values + self.derivative_at(inner) * (r - inner)

    def derivative_at(self, r: Floats) -> Floats:
        side = np.sign(r)
        if self.cusped:  # or the rows that fit best would have an unbounded gradient
            r = side * np.maximum(np.abs(r), self.delta / 2)
        slope = evaluate(self.derivative, np.clip(r, *self._range), self.delta)
        # A slope towards zero is rounding, and NaN is 0 × ∞ on a flat stretch. Both become 0.
        bounded: Floats = side * np.minimum(np.fmax(side * slope, 0), shape.STEEPEST)
        return bounded

    def hessian_at(self, r: Floats) -> Floats:
        """Returns the second derivative by differences: the symbolic one fails at kinks."""
        step = DIFFERENCE_STEP * np.maximum(np.abs(r), min(self.delta, 1.0))
        return (self.derivative_at(r + step) - self.derivative_at(r - step)) / (2 * step)

    def step_hessian_at(self, r: Floats) -> Floats:
        if self.robust or self.kinked:
            return super().step_hessian_at(r)
        # For a loss steeper than a parabola, L′(r) / r is too small and steps would overshoot.
        return np.maximum(super().step_hessian_at(r), self.hessian_at(r))

    @property
    def leaf_rule(self) -> LeafRule:  # type: ignore[override]
        """Newton's step for a robust, symmetric formula, and otherwise a line search.

        The step resists bad labels, but is slow to fit a lopsided, steep or cusped loss.
        """
        below, above = self.derivative_at(np.array([-self.delta, self.delta]))
        is_symmetric = math.isclose(-below, above)
        takes_step = self.robust and is_symmetric and not self.cusped
        return LeafRule.NEWTON if takes_step else LeafRule.LINE_SEARCH

    @cached_property
    def _range(self) -> tuple[float, float]:
        """The residuals below and above zero beyond which the formula overflows."""
        return shape.computable_range(self.term, self.derivative, self.delta)


@lru_cache(CACHED_FORMULAS)
def read_formula(text: str) -> Formula:
    """Returns the loss that `text` describes, or raises an InputError that says why it is none."""
    term = parse(text)
    shape.check_values(term)

    from gbviz.core.formula.calculus import differentiate  # sympy is slow to import

    calculus = differentiate(term)
    derivative = calculus.derivative
    shape.check_slopes(term, derivative)
    uses_delta, convex = mentions(derivative, "delta"), shape.is_convex(derivative)
    power = shape.power_at_zero(derivative)
    kinked = power < KINK_POWER
    # Its automatic δ keeps to the range of the built-in loss that it is most like.
    like = Huber if convex else Tukey
    return Formula(
        name=text.strip(),
        uses_delta=uses_delta,
        robust=shape.is_robust(calculus.value, derivative),
        convex=convex,
        kinked=kinked,
        degree=shape.degree(derivative),
        tuning=shape.efficient_delta(derivative) if uses_delta else Huber.tuning,
        floor=like.floor,
        ceiling=like.ceiling,
        cusped=power < -0.01,
        term=calculus.value,
        derivative=derivative,
        latex=calculus.latex,
        derivative_latex=calculus.derivative_latex,
    )
