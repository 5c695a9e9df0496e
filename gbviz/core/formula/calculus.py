"""Differentiating and typesetting a formula. The only importer of sympy.

sympy's own functions reason about their arguments (is this real? which is larger?), and a short
formula can keep them busy for minutes. So it gets only sums, products and small whole powers.
Every other operation is a sealed function, of which it knows the derivative and nothing else.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import sympy

from gbviz.core.formula.syntax import Operation, Term
from gbviz.errors import InputError

Expression: TypeAlias = Any  # sympy has no types

LARGEST_POWER = 12
LARGEST_EXACT = 10**4  # beyond this a number is a float, whose size costs no time

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
# For each sealed function: its LaTeX, and its derivative with respect to each argument.
_RULES: dict[str, tuple[str, Callable[..., list[Expression]]]] = {
    "abs": (r"\left|%s\right|", lambda x: [_apply("sign", x)]),
    "sqrt": (r"\sqrt{%s}", lambda x: [1 / _apply("sqrt", x) / 2]),
    "exp": (r"\exp\left(%s\right)", lambda x: [_apply("exp", x)]),
    "log": (r"\log\left(%s\right)", lambda x: [1 / x]),
    "log1p": (r"\log\left(1 + %s\right)", lambda x: [1 / (1 + x)]),
    # Written so that log(cosh(x)) gives tanh(x), which cannot overflow.
    "cosh": (r"\cosh\left(%s\right)", lambda x: [_apply("tanh", x) * _apply("cosh", x)]),
    "sinh": (r"\sinh\left(%s\right)", lambda x: [_apply("cosh", x)]),
    "tanh": (r"\tanh\left(%s\right)", lambda x: [1 - _apply("tanh", x) ** 2]),
    "atan": (r"\arctan\left(%s\right)", lambda x: [1 / (1 + x**2)]),
    "max": (r"\max\left(%s, %s\right)", lambda x, y: [_above(x, y), _above(y, x)]),
    "min": (r"\min\left(%s, %s\right)", lambda x, y: [_above(y, x), _above(x, y)]),
    "^": (
        r"\left(%s\right)^{%s}",
        lambda x, y: [y * _apply("^", x, y - 1), _apply("^", x, y) * _apply("log", x)],
    ),
    "sign": (r"\operatorname{sign}\left(%s\right)", lambda x: [0]),
    "step": (r"\left[%s > 0\right]", lambda x: [0]),
}


@dataclass(frozen=True)
class Calculus:
    """A formula and its derivative, each as a term and as LaTeX."""

    value: Term  # without added constants, which could swamp the rest
    derivative: Term
    latex: str
    derivative_latex: str


def differentiate(term: Term) -> Calculus:
    """Returns a formula's derivative with respect to r, and the LaTeX of both."""
    r, expression = sympy.Symbol("r"), _to_sympy(term)
    varying = expression.as_independent(r, as_Add=True)[1]
    derivative = _tidied(varying.diff(r))
    return Calculus(_to_term(varying), _to_term(derivative), _latex(expression), _latex(derivative))


def _fdiff(call: Expression, argindex: int = 1) -> Expression:
    """Returns a sealed function's derivative with respect to one argument, for sympy."""
    return _RULES[call.operation][1](*call.args)[argindex - 1]


# Undefined functions, which sympy never evaluates.
_SEALED = {
    name: sympy.Function(f"Sealed{index}", operation=name, fdiff=_fdiff)
    for index, name in enumerate(_RULES)
}


def _latex(expression: Expression) -> str:
    """Returns an expression as LaTeX, with each sealed function typeset by its own rule."""
    calls = {call: sympy.Symbol(f"z{call}") for call in _outermost_calls(expression)}  # after r
    texts = {calls[c]: _RULES[c.operation][0] % tuple(map(_latex, c.args)) for c in calls}
    short = {number: sympy.Float(number, 6) for number in expression.atoms(sympy.Float)}
    return str(sympy.latex(expression.xreplace(calls | short), symbol_names=texts))


def _outermost_calls(expression: Expression) -> set[Expression]:
    """Returns the function calls in an expression that are not inside another call."""
    if expression.is_Function:
        return {expression}
    return set().union(*map(_outermost_calls, expression.args))


def _to_sympy(term: Term) -> Expression:
    """Converts a parsed formula to a sympy expression."""
    if isinstance(term, Operation):
        return _tidied(_apply(term.name, *map(_to_sympy, term.operands)))
    if isinstance(term, str):
        return sympy.Symbol(term)
    return _plainest(sympy.Float(term))


def _apply(name: str, *operands: Expression) -> Expression:
    """Returns an operation on sympy expressions, sealed unless it is plain arithmetic."""
    if name in _ARITHMETIC:
        return _ARITHMETIC[name](*operands)
    if name == "^" and operands[1].is_Integer and abs(operands[1]) <= LARGEST_POWER:
        return operands[0] ** operands[1]
    return _SEALED[name](*operands)


def _above(x: Expression, y: Expression) -> Expression:
    """Returns the expression that is 1 where x > y, and 0 where x < y."""
    return _apply("step", x - y)


def _tidied(expression: Expression) -> Expression:
    """Returns an expression without large exact numbers, which nested powers would blow up."""
    numbers = expression.atoms(sympy.Number)
    if expression.has(sympy.zoo) or not all(math.isfinite(number) for number in numbers):
        raise InputError("The formula is not finite: a number in it is too large or undefined.")
    return expression.xreplace({number: _plainest(number) for number in numbers})


def _plainest(number: Expression) -> Expression:
    """Returns a number as a small exact fraction if it is one, and otherwise as a float."""
    if number.is_Rational and max(abs(number.p), number.q) <= LARGEST_EXACT:
        return number
    size = float(number)
    exact = size.is_integer() and abs(size) <= LARGEST_EXACT
    return sympy.Integer(size) if exact else sympy.Float(size)


def _to_term(expression: Expression) -> Term:
    """Converts a sympy expression back to a term, which NumPy can evaluate."""
    if expression.is_Number:
        return float(expression)
    if expression.is_Symbol:
        return str(expression.name)
    operands = tuple(map(_to_term, expression.args))
    if expression.is_Add or expression.is_Mul:
        name = "+" if expression.is_Add else "*"
        return reduce(lambda left, right: Operation(name, (left, right)), operands)
    return Operation("^" if expression.is_Pow else expression.operation, operands)
