"""A fitted sequence of trees."""

from collections.abc import Iterator, Sequence

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import NO_SETS, NODE, Nodes, Sets
from gbviz.core.kernels.routing import CHUNK_ROWS, add_trees
from gbviz.core.tree import Tree
from gbviz.core.workers import ALONE, Workers, chunks


class Ensemble:
    """All trees' nodes in one array: tree t is `nodes[roots[t]:roots[t + 1]]`.

    With several scores for each row, a round has a tree for each, in their order.
    """

    parallel = 1  # how many times a round does that; XGBoost can grow a forest in each

    def __init__(
        self, nodes: Nodes, roots: Ints, learning_rate: float, sets: Sets = NO_SETS
    ) -> None:
        self.nodes, self.roots, self.learning_rate, self.sets = nodes, roots, learning_rate, sets

    @classmethod
    def of(cls, trees: Sequence[Tree], learning_rate: float) -> "Ensemble":
        """Returns the ensemble of these trees, with their nodes copied into one array."""
        # As bytes, because NumPy copies records one field at a time.
        nodes = np.frombuffer(bytearray().join(tree.nodes.tobytes() for tree in trees), NODE)
        sizes, sets = [len(tree.nodes) for tree in trees], NO_SETS
        if nodes["categorical"].any():
            sets = np.concatenate([tree.sets for tree in trees])
            first_sets = np.cumsum([0, *(len(tree.sets) for tree in trees[:-1])])
            nodes["cut"] += nodes["categorical"] * first_sets.repeat(sizes)
        return cls(nodes, np.cumsum([0, *sizes]), learning_rate, sets)

    def __len__(self) -> int:
        return len(self.roots) - 1

    def __getitem__(self, index: int) -> Tree:
        return Tree(self.nodes[self.roots[index] : self.roots[index + 1]], self.sets)

    def scores(
        self, columns: Ints, start: Floats, rounds: int | None = None, workers: Workers = ALONE
    ) -> Floats:
        """Returns each row's score: `start` plus the first `rounds` rounds, or all of them."""
        scores = start.copy()
        table = np.atleast_2d(scores)
        step = len(table) * self.parallel
        roots = self.roots if rounds is None else self.roots[: rounds * step + 1]
        workers.each(
            lambda rows: self._add(roots, columns, rows, table),
            chunks(table.shape[1], CHUNK_ROWS),
        )
        return scores

    def stages(self, columns: Ints, start: Floats) -> Iterator[Floats]:
        """Yields the scores at round 0, 1, 2…, in one array that is updated in place."""
        scores = start.copy()
        table, rows = np.atleast_2d(scores), slice(0, scores.shape[-1])
        yield scores
        for first in range(0, len(self), step := len(table) * self.parallel):
            self._add(self.roots[first : first + step + 1], columns, rows, table)
            yield scores

    def _add(self, roots: Ints, columns: Ints, rows: slice, scores: Floats) -> None:
        """Adds the trees at these roots, times the learning rate, to some rows' scores."""
        add_trees(
            self.nodes, self.sets, roots, columns, rows.start, rows.stop, self.learning_rate, scores
        )

    def gains(self, n_features: int) -> Floats:
        """Returns the total gain of each feature's splits."""
        return np.bincount(self.nodes["feature"], self.nodes["gain"], n_features).astype(float)
