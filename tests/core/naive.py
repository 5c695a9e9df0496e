"""A slow tree that is plainly right: the oracle for what core/textbook.py leaves out.

That is weights, missing values and categories. It tries every split, and sums the squares.
"""

from itertools import combinations

import numpy as np


def squared_error(target, weight):
    return np.sum(weight * (target - np.average(target, weights=weight)) ** 2)


def every_split(column, categorical):
    """Masks of the rows that go left."""
    missing = np.isnan(column)
    equal = [column == value for value in np.unique(column[~missing])]
    if categorical:  # missing values stay on the right, which covers each division once
        for size in range(1, len(equal) + 1):
            yield from (np.any(subset, axis=0) for subset in combinations(equal, size))
        return
    for below in np.logical_or.accumulate(equal) if equal else ():
        yield below
        if missing.any():
            yield below | missing


def best_split(X, target, weight, categorical, min_leaf):
    least, best = squared_error(target, weight) - 1e-18, None
    for column, is_categorical in zip(X.T, categorical, strict=True):
        for left in every_split(column, is_categorical):
            if min(weight[left].sum(), weight[~left].sum()) >= min_leaf:
                error = sum(squared_error(target[side], weight[side]) for side in (left, ~left))
                if error < least:
                    least, best = error, left
    return best


def tree(X, target, weight, categorical, depth, min_leaf):
    """A least-squares tree's prediction for each of its rows. Weights must be above 0."""
    left = best_split(X, target, weight, categorical, min_leaf) if depth != 0 else None
    prediction = np.full(len(target), np.average(target, weights=weight))
    for side in () if left is None else (left, ~left):
        prediction[side] = tree(
            X[side], target[side], weight[side], categorical, depth and depth - 1, min_leaf
        )
    return prediction


def leaf_of(tree, bins):
    """Follows one binned row down a tree."""
    index = 0
    while (node := tree.nodes[index])["left"]:
        code = bins[node["feature"]]
        if node["categorical"]:
            goes_left = tree.bins_sent_left(index)[code]
        else:
            goes_left = code <= node["cut"] if code else node["missing_left"]
        index = node["left"] + (not goes_left)
    return index
