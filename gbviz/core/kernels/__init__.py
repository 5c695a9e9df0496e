"""The loops that NumPy cannot express, and the means to compile them with Numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

MISSING = 0  # the bin of missing values, in every feature
# What a histogram sums for each bin. Where every row's curvature is 1, the last two are one slot.
PULL, CURVATURE, WEIGHT = 0, 1, -1

# A tree is an array of these, root first. A parent comes before its children.
_FIELDS = np.dtype(
    [
        ("value", np.float64),  # what a row that ends here is given
        ("weight", np.float64),  # of the rows that reach this node
        ("total", np.float64),  # their weighted sum of pulls
        ("curvature", np.float64),  # and of curvatures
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
    """Compiles on first call.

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
    """A large kernel that another calls. Copying it in compiles sooner than linking it."""
    return kernel(function, "always")


def subroutine(function: _Function) -> _Function:
    """A part of a kernel. It compiles sooner, for needing no entry from Python."""
    return register_jitable(**_OPTIONS)(function)


def inner_loop(function: _Function) -> _Function:
    """A subroutine that neither makes nor returns an array, and so need count no references."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
