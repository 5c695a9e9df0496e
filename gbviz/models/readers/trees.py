"""Trees as other libraries hold them, checked and laid out as ours."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING, NODE
from gbviz.errors import InputError

DEEPEST = 300  # drawing a tree recurses
MOST_TREES = 50_000
MOST_MEMORY = 400 * 2**20  # bytes, for the nodes or for the bins' edges


@dataclass(eq=False)
class Trees:
    """The nodes of all trees, end to end. Each tree has its root first, and counts from there."""

    sizes: Ints
    left: Ints  # below 0 in a leaf
    right: Ints
    feature: Ints
    threshold: Floats  # the largest value that goes left
    missing_left: Mask
    value: Floats  # in a leaf, times the learning rate
    gain: Floats
    weight: Floats
    sets: dict[int, Ints]  # the codes that each categorical split lists
    listed_left: bool = True  # whether those go left, or all the others do

    def __post_init__(self) -> None:
        """Raises unless the nodes form trees, since the kernels check no index."""
        if not len(self.sizes):
            raise InputError("The model has no trees.")
        require(self.sizes.min() > 0, "a tree is empty")
        fields = self.left, self.right, self.feature, self.threshold, self.missing_left, self.value
        shapes = {each.shape for each in (*fields, self.gain, self.weight)}
        require(shapes == {(self.sizes.sum(),)}, "its lists of nodes differ in length")
        self.roots = np.cumsum(self.sizes) - self.sizes
        self.tree = np.arange(len(self.sizes)).repeat(self.sizes)
        self.splits = splits = self.left >= 0
        local_children = np.column_stack([self.left, self.right])
        inside = (local_children > 0) & (local_children < self.sizes[self.tree, None])
        require(inside[splits].all(), "a split leads out of its tree, or back to the root")
        self.children = local_children + self.roots[self.tree, None]
        require((np.bincount(self.children[splits].ravel()) <= 1).all(), "a node has two parents")
        require(all(splits[index] for index in self.sets), "a leaf has categories")
        numbers = np.r_[self.value, self.gain, self.weight]
        require((np.abs(numbers) < 1e300).all(), "a node holds no usable number")

    def laid_out(self, order: Ints, cut: Ints, sets: dict[int, Mask], rate: float) -> Ensemble:
        """Returns the trees in `order` as a gbviz `Ensemble`, with their nodes level by level.

        `cut` has each split's last bin on the left, and `sets` the categories that go left.
        """
        levels = [self.roots[order]]
        while len(below := self.children[levels[-1][self.splits[levels[-1]]]].ravel()):
            levels.append(below)
            check_size(len(levels) - 1, DEEPEST, "levels in a tree")
        rank, old = np.zeros_like(self.sizes), np.concatenate(levels)
        rank[order] = np.arange(len(order))
        by_tree = np.argsort(rank[self.tree[old]], kind="stable")
        old, place = old[by_tree], np.full(len(self.left), -1)
        place[old] = np.arange(len(old))

        check_size(len(old), MOST_MEMORY // NODE.itemsize, "nodes")
        nodes, splits = np.zeros(len(old), NODE), self.splits[old]
        first = place[self.children[old[splits], 0]]
        nodes["left"][splits] = first - place[self.roots[self.tree[old[splits]]]]
        nodes["depth"] = np.arange(len(levels)).repeat(list(map(len, levels)))[by_tree]
        nodes["feature"], nodes["gain"] = self.feature[old] * splits, self.gain[old] * splits
        nodes["cut"], nodes["missing_left"] = cut[old], self.missing_left[old]
        nodes["value"] = self.value[old] / np.where(splits, 1, rate)
        nodes["weight"] = nodes["H"] = self.weight[old]
        bytes_each = 1 + max(map(len, sets.values()), default=0) // 8
        check_size(len(sets), MOST_MEMORY // bytes_each, "splits, for its number of categories")
        bits = np.zeros((len(sets), bytes_each), np.uint8)
        for row, (index, goes_left) in enumerate(sets.items()):
            if place[index] >= 0:
                bins = np.insert(goes_left, MISSING, self.missing_left[index])
                packed = np.packbits(bins, bitorder="little")
                bits[row, : len(packed)] = packed
                nodes["categorical"][place[index]], nodes["cut"][place[index]] = True, row
        return Ensemble(nodes, np.append(place[levels[0]], len(old)), rate, bits)

    def goes_left(self, index: int, codes: Ints | Floats) -> Mask:
        """Returns which of these categories a split sends left. Ordered ones split as numbers."""
        if index in self.sets:
            return np.isin(codes, self.sets[index], invert=not self.listed_left)
        return codes <= float(self.threshold[index])


def float32_threshold(limit: Floats | float) -> Floats:
    """Returns the largest number that is at most `limit` once it has been rounded to float32."""
    with np.errstate(over="ignore", invalid="ignore"):
        near = np.asarray(limit).astype(np.float32)
        low = np.where(near > limit, np.nextafter(near, np.float32(-np.inf)), near)
        middle: Floats = (low.astype(float) + np.nextafter(low, np.float32(np.inf))) / 2
        rounds_up: Mask = middle.astype(np.float32) > low
    return np.where(rounds_up, np.nextafter(middle, -np.inf), middle)


def codes_in(bitset: Ints) -> Ints:
    """Returns the indices of the bits that are set in an array of 32-bit words."""
    words = np.flatnonzero(bitset)
    word, bit = np.nonzero(bitset[words, None] >> np.arange(32) & 1)
    return (32 * words[word] + bit).astype(np.int32)


def require(holds: object, fault: str) -> None:
    """Raises the error for a damaged model, naming the `fault`, unless the condition holds."""
    if not holds:
        raise InputError(f"The model is damaged: {fault}.")


def check_size(count: int, most: int, what: str) -> None:
    """Raises the error for too large a model if `count` is over `most`."""
    if count > most:
        raise InputError(f"The model is too large to show: it has over {most:,} {what}.")


def unshowable(what: str) -> InputError:
    """Returns the error for a model that has a feature which gbviz cannot reproduce."""
    return InputError(f"gbviz cannot show this model faithfully: it has {what}.")
