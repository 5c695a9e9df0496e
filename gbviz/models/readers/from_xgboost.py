"""XGBoost's models, from the document that it saves. No file reaches XGBoost's own parser."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import Log, Odds
from gbviz.errors import InputError
from gbviz.models.model import Origin
from gbviz.models.readers import ubjson
from gbviz.models.readers.booster import Booster, float32_range, link_of, stopped_early
from gbviz.models.readers.categories import Labels, Spellings
from gbviz.models.readers.trees import (
    MOST_TREES,
    Trees,
    check_size,
    float32_threshold,
    require,
    unshowable,
)
from gbviz.models.xgboost_parameters import OBJECTIVE_NAMES

DEFAULT_RATE = 0.3
OBJECTIVES: dict[str, str | None] = {
    **{objective: loss for loss, objective in OBJECTIVE_NAMES.items()},
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "log_loss"),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), "log_loss"),
    "reg:linear": "squared_error",
    "reg:squaredlogerror": None,
}
# The release from which each objective starts at the best constant, unless it is given a start.
_ESTIMATES_START = {
    "reg:squarederror": 2,
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), 3),
    **dict.fromkeys(("binary:logistic", "reg:logistic"), 3),
}
_UNSET_START = 0.5  # XGBoost's base_score where it estimates none
_NO_STEP = 1e-5  # of the start: a smaller step of the first root is float32's rounding
# From a wrong start, each root's step is about 1 − learning rate times the last. The steps that
# subsamples cause change sign, and seldom keep within these ratios for so many rounds.
_STEADY_ROUNDS, _LEAST_STEADY_RATIO, _MOST_STEADY_RATIO = 5, 0.4, 1.2
_SETTINGS = {
    "huber_slope": "delta",
    "quantile_alpha": "quantile",
    "tweedie_variance_power": "power",
}


def read_object(given: Any, X: Any) -> Booster:
    """Reads a fitted XGBoost estimator or booster."""
    is_bare = not hasattr(given, "get_booster")
    booster = given if is_bare else given.get_booster()
    document = ubjson.loads(bytes(booster.save_raw("ubj")))
    if is_bare:  # its `predict` takes no notice of an early stop
        document["learner"]["attributes"].pop("best_iteration", None)
    read = _read_document(document, "XGBoost" if is_bare else type(given).__name__)
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]
    rate = float(f"{float(config['tree_train_param']['learning_rate']):.6g}")
    # A file lacks the rate, so a loaded model reports the default. Loading also sets `base_score`.
    if rate != DEFAULT_RATE or not (is_bare or given.base_score is not None):
        read.settings["learning_rate"] = rate
    if is_bare:
        return read
    read.blanks = _missing_ranges(read.trees, given.missing)
    if callable(given.objective):
        return replace(read, objective="custom", loss=None, had_base_margin=False)
    if given.base_score is None and read.objective == "custom":  # it was fitted here, without one
        return replace(read, objective=given.objective, loss=OBJECTIVES[given.objective])
    return read


def read_file(data: bytes) -> Booster:
    """Reads an XGBoost model from the bytes of its JSON or UBJSON file."""
    if is_text := data[1:].lstrip()[:1] == b'"':  # each of these takes far more memory once parsed
        check_size(sum(map(data.count, (b"[", b"{", b'"'))), 100 * MOST_TREES, "entries")
    return _read_document(json.loads(data) if is_text else ubjson.loads(data), "XGBoost")


def _read_document(document: dict[str, Any], library: str) -> Booster:
    """Reads XGBoost's parsed model document. Raises for a model that gbviz cannot show."""
    learner = document["learner"]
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
    trees, width = read_trees(model["trees"]), max(1, int(shape["num_class"]))
    parallel = _parallel_tree_count(model, learner["attributes"], width)
    order = np.arange(len(trees.sizes)).reshape(-1, width, parallel).transpose(0, 2, 1)
    in_turn = np.array(model["tree_info"])[order] == np.arange(width)
    require(in_turn.all(), "its trees do not take the classes in turn")
    kept = int(learner["attributes"].get("best_iteration", len(order))) + 1
    require(kept > 0, "its best round is negative")

    loss, start = OBJECTIVES[objective], _parse_numbers(shape["base_score"])
    with np.errstate(all="ignore"):  # it is stored as a prediction, except for a softmax
        if link_of(loss) is Log or (link_of(loss) is Odds and width == 1):
            start = np.log(start / (1 - start) if link_of(loss) is Odds else start)
    groups = [group for group in learner["objective"].values() if isinstance(group, dict)]
    settings = {
        _SETTINGS[k]: _parse_numbers(v)[0] for g in groups for k, v in g.items() if k in _SETTINGS
    }
    names, count = tuple(map(str, learner.get("feature_names", ()))), int(shape["num_feature"])
    origin = Origin(library, count, names, is_strict=True)
    notes = stopped_early(kept, len(order))
    booster = Booster(
        trees, order[:kept], start, origin, objective, loss, settings, notes=notes, is_xgboost=True
    )
    stored, kinds = model.get("cats", {}).get("enc"), learner.get("feature_types", ())
    places = [at for at, kind in enumerate(kinds) if kind == "c"]
    if categories := {
        at: _CategoryNames.of(stored[at]) if stored else _CategoryNames() for at in places
    }:
        booster.find_labels = partial(_category_labels, categories)
    for at, codes in trees.sets.items():
        if not categories.get(feature := int(trees.feature[at]), _CategoryNames()).labels:
            booster.bare_codes[feature] = np.union1d(booster.bare_codes.get(feature, codes), codes)

    # Before 2.0, an estimator saved its parameters with the model.
    parameters = json.loads(learner["attributes"].get("scikit_learn", "{}"))
    booster.blanks = _missing_ranges(trees, parameters.get("missing"))
    booster.classes = tuple(parameters.get("classes_", ()))
    require(len({*booster.classes}) in (0, max(2, width)), "its classes do not match its trees")
    return _with_start_checked(booster, document)


def _missing_ranges(trees: Trees, missing: float | None) -> dict[int, tuple[float, float]]:
    """Returns, for each feature in use, the range of values that XGBoost takes for `missing`."""
    if missing is None or np.isnan(missing):
        return {}
    return dict.fromkeys(np.unique(trees.feature).tolist(), float32_range(missing))


def _parallel_tree_count(model: dict[str, Any], attributes: dict[str, str], width: int) -> int:
    """Returns how many trees a round grows for each score. Before 1.6, that must be inferred."""
    if stated := model["gbtree_model_param"].get("num_parallel_tree"):
        return int(stated)
    if width > 1:
        return int(np.argmax(np.array(model["tree_info"]) > 0))
    if "best_ntree_limit" in attributes and "best_iteration" in attributes:
        return int(attributes["best_ntree_limit"]) // (int(attributes["best_iteration"]) + 1)
    return 1


def _with_start_checked(booster: Booster, document: dict[str, Any]) -> Booster:
    """Marks a booster whose first trees show a custom objective or a hidden base margin.

    From the best constant, the first root has no step to take, but for the noise of a subsample.
    From anywhere else, the first roots all step the same way.
    """
    learner = document["learner"]
    shape, loss = learner["learner_model_param"], learner["objective"].get("reg_loss_param", {})
    if (
        document["version"][0] < _ESTIMATES_START.get(booster.objective, np.inf)
        or shape.get("boost_from_average") != "1"
        or float(loss.get("scale_pos_weight", 1)) != 1
    ):
        return booster
    trees, start = booster.trees, _parse_numbers(shape["base_score"])[0]
    steps = trees.value[trees.roots[booster.order[:_STEADY_ROUNDS, 0, 0]]]
    if abs(steps[0]) < _NO_STEP * max(1, abs(start)):
        return booster
    if start == _UNSET_START:  # a custom objective is saved as squared error, with no start
        is_custom = booster.objective == "reg:squarederror"
        return replace(booster, objective="custom", loss=None) if is_custom else booster
    with np.errstate(all="ignore"):
        ratios = steps[1:] / steps[:-1]
    are_alike = (ratios > _LEAST_STEADY_RATIO) & (ratios < _MOST_STEADY_RATIO)
    is_steady = len(steps) == _STEADY_ROUNDS and are_alike.all()
    return replace(booster, had_base_margin=bool(is_steady))


def _parse_numbers(text: str) -> Floats:
    """Parses a parameter that XGBoost stores as text, such as "0.5" or "[0.1,0.9]"."""
    return np.array(text.strip("[]()").split(","), dtype=float)


@dataclass(frozen=True)
class _CategoryNames:
    """A feature's categories in the order of their codes. Before 3.1, a file has none."""

    labels: Sequence[Any] = ()
    garbled: Sequence[bytes] = ()  # 3.2 counts characters where it should count bytes

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "_CategoryNames":
        """Decodes a feature's categories as XGBoost 3.1 and later store them."""
        is_exact = "utf8_bytes" in stored  # from 3.5
        values = stored["utf8_bytes" if is_exact else "values"]
        if not len(values) or "offsets" not in stored:
            return cls([int(label) for label in values])
        text = np.asarray(values, np.int64).astype(np.uint8).tobytes()
        offsets = stored["offsets"]
        require((np.diff(offsets) >= 0).all() and offsets[0] == 0, "its categories overlap")
        pieces = [text[start:end] for start, end in pairwise(offsets)]
        labels = [piece.decode(errors="replace") for piece in pieces]
        return cls(labels, () if is_exact or text.isascii() else pieces)

    def for_column(self, column: "pd.Series[Any]") -> Sequence[Any]:
        """Returns the categories, from the column if the file lacks or garbles them.

        There are none if the column holds bare codes.
        """
        if self.labels and not self.garbled:
            return self.labels
        theirs = column.astype("category").cat.categories.tolist()
        if not self.labels:  # XGBoost then goes by the codes of the table at hand
            return theirs if column.dtype == "category" else ()
        spelled, pieces = list(map(str, theirs)), self.garbled
        if {*spelled} <= {*self.labels}:
            return self.labels
        if len(set(pieces)) < len(pieces):
            raise unshowable(f"accented categories in {column.name!r} that XGBoost itself confuses")
        has_sizes = list(map(len, spelled)) == list(map(len, pieces))
        if has_sizes and "".join(spelled).encode().startswith(b"".join(pieces)):
            return theirs
        raise InputError(
            f"XGBoost 3.2 garbled the accented categories of {column.name!r}, and these rows "
            "cannot restore them. In Python, give the column the categorical type that it had "
            "in training."
        )


def _category_labels(categories: dict[int, _CategoryNames], columns: list[Spellings]) -> Labels:
    """Returns each categorical feature's labels, from the first spelling that yields them."""

    def from_any_spelling(names: _CategoryNames, spellings: Spellings) -> Sequence[Any]:
        for column in spellings[:-1]:
            with suppress(InputError):
                return names.for_column(column)
        return names.for_column(spellings[-1])

    found = {at: from_any_spelling(names, columns[at]) for at, names in categories.items()}
    return {at: labels for at, labels in found.items() if labels}


def read_trees(trees: list[dict[str, Any]]) -> Trees:
    """Converts the trees of XGBoost's model document."""

    def joined(field: str, kind: type = float) -> np.ndarray[Any, Any]:
        """Returns one field of all the trees' nodes, end to end."""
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
        float32_threshold(below.astype(float)), joined("default_left", bool),
        np.where(left < 0, condition, joined("base_weights")), joined("loss_changes"),
        joined("sum_hessian"), sets, listed_left=False,
    )  # fmt: skip
