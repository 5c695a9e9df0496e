"""Sending binned rows down finished trees."""

from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import MISSING, Nodes, Sets, kernel, subroutine
from gbviz.core.workers import Workers, chunks

CHUNK_ROWS = 65_536  # for a thread at a time
BLOCK = 2048  # rows at a time, so that their bins stay in the processor's cache


def leaves_of(nodes: Nodes, sets: Sets, columns: Ints, workers: Workers) -> Ints:
    """Returns the node in which each binned row ends."""
    leaves = np.empty(columns.shape[1], np.uint32)
    if len(leaves) <= CHUNK_ROWS:  # sharing out would cost a small fit more than the work
        find_leaves(nodes, sets, columns, 0, leaves)
    else:
        workers.each(
            lambda rows: find_leaves(nodes, sets, columns, rows.start, leaves[rows]),
            chunks(len(leaves), CHUNK_ROWS),
        )
    return leaves


@kernel
def find_leaves(nodes: Nodes, sets: Sets, columns: Ints, start: int, leaves: Ints) -> None:
    """Writes the leaf of row `start + i` to `leaves[i]`."""
    if len(nodes) > 255:
        for i in range(len(leaves)):
            index = 0
            while nodes[index].left:
                node = nodes[index]
                index = node.left + _goes_right(node, sets, columns[node.feature, start + i])
            leaves[i] = index
        return
    # A small tree's node numbers fit in bytes. Trying every split on every row then takes 32
    # rows an instruction, which is several times faster than following each row's own path.
    places = np.empty(BLOCK, np.uint8)
    for offset in range(0, len(leaves), BLOCK):
        block = leaves[offset : offset + BLOCK]
        at = places[: len(block)]
        at[:] = 0
        for index in range(len(nodes)):
            node = nodes[index]
            if node.left:
                _try_split(node, sets, np.uint8(index), columns[node.feature, start + offset :], at)
        for i in range(len(block)):
            block[i] = at[i]


@subroutine
def _goes_right(node: Any, sets: Sets, code: Any) -> bool:
    """Whether a row whose feature falls in bin `code` goes to the node's right child."""
    if node.categorical:
        return bool((sets[node.cut, code >> 3] >> (code & 7)) & 1 == 0)
    return bool(code > node.cut or (code == MISSING and not node.missing_left))


@subroutine
def _try_split(node: Any, sets: Sets, index: np.uint8, codes: Ints, at: Ints) -> None:
    """Applies one split: in `at`, each row that is at node `index` moves to a child of it."""
    left, right = np.uint8(node.left), np.uint8(node.left + 1)
    if node.categorical:
        for i in range(len(at)):
            child = right if _goes_right(node, sets, codes[i]) else left
            at[i] = child if at[i] == index else at[i]
        return
    cut = codes.dtype.type(node.cut)
    if_missing = left if node.missing_left else right
    for i in range(len(at)):
        code, place = codes[i], at[i]
        child = right if code > cut else left
        child = if_missing if code == MISSING else child
        at[i] = child if place == index else place


@kernel
def add_leaf_values(nodes: Nodes, leaves: Ints, rate: float, scores: Floats) -> None:
    """Adds to each row's score the value of its leaf times the learning rate, in place."""
    for i in range(len(scores)):
        scores[i] += rate * nodes[leaves[i]].value


@kernel
def add_trees(
    nodes: Nodes,
    sets: Sets,
    roots: Ints,
    columns: Ints,
    start: int,
    stop: int,
    rate: float,
    scores: Floats,
) -> None:
    """Adds each tree `nodes[roots[t]:roots[t + 1]]` to `scores[t % len(scores), start:stop]`."""
    leaves = np.empty(BLOCK, np.uint32)
    for first in range(start, stop, BLOCK):
        for t in range(len(roots) - 1):
            tree = nodes[roots[t] : roots[t + 1]]
            block = scores[t % len(scores)][first : min(first + BLOCK, stop)]
            find_leaves(tree, sets, columns, first, leaves[: len(block)])
            add_leaf_values(tree, leaves, rate, block)
