"""Checks on the plain arguments that callers pass in."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from gbviz.errors import InputError


def is_whole(value: object, least: float) -> bool:
    """Whether a value is an integer from `least` up. NumPy's count, and True and False do not."""
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def check_whole(name: str, value: object, least: int) -> None:
    """Raises an error that names the argument unless it is a whole number from `least` up."""
    if not is_whole(value, least):
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")


def several(given: object) -> tuple[Any, ...]:
    """Returns an argument as a tuple. A single value, or a text, makes a tuple of one."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(given)
    return (given,)
