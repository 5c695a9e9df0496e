"""Regression trees, and how they grow.

Give a node's rows the sums G of their pulls and H of their curvatures. Its best value is G / H,
and the best split is the one with the largest gain, G²/H of the left + G²/H of the right − G²/H of
the node. Where every curvature is 1, these are the mean and the fall in squared error.
A penalty λ on large values is added to each H, and a split must gain more than γ.

A histogram holds those sums for each bin of each feature, so one pass over it tries every split.
"""

import inspect
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.binning import Binned
from gbviz.core.categories import noise_variance
from gbviz.core.kernels import (
    CURVATURE,
    MISSING,
    NO_SETS,
    NODE,
    PULL,
    WEIGHT,
    Nodes,
    Sets,
    inlined_kernel,
    kernel,
    splits,
    subroutine,
)
from gbviz.core.kernels.histograms import Terms, fill_histograms, share_histograms
from gbviz.core.kernels.routing import add_leaf_values, find_leaves
from gbviz.core.kernels.store import (
    Store,
    count_shards,
    end_of_batch,
    histogram_of,
    make_store,
    plan_children,
)
from gbviz.core.weights import UNWEIGHTED
from gbviz.core.workers import ALONE, Workers, chunks

Sums: TypeAlias = tuple[float, float, float]  # of some rows' pulls, curvatures and weights
Rules: TypeAlias = tuple[Ints, Mask | None, int, float, float, Floats, float]
NO_ROWS: Sums = (0.0, 0.0, 0.0)
CHUNK_ROWS = 65_536


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """A flat array of nodes, root first. `kernels.NODE` lists the fields."""

    nodes: Nodes
    sets: Sets = field(default_factory=lambda: NO_SETS)

    @property
    def values(self) -> Floats:
        return self.nodes["value"]

    def leaves(self, columns: Ints, workers: Workers = ALONE) -> Ints:
        """The node in which each binned row ends."""
        leaves = np.empty(columns.shape[1], np.uint32)
        if len(leaves) <= CHUNK_ROWS:  # sharing out would cost a small fit more than the work
            find_leaves(self.nodes, self.sets, columns, 0, leaves)
        else:
            workers.each(
                lambda rows: find_leaves(self.nodes, self.sets, columns, rows.start, leaves[rows]),
                chunks(len(leaves), CHUNK_ROWS),
            )
        return leaves

    def bins_sent_left(self, index: int) -> Mask:
        """For each bin, whether the categorical split at this node sends it left."""
        return np.unpackbits(self.sets[self.nodes[index]["cut"]], bitorder="little").astype(bool)

    def shrink(self, penalty: float, longest_step: float = np.inf) -> None:
        """Multiplies each value by H / (H + λ), and then cuts it to ±`longest_step`."""
        if penalty:
            values, curvature = self.values, self.nodes["curvature"]
            values *= curvature / (curvature + penalty)
        if longest_step < np.inf:
            self.values.clip(-longest_step, longest_step, out=self.values)

    def add_to(self, scores: Floats, leaves: Ints, rate: float) -> None:
        add_leaf_values(self.nodes, leaves, rate, scores)

    def predict(self, columns: Ints) -> Floats:
        return self.values[self.leaves(columns)]


class TreeGrower:
    """Grows trees on one binned table, and reuses its memory from tree to tree."""

    def __init__(
        self, binned: Binned, max_depth: int | None, min_leaf: float, workers: Workers = ALONE,
        least_gain: float = 0.0,
    ) -> None:  # fmt: skip
        """`least_gain` is γ."""
        self.columns, self.workers, self._binned = binned.columns, workers, binned
        rows, binning = binned.columns.shape[1], binned.binning
        depth = rows if max_depth is None else min(int(max_depth), rows)
        # None spares compiling the code for categories.
        categorical = binning.categorical if binning.categorical.any() else None
        self._rules = binning.n_bins, categorical, depth, float(min_leaf), float(least_gain)
        # Trees are copied out as bytes, because NumPy copies records one field at a time.
        self._node_bytes = bytearray((2 * min(rows, 2 ** min(depth, 32)) - 1) * NODE.itemsize)
        self._nodes = np.frombuffer(self._node_bytes, NODE)
        self._sets = NO_SETS
        if categorical is not None:
            bytes_each = (binning.n_bins[categorical].max() + 7) // 8
            self._sets = np.zeros((len(self._nodes) // 2, bytes_each), np.uint8)
        self._many_categories = np.flatnonzero(binning.has_many_categories).tolist()
        self._no_noise = np.zeros(len(binning.edges))
        self._stores: dict[int, Store] = {}
        self._sharing = workers if workers.count > 1 and count_shards(rows) > 1 else None

    def grow(
        self,
        pull: Floats,
        weight: Floats = UNWEIGHTED,
        curvature: Floats | None = None,
        penalty: float = 0.0,
    ) -> Tree:
        """Without `curvature`, every row's is 1. `penalty` is λ."""
        slots = 2 if curvature is None else 4
        if slots not in self._stores:
            self._stores[slots] = make_store(self._nodes, self._sets, self._binned, slots)
        terms = pull, weight, UNWEIGHTED if curvature is None else curvature
        rules = *self._rules, self.noise_variances(terms), penalty

        grow = inspect.unwrap(_grow) if self._sharing else _grow  # threads need it uncompiled
        count = grow(self._nodes, terms, rules, self._stores[slots], self._sharing)
        used = NODE.itemsize * count
        sets = self._sets[: count // 2].copy() if len(self._sets) else NO_SETS
        tree = Tree(np.frombuffer(self._node_bytes[:used], NODE), sets)
        self._node_bytes[:used] = bytes(used)
        return tree

    def noise_variances(self, terms: Terms) -> Floats:
        """For each feature, what a split must gain for each category in the node but one."""
        if not self._many_categories:
            return self._no_noise
        (negative_gradient, weight, hessian), variances = terms, self._no_noise.copy()
        for feature in self._many_categories:
            codes = self.columns[feature]
            variances[feature] = noise_variance(codes, negative_gradient, hessian, weight)
        return variances


@kernel
def _grow(nodes: Nodes, terms: Terms, rules: Rules, store: Store, workers: Workers | None) -> int:
    """Splits a level of nodes at a time, and returns how many nodes that makes."""
    first, stop, count = 0, 1, 1
    while first < stop:
        if workers is None:
            fill_histograms(nodes, first, stop, terms, store, turn=0, threads=1)
        else:
            share_histograms(nodes, first, stop, terms, store, workers)
        first, stop, count = _split_level(nodes, first, stop, count, rules, store)
    return count


@inlined_kernel
def _split_level(
    nodes: Nodes, first: int, stop: int, count: int, rules: Rules, store: Store
) -> tuple[int, int, int]:
    """Splits nodes `first…stop` where that pays, and appends their children after `count` nodes.

    Returns those three numbers for the next level, or for as much of it as fits in memory.
    """
    n_bins, categorical, max_depth, min_leaf, least_gain, noise, penalty = rules
    for index in range(first, stop):
        node, histogram = nodes[index], histogram_of(nodes, index, store)
        if index == 0:
            whole = NO_ROWS
            for code in range(n_bins[0]):
                whole = _plus(whole, histogram[0], code)
            _record(node, whole)
        no_gain, empty = splits.rounding_of(nodes[0])
        least = max(min_leaf - empty, empty)
        if node.weight < 2 * least or count == len(nodes):
            continue
        left = _choose_split(
            node, histogram, n_bins, categorical, noise,
            least, empty, max(no_gain, least_gain), penalty, store[-1], count // 2,
        )  # fmt: skip
        if left[WEIGHT] > 0:
            node.left, count = count, count + 2
            right = node.total - left[0], node.curvature - left[1], node.weight - left[2]
            for child, sums in ((nodes[node.left], left), (nodes[node.left + 1], right)):
                child.parent, child.depth = index, node.depth + 1
                _record(child, sums)
            plan_children(nodes, index, store)

    return stop, end_of_batch(nodes, stop, count, max_depth, store), count


@subroutine
def _choose_split(
    node: Any, histogram: Floats, n_bins: Ints, categorical: Mask | None, noise: Floats,
    least: float, empty: float, to_beat: float, penalty: float, sets: Sets, own_set: int,
) -> Sums:  # fmt: skip
    """Writes the best split of any feature to `node`, and returns its left side's sums."""
    best = NO_ROWS
    for feature in range(len(n_bins)):
        bins = histogram[feature, : n_bins[feature]]
        has_missing, half = bins[MISSING, WEIGHT] > empty, node.weight / 2
        if categorical is not None and categorical[feature]:
            # Categories are lined up by their values, and then cut like numbers.
            order, ordered = splits.order_by_value(bins, empty, penalty)
            by_chance = max(len(order) - 1, 1) * noise[feature]
            gain, cut, left = _best_cut(node, ordered, NO_ROWS, least, to_beat + by_chance, penalty)
            if cut:
                best, node.gain, to_beat = left, gain, gain - by_chance
                node.feature, node.categorical, node.cut = feature, True, own_set
                splits.mark_categories(node, sets, order, cut, has_missing, left[WEIGHT] >= half)
            continue
        # Missing values are tried on both sides. With none to learn from, they follow the majority.
        for missing_left in range(1 + has_missing):
            start = _plus(NO_ROWS, bins, MISSING) if missing_left else NO_ROWS
            gain, cut, left = _best_cut(node, bins[1:], start, least, to_beat, penalty)
            if cut:
                best, node.gain, to_beat = left, gain, gain
                node.feature, node.categorical = feature, False
                node.cut = splits.middle_of_gap(bins, cut, empty)
                node.missing_left = missing_left if has_missing else left[WEIGHT] >= half
    return best


@subroutine
def _best_cut(
    node: Any, bins: Floats, left: Sums, least: float, to_beat: float, penalty: float
) -> tuple[float, int, Sums]:
    """Moves one bin after another to the `left`. Returns the best gain, cut and left side.

    The gain is rearranged as (G_left − value × H_left)² × H / (H_left × H_right), which loses no
    digits to cancellation, and needs a division only when it sets a record. Each side
    brings its own λ to H, where the node had one in all, and that takes a toll on every split.
    """
    best = to_beat, 0, NO_ROWS
    whole, most = node.curvature + 2 * penalty, node.weight - least
    value = node.total / whole
    toll = node.total * value * penalty / (whole - penalty)
    bar = (to_beat + toll) * splits.CLEARLY_MORE / whole
    for code in range(len(bins)):
        left = _plus(left, bins, code)
        size = left[CURVATURE] + penalty
        excess, sizes = left[PULL] - value * size, size * (whole - size)
        if excess * excess > bar * sizes and least <= left[WEIGHT] <= most and sizes > 0:
            gain = excess * excess * whole / sizes
            best, bar = (gain - toll, code + 1, left), gain * splits.CLEARLY_MORE / whole
    return best


@subroutine
def _plus(sums: Sums, bins: Floats, code: int) -> Sums:
    total, curvature = sums[0] + bins[code, PULL], sums[1] + bins[code, CURVATURE]
    return total, curvature, sums[2] + bins[code, WEIGHT] if bins.shape[1] > 2 else curvature


@subroutine
def _record(node: Any, sums: Sums) -> None:
    node.total, node.curvature, node.weight = sums
    node.value = node.total / node.curvature if node.curvature else 0.0
