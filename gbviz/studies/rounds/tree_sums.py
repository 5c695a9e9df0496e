"""A tree's sums, and the value and gain that follow, in figures that a reader can check."""

import math

import numpy as np

from gbviz.core.links import Odds
from gbviz.core.losses import LeafRule, ResidualLoss
from gbviz.studies.rounds.anatomy import TreeNode
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import counted, number


class RoundedSums:
    """Rounds a tree's G and H so that two children add up to their parent, to the last digit."""

    def __init__(self, tree: TreeNode) -> None:
        leaves = [node for node in tree.walk() if not node.children]
        self._leaf_ids = [id(leaf) for leaf in leaves]
        sums = np.array([[leaf.G, leaf.H] for leaf in leaves])
        self._units = [_rounding_unit(abs(column).max()) for column in sums.T]
        # Rounding the running totals, and not each part, leaves nothing over.
        self._totals = np.rint(np.cumsum(np.vstack([[0, 0], sums]), axis=0) / self._units)

    def labels(self, node: TreeNode) -> list[str]:
        """Returns a node's sums as ["G 1.2", "H 34"], or [] if its library does not keep them."""
        if math.isnan(node.G):
            return []
        G, H = self.numbers(node)
        return [f"G {G}", f"H {H}"]

    def numbers(self, node: TreeNode) -> list[str]:
        """Returns a node's G and H, rounded and written out."""
        first_leaf = next(each for each in node.walk() if not each.children)
        first = self._leaf_ids.index(id(first_leaf))
        multiples = self._totals[first + node.leaves] - self._totals[first]
        return list(map(_format_multiple, multiples, self._units))


def tree_finding(replay: Replay, tree: TreeNode, class_index: int | None) -> str:
    """Says how a tree's leaves get their values, worked out for the leaf that matters most."""
    if replay.model.origin.library:
        return _finding_without_sums(replay)
    leaves = (node for node in tree.walk() if not node.children)
    leaf = max(leaves, key=lambda node: node.structure_score)
    shown = replay.shown_class(class_index)
    use = replay.target.describe_leaf_use(leaf.value, bool(leaf.penalty), shown)
    finding = f"{_describe_leaf_rule(replay, tree, leaf)} {use}"
    if tree.children:
        return finding
    return f"No split is allowed, or none helps, so the tree is one leaf. {finding}"


def describe_sums(replay: Replay) -> str:
    """Says what G and H are sums of, under this fit's leaf rule."""
    loss, hessians = replay.model.loss_after(), "their Hessians"
    if replay.model.settings.leaf_rule is LeafRule.LINE_SEARCH:
        return "G sums the rows' pseudo-residuals, or negative gradients. H counts the rows."
    if isinstance(loss, ResidualLoss) and not loss.hessian_is_one:
        hessians += ", for which each row's pseudo-residual ÷ residual stands in"
    return f"G sums the rows' pseudo-residuals, or negative gradients, and H {hessians}."


def _describe_leaf_rule(replay: Replay, tree: TreeNode, leaf: TreeNode) -> str:
    """States the rule by which leaves get their values, with one leaf's numbers in it."""
    rule, loss = replay.model.settings.leaf_rule, replay.model.loss_after()
    if rule is LeafRule.LINE_SEARCH:
        shrunk = ", times H / (H + λ)" if leaf.penalty else ""
        return (
            f"A line search gives each leaf the value with the least loss on its rows{shrunk}, "
            f"as in {number(leaf.value)} for {counted(leaf.rows, 'row')}."
        )
    G, H = RoundedSums(tree).numbers(leaf)
    worked = f"{G} / ({H} + {number(leaf.penalty)}) = {number(leaf.newton_step)}"
    finding = f"A leaf's value is G / (H + λ), as in {worked}"
    step = float(np.clip(leaf.newton_step, -loss.longest_step, loss.longest_step))
    if step != leaf.newton_step:
        finding += f", which is cut to {number(step)}"
    if rule is LeafRule.BALANCED_NEWTON and not math.isclose(leaf.value, step, abs_tol=1e-6):
        finding += (
            f". To keep the total right on new rows, gbviz adds {number(leaf.value - step)} to "
            f"every leaf, which makes {number(leaf.value)}"
        )
    return f"{finding}."


def _finding_without_sums(replay: Replay) -> str:
    """Says how a leaf's value is used in another library's tree, which keeps no G or H."""
    model, trees = replay.model, replay.model.trees
    score = "prediction's logarithm" if model.link.multiplies else "prediction"
    score = "score" if isinstance(model.link, Odds) else score
    rate = f" times the learning rate, {trees.learning_rate:g}," if model.origin.knows_rate else ""
    others = (
        f" This is the first of {trees.parallel} trees that add up." if trees.parallel > 1 else ""
    )
    return f"A leaf's value{rate} is added to its rows' {score}.{others}"


def gain_finding(split: TreeNode) -> str:
    """Works out a split's gain from its three structure scores, rounded so that they add up."""
    scores = np.array([each.structure_score for each in (*split.children, split)])
    parts = np.rint(scores / (unit := _rounding_unit(scores.max())))
    left, right, whole, gain = (
        _format_multiple(part, unit) for part in (*parts, parts @ [1, 1, -1])
    )
    return (
        f"Its gain is G² / (H + λ) of the left side, plus the right's, less the whole's: "
        f"{left} + {right} − {whole} = {gain}."
    )


def _rounding_unit(largest: float) -> float:
    """Returns the power of ten that keeps four significant digits of `largest`."""
    return float(10.0 ** (np.floor(np.log10(largest or 1.0)) - 3))


def _format_multiple(count: float, unit: float) -> str:
    """Writes `count` × `unit` as a number, without the noise of floating point."""
    return f"{count * unit:z,.10g}" if 1e-7 < unit < 1e6 else f"{count * unit:z.7g}"
