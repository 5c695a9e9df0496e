"""The memory in which trees grow, and which histograms must be summed from the rows."""

import math
from typing import NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.binning import Binned
from gbviz.core.kernels import NO_SETS, NODE, Nodes, Sets, inner_loop, subroutine

# Shards depend on the number of rows alone, and are summed in order. So the number of threads
# changes no result, not even in the last bit.
SHARD_ROWS = 32_768
MAX_SHARDS = 8
HISTOGRAM_BYTES = 32 << 20  # for those that are kept; the shards' own get a quarter as much
# With 256 bins, features would lie 4,096 bytes apart, and compete for the same few cache lines.
SPARE_BINS = 4


class Workspace(NamedTuple):
    """The arrays that the kernels work in while they grow a tree."""

    is_summed: Mask  # for each node; if not, its histogram is its parent's less its sibling's
    # `kept[place_of(node)]` is a node's histogram. The first shard's rows are summed straight into
    # it, and the others' into `partial[shard - 1]`, which has room for one batch of nodes. Deep
    # nodes borrow the last batch of places in `kept`, so their children must both be summed.
    partial: Floats
    kept: Floats
    rows: Ints  # a shard's rows of a node are `rows[0]` within `spans[shard, node]`; 1 is scratch
    spans: Ints
    by_row: Ints  # the bins, as [row, feature]
    columns: Ints  # and as [feature, row]
    n_bins: Ints  # of each feature. A histogram's further bins are never touched.
    sets: Sets


class Memory:
    """Holds the nodes and workspaces that all trees on one table share."""

    def __init__(self, binned: Binned, max_depth: int) -> None:
        rows, binning = binned.columns.shape[1], binned.binning
        # Trees are copied out as bytes, because NumPy copies records one field at a time.
        self._bytes = bytearray((2 * min(rows, 2 ** min(max_depth, 32)) - 1) * NODE.itemsize)
        self.nodes, self._sets = np.frombuffer(self._bytes, NODE), NO_SETS
        if binning.categorical.any():
            bytes_each = (binning.n_bins[binning.categorical].max() + 7) // 8
            self._sets = np.zeros((len(self.nodes) // 2, bytes_each), np.uint8)
        self._binned, self._workspaces = binned, dict[int, Workspace]()

    def workspace(self, with_hessians: bool) -> Workspace:
        """Returns the workspace whose histograms have room for these sums."""
        slots = 4 if with_hessians else 2
        if slots not in self._workspaces:
            self._workspaces[slots] = _make_workspace(self.nodes, self._sets, self._binned, slots)
        return self._workspaces[slots]

    def take_tree(self, count: int) -> tuple[Nodes, Sets]:
        """Returns a copy of the tree of `count` nodes that was just grown, and clears its nodes."""
        used = NODE.itemsize * count
        nodes = np.frombuffer(self._bytes[:used], NODE)
        self._bytes[:used] = bytes(used)
        return nodes, self._sets[: count // 2].copy() if len(self._sets) else NO_SETS


def count_shards(rows: int) -> int:
    """Returns the number of shards: a power of two, which threads can share evenly."""
    return min(MAX_SHARDS, 1 << max(0, (rows // SHARD_ROWS).bit_length() - 1))


def _make_workspace(nodes: Nodes, sets: Sets, binned: Binned, slots: int) -> Workspace:
    """Allocates the arrays for growing a tree, with histograms limited by a memory budget."""
    (features, rows), most_leaves = binned.columns.shape, (len(nodes) + 1) // 2
    shards, n_bins = count_shards(rows), binned.binning.n_bins
    shape = features, int(n_bins.max()) + SPARE_BINS, slots
    affordable = HISTOGRAM_BYTES // (8 * math.prod(shape))
    batch = 2 * max(1, min(most_leaves // 4, affordable // shards // 8))
    partial = _aligned((shards - 1, batch, *shape))
    kept = _aligned((batch + min(most_leaves // 2, affordable), *shape))
    row_numbers, spans = np.empty((2, rows), np.uint32), np.empty((shards, len(nodes), 2), np.int64)
    is_summed = np.ones(len(nodes), bool)
    return Workspace(
        is_summed, partial, kept, row_numbers, spans, binned.by_row, binned.columns, n_bins, sets
    )


def _aligned(shape: tuple[int, ...]) -> Floats:
    """Returns an empty array in which no bin straddles two cache lines, which is slow."""
    spare = np.empty(math.prod(shape) + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


@inner_loop
def end_of_batch(nodes: Nodes, first: int, count: int, max_depth: int, space: Workspace) -> int:
    """Returns where the nodes from `first` on stop fitting in memory, or get too deep to split."""
    end, batch = first, space.partial.shape[1]
    while end < count and end - first < batch and nodes[end].depth < max_depth:
        end += 2
    return end


@subroutine
def histogram_of(nodes: Nodes, index: int, space: Workspace) -> Floats:
    """Returns a node's histogram. Ask in order: a left child completes its sibling's too."""
    is_summed, partial, kept = space.is_summed, space.partial, space.kept
    batch, n_bins = partial.shape[1], space.n_bins
    if index == 0 or index % 2:
        known = index + (not is_summed[index])
        other = 2 * index + 1 - known
        for node in range(index, index + 1 + index % 2):
            for shard in range(len(partial) if is_summed[node] else 0):
                into = kept[place_of(node, len(kept), batch)]
                _combine(into, 1.0, partial[shard, node % batch], into, n_bins)
        if index and not is_summed[other]:
            sibling, rest = place_of(known, len(kept), batch), place_of(other, len(kept), batch)
            _combine(kept[nodes[index].parent], -1.0, kept[sibling], kept[rest], n_bins)
    histogram: Floats = kept[place_of(index, len(kept), batch)]
    return histogram


@inner_loop
def plan_children(nodes: Nodes, index: int, space: Workspace) -> None:
    """Marks the smaller child to be summed, and the larger too unless the parent is kept."""
    is_summed, partial, kept, left = space.is_summed, space.partial, space.kept, nodes[index].left
    smaller = left + (nodes[left + 1].weight < nodes[left].weight)
    for child in range(left, left + 2):
        is_summed[child] = child == smaller or index >= len(kept) - partial.shape[1]


@inner_loop
def place_of(index: int, places: int, batch: int) -> int:
    """Returns where among so many `places` a node's histogram is kept."""
    reserved = places - batch
    return index if index < reserved else reserved + index % batch


@inner_loop
def _combine(first: Floats, sign: float, second: Floats, result: Floats, n_bins: Ints) -> None:
    """Writes first + sign × second into `result`, to add or subtract two histograms."""
    for feature in range(len(n_bins)):
        a, b, into = first[feature], second[feature], result[feature]
        for i in range(n_bins[feature] * result.shape[2]):
            into.flat[i] = a.flat[i] + sign * b.flat[i]


@inner_loop
def clear(histogram: Floats, n_bins: Ints) -> None:
    """Sets a histogram's sums to 0."""
    for feature in range(len(n_bins)):
        bins = histogram[feature]
        for i in range(n_bins[feature] * histogram.shape[2]):
            bins.flat[i] = 0.0
