"""Sending rows to the nodes of a growing tree, and summing them into histograms.

A histogram is an array [feature, bin, slot]. Without Hessians it has two slots. Otherwise it has
four, one of them idle, which the processor adds at once.
"""

from typing import Any, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import MISSING, Nodes, Sets, inlined_kernel, inner_loop
from gbviz.core.kernels.instructions import add_slots, prefetch
from gbviz.core.kernels.workspace import Workspace, clear, place_of
from gbviz.core.workers import Workers

LOOK_AHEAD = 16  # rows


class RowTerms(NamedTuple):
    """What each row adds to a histogram. An empty array stands for all ones."""

    negative_gradient: Floats
    weight: Floats
    hessian: Floats


def fill_in_threads(
    nodes: Nodes, first: int, stop: int, terms: RowTerms, space: Workspace, workers: Workers
) -> None:
    """Fills the histograms of nodes `first…stop`, each thread taking whole shards."""
    workers.each(
        lambda turn: fill(nodes, first, stop, terms, space, turn, workers.count),
        range(workers.count),
    )


@inlined_kernel
def fill(
    nodes: Nodes, first: int, stop: int, terms: RowTerms, space: Workspace, turn: int, threads: int
) -> None:
    """Sends this thread's rows to nodes `first…stop`, and sums those nodes' histograms."""
    is_summed, partial, kept, rows, spans, by_row, columns, n_bins, sets = space
    shards, batch = len(spans), partial.shape[1]
    for shard in range(turn, shards, threads):
        low, high = len(by_row) * shard // shards, len(by_row) * (shard + 1) // shards
        span = spans[shard]
        for index in range(first, stop):
            if index == 0:
                span[0, 0], span[0, 1] = low, low + _list_rows(low, terms.weight, rows[0, low:high])
            elif index % 2:  # a left child, which takes its sibling's rows aside too
                parent = nodes[index].parent
                start, end = span[parent, 0], span[parent, 1]
                column, scratch = columns[nodes[parent].feature], rows[1, low:high]
                its_rows = rows[0, start:end]
                middle = start + _partition(nodes[parent], sets, column, its_rows, scratch)
                span[index, 0], span[index, 1] = start, middle
                span[index + 1, 0], span[index + 1, 1] = middle, end
            if is_summed[index]:
                place = place_of(index, len(kept), batch)
                histogram = partial[shard - 1, index % batch] if shard else kept[place]
                clear(histogram, n_bins)
                _sum_rows(rows[0, span[index, 0] : span[index, 1]], by_row, terms, histogram)


@inner_loop
def _list_rows(first: int, weight: Floats, rows: Ints) -> int:
    """Lists those of so many rows from `first` on that have any weight, and counts them."""
    if not len(weight):
        for i in range(len(rows)):
            rows[i] = first + i
        return len(rows)
    count = 0
    for row in range(first, first + len(rows)):
        rows[count] = row
        count += weight[row] > 0
    return count


@inner_loop
def _partition(node: Any, sets: Sets, column: Ints, rows: Ints, scratch: Ints) -> int:
    """Moves the rows that go left to the front, in order, and counts them."""
    categorical, lowest = node.categorical, MISSING if node.missing_left else MISSING + 1
    codes_left, lefts = np.uint64(node.cut + 1 - lowest), np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        code = column[row]
        if categorical:
            goes_left = (sets[node.cut, code >> 3] >> (code & 7)) & 1 == 1
        else:  # one comparison for both bounds, since a negative difference wraps around
            goes_left = np.uint64(np.int64(code) - lowest) < codes_left
        # Writing to both sides costs less than a branch that is guessed wrong half the time.
        rows[lefts] = scratch[np.uint64(i) - lefts] = row
        lefts += np.uint64(goes_left)
    tail = rows[lefts:]
    for i in range(len(tail)):
        tail[i] = scratch[i]
    return len(rows) - len(tail)


@inner_loop
def _sum_rows(rows: Ints, by_row: Ints, terms: RowTerms, histogram: Floats) -> None:
    """Adds rows to a histogram, four at a time, which share the loop over the features."""
    features, width, slots = histogram.shape
    for i in range(0, len(rows), 4):
        a, b = _fetch(rows, i, by_row, terms), _fetch(rows, i + 1, by_row, terms)
        c, d = _fetch(rows, i + 2, by_row, terms), _fetch(rows, i + 3, by_row, terms)
        if slots == 2:
            for feature in range(features):
                for row, total, _, weight in (a, b, c, d):
                    cell = feature * width + int(by_row[row, feature])
                    add_slots(histogram, cell, (total, weight))
        else:
            for feature in range(features):
                for row, total, hessian, weight in (a, b, c, d):
                    cell = feature * width + int(by_row[row, feature])
                    add_slots(histogram, cell, (total, hessian, 0.0, weight))


@inner_loop
def _fetch(rows: Ints, i: int, by_row: Ints, terms: RowTerms) -> tuple[Any, float, float, float]:
    """Returns the row and its weighted terms. Past the end, that is the last with no weight."""
    (negative_gradient, weight, hessian), last, features = terms, len(rows) - 1, by_row.shape[1]
    row, soon = rows[np.uint64(min(i, last))], rows[np.uint64(min(i + LOOK_AHEAD, last))]
    # A deep node's rows lie far apart, and waiting for each would take most of the time.
    prefetch(by_row, soon * features)
    prefetch(by_row, soon * features + features - 1)
    prefetch(negative_gradient, soon)
    count = row_hessian = 1.0
    if len(weight):
        prefetch(weight, soon)
        count = weight[row]
    if len(hessian):
        prefetch(hessian, soon)
        row_hessian = hessian[row]
    if i > last:
        return row, 0.0, 0.0, 0.0
    return row, count * negative_gradient[row], count * row_hessian, count
