"""Two processor instructions that Numba has no words for.

Each is a plain function, which runs when the JIT is off, and the LLVM code that replaces it in a
kernel.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.types import Array, float64, int64, void
from numba.extending import lower_builtin, type_callable

from gbviz.arrays import Floats

_INT = ir.IntType(32)


def add_pair(pairs: Floats, index: int, first: float, second: float) -> None:
    """Most of a large fit is this one addition. Numba would make it two; here it is one vector."""
    pairs.reshape(-1, 2)[index] += first, second


def prefetch(array: np.ndarray[Any, Any], index: int) -> None:
    """Starts to load `array.flat[index]` into the cache. The index may be out of bounds."""


def _emit_add_pair(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    pair_type = ir.VectorType(ir.DoubleType(), 2)
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.gep(builder.bitcast(data, pair_type.as_pointer()), [arguments[1]])
    pair = ir.Constant(pair_type, ir.Undefined)
    for lane, number in enumerate(arguments[2:]):
        pair = builder.insert_element(pair, number, _INT(lane))
    builder.store(builder.fadd(builder.load(address, align=8), pair), address, align=8)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    function_type = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
    for_reading, nearest_cache, is_data = _INT(0), _INT(3), _INT(1)
    builder.call(function, [address, for_reading, nearest_cache, is_data])


# For the types of the arguments, the signature that they are converted to.
type_callable(add_pair)(
    lambda _: lambda pairs, index, first, second: void(pairs, int64, float64, float64)
)
type_callable(prefetch)(lambda _: lambda array, index: void(array, int64))
_lower: Callable[..., Any] = lower_builtin
_lower(add_pair, Array, int64, float64, float64)(_emit_add_pair)
_lower(prefetch, Array, int64)(_emit_prefetch)
