"""Regression trees, and how they grow."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.binning import Binning
from gbviz.core.kernels import NODE, Nodes
from gbviz.core.kernels.histograms import fill_histograms
from gbviz.core.kernels.routing import add_leaf_values, find_leaves
from gbviz.core.kernels.splits import split_nodes
from gbviz.core.weights import UNWEIGHTED
from gbviz.core.workers import ALONE, Workers, chunks

# Shards depend on the number of rows alone, and are summed in order. So the number of threads
# changes no result, not even in the last bit.
SHARD_ROWS = 32_768
MAX_SHARDS = 8
HISTOGRAM_BYTES = 32 << 20  # for those that are kept, and again for the shards' own
CHUNK_ROWS = 65_536


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """A flat array of nodes, root first. `kernels.NODE` lists the fields."""

    nodes: Nodes

    @property
    def values(self) -> Floats:
        return self.nodes["value"]  # type: ignore[return-value]

    def leaves(self, columns: Ints, workers: Workers = ALONE) -> Ints:
        """The node in which each binned row ends."""
        leaves = np.empty(columns.shape[1], np.uint32)
        workers.each(
            lambda rows: find_leaves(self.nodes, columns, rows.start, leaves[rows]),
            chunks(len(leaves), CHUNK_ROWS),
        )
        return leaves

    def add_to(self, scores: Floats, leaves: Ints, rate: float) -> None:
        add_leaf_values(self.nodes, leaves, rate, scores)

    def predict(self, columns: Ints) -> Floats:
        return self.values[self.leaves(columns)]


class TreeGrower:
    """Grows least-squares trees on one binned table, and reuses its memory from tree to tree."""

    def __init__(
        self,
        binning: Binning,
        columns: Ints,
        max_depth: int | None,
        min_leaf: float,
        workers: Workers = ALONE,
    ) -> None:
        features, rows = columns.shape
        self.columns, self.workers = columns, workers
        self._by_row = np.ascontiguousarray(columns.T)
        self._n_bins, self._categorical = binning.n_bins, binning.categorical
        self._max_depth = rows if max_depth is None else min(max_depth, rows)
        self._min_leaf = float(min_leaf)

        most_leaves = min(rows, 2 ** min(self._max_depth, 32))
        self._nodes = np.zeros(2 * most_leaves - 1, NODE)
        self._counted = np.zeros(len(self._nodes), np.int64)

        n_shards = min(MAX_SHARDS, 1 << max(0, (rows // SHARD_ROWS).bit_length() - 1))
        shape = (features, int(self._n_bins.max()), 2)
        affordable = HISTOGRAM_BYTES // (8 * shape[0] * shape[1] * shape[2])
        self._batch = 2 * max(1, min(most_leaves // 4, affordable // n_shards // 2))
        self._kept = np.empty((1 + min(most_leaves // 2, affordable), *shape))
        self._partial = np.empty((n_shards, self._batch, *shape))
        shard_rows = np.array_split(np.arange(rows, dtype=np.uint32), n_shards)
        self._shards = [
            _Shard(own, len(self._nodes), histograms)
            for own, histograms in zip(shard_rows, self._partial, strict=True)
        ]

    def grow(self, target: Floats, weight: Floats = UNWEIGHTED) -> Tree:
        """Splits a level of nodes at a time, or as much of a level as fits in memory."""
        nodes, depths = self._nodes, self._nodes["depth"]
        first, count = 0, 1
        while first < count and depths[first] < self._max_depth:
            stop = min(count, first + self._batch)
            while depths[stop - 1] == self._max_depth:
                stop -= 2
            self.workers.each(partial(self._fill, first, stop, target, weight), self._shards)
            count = split_nodes(
                nodes, first, stop, count, self._counted, self._partial, self._kept,
                self._n_bins, self._categorical, self._min_leaf,
            )  # fmt: skip
            first = stop
        # As bytes, because NumPy copies records one field at a time.
        used = nodes.view(np.uint8)[: count * NODE.itemsize]
        tree = Tree(used.copy().view(NODE))
        used[:] = 0
        return tree

    def _fill(self, first: int, stop: int, target: Floats, weight: Floats, shard: "_Shard") -> None:
        if first == 0:
            shard.rows[0] = shard.in_order
        fill_histograms(
            self._nodes, first, stop, self._counted, self._by_row, self.columns, target, weight,
            shard.rows, shard.spans, shard.histograms,
        )  # fmt: skip


class _Shard:
    """A stretch of the table that one thread deals out and sums."""

    def __init__(self, in_order: Ints, most_nodes: int, histograms: Floats) -> None:
        self.in_order = in_order
        self.rows = np.empty((2, len(in_order)), np.uint32)
        self.spans = np.zeros((most_nodes, 2), np.int64)
        self.spans[0, 1] = len(in_order)
        self.histograms = histograms
