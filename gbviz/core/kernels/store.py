"""Where a growing tree's histograms are kept, and which of them must be summed from the rows."""

import math
from typing import Any, TypeAlias

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.binning import Binned
from gbviz.core.kernels import Nodes, subroutine
from gbviz.core.kernels.histograms import fill_histograms
from gbviz.core.workers import Workers

# Shards depend on the number of rows alone, and are summed in order. So the number of threads
# changes no result, not even in the last bit.
SHARD_ROWS = 32_768
MAX_SHARDS = 8
HISTOGRAM_BYTES = 32 << 20  # for those that are kept; the shards' own get a quarter as much

# `partial[shard, counted[node]]` are the shards' histograms, and `kept[node]` their sum. Nodes
# beyond `kept` borrow its last two places, so their children cannot be had by subtraction.
Store: TypeAlias = tuple[Ints, Floats, Floats]  # counted, partial, kept


class Histograms:
    """Sums rows into the histograms of `nodes`. Each thread takes whole shards of the table."""

    def __init__(self, nodes: Nodes, binned: Binned, slots: int, workers: Workers) -> None:
        (features, rows), most_leaves = binned.columns.shape, (len(nodes) + 1) // 2
        # A power of two, which the usual numbers of threads share evenly.
        n_shards = min(MAX_SHARDS, 1 << max(0, (rows // SHARD_ROWS).bit_length() - 1))
        shape = (features, int(binned.binning.n_bins.max()), slots)
        affordable = HISTOGRAM_BYTES // (8 * shape[0] * shape[1] * shape[2])
        self.batch = 2 * max(1, min(most_leaves // 4, affordable // n_shards // 8))
        partial = _aligned((n_shards, self.batch, *shape))
        kept = np.empty((2 + min(most_leaves // 2, affordable), *shape))
        self.store: Store = np.zeros(len(nodes), np.int64), partial, kept
        bounds = [rows * shard // n_shards for shard in range(n_shards + 1)]
        spans = np.empty((n_shards, len(nodes), 2), np.int64)
        dealt = [np.empty((2, size), np.uint32) for size in np.diff(bounds)]
        common = nodes, self.store[0], binned.by_row, binned.columns
        each = zip(bounds, dealt, spans, partial, strict=False)
        self._shards: list[Any] = [common + own for own in each]
        self._workers = workers

    def fill(
        self, first: int, stop: int, pull: Floats, weight: Floats, curvature: Floats | None
    ) -> None:
        given = first, stop, pull, weight, curvature
        if len(self._shards) == 1:  # sharing out would cost a small fit more than the work
            fill_histograms(*given, *self._shards[0])
        else:
            self._workers.each(lambda shard: fill_histograms(*given, *shard), self._shards)


def _aligned(shape: tuple[int, ...]) -> Floats:
    """An empty array in which no bin straddles two cache lines, which costs a fit a sixth."""
    spare = np.empty(math.prod(shape) + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


@subroutine
def histogram_of(nodes: Nodes, index: int, store: Store) -> Floats:
    """Ask for the nodes in order: a left child collects for its sibling too."""
    counted, partial, kept = store
    spare = len(kept) - 2
    if index == 0:
        _sum_shards(partial, counted[index], kept[index])
    elif index % 2:
        known, other = (index, index + 1) if counted[index] >= 0 else (index + 1, index)
        _sum_shards(partial, counted[known], kept[_place(known, spare)])
        if counted[other] >= 0:
            _sum_shards(partial, counted[other], kept[_place(other, spare)])
        else:
            parent = nodes[index].parent
            _subtract(kept[parent], kept[_place(known, spare)], kept[_place(other, spare)])
    histogram: Floats = kept[_place(index, spare)]
    return histogram


@subroutine
def plan_children(nodes: Nodes, index: int, store: Store) -> None:
    """Counts the smaller child, and gets the larger by subtraction if the parent is kept."""
    (counted, partial, kept), left = store, nodes[index].left
    smaller = left + (nodes[left + 1].weight < nodes[left].weight)
    for child in range(left, left + 2):
        wanted = child == smaller or index >= len(kept) - 2
        counted[child] = (child - 1) % partial.shape[1] if wanted else -1


@subroutine
def _place(index: int, spare: int) -> int:
    return index if index < spare else spare + index % 2


@subroutine
def _sum_shards(partial: Floats, slot: int, histogram: Floats) -> None:
    cells = histogram.ravel()
    for shard in range(len(partial)):
        shard_cells = partial[shard, slot].ravel()
        for i in range(len(cells)):
            cells[i] = cells[i] + shard_cells[i] if shard else shard_cells[i]


@subroutine
def _subtract(parent: Floats, sibling: Floats, histogram: Floats) -> None:
    whole, part, rest = parent.ravel(), sibling.ravel(), histogram.ravel()
    for i in range(len(rest)):
        rest[i] = whole[i] - part[i]
