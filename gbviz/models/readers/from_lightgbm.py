"""LightGBM's models, from the text that it saves. LightGBM itself is never imported."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gbviz.arrays import Ints
from gbviz.models.model import Origin
from gbviz.models.readers.booster import Booster, stopped_early
from gbviz.models.readers.categories import Seen, place_lists
from gbviz.models.readers.trees import MOST_TREES, Trees, check_size, codes_in, require, unshowable

ZERO = float(np.float32(1e-35))  # anything as near to 0 is 0
CATEGORICAL, DEFAULT_LEFT = 1, 2  # bits of a split's `decision_type`
NONE_MISSING, ZERO_MISSING = 0, 1  # in the two bits above those
MOST_LEAVES = 2_000_000
BALANCED = 0.05  # the first tree's Hessians may be so far from a quarter a row, as in a subsample
OBJECTIVES: dict[str, str | None] = {
    "regression": "squared_error",
    "regression_l1": "absolute_error",
    **{name: name for name in ("huber", "quantile", "poisson", "gamma", "tweedie")},
    **dict.fromkeys(("binary", "multiclass", "cross_entropy"), "log_loss"),
    **dict.fromkeys(("fair", "mape", "custom")),
}


def read_object(given: Any, X: Any) -> Booster:
    """Reads a fitted LightGBM estimator or booster."""
    booster = getattr(given, "booster_", given)
    read = read_text(booster.model_to_string())  # which ends at the best round
    grown = booster.params.get("num_iterations", 0) if booster.best_iteration > 0 else 0
    library = "LightGBM" if booster is given else type(given).__name__
    read.origin = replace(read.origin, library=library)
    read.classes = tuple(np.asarray(getattr(given, "classes_", ())).tolist())
    return replace(read, notes=stopped_early(len(read.order), grown))


def read_text(text: str) -> Booster:
    """Reads a LightGBM model from the text of its file."""
    check_size(text.count("\n"), 25 * MOST_TREES, "lines")
    # Before release 2.2, the importances follow the trees at once.
    parts = re.split(
        r"\n(?:end of trees|feature importances:)", text.replace("\r\n", "\n"), maxsplit=1
    )
    require(len(parts) == 2, "the file is cut short")
    body, tail = parts
    check_size(body.count("\nTree="), MOST_TREES, "trees")
    head, *blocks = (
        dict(re.findall(r"(?m)^(\w+)=?(.*)", block)) for block in body.split("\nTree=")
    )
    parameters = dict(re.findall(r"(?m)^\[(\w+): (.*)\]$", tail))
    objective, *options = head.get("objective", "custom").split()
    if "average_output" in head or parameters.get("boosting") == "dart":
        raise unshowable(f"the boosting type {parameters.get('boosting', 'rf')!r}, not 'gbdt'")
    if objective not in OBJECTIVES or "sqrt" in options:
        what = "ranking objective" if "rank" in objective else "objective"
        raise unshowable(f"the {what} {head['objective']!r}")
    if any(block.get("is_linear", "0") != "0" for block in blocks):
        raise unshowable("linear leaves")
    trees, blanks = _read_trees(blocks)
    trees.value *= float(dict(each.split(":") for each in options).get("sigmoid", 1))
    order = np.arange(len(blocks)).reshape(-1, 1, int(head["num_tree_per_iteration"]))

    # The starting score is folded into the first trees, whose leaves it is the mean of.
    start, is_folded = np.zeros(order.shape[2]), float(blocks[0].get("shrinkage", 1)) == 1
    from_average = objective != "custom" and parameters.get("boost_from_average") != "0"
    if from_average and is_folded:
        for tree in range(len(start)):
            leaves = trees.roots[tree] + np.arange(trees.sizes[tree] // 2, trees.sizes[tree])
            start[tree] = np.average(trees.value[leaves], weights=trees.weight[leaves] + ZERO)
            trees.value[leaves] -= start[tree]

    names, loss = tuple(head["feature_names"].split(" ")), OBJECTIVES[objective]
    origin = Origin("LightGBM", len(names), () if names[0] == "Column_0" else names)
    ours = {"learning_rate": "learning_rate", "tweedie_variance_power": "power"}
    ours |= {"alpha": "delta" if loss == "huber" else "quantile"}
    settings = {name: float(parameters[key]) for key, name in ours.items() if key in parameters}
    booster = Booster(trees, order, start, origin, objective, loss, settings, blanks=blanks)
    if from_average and not is_folded and "boost_from_average" in parameters:
        booster.had_base_margin = not _may_start_at_zero(objective, blocks[0])

    seen = [Seen.parse(info) for info in head["feature_infos"].split()]
    require(len(seen) == len(names), "its lists of features differ in length")
    lists = json.loads(tail.partition("\npandas_categorical:")[2].strip() or "null")
    if lists:
        hash(tuple(map(tuple, lists)))  # raises for a label that is itself a list
        booster.find_labels = partial(place_lists, lists, seen)
    elif lists is None:  # it was trained on arrays or a saved data set, or the list is cut off
        booster.bare_codes = {
            at: np.array(trained.codes or (0, trained.high), np.int64)
            for at, trained in enumerate(seen)
            if trained.codes or (trained.low == 0 < trained.high and trained.could_be_codes(2**31))
        }
        is_whole = "end of parameters" in tail or head.get("version") == "v2"
        require(is_whole or not booster.bare_codes, "it is cut short, and has lost its categories")
    return booster


def _may_start_at_zero(objective: str, first: dict[str, str]) -> bool:
    """Whether the first tree suits a starting score of 0, rather than a hidden `init_score`.

    LightGBM folds no start into the first tree in either case.
    """
    value, weight, rows = (
        np.array(first[f"leaf_{field}"].split(), float) for field in ("value", "weight", "count")
    )
    if objective == "binary":  # with balanced classes, where each row's Hessian is then a quarter
        return bool(np.isclose(weight.sum(), rows.sum() / 4, rtol=BALANCED))
    if objective in ("regression", "poisson", "gamma", "tweedie"):  # the leaves then cancel out
        return bool(abs(value @ weight) <= 1e-12 * (np.abs(value) @ weight))
    return objective != "multiclass"


def _read_trees(blocks: list[dict[str, str]]) -> tuple[Trees, dict[int, tuple[float, float]]]:
    """Returns the trees of a LightGBM file, and by feature any range that counts as missing.

    LightGBM lists a tree's splits, and then its leaves, which it numbers −1, −2…
    """
    counts = np.array([block["leaf_value"].count(" ") + 1 for block in blocks], np.int64)
    check_size(counts.sum(), MOST_LEAVES, "leaves")
    is_split = np.resize([True, False], 2 * len(counts)).repeat(np.c_[counts - 1, counts].ravel())

    def joined(field: str, kind: Any = float, rows: Any = is_split) -> np.ndarray[Any, Any]:
        """Returns one field of all trees' splits, or leaves, in an array over all their nodes."""
        of_all_nodes = np.zeros(len(is_split), kind)
        given = np.array(" ".join(block[field] for block in blocks).split(), kind)
        require(len(given) == rows.sum(), "its lists of nodes differ in length")
        of_all_nodes[rows] = given
        return of_all_nodes

    sizes, sets = 2 * counts - 1, dict[int, Ints]()
    first_leaf = (counts - 1).repeat(sizes)
    left, right = (
        np.where(is_split, np.where(child < 0, first_leaf + ~child, child), -1)
        for child in (joined("left_child", int), joined("right_child", int))
    )
    feature, kind = joined("split_feature", int), joined("decision_type", int)
    threshold, is_set, missing = joined("threshold"), kind & CATEGORICAL > 0, kind >> 2 & 3
    for root, size, block in zip(np.cumsum(sizes) - sizes, sizes, blocks, strict=True):
        # Version 2 only counts a leaf's rows, and a lone leaf has no weight.
        block["leaf_weight"] = block.get("leaf_weight", block.get("leaf_count")) or "0"
        if len(set_splits := root + np.flatnonzero(is_set[root : root + size])):
            ends, words = (
                np.array(block[f"cat_{k}"].split(), int) for k in ("boundaries", "threshold")
            )
            require((np.diff(ends) > 0).all() and ends[0] == 0, "its categories overlap")
            require(
                (threshold[set_splits] == np.arange(len(set_splits))).all(),
                "its categories are in disorder",
            )
            sets |= {
                int(at): codes_in(words[ends[i] : ends[i + 1]]) for i, at in enumerate(set_splits)
            }

    # Where a feature had no missing values, one counts as 0. Among categories, it goes right.
    missing_left = np.where(missing == NONE_MISSING, threshold >= 0, kind & DEFAULT_LEFT > 0)
    is_near = (threshold >= -ZERO) & (threshold < ZERO)
    threshold[is_near] = np.where(threshold[is_near] < 0, np.nextafter(-ZERO, -1), ZERO)
    zeros = is_split & ~is_set & (missing == ZERO_MISSING)
    if np.isin(feature[is_split & ~is_set & ~zeros], feature[zeros]).any():
        raise unshowable("zero as missing in some of a feature's splits, and not in others")
    value, weight = (joined(f"leaf_{name}", rows=~is_split) for name in ("value", "weight"))
    missing_left, gain = missing_left & ~is_set, joined("split_gain")
    trees = Trees(sizes, left, right, feature, threshold, missing_left, value, gain, weight, sets)
    blanks = dict.fromkeys(np.unique(feature[zeros]).tolist(), (-ZERO, ZERO))
    return trees, blanks
