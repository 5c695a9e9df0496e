"""Dealing rows to the nodes of a growing tree, and summing them into histograms.

A histogram is an array [feature, bin, slot]. `curvature` is None if it has two slots, which
spares compiling and running the code for it. Otherwise it has four, one of them idle, which
the processor adds at once.
"""

from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import MISSING, Nodes, kernel, subroutine
from gbviz.core.kernels.instructions import add_slots, prefetch

LOOK_AHEAD = 16  # rows
USUAL_WIDTH = 256  # bins, with the default max_bins


@kernel
def fill_histograms(
    first: int,
    stop: int,
    pull: Floats,
    weight: Floats,
    curvature: Floats | None,
    nodes: Nodes,
    counted: Ints,
    by_row: Ints,
    columns: Ints,
    first_row: int,
    rows: Ints,
    spans: Ints,
    histograms: Floats,
) -> None:
    """Deals one shard's rows to nodes `first…stop`, and sums those that `counted` gives a slot.

    A node's rows are `rows[0, spans[node, 0]:spans[node, 1]]`, and `rows[1]` is scratch space.
    """
    for index in range(first, stop):
        if index == 0:
            spans[0, 0], spans[0, 1] = 0, rows.shape[1]
            for i in range(rows.shape[1]):
                rows[0, i] = first_row + i
        elif index % 2:  # a left child, which deals for its sibling too
            parent = nodes[index].parent
            start, end = spans[parent, 0], spans[parent, 1]
            column = columns[nodes[parent].feature]
            middle = start + _partition(nodes[parent], column, rows[0, start:end], rows[1])
            spans[index, 0], spans[index, 1] = start, middle
            spans[index + 1, 0], spans[index + 1, 1] = middle, end
        slot = counted[index]
        if slot >= 0:
            own_rows = rows[0, spans[index, 0] : spans[index, 1]]
            _sum_rows(own_rows, by_row, pull, weight, curvature, histograms[slot])


@subroutine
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


@subroutine
def _sum_rows(
    rows: Ints,
    by_row: Ints,
    pull: Floats,
    weight: Floats,
    curvature: Floats | None,
    histogram: Floats,
) -> None:
    features, width = by_row.shape[1], histogram.shape[1]
    cells = histogram.ravel()
    for i in range(len(cells)):
        cells[i] = 0.0
    for i in range(len(rows)):
        # A deep node's rows lie far apart, and waiting for each would take most of the time.
        soon = rows[i + LOOK_AHEAD if i + LOOK_AHEAD < len(rows) else i]
        prefetch(by_row, soon * features)
        prefetch(by_row, soon * features + features - 1)
        prefetch(pull, soon)

        row = rows[i]
        row_weight = 1.0
        if len(weight):
            prefetch(weight, soon)
            row_weight = weight[row]
        row_total = row_weight * pull[row]
        if curvature is not None:
            prefetch(curvature, soon)
            terms = row_total, row_weight * curvature[row], 0.0, row_weight
            for feature in range(features):
                add_slots(cells, feature * width + int(by_row[row, feature]), terms)
        elif width == USUAL_WIDTH:  # the same loop, a quarter faster for knowing its stride
            for feature in range(features):
                cell = feature * USUAL_WIDTH + int(by_row[row, feature])
                add_slots(cells, cell, (row_total, row_weight))
        else:
            for feature in range(features):
                cell = feature * width + int(by_row[row, feature])
                add_slots(cells, cell, (row_total, row_weight))
