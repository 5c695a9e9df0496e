"""Two processor instructions that Numba has no words for.

Each is a plain function, which runs when the JIT is off, and the LLVM code that replaces it in a
kernel.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.types import Array, UniTuple, int64, void
from numba.extending import lower_builtin, type_callable

from gbviz.arrays import Floats

_INT = ir.IntType(32)


def add_slots(bins: Floats, index: int, terms: tuple[float, ...]) -> None:
    """Most of a large fit is this addition. Numba would make it one a slot; here it is a vector."""
    bins.reshape(-1, len(terms))[index] += terms


def prefetch(array: np.ndarray[Any, Any], index: int) -> None:
    """Starts to load `array.flat[index]` into the cache. The index may be out of bounds."""


def _emit_add_slots(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Emits LLVM code that adds a tuple of numbers to a histogram bin in one vector addition."""
    bin_type = ir.VectorType(ir.DoubleType(), len(signature.args[2]))
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.gep(builder.bitcast(data, bin_type.as_pointer()), [arguments[1]])
    terms = ir.Constant(bin_type, ir.Undefined)
    for lane in range(bin_type.count):
        terms = builder.insert_element(terms, builder.extract_value(arguments[2], lane), _INT(lane))
    builder.store(builder.fadd(builder.load(address, align=8), terms), address, align=8)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Emits LLVM code that asks the processor to load an array element into its cache."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    function_type = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
    for_reading, nearest_cache, is_data = _INT(0), _INT(3), _INT(1)
    builder.call(function, [address, for_reading, nearest_cache, is_data])


# For the types of the arguments, the signature that they are converted to.
type_callable(add_slots)(lambda _: lambda bins, index, terms: void(bins, int64, terms))
type_callable(prefetch)(lambda _: lambda array, index: void(array, int64))
_lower: Callable[..., Any] = lower_builtin
_lower(add_slots, Array, int64, UniTuple)(_emit_add_slots)
_lower(prefetch, Array, int64)(_emit_prefetch)
