"""Where a growing tree's histograms are kept, and which of them must be summed from the rows."""

import math
from typing import TypeAlias

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.binning import Binned
from gbviz.core.kernels import Nodes, Sets, inner_loop, subroutine

# Shards depend on the number of rows alone, and are summed in order. So the number of threads
# changes no result, not even in the last bit.
SHARD_ROWS = 32_768
MAX_SHARDS = 8
HISTOGRAM_BYTES = 32 << 20  # for those that are kept; the shards' own get a quarter as much

# `kept[place_of(node)]` is a node's histogram. The first shard's rows are summed straight into
# it, and the others' into `partial[shard - 1]`, which has room for one batch of nodes. Deep nodes
# borrow the last batch of places in `kept`, so their children cannot be had by subtraction.
# In `rows[0]`, a shard's rows of a node lie within `spans[shard, node]`. `rows[1]` is scratch.
# The order: counted, partial, kept, rows, spans, the table by row and by column, and sets.
Store: TypeAlias = tuple[Mask, Floats, Floats, Ints, Ints, Ints, Ints, Sets]


def count_shards(rows: int) -> int:
    """A power of two, which the usual numbers of threads share evenly."""
    return min(MAX_SHARDS, 1 << max(0, (rows // SHARD_ROWS).bit_length() - 1))


def make_store(nodes: Nodes, sets: Sets, binned: Binned, slots: int) -> Store:
    (features, rows), most_leaves = binned.columns.shape, (len(nodes) + 1) // 2
    shards, shape = count_shards(rows), (features, int(binned.binning.n_bins.max()), slots)
    affordable = HISTOGRAM_BYTES // (8 * math.prod(shape))
    batch = 2 * max(1, min(most_leaves // 4, affordable // shards // 8))
    partial = _aligned((shards - 1, batch, *shape))
    kept = _aligned((batch + min(most_leaves // 2, affordable), *shape))
    dealt, spans = np.empty((2, rows), np.uint32), np.empty((shards, len(nodes), 2), np.int64)
    counted = np.ones(len(nodes), bool)
    return counted, partial, kept, dealt, spans, binned.by_row, binned.columns, sets


def _aligned(shape: tuple[int, ...]) -> Floats:
    """An empty array in which no bin straddles two cache lines, which costs a fit a sixth."""
    spare = np.empty(math.prod(shape) + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


@inner_loop
def end_of_batch(nodes: Nodes, first: int, count: int, max_depth: int, store: Store) -> int:
    """Where the nodes from `first` on stop fitting in memory, or are too deep to split."""
    end, batch = first, store[1].shape[1]
    while end < count and end - first < batch and nodes[end].depth < max_depth:
        end += 2
    return end


@subroutine
def histogram_of(nodes: Nodes, index: int, store: Store) -> Floats:
    """Ask for the nodes in order: a left child collects for its sibling too."""
    counted, partial, kept = store[0], store[1], store[2]
    batch = partial.shape[1]
    if index == 0 or index % 2:
        known = index + (not counted[index])
        other = 2 * index + 1 - known
        for node in range(index, index + 1 + index % 2):
            for shard in range(len(partial) if counted[node] else 0):
                into = kept[place_of(node, len(kept), batch)]
                _combine(into, 1.0, partial[shard, node % batch], into)
        if index and not counted[other]:
            sibling, rest = place_of(known, len(kept), batch), place_of(other, len(kept), batch)
            _combine(kept[nodes[index].parent], -1.0, kept[sibling], kept[rest])
    histogram: Floats = kept[place_of(index, len(kept), batch)]
    return histogram


@inner_loop
def plan_children(nodes: Nodes, index: int, store: Store) -> None:
    """Counts the smaller child, and gets the larger by subtraction if the parent is kept."""
    counted, partial, kept, left = store[0], store[1], store[2], nodes[index].left
    smaller = left + (nodes[left + 1].weight < nodes[left].weight)
    for child in range(left, left + 2):
        counted[child] = child == smaller or index >= len(kept) - partial.shape[1]


@inner_loop
def place_of(index: int, places: int, batch: int) -> int:
    own = places - batch
    return index if index < own else own + index % batch


@inner_loop
def _combine(first: Floats, sign: float, second: Floats, result: Floats) -> None:
    for i in range(result.size):
        result.flat[i] = first.flat[i] + sign * second.flat[i]
