"""Reading a typed formula into a tree of known operations, and computing with that tree.

Strangers type these formulas, so the text is never executed: whatever is not on the lists
below is refused.
"""

import ast
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np

from gbviz.arrays import Floats
from gbviz.errors import InputError

MAX_CHARACTERS = 200
MAX_OPERATIONS = 40
MAX_DEPTH = 16

VARIABLES = ("r", "delta")
CONSTANTS = {"e": math.e, "pi": math.pi}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "log1p": np.log1p,
    "cosh": np.cosh, "sinh": np.sinh, "tanh": np.tanh, "atan": np.arctan,
    "max": np.maximum, "min": np.minimum,
}  # fmt: skip
LANGUAGE = f"A formula may use r, delta, numbers, + - * / ^ and {', '.join(FUNCTIONS)}."

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **FUNCTIONS,
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "sign": np.sign, "step": lambda x: np.heaviside(x, 0.5),  # only derivatives have these
}  # fmt: skip
_SPELLINGS = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "δ": "delta", "π": "pi", "−": "-", "×": "*", "·": "*"}
)
_NUMBER_OR_NAME = re.compile(r"[\d.]+(?:e[-+]?\d+)?|([a-z_]\w*)")


@dataclass(frozen=True)
class Operation:
    """An operator or a function, applied to its operands."""

    name: str
    operands: tuple["Term", ...]


Term: TypeAlias = float | str | Operation  # a number, a variable, or an operation on terms


def parse(text: str) -> Term:
    """Parses a typed formula into a term. Raises if it holds anything but known arithmetic."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The formula is too long. Keep it to {MAX_CHARACTERS} characters.")
    source = " ".join(text.lower().translate(_SPELLINGS).split())
    _check_words(source)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError):  # the latter is how Python's parser says "too deep"
        raise InputError(
            f"{text!r} is not a complete formula. Check the brackets, and write products with *, "
            "as in 2*abs(r)."
        ) from None
    if sum(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(tree)) > MAX_OPERATIONS:
        raise InputError(f"The formula is too long. Keep it to {MAX_OPERATIONS} operations.")
    return _read(tree, depth=0)


def evaluate(term: Term, r: Floats, delta: float | Floats) -> Floats:
    """Returns the term's value at each r: infinite where it overflows, NaN where undefined."""
    with np.errstate(all="ignore"):
        values: Floats = np.zeros_like(r) + _compute(term, {"r": r, "delta": delta})
    return values


def overflows(term: Term, r: float, delta: float) -> bool:
    """Whether any step of computing the term exceeds the largest float."""
    try:
        with np.errstate(all="ignore", over="raise"):
            _compute(term, {"r": r, "delta": delta})
    except FloatingPointError:
        return True
    return False


def mentions(term: Term, variable: str) -> bool:
    """Whether a variable occurs anywhere in a term."""
    if isinstance(term, Operation):
        return any(mentions(operand, variable) for operand in term.operands)
    return term == variable


def _compute(term: Term, variables: dict[str, float | Floats]) -> Any:
    """Evaluates a term recursively, with these values for its variables."""
    if isinstance(term, Operation):
        return _OPERATIONS[term.name](*[_compute(part, variables) for part in term.operands])
    return variables[term] if isinstance(term, str) else term


def _check_words(source: str) -> None:
    """Raises if a formula holds an unknown character or name, and suggests a known one."""
    if stray := re.search(r"[^a-z0-9_.,+\-*/() ]", source):
        raise InputError(f"The formula cannot contain {stray.group()!r}. {LANGUAGE}")
    known = [*VARIABLES, *CONSTANTS, *FUNCTIONS]
    for name in _NUMBER_OR_NAME.findall(source):
        if name and name not in known:
            guess = ["log"] if name == "ln" else get_close_matches(name, known, 1)
            hint = f"Did you mean {guess[0]}? " if guess else ""
            raise InputError(f"The formula cannot use {name!r}. {hint}{LANGUAGE}")


def _read(node: ast.expr, depth: int) -> Term:
    """Converts a node of Python's syntax tree to a term, and refuses all but arithmetic."""
    if depth > MAX_DEPTH:
        raise InputError(f"The formula is too deep. Nest at most {MAX_DEPTH} operations.")
    match node:
        case ast.Constant(int() | float() as number):
            return _finite(float(number))
        case ast.Name(name) if name not in FUNCTIONS:
            return CONSTANTS.get(name, name)
        case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
            term = _read(operand, depth + 1)
            return _apply("*", -1.0, term) if isinstance(sign, ast.USub) else term
        case ast.BinOp(ast.Name("e"), ast.Pow(), exponent):
            return _apply("exp", _read(exponent, depth + 1))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            name = _OPERATORS[type(operator)]
            return _apply(name, _read(left, depth + 1), _read(right, depth + 1))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return _call(name, [_read(argument, depth + 1) for argument in arguments])
    raise InputError(f"The formula has a part that is not arithmetic. {LANGUAGE}")


def _call(name: str, arguments: list[Term]) -> Term:
    """Returns the term for a function call, or raises for the wrong number of arguments."""
    if len(arguments) != FUNCTIONS[name].nin:
        wanted = "one argument" if FUNCTIONS[name].nin == 1 else "two arguments"
        raise InputError(f"In a formula, {name} takes {wanted}, not {len(arguments)}.")
    return _apply(name, *arguments)


def _apply(name: str, *operands: Term) -> Term:
    """Returns the term for an operation, or its value as a float if its operands are numbers.

    So 9^9^9^9 costs nothing.
    """
    operation = Operation(name, operands)
    if all(isinstance(operand, float) for operand in operands):
        return _finite(float(evaluate(operation, np.zeros(1), 1.0)[0]))
    return operation


def _finite(number: float) -> float:
    """Returns a formula's number, or raises if it is infinite or undefined."""
    if not math.isfinite(number):
        raise InputError("The formula is not finite: a number in it is too large or undefined.")
    return number
