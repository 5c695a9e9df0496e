"""Choosing each node's split from its histogram.

Splitting a node of weight W and mean m lowers the squared error by
(L − m·w)² · W / (w · (W − w)), where L and w are the left side's sum and weight.
"""

from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.kernels import MAX_CATEGORIES, MISSING, Nodes, kernel, subroutine

# A later split must win by this factor, or rounding would choose between equal ones, and a
# change of the target's units would change the tree.
CLEARLY_MORE = 1 + 1e-9
ROUNDING_GAIN = 1e-24  # relative to the root's, a gain that is only the square of rounding error
EMPTY = 1e-12  # of the root's weight: what subtracting histograms can leave in a bin with no rows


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
    categorical: Mask | None,
    max_depth: int,
    min_leaf: float,
) -> tuple[int, int, int]:
    """Splits nodes `first…stop` where that pays, and appends their children after `count` nodes.

    Returns the three numbers for the next call. The tree is done when that range is empty.

    `partial[shard, counted[node]]` are the shards' histograms, and `kept[node]` their sum. Nodes
    beyond `kept` borrow its last two places, so their children cannot be had by subtraction.
    `categorical` is None if no feature is, which spares compiling the code for categories.
    """
    spare = len(kept) - 2
    for index in range(first, stop):
        if index == 0:
            _sum_shards(partial, counted[index], kept[index])
        elif index % 2:  # a left child, which collects for its sibling too
            known, other = (index, index + 1) if counted[index] >= 0 else (index + 1, index)
            _sum_shards(partial, counted[known], kept[_place(known, spare)])
            if counted[other] >= 0:
                _sum_shards(partial, counted[other], kept[_place(other, spare)])
            else:
                parent = nodes[index].parent
                _subtract(kept[parent], kept[_place(known, spare)], kept[_place(other, spare)])

        histogram = kept[_place(index, spare)]
        node = nodes[index]
        if index == 0:
            for code in range(n_bins[0]):
                node.total += histogram[0, code, 0]
                node.weight += histogram[0, code, 1]
            node.value = node.total / node.weight if node.weight else 0.0
        floor = ROUNDING_GAIN * (nodes[0].gain + nodes[0].total * nodes[0].value)
        empty = EMPTY * nodes[0].weight
        least = max(min_leaf - empty, empty)
        if node.weight < 2 * least or count == len(nodes):
            continue
        total, weight = _choose_split(node, histogram, n_bins, categorical, least, empty, floor)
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

    end = stop
    while end < count and end - stop < partial.shape[1] and nodes[end].depth < max_depth:
        end += 2
    return stop, end, count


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


@subroutine
def _choose_split(
    node: Any,
    histogram: Floats,
    n_bins: Ints,
    categorical: Mask | None,
    least: float,
    empty: float,
    floor: float,
) -> tuple[float, float]:
    """Writes the best split to `node`, and returns the left side's sum and weight (0 for none)."""
    best, left_total, left_weight = floor, 0.0, 0.0
    for feature in range(len(n_bins)):
        bins = histogram[feature, : n_bins[feature]]
        has_missing = bins[MISSING, 1] > empty
        if categorical is not None and categorical[feature]:
            order, ordered = _order_by_mean(bins, empty)
            gain, cut, total, weight = _best_cut(ordered, 0.0, 0.0, node, least, best)
            if cut:
                best, left_total, left_weight = gain, total, weight
                node.feature, node.categorical = feature, True
                _mark_categories(node, order, cut, has_missing, 2 * weight >= node.weight)
            continue
        for missing_left in range(1 + has_missing):
            total, weight = missing_left * bins[MISSING, 0], missing_left * bins[MISSING, 1]
            gain, cut, total, weight = _best_cut(bins[1:], total, weight, node, least, best)
            if cut:
                best, left_total, left_weight = gain, total, weight
                node.feature, node.categorical = feature, False
                node.cut = _middle_of_gap(bins, cut, empty)
                # With none to learn from, missing values follow the majority.
                node.missing_left = missing_left if has_missing else 2 * weight >= node.weight
    node.gain = best if left_weight > 0 else 0.0
    return left_total, left_weight


@subroutine
def _best_cut(
    bins: Floats, total: float, weight: float, node: Any, least: float, to_beat: float
) -> tuple[float, int, float, float]:
    """How many of `bins` should join a left side that starts with `total` and `weight`."""
    best_gain, best_cut, best_total, best_weight = to_beat, 0, 0.0, 0.0
    mean, whole = node.value, node.weight
    bar = to_beat * CLEARLY_MORE / whole
    for code in range(len(bins)):
        total += bins[code, 0]
        weight += bins[code, 1]
        excess = total - mean * weight
        sizes = weight * (whole - weight)
        if excess * excess > bar * sizes and least <= weight <= whole - least:
            best_gain = excess * excess * whole / sizes
            best_cut, best_total, best_weight = code + 1, total, weight
            bar = best_gain * CLEARLY_MORE / whole
    return best_gain, best_cut, best_total, best_weight


@subroutine
def _middle_of_gap(bins: Floats, cut: int, empty: float) -> int:
    """Any cut among empty bins splits these rows alike. The middle one is fairest to new rows."""
    for code in range(cut + 1, len(bins)):
        if bins[code, 1] > empty:
            return (cut + code - 1) // 2
    return len(bins) - 1


@subroutine
def _order_by_mean(bins: Floats, empty: float) -> tuple[Ints, Floats]:
    """The best subset of categories is a prefix of this order (Fisher, 1958)."""
    order = np.empty(len(bins), np.int64)
    means = np.empty(len(bins))
    present = 0
    for code in range(len(bins)):
        if bins[code, 1] > empty:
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


@subroutine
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
