"""The inside of one round: its tree in the data's own terms, and why the root split there."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.kernels import MISSING
from gbviz.errors import InputError
from gbviz.models.engine import engine_named
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

CATEGORIES_NAMED = 3


@dataclass(frozen=True)
class Branch:
    """A node, with everything below it."""

    rows: int
    value: float  # of a leaf, before shrinking: in the target's units, or a logarithm
    feature: str = ""
    condition: str = ""  # the rows that meet it go to the first child
    children: tuple["Branch", ...] = ()

    @property
    def leaves(self) -> int:
        return sum(child.leaves for child in self.children) or 1


@dataclass(frozen=True)
class Candidates:
    """Every split of the root on one feature."""

    feature: int
    thresholds: Floats  # for a categorical feature, how many categories go left
    gains: Floats
    chosen: float | None  # the threshold that the tree took, if it took this feature


def tree_of(replay: Replay, at: int) -> Branch:
    model = _model_with_trees(replay, at)
    tree = model.trees[at - 1]
    columns = model.inputs(replay.dataset.features[replay.dataset.is_train])[0]
    leaves = tree.leaves(columns)
    counts = np.bincount(leaves, minlength=len(tree.nodes))
    branches: dict[int, Branch] = {}
    for index in reversed(range(len(tree.nodes))):
        node = tree.nodes[index]
        if not node["left"]:
            branches[index] = Branch(int(counts[index]), float(node["value"]) * model.link.spread)
            continue
        children = branches[node["left"]], branches[node["left"] + 1]
        condition = _condition(model, node, bool((columns[node["feature"]] == MISSING).any()))
        name = model.encoder.columns[node["feature"]].name
        branches[index] = Branch(children[0].rows + children[1].rows, 0, name, condition, children)
    return branches[0]


def root_candidates(replay: Replay, at: int) -> list[Candidates]:
    """The gains that the engine compared, for each feature that can split, best first."""
    model = _model_with_trees(replay, at)
    columns = model.inputs(replay.dataset.features[replay.dataset.is_train])[0]
    rows = replay.dataset.target[replay.dataset.is_train], replay.predictions(at - 1)
    engine, loss = engine_named(model.engine), model.loss_after(at - 1)
    pull, weight = (
        loss.pull(*(given := model.link.for_loss(*rows))),
        engine.curvatures(loss, *given),
    )
    # XGBoost counts rows by their curvature, and knows of the longest step when it splits.
    count = weight if not (engine.counts_rows and loss.newton) else np.ones(len(pull))
    root, penalty = model.trees[at - 1].nodes[0], model.settings.penalty(loss)
    longest = np.inf if engine.counts_rows else loss.longest_step
    rules = penalty, model.settings.min_samples_leaf, longest
    unit = np.float64(model.link.unit) ** (loss.degree if loss.newton else 2 * loss.degree - 2)

    found = []
    for feature, codes in enumerate(columns):
        size = int(model.binning.n_bins[feature])
        bins = np.array([np.bincount(codes, values, size) for values in (pull, weight, count)])
        is_chosen = bool(root["left"]) and root["feature"] == feature
        if model.binning.categorical[feature]:
            present = np.flatnonzero(bins[1])
            present = present[np.argsort(bins[0, present] / (bins[1, present] + penalty))]
            lefts = [np.cumsum(bins[:, present], axis=1)]
            thresholds = np.arange(1.0, len(present) + 1)
            goes_left = np.unpackbits(root["left_set"], bitorder="little")[present]
            chosen = float((goes_left == goes_left[0]).sum())
        else:
            without_missing = np.cumsum(bins[:, 1:-1], axis=1)
            lefts = [without_missing, without_missing + bins[:, :1]]
            thresholds = model.binning.edges[feature]
            chosen = model.binning.threshold(feature, root["cut"]) if is_chosen else 0.0
        gains = np.max([_gains(left, bins.sum(axis=1), *rules) for left in lefts], axis=0)
        if (allowed := np.isfinite(gains) & np.isfinite(thresholds)).any():
            taken = chosen if is_chosen else None
            found.append(Candidates(feature, thresholds[allowed], unit * gains[allowed], taken))
    return sorted(found, key=lambda each: (each.chosen is None, -each.gains.max()))


def _gains(left: Floats, whole: Floats, penalty: float, least: float, longest: float) -> Floats:
    right = whole[:, None] - left
    scores = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for pull, curvature, _ in (left, right, whole):
            step = np.clip(pull / (curvature + penalty), -longest, longest)
            scores.append(step * (2 * pull - step * (curvature + penalty)))
    allowed = np.minimum(left[2], right[2]) >= least - 1e-9
    return np.where(allowed, scores[0] + scores[1] - scores[2], -np.inf)


def _condition(model: Model, node: np.void, has_missing: bool) -> str:
    column = model.encoder.columns[node["feature"]]
    or_missing = " or missing" * bool(has_missing and node["missing_left"])
    if column.kind == "category":
        goes_left = np.unpackbits(node["left_set"], bitorder="little")[1:]
        names = list(map(str, compress(column.categories, goes_left)))
        more = f" or {len(names) - CATEGORIES_NAMED} more" * (len(names) > CATEGORIES_NAMED)
        first = ", ".join(names[:CATEGORIES_NAMED])
        return f"is {first}{more}{or_missing}" if names else "is missing"
    threshold = model.binning.threshold(node["feature"], node["cut"])
    if not np.isfinite(threshold):
        return "is not missing" if threshold > 0 else "is missing"
    if column.kind == "boolean":
        return f"is false{or_missing}"
    edges = model.binning.edges[node["feature"]]
    return f"≤ {column.describe(_short(threshold, edges))}{or_missing}"


def _short(threshold: float, edges: Floats) -> float:
    """Rounded to a tenth of the distance to the next candidate, at most."""
    gaps = np.abs(edges - threshold)
    gap = gaps[gaps > 0].min(initial=np.inf)
    return round(threshold, 1 - int(np.floor(np.log10(gap)))) if np.isfinite(gap) else threshold


def _model_with_trees(replay: Replay, at: int) -> Model:
    if not isinstance(replay.model, Model):
        raise InputError("Trees can be drawn for BoostingRegressor and XGBoostRegressor only.")
    if replay.check_round(at) == 0:
        raise InputError("Round 0 is the starting model, which has no tree. Choose a later round.")
    return replay.model
