"""XGBoost's models, from the document that it saves. No file reaches XGBoost's own parser."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import Log, Odds
from gbviz.core.losses import LOSSES
from gbviz.errors import InputError
from gbviz.models.model import Origin
from gbviz.models.readers import ubjson
from gbviz.models.readers.booster import Booster, link_of, stopped_early
from gbviz.models.readers.columns import matched
from gbviz.models.readers.trees import MOST_TREES, Trees, as_single, check_size, require, unshowable

DEFAULT_RATE = 0.3
OBJECTIVES: dict[str, str | None] = {
    **{loss.xgboost_name: name for name, loss in LOSSES.items() if loss.xgboost_name},
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "log_loss"),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), "log_loss"),
    "reg:linear": "squared_error",
    "reg:squaredlogerror": None,
}
_SETTINGS = {
    "huber_slope": "delta",
    "quantile_alpha": "quantile",
    "tweedie_variance_power": "power",
}


def read_object(given: Any, X: Any) -> Booster:
    is_bare = not hasattr(given, "get_booster")
    booster = given if is_bare else given.get_booster()
    learner = ubjson.loads(bytes(booster.save_raw("ubj")))["learner"]
    if is_bare:  # its `predict` takes no notice of an early stop
        learner["attributes"].pop("best_iteration", None)
    read = _read(learner, X, "XGBoost" if is_bare else type(given).__name__)
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]
    rate = float(f"{float(config['tree_train_param']['learning_rate']):.6g}")
    # A file lacks the rate, so a loaded model reports the default. Loading also sets `base_score`.
    if rate != DEFAULT_RATE or not (is_bare or given.base_score is not None):
        read.settings["learning_rate"] = rate
    if is_bare:
        return read
    if given.missing is not None and not np.isnan(blank := np.float32(given.missing)):
        span = -float(as_single(-float(blank))), float(as_single(float(blank)))
        read.blanks = dict.fromkeys(range(len(read.origin.names) or X.shape[1]), span)
    return replace(read, objective="custom", loss=None) if callable(given.objective) else read


def read_file(data: bytes, X: Any) -> Booster:
    if is_text := data[1:].lstrip()[:1] == b'"':  # each of these takes far more memory once parsed
        check_size(sum(map(data.count, (b"[", b"{", b'"'))), 100 * MOST_TREES, "entries")
    document = json.loads(data) if is_text else ubjson.loads(data)
    return _read(document["learner"], X, "XGBoost")


def _read(learner: dict[str, Any], X: Any, library: str) -> Booster:
    objective, shape = learner["objective"]["name"], learner["learner_model_param"]
    kind, model = learner["gradient_booster"]["name"], learner["gradient_booster"].get("model", {})
    if kind != "gbtree" or "weight_drop" in model:
        raise unshowable(f"the booster {kind if kind != 'gbtree' else 'dart'!r}, not 'gbtree'")
    if objective not in OBJECTIVES:
        what = "ranking objective" if objective.startswith("rank") else "objective"
        raise unshowable(f"the {what} {objective!r}")
    check_size(len(model["trees"]), MOST_TREES, "trees")
    vectors = any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in model["trees"])
    if vectors or int(shape.get("num_target", 1)) > 1:
        raise unshowable("several outputs")
    trees, width = _trees(model["trees"]), max(1, int(shape["num_class"]))
    parallel = int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    order = np.arange(len(trees.sizes)).reshape(-1, width, parallel).transpose(0, 2, 1)
    in_turn = np.array(model["tree_info"])[order] == np.arange(width)
    require(in_turn.all(), "its trees do not take the classes in turn")
    kept = int(learner["attributes"].get("best_iteration", len(order))) + 1
    require(kept > 0, "its best round is negative")

    loss, start = OBJECTIVES[objective], _numbers(shape["base_score"])
    with np.errstate(all="ignore"):  # it is stored as a prediction, except for a softmax
        if link_of(loss) is Log or (link_of(loss) is Odds and width == 1):
            start = np.log(start / (1 - start) if link_of(loss) is Odds else start)
    groups = [group for group in learner["objective"].values() if isinstance(group, dict)]
    told = {_SETTINGS[k]: _numbers(v)[0] for g in groups for k, v in g.items() if k in _SETTINGS}
    names, count = tuple(map(str, learner.get("feature_names", ()))), int(shape["num_feature"])
    origin = Origin(library, count, names, is_strict=True)
    table = matched(origin, X)
    stored, labels = model.get("cats", {}).get("enc"), {}
    for at, kind in enumerate(learner.get("feature_types", ())):
        if kind == "c" and isinstance(X, pd.DataFrame):
            labels[at] = _labels(stored[at] if stored else {"values": []}, table.iloc[:, at])
    named = {at: own for at, own in labels.items() if own}
    notes = stopped_early(kept, len(order))
    return Booster(trees, order[:kept], start, origin, objective, loss, told, named, notes=notes)


def _numbers(text: str) -> Floats:
    return np.array(text.strip("[]()").split(","), dtype=float)


def _labels(stored: dict[str, Any], column: "pd.Series[Any]") -> Sequence[Any]:
    """A feature's categories in the order of their codes, or none if the column holds codes."""
    theirs = column.astype("category").cat.categories.tolist()
    is_exact = "utf8_bytes" in stored  # from 3.5
    values = stored["utf8_bytes" if is_exact else "values"]
    if not len(values):  # before 3.1, XGBoost goes by the codes of the table at hand
        if column.dtype == "category":
            return theirs
        if column.dtype.kind in "iuf":
            return ()
    elif "offsets" not in stored:
        return [int(label) for label in values]
    else:
        text = np.asarray(values, np.int64).astype(np.uint8).tobytes()
        sizes = np.diff(stored["offsets"])
        require((sizes >= 0).all() and stored["offsets"][0] == 0, "its categories overlap")
        pieces = [text[start:end] for start, end in pairwise(stored["offsets"])]
        names = [piece.decode(errors="replace") for piece in pieces]
        if is_exact or text.isascii() or {*map(str, theirs)} <= {*names}:
            return names
        # 3.2 counts characters where it should count bytes, which garbles all but ASCII.
        if len(set(pieces)) < len(pieces):
            raise unshowable(f"accented categories in {column.name!r} that XGBoost itself confuses")
        spelled = list(map(str, theirs))
        if list(map(len, spelled)) == list(sizes) and "".join(spelled).encode().startswith(text):
            return list(theirs)
    raise InputError(
        f"The model does not hold legible names for the categories of {column.name!r}. "
        "Give the column the categorical type that it had in training, or its codes."
    )


def _trees(trees: list[dict[str, Any]]) -> Trees:
    def joined(field: str, kind: type = float) -> np.ndarray[Any, Any]:
        return np.concatenate([np.empty(0, kind), *(np.asarray(t[field], kind) for t in trees)])

    sizes = np.array([len(tree["left_children"]) for tree in trees], np.int64)
    sets: dict[int, Ints] = {}
    for root, tree in zip(np.cumsum(sizes) - sizes, trees, strict=True):
        codes = np.asarray(tree.get("categories", ()), np.int64)
        spans = [tree.get(f"categories_{part}", ()) for part in ("nodes", "segments", "sizes")]
        require(sum(abs(int(size)) for size in spans[2]) <= len(codes), "its categories overlap")
        for index, start, size in zip(*spans, strict=True):
            if tree["left_children"][index] >= 0:  # pruning leaves them behind
                sets[int(root + index)] = codes[start:][: abs(size)]
    left, condition = joined("left_children", int), joined("split_conditions")
    with np.errstate(over="ignore"):  # a row goes left if, as float32, it is below the condition
        below = np.nextafter(condition.astype(np.float32), np.float32(-np.inf))
    return Trees(
        sizes, left, joined("right_children", int), joined("split_indices", int),
        as_single(below.astype(float)), joined("default_left", bool),
        np.where(left < 0, condition, joined("base_weights")), joined("loss_changes"),
        joined("sum_hessian"), sets, listed_left=False,
    )  # fmt: skip
