"""Regression trees, and how they grow.

G is the sum of a node's negative gradients, and H of its Hessians, each times the row's weight.
The node's value is G / (H + λ), and its best split is the one with the largest `gain`, which must
exceed γ. Where every Hessian is 1 and λ is 0, these are the mean and the fall in squared error.

Features come as bins. A node's histogram holds G and H for each bin of each feature, so one pass
over it tries every split. `kernels` has those passes, and is not needed to follow this file.
"""

import inspect
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import kernels
from gbviz.core.binning import Binned
from gbviz.core.categories import noise_variances
from gbviz.core.kernels import Nodes, Sets, Sums, histograms, routing, splits, workspace
from gbviz.core.kernels.leaves import newton_step
from gbviz.core.weights import UNWEIGHTED
from gbviz.core.workers import ALONE, Workers


@kernels.subroutine
def gain(left: Sums, right: Sums, penalty: float) -> float:
    """Returns a split's gain, which is twice the fall in the loss that Newton's steps promise."""
    G_L, H_L, G_R, H_R = left.G, left.H, right.G, right.H
    G, H = G_L + G_R, H_L + H_R
    return G_L**2 / (H_L + penalty) + G_R**2 / (H_R + penalty) - G**2 / (H + penalty)


class Rules(NamedTuple):
    """What limits the growth of a tree."""

    max_depth: int
    min_samples_leaf: float
    min_split_gain: float  # γ
    penalty: float  # λ
    longest_step: float  # to which a node's value is cut
    n_bins: Ints  # of each feature
    noise_variance: Floats  # of each feature with many categories, and otherwise 0


@kernels.kernel
def _grow(
    nodes: Nodes, row_fields: Any, rule_fields: Any, categorical: Mask | None, space_fields: Any,
    workers: Workers | None,
) -> int:  # fmt: skip
    """Grows a tree in `nodes`, a level at a time, and returns how many nodes it has."""
    # The records come as plain tuples, since Numba is slow to check named ones on each call.
    rows, rules = histograms.RowTerms(*row_fields), Rules(*rule_fields)
    space = workspace.Workspace(*space_fields)
    first, stop, count = 0, 1, 1
    while first < stop:
        if workers is None:
            histograms.fill(nodes, first, stop, rows, space, turn=0, threads=1)
        else:
            histograms.fill_in_threads(nodes, first, stop, rows, space, workers)
        for index in range(first, stop):
            count = _split_node(nodes, index, count, rules, categorical, space)
        first, stop = stop, workspace.end_of_batch(nodes, stop, count, rules.max_depth, space)
    return count


@kernels.inlined_kernel
def _split_node(
    nodes: Nodes, index: int, count: int, rules: Rules, categorical: Mask | None,
    space: workspace.Workspace,
) -> int:  # fmt: skip
    """Gives a node two children if a split gains enough, and returns the new number of nodes."""
    node, histogram = nodes[index], workspace.histogram_of(nodes, index, space)
    if index == 0:
        _set_sums(node, splits.total(histogram[0, : rules.n_bins[0]]), rules)
    limits = splits.limits(nodes[0], rules.min_samples_leaf, rules.min_split_gain, rules.penalty)
    if node.weight < 2 * limits.min_weight or count == len(nodes):
        return count
    splits_so_far = count // 2  # each has a place for a set of categories
    left = _choose_split(node, histogram, rules, limits, categorical, space.sets, splits_so_far)
    if left.weight <= 0:
        return count
    right = Sums(node.G - left.G, node.H - left.H, node.weight - left.weight)
    # Summed in this other order, the gain may round to just below the limit that it has passed.
    node.left, node.gain = count, max(gain(left, right, rules.penalty), limits.min_gain)
    for child, sums in ((nodes[count], left), (nodes[count + 1], right)):
        child.parent, child.depth = index, node.depth + 1
        _set_sums(child, sums, rules)
    workspace.plan_children(nodes, index, space)
    return count + 2


@kernels.subroutine
def _choose_split(
    node: Any, histogram: Floats, rules: Rules, limits: splits.Limits, categorical: Mask | None,
    sets: Sets, free_set: int,
) -> Sums:  # fmt: skip
    """Writes the split with the largest gain to `node`, and returns the sums of its left side.

    `splits.best_cut` moves one bin after another to the left. It returns the cut with the largest
    `gain` that leaves both sides enough rows, if that gain beats the one that it is given.
    """
    best_left, best_gain = kernels.NO_ROWS, limits.min_gain
    for feature in range(len(rules.n_bins)):
        bins = histogram[feature, : rules.n_bins[feature]]
        missing = splits.sums_of(bins, kernels.MISSING)
        has_missing = missing.weight > limits.empty_weight
        if categorical is not None and categorical[feature]:
            # Categories are lined up by their values, and then cut like numbers. Many of them gain
            # something by chance alone, which must not count against another feature.
            order, ordered_bins = splits.order_by_value(bins, limits)
            by_chance = max(len(order) - 1, 1) * rules.noise_variance[feature]
            cut = splits.best_cut(
                node, ordered_bins, kernels.NO_ROWS, best_gain + by_chance, limits
            )
            if cut.bins_left:
                best_left, best_gain = cut.left, cut.gain - by_chance
                node.feature, node.categorical, node.cut = feature, True, free_set
                splits.mark_categories(node, sets, order, cut, has_missing)
            continue
        # Missing values are tried on both sides. With none to learn from, they follow the majority.
        for missing_left in range(1 + has_missing):
            already_left = missing if missing_left else kernels.NO_ROWS
            cut = splits.best_cut(node, bins[1:], already_left, best_gain, limits)
            if cut.bins_left:
                best_left, best_gain = cut.left, cut.gain
                node.feature, node.categorical = feature, False
                node.cut = splits.middle_of_gap(bins, cut.bins_left, limits)
                is_majority = cut.left.weight >= node.weight / 2
                node.missing_left = missing_left if has_missing else is_majority
    return best_left


@kernels.subroutine
def _set_sums(node: Any, sums: Sums, rules: Rules) -> None:
    """Stores a node's sums, and gives it their Newton step as its value."""
    node.G, node.H, node.weight = sums
    node.value = newton_step(sums.G, sums.H, rules.penalty, rules.longest_step)


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """A flat array of nodes, root first. `kernels.NODE` lists their fields."""

    nodes: Nodes
    sets: Sets = field(default_factory=lambda: kernels.NO_SETS)

    @property
    def values(self) -> Floats:
        """Each node's value, before the learning rate."""
        return self.nodes["value"]

    def leaves(self, columns: Ints, workers: Workers = ALONE) -> Ints:
        """Returns the node in which each binned row ends."""
        return routing.leaves_of(self.nodes, self.sets, columns, workers)

    def predict(self, columns: Ints) -> Floats:
        """Returns the value of each binned row's leaf."""
        return self.values[self.leaves(columns)]

    def add_to(self, scores: Floats, leaves: Ints, learning_rate: float) -> None:
        """Adds to each row's score the value of its leaf, times the learning rate."""
        routing.add_leaf_values(self.nodes, leaves, learning_rate, scores)

    def bins_sent_left(self, index: int) -> Mask:
        """Returns, for each bin, whether the categorical split at this node sends it left."""
        return np.unpackbits(self.sets[self.nodes[index]["cut"]], bitorder="little").astype(bool)


class TreeGrower:
    """Grows trees on one binned table, and reuses its memory from tree to tree."""

    def __init__(
        self, binned: Binned, max_depth: int | None, min_samples_leaf: float,
        workers: Workers = ALONE, min_split_gain: float = 0.0,
    ) -> None:  # fmt: skip
        self.columns, self.workers = binned.columns, workers
        rows, binning = binned.columns.shape[1], binned.binning
        depth = rows if max_depth is None else min(int(max_depth), rows)
        self._rules = Rules(
            depth, float(min_samples_leaf), float(min_split_gain), penalty=0.0, longest_step=np.inf,
            n_bins=binning.n_bins, noise_variance=np.zeros(len(binning.edges)),
        )  # fmt: skip
        self._many_categories = np.flatnonzero(binning.has_many_categories).tolist()
        # None spares compiling the code for categories, and for threads.
        self._categorical = binning.categorical if binning.categorical.any() else None
        self._threads = workers if workers.count > 1 and workspace.count_shards(rows) > 1 else None
        self._memory = workspace.Memory(binned, depth)

    def grow(
        self,
        negative_gradient: Floats,
        weight: Floats = UNWEIGHTED,
        hessian: Floats = UNWEIGHTED,
        penalty: float = 0.0,
        longest_step: float = np.inf,
    ) -> Tree:
        """Returns a tree whose values are G / (H + λ), cut to ±`longest_step`.

        `penalty` is λ. An empty array of weights or Hessians stands for all ones.
        """
        if penalty != self._rules.penalty or longest_step != self._rules.longest_step:
            self._rules = self._rules._replace(penalty=float(penalty), longest_step=longest_step)
        rows, rules = (negative_gradient, weight, hessian), self._rules
        if self._many_categories:
            noise = noise_variances(self.columns, self._many_categories, *rows)
            rules = rules._replace(noise_variance=noise)
        space = self._memory.workspace(with_hessians=len(hessian) > 0)
        grow = inspect.unwrap(_grow) if self._threads else _grow  # threads need it uncompiled
        count = grow(
            self._memory.nodes, rows, tuple(rules), self._categorical, tuple(space), self._threads
        )
        return Tree(*self._memory.take_tree(count))
