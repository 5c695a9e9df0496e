"""Dealing rows to the nodes of a growing tree, and summing them into histograms.

A histogram is an array [feature, bin, 2] of the weighted sum of targets and the sum of weights.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import MISSING, Nodes, kernel


@kernel
def fill_histograms(
    nodes: Nodes,
    first: int,
    stop: int,
    counted: Ints,
    by_row: Ints,
    columns: Ints,
    target: Floats,
    weight: Floats,
    rows: Ints,
    spans: Ints,
    histograms: Floats,
) -> None:
    """Deals one shard's rows to nodes `first…stop`, and sums those that `counted` gives a slot.

    A node's rows are `rows[0, spans[node, 0]:spans[node, 1]]`, and `rows[1]` is scratch space.
    """
    for index in range(first, stop):
        if index % 2:  # a left child, which deals for its sibling too
            parent = nodes[index].parent
            start, end = spans[parent, 0], spans[parent, 1]
            column = columns[nodes[parent].feature]
            middle = start + _partition(nodes[parent], column, rows[0, start:end], rows[1])
            spans[index, 0], spans[index, 1] = start, middle
            spans[index + 1, 0], spans[index + 1, 1] = middle, end
        slot = counted[index]
        if slot >= 0:
            own_rows = rows[0, spans[index, 0] : spans[index, 1]]
            _sum_rows(own_rows, by_row, target, weight, histograms[slot])


@kernel
def _partition(node: Any, column: Ints, rows: Ints, scratch: Ints) -> int:
    """Moves the rows that go left to the front, in order, and counts them."""
    cut, missing_left, categorical = node.cut, node.missing_left, node.categorical
    lefts = rights = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        code = column[row]
        if categorical:
            goes_left = (node.left_set[code >> 3] >> (code & 7)) & 1 == 1
        else:
            goes_left = (code <= cut) & ((code != MISSING) | missing_left)
        # Writing to both sides costs less than a branch that is guessed wrong half the time.
        rows[lefts] = scratch[rights] = row
        lefts += np.uint64(goes_left)
        rights += np.uint64(not goes_left)
    tail = rows[lefts:]
    for i in range(len(tail)):
        tail[i] = scratch[i]
    return len(rows) - len(tail)


@kernel
def _sum_rows(rows: Ints, by_row: Ints, target: Floats, weight: Floats, histogram: Floats) -> None:
    histogram[:] = 0.0
    for i in range(len(rows)):
        row = rows[i]
        row_weight = weight[row] if len(weight) else 1.0
        row_total = row_weight * target[row]
        for feature in range(by_row.shape[1]):
            _add_pair(histogram, feature, by_row[row, feature], row_total, row_weight)


def _add_pair(histogram: Floats, feature: int, code: int, total: float, weight: float) -> None:
    histogram[feature, code] += total, weight


@overload(_add_pair)
def _compile_add_pair(histogram, feature, code, total, weight) -> Callable[..., None]:  # type: ignore[no-untyped-def]
    """Most of a large fit is this one addition. Numba would make it two; here it is one vector."""

    @intrinsic
    def add_vector(_: Any, array: Any, cell: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            pair_type = ir.VectorType(ir.DoubleType(), 2)
            data = context.make_array(array)(context, builder, arguments[0]).data
            address = builder.gep(builder.bitcast(data, pair_type.as_pointer()), [arguments[1]])
            pair = ir.Constant(pair_type, ir.Undefined)
            for lane in (0, 1):
                pair = builder.insert_element(pair, arguments[2 + lane], ir.IntType(32)(lane))
            builder.store(builder.fadd(builder.load(address, align=8), pair), address, align=8)

        return types.void(array, types.int64, first, second), emit

    return lambda histogram, feature, code, total, weight: add_vector(
        histogram, feature * histogram.shape[1] + code, total, weight
    )
