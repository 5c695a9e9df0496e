"""The loops that NumPy cannot express, and the means to compile them with Numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

MISSING = 0  # the bin of missing values, in every feature
# A histogram's slots for each bin. Where every row's Hessian is 1, the last two are one slot.
G_SLOT, H_SLOT, WEIGHT_SLOT = 0, 1, -1


class Sums(NamedTuple):
    """The sums over some rows."""

    G: float  # of their negative gradients, each times its weight
    H: float  # of their Hessians, likewise
    weight: float  # their number, if they have no weights


NO_ROWS = Sums(0.0, 0.0, 0.0)

# A tree is an array of these, root first. A parent comes before its children.
_FIELDS = np.dtype(
    [
        ("value", np.float64),  # what a row that ends here is given
        ("weight", np.float64),  # of the rows that reach this node
        ("G", np.float64),  # the sum of their negative gradients
        ("H", np.float64),  # and of their Hessians
        ("gain", np.float64),  # twice the fall in the loss from this node's split
        ("left", np.int32),  # the right child is left + 1; a leaf has 0
        ("parent", np.int32),
        ("depth", np.int32),
        ("feature", np.int32),
        ("cut", np.int32),  # bins 1…cut go left; or, if categorical, the row of its set
        ("missing_left", np.bool_),
        ("categorical", np.bool_),
    ],
    align=True,
)
NODE = np.dtype((np.record, _FIELDS))  # so that `node.left` also works with the JIT off
Nodes: TypeAlias = NDArray[np.void]
# The categories that splits send left, as an array [set, byte] with a bit for each bin.
Sets: TypeAlias = NDArray[np.uint8]
NO_SETS: Sets = np.zeros((0, 0), np.uint8)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Numba's disk cache notices edits only in a kernel's own file, so this goes into each one's name.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: _Function, inline: str = "never") -> _Function:
    """Returns the function as one that Numba compiles on its first call.

    `nogil` keeps one visitor's fit from stalling the others, and lets plain threads share the
    work. Numba's own `parallel` can abort the process when two threads call it, and `fastmath`
    breaks `isnan`.
    """
    options = {"nogil": True, "inline": inline, **_OPTIONS}
    function.__qualname__ += f"_{_SOURCES:x}"
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # a read-only install has nowhere to keep the cache
        return cast(_Function, numba.njit(**options)(function))


def inlined_kernel(function: _Function) -> _Function:
    """Like `kernel`, but Numba inlines the function in its callers, to cut compile time."""
    return kernel(function, "always")


def subroutine(function: _Function) -> _Function:
    """Lets kernels call the function, which stays plain Python for every other caller."""
    return register_jitable(**_OPTIONS)(function)


def inner_loop(function: _Function) -> _Function:
    """Compiles a subroutine that neither makes nor returns an array without reference counts."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
