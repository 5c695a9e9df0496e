"""Choosing each node's split from its histogram.

Splitting a node of weight W and mean m lowers the squared error by
(L − m·w)² · W / (w · (W − w)), where L and w are the left side's sum and weight.
"""

from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.kernels import MAX_CATEGORIES, MISSING, Nodes, kernel

# A later split must win by this factor, or rounding would choose between equal ones, and a
# change of the target's units would change the tree.
CLEARLY_MORE = 1 + 1e-9
ROUNDING_GAIN = 1e-24  # relative to the root's, a gain that is only the square of rounding error
EMPTY = 1e-9  # subtracting histograms can leave this much weight in a bin that has no rows


@kernel
def split_nodes(
    nodes: Nodes,
    first: int,
    stop: int,
    count: int,
    counted: Ints,
    partial: Floats,
    kept: Floats,
    n_bins: Ints,
    categorical: Mask,
    min_leaf: float,
) -> int:
    """Splits nodes `first…stop` where that pays, appends their children, and returns the count.

    `partial[shard, counted[node]]` are the shards' histograms, and `kept[node]` their sum. Nodes
    that are beyond `kept` borrow its last place, so their children cannot be had by subtraction.
    """
    spare = len(kept) - 1
    for index in range(first, stop):
        slot = counted[index]
        histogram = kept[min(index, spare)]
        cells = histogram.reshape(-1)
        if slot >= 0:
            cells[:] = 0.0
        else:  # the parent less the sibling
            slot = counted[index + 1 if index % 2 else index - 1]
            parent_cells = kept[nodes[index].parent].reshape(-1)
            for i in range(len(cells)):
                cells[i] = parent_cells[i]
        sign = 1.0 if counted[index] >= 0 else -1.0
        for shard in range(len(partial)):
            shard_cells = partial[shard, slot].reshape(-1)
            for i in range(len(cells)):
                cells[i] += sign * shard_cells[i]

        node = nodes[index]
        if index == 0:
            for code in range(n_bins[0]):
                node.total += histogram[0, code, 0]
                node.weight += histogram[0, code, 1]
            node.value = node.total / node.weight
        floor = ROUNDING_GAIN * (nodes[0].gain + nodes[0].total * nodes[0].value)
        total, weight = _choose_split(node, histogram, n_bins, categorical, min_leaf, floor)
        if weight > 0:
            node.left = count
            for child in (count, count + 1):
                nodes[child].parent, nodes[child].depth = index, node.depth + 1
                nodes[child].total, nodes[child].weight = total, weight
                nodes[child].value = total / weight
                total, weight = node.total - total, node.weight - weight
            # Count the smaller child, and get the larger by subtraction if the parent is kept.
            smaller = count + (nodes[count + 1].weight < nodes[count].weight)
            for child in (count, count + 1):
                wanted = child == smaller or index >= spare
                counted[child] = (child - 1) % partial.shape[1] if wanted else -1
            count += 2
    return count


@kernel
def _choose_split(
    node: Any, histogram: Floats, n_bins: Ints, categorical: Mask, min_leaf: float, floor: float
) -> tuple[float, float]:
    """Writes the best split to `node`, and returns the left side's sum and weight (0 for none)."""
    best, left_total, left_weight = floor, 0.0, 0.0
    if node.weight < 2 * min_leaf - EMPTY:
        return left_total, left_weight
    for feature in range(len(n_bins)):
        bins = histogram[feature, : n_bins[feature]]
        has_missing = bins[MISSING, 1] > EMPTY
        if categorical[feature]:
            order, ordered = _order_by_mean(bins)
            gain, cut, total, weight = _best_cut(ordered, 0.0, 0.0, node, min_leaf, best)
            if cut:
                best, left_total, left_weight = gain, total, weight
                node.feature, node.categorical = feature, True
                _mark_categories(node, order, cut, has_missing, 2 * weight >= node.weight)
            continue
        for missing_left in range(1 + has_missing):
            total, weight = missing_left * bins[MISSING, 0], missing_left * bins[MISSING, 1]
            gain, cut, total, weight = _best_cut(bins[1:], total, weight, node, min_leaf, best)
            if cut:
                best, left_total, left_weight = gain, total, weight
                node.feature, node.categorical = feature, False
                node.cut = _middle_of_gap(bins, cut)
                # With none to learn from, missing values follow the majority.
                node.missing_left = missing_left if has_missing else 2 * weight >= node.weight
    node.gain = best if left_weight > 0 else 0.0
    return left_total, left_weight


@kernel
def _best_cut(
    bins: Floats, total: float, weight: float, node: Any, min_leaf: float, to_beat: float
) -> tuple[float, int, float, float]:
    """How many of `bins` should join a left side that starts with `total` and `weight`."""
    best_gain, best_cut, best_total, best_weight = to_beat, 0, 0.0, 0.0
    mean, whole = node.value, node.weight
    least, most = min_leaf - EMPTY, whole - min_leaf + EMPTY
    bar = to_beat * CLEARLY_MORE / whole
    for code in range(len(bins)):
        total += bins[code, 0]
        weight += bins[code, 1]
        excess = total - mean * weight
        sizes = weight * (whole - weight)
        if excess * excess > bar * sizes and least <= weight <= most:
            best_gain = excess * excess * whole / sizes
            best_cut, best_total, best_weight = code + 1, total, weight
            bar = best_gain * CLEARLY_MORE / whole
    return best_gain, best_cut, best_total, best_weight


@kernel
def _middle_of_gap(bins: Floats, cut: int) -> int:
    """Any cut among empty bins splits these rows alike. The middle one is fairest to new rows."""
    for code in range(cut + 1, len(bins)):
        if bins[code, 1] > EMPTY:
            return (cut + code - 1) // 2
    return len(bins) - 1


@kernel
def _order_by_mean(bins: Floats) -> tuple[Ints, Floats]:
    """The best subset of categories is a prefix of this order (Fisher, 1958)."""
    order = np.empty(len(bins), np.int64)
    means = np.empty(len(bins))
    present = 0
    for code in range(len(bins)):
        if bins[code, 1] > EMPTY:
            mean = bins[code, 0] / bins[code, 1]
            place = present
            while place and means[place - 1] - mean > (CLEARLY_MORE - 1) * abs(mean):
                order[place], means[place] = order[place - 1], means[place - 1]
                place -= 1
            order[place], means[place] = code, mean
            present += 1
    ordered = np.empty((present, 2))
    for place in range(present):
        ordered[place, 0], ordered[place, 1] = bins[order[place], 0], bins[order[place], 1]
    return order[:present], ordered


@kernel
def _mark_categories(node: Any, order: Ints, cut: int, has_missing: bool, bigger: bool) -> None:
    """Sends `order[:cut]` left. Categories that this node never saw go where missing ones do."""
    node.missing_left = bigger and not has_missing
    for place in range(cut):
        node.missing_left |= order[place] == MISSING
    for byte in range((MAX_CATEGORIES + 1) // 8):
        node.left_set[byte] = 255 * node.missing_left
    for place in range(len(order)):
        if (place < cut) != node.missing_left:
            node.left_set[order[place] >> 3] ^= 1 << (order[place] & 7)
