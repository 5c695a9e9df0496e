"""Regression trees, and how they grow."""

from dataclasses import dataclass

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
HISTOGRAM_BYTES = 32 << 20  # for those that are kept; the shards' own get a quarter as much
CHUNK_ROWS = 65_536


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """A flat array of nodes, root first. `kernels.NODE` lists the fields."""

    nodes: Nodes

    @property
    def values(self) -> Floats:
        return self.nodes["value"]

    def leaves(self, columns: Ints, workers: Workers = ALONE) -> Ints:
        """The node in which each binned row ends."""
        leaves = np.empty(columns.shape[1], np.uint32)
        if len(leaves) <= CHUNK_ROWS:  # sharing out would cost a small fit more than the work
            find_leaves(self.nodes, columns, 0, leaves)
        else:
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
        self._n_bins = binning.n_bins
        self._categorical = binning.categorical if binning.categorical.any() else None
        self._max_depth = rows if max_depth is None else min(int(max_depth), rows)
        self._min_leaf = float(min_leaf)

        most_leaves = min(rows, 2 ** min(self._max_depth, 32))
        # Trees are copied out as bytes, because NumPy copies records one field at a time.
        self._node_bytes = bytearray((2 * most_leaves - 1) * NODE.itemsize)
        self._nodes = np.frombuffer(self._node_bytes, NODE)
        self._counted = np.zeros(len(self._nodes), np.int64)

        # A power of two, which the usual numbers of threads share evenly.
        n_shards = min(MAX_SHARDS, 1 << max(0, (rows // SHARD_ROWS).bit_length() - 1))
        bounds = [rows * shard // n_shards for shard in range(n_shards + 1)]
        shape = (features, int(self._n_bins.max()), 2)
        affordable = HISTOGRAM_BYTES // (8 * shape[0] * shape[1] * shape[2])
        batch = 2 * max(1, min(most_leaves // 4, affordable // n_shards // 8))
        self._kept = np.empty((2 + min(most_leaves // 2, affordable), *shape))
        self._partial = np.empty((n_shards, batch, *shape))
        self._shards = [
            _Shard(bounds[shard], bounds[shard + 1], len(self._nodes), self._partial[shard])
            for shard in range(n_shards)
        ]

    def grow(self, target: Floats, weight: Floats = UNWEIGHTED) -> Tree:
        """Splits a level of nodes at a time, or as much of a level as fits in memory."""

        def fill(shard: _Shard) -> None:
            fill_histograms(
                self._nodes, first, stop, self._counted, self._by_row, self.columns, target, weight,
                shard.first_row, shard.rows, shard.spans, shard.histograms,
            )  # fmt: skip

        first, stop, count = 0, 1, 1
        while first < stop:
            self.workers.each(fill, self._shards)
            first, stop, count = split_nodes(
                self._nodes, first, stop, count, self._counted, self._partial, self._kept,
                self._n_bins, self._categorical, self._max_depth, self._min_leaf,
            )  # fmt: skip
        used = count * NODE.itemsize
        tree = Tree(np.frombuffer(self._node_bytes[:used], NODE))
        self._node_bytes[:used] = bytes(used)
        return tree


class _Shard:
    """A stretch of the table that one thread deals out and sums."""

    def __init__(self, start: int, stop: int, most_nodes: int, histograms: Floats) -> None:
        self.first_row = start
        self.rows = np.empty((2, stop - start), np.uint32)
        self.spans = np.empty((most_nodes, 2), np.int64)
        self.histograms = histograms
