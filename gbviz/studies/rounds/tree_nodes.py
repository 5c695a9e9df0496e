"""The inside of one round: its tree in the data's terms, and why the root split there."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.candidate_splits import candidate_gains
from gbviz.core.kernels import MISSING
from gbviz.core.losses import LeafRule, Loss, ResidualLoss
from gbviz.core.objective import gradient_terms
from gbviz.core.tree import Tree
from gbviz.errors import InputError
from gbviz.models.model import Model
from gbviz.models.xgboost_parameters import lightest_hessian, row_hessian
from gbviz.studies.rounds.replay import Replay

CATEGORIES_NAMED = 3


@dataclass(frozen=True)
class TreeNode:
    """A node of a fitted tree in the data's units, with everything below it."""

    rows: int
    value: float  # of a leaf, before shrinking: in the target's units, or a logarithm
    G: float  # the sum of its rows' pseudo-residuals; NaN in another library's tree
    H: float  # the sum of their Hessians
    penalty: float  # λ, in the units of H
    longest_step: float  # to which the engine cuts a step when it weighs a split
    feature: str = ""
    condition: str = ""  # the rows that meet it go to the first child
    children: tuple["TreeNode", ...] = ()

    def walk(self) -> Iterator["TreeNode"]:
        """Yields this node and all below it, parents first and from left to right."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def newton_step(self) -> float:
        """G / (H + λ): the value that one Newton step gives this node as a leaf."""
        return self.G / ((self.H + self.penalty) or 1.0)

    @property
    def structure_score(self) -> float:
        """Twice the fall in the loss that the step v promises: G² / (H + λ), unless v is cut."""
        v = min(max(self.newton_step, -self.longest_step), self.longest_step)
        return v * (2 * self.G - (self.H + self.penalty) * v)

    @property
    def gain(self) -> float:
        """The children's structure scores less this node's, or NaN for a leaf."""
        if not self.children:
            return np.nan
        left, right = self.children
        return left.structure_score + right.structure_score - self.structure_score

    @property
    def leaves(self) -> int:
        """The number of leaves at or below this node."""
        return sum(child.leaves for child in self.children) or 1


@dataclass(frozen=True)
class Candidates:
    """The gain of every split that the root could make on one feature."""

    feature: int
    thresholds: Floats  # for a categorical feature, how many categories go left
    gains: Floats
    chosen: float | None  # the threshold that the tree took, if it took this feature


def tree_of(replay: Replay, at: int, class_index: int | None = None) -> TreeNode:
    """Returns the root of round `at`'s tree, with row counts, sums and readable conditions.

    With more than two classes a round has a tree for each, and `class_index` picks one.
    """
    model, tree = replay.model, _fitted_tree(replay, at, class_index)
    loss = model.loss_after(at - 1)
    G_unit, H_unit = (np.nan, np.nan) if model.origin.library else _units_of_sums(model, loss)
    penalty, longest_step = model.settings.penalty(loss) * H_unit, _longest_step_in_gains(model)
    values = model.encoder.encode(replay.dataset.features[replay.dataset.is_train])
    columns = model.binning.columns(values)
    leaves = tree.leaves(columns)
    counts = np.bincount(leaves, minlength=len(tree.nodes))
    built: dict[int, TreeNode] = {}
    for index in reversed(range(len(tree.nodes))):
        node = tree.nodes[index]
        sums = float(node["G"]) * G_unit, float(node["H"]) * H_unit, penalty, longest_step
        if not node["left"]:
            value = float(node["value"]) * model.link.scale
            built[index] = TreeNode(int(counts[index]), value, *sums)
            continue
        children = built[node["left"]], built[node["left"] + 1]
        has_missing = bool((columns[node["feature"]] == MISSING).any())
        condition = _describe_split(model, tree, index, values[:, node["feature"]], has_missing)
        name = model.encoder.columns[node["feature"]].name
        rows = children[0].rows + children[1].rows
        built[index] = TreeNode(rows, 0, *sums, name, condition, children)
    return built[0]


def root_candidates(replay: Replay, at: int, class_index: int | None = None) -> list[Candidates]:
    """Returns the gains of all candidate splits of a round's root, by feature, best first."""
    model, data, tree = replay.model, replay.dataset, _fitted_tree(replay, at, class_index)
    root, rule, y = tree.nodes[0], model.settings.leaf_rule, data.target[data.is_train]
    if model.origin.library:
        raise InputError("The splits that lost are known for only gbviz's own estimators.")
    features, score = (
        data.features[data.is_train],
        replay.score_index(replay.shown_class(class_index)),
    )
    loss, before = model.loss_after(at - 1), model.link.for_loss(y, model.predict(features, at - 1))
    gradients, hessians = gradient_terms(loss, rule, *before)
    negative_gradient, size = np.atleast_2d(gradients)[score], np.ones(len(y))
    hessian = np.atleast_2d(hessians)[score] if len(hessians) else size
    min_size = float(model.settings.min_samples_leaf)
    longest_step = _longest_step_in_gains(model)
    if model.engine == "xgboost":  # which measures a leaf in Hessians
        start = model.link.for_loss(y, model.predict(features, 0))
        lightest = lightest_hessian(model.loss_after(0), rule, *start)
        size, min_size = hessian, min_size * row_hessian(loss, lightest)
    G_unit, H_unit = _units_of_sums(model, loss)

    found = []
    for feature, codes in enumerate(model.inputs(features)[0]):
        n_bins, is_categorical = model.binning.n_bins[feature], model.binning.categorical[feature]
        terms = negative_gradient, hessian, size
        bins = np.column_stack([np.bincount(codes, term, n_bins) for term in terms]).astype(float)
        penalty = model.settings.penalty(loss)
        gains = candidate_gains(bins, is_categorical, min_size, penalty, longest_step)
        thresholds = (
            np.arange(1.0, len(gains) + 1) if is_categorical else model.binning.edges[feature]
        )
        is_chosen = bool(root["left"]) and root["feature"] == feature
        chosen = _root_threshold(model, tree, bins) if is_chosen else None
        if (allowed := np.isfinite(gains) & np.isfinite(thresholds)).any():
            gains = G_unit / H_unit * G_unit * gains
            found.append(Candidates(feature, thresholds[allowed], gains[allowed], chosen))
    return sorted(found, key=lambda each: (each.chosen is None, -each.gains.max()))


def _longest_step_in_gains(model: Model) -> float:
    """Returns the length to which a step is cut in a split's gain. Only XGBoost cuts it there."""
    is_cut = model.engine == "xgboost" and model.settings.leaf_rule is not LeafRule.LINE_SEARCH
    return model.loss_after().longest_step if is_cut else np.inf


def _root_threshold(model: Model, tree: Tree, bins: Floats) -> float:
    """Returns the root's threshold, or how many categories lie on the side of the lowest."""
    root = tree.nodes[0]
    if not root["categorical"]:
        return model.binning.threshold(root["feature"], root["cut"])
    present = np.flatnonzero(bins[:, 2])
    goes_left = tree.bins_sent_left(0)[present]
    lowest = np.argmin(bins[present, 0] / bins[present, 1])
    return float((goes_left == goes_left[lowest]).sum())


def _describe_split(model: Model, tree: Tree, index: int, values: Floats, has_missing: bool) -> str:
    """Returns the condition that sends a row left at a node, such as "≤ 3.5 or missing"."""
    node = tree.nodes[index]
    column = model.encoder.columns[node["feature"]]
    or_missing = " or missing" if has_missing and node["missing_left"] else ""
    if column.kind == "category":
        goes_left = tree.bins_sent_left(index)[1:]
        names = list(map(str, compress(column.categories, goes_left)))
        unnamed = len(names) - CATEGORIES_NAMED
        more = f" or {unnamed} more" if unnamed > 0 else ""
        first = ", ".join(names[:CATEGORIES_NAMED])
        return f"is {first}{more}{or_missing}" if names else "is missing"
    threshold = model.binning.threshold(node["feature"], node["cut"])
    if not np.isfinite(threshold):
        return "is not missing" if threshold > 0 else "is missing"
    if column.kind == "boolean":
        return f"is false{or_missing}"
    if model.origin.library:  # whose thresholds may lie on rows' values, so round with care
        sign, holds = ("<", np.less) if model.origin.is_strict else ("≤", np.less_equal)
        values = values.astype(float)
        for near in (float(f"{threshold:.{digits}g}") for digits in range(6, 13)):
            if (holds(values, near) == (values <= threshold)).all():
                break
        return f"{sign} {column.describe(near)}{or_missing}"
    edges = model.binning.edges[node["feature"]]
    return f"≤ {column.describe(_rounded_threshold(threshold, edges))}{or_missing}"


def _rounded_threshold(threshold: float, edges: Floats) -> float:
    """Rounds a threshold, to within a tenth of its distance from the nearest other bin edge."""
    gaps = np.abs(edges - threshold)
    gap = gaps[gaps > 0].min(initial=np.inf)
    return round(threshold, 1 - int(np.floor(np.log10(gap)))) if np.isfinite(gap) else threshold


def _units_of_sums(model: Model, loss: Loss) -> tuple[float, float]:
    """Returns the factors for a tree's G and H that put G / H in the units of a leaf's value."""
    unit = np.float64(model.link.unit)
    if not isinstance(loss, ResidualLoss):
        return unit**loss.degree, unit**loss.degree
    if model.settings.leaf_rule is LeafRule.LINE_SEARCH:  # H counts rows
        return unit ** (loss.degree - 1), 1.0
    hessian_unit = loss.hessian_near_fit * unit ** (loss.degree - 2)
    return hessian_unit * unit, hessian_unit


def _fitted_tree(replay: Replay, at: int, class_index: int | None) -> Tree:
    """Returns the tree that round `at` grew for a class. Raises InputError for round 0."""
    if replay.check_round(at) == 0:
        raise InputError("Round 0 is the starting model, which has no tree. Choose a later round.")
    return replay.tree(at, replay.shown_class(class_index))
