"""A tree's sums, and the value and gain that follow, in figures that a reader can check."""

import math

import numpy as np

from gbviz.core.links import Odds
from gbviz.core.losses import LeafRule, ResidualLoss
from gbviz.studies.rounds.anatomy import Branch
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names, counted, factor, number


class Sums:
    """Writes a tree's G and H so that two children add up to their parent, to the last digit."""

    def __init__(self, tree: Branch) -> None:
        self._leaves = [id(each) for each in tree.walk() if not each.children]
        sums = np.array([[each.pull, each.curvature] for each in tree.walk() if not each.children])
        self._places = [_last_place(abs(own).max()) for own in sums.T]
        # Rounding the running totals, and not each part, leaves nothing over.
        self._totals = np.rint(np.cumsum(np.vstack([[0, 0], sums]), axis=0) / self._places)

    def of(self, branch: Branch) -> tuple[str, ...]:
        if math.isnan(branch.pull):
            return ()
        first = self._leaves.index(next(id(each) for each in branch.walk() if not each.children))
        parts = self._totals[first + branch.leaves] - self._totals[first]
        pull, curvature = map(_written, parts, self._places)
        return f"G {pull}", f"H {curvature}"


def tree_finding(replay: Replay, tree: Branch, of: int | None) -> str:
    """With the sum worked out for the leaf that matters most."""
    if replay.model.origin.library:
        return _bare_finding(replay)
    leaf = max((each for each in tree.walk() if not each.children), key=lambda each: each.merit)
    finding = _leaf_rule(replay, tree, leaf)
    rate = replay.model.settings.learning_rate
    use = f"A row gets its leaf's value times the learning rate, {rate:g}."
    if replay.task.classes:
        whose = class_names(replay.dataset)[replay.class_shown(of)]
        score = "log-odds" if len(replay.task.classes) == 2 else "score"
        use = f"Times the learning rate, {rate:g}, that is added to the {score} of {whose}."
    elif replay.model.link.multiplies:
        use = (
            f"The values are logarithms, so at the learning rate {rate:g} that leaf multiplies its "
            f"rows' predictions by exp({rate:g} × {number(leaf.value)}) = "
            f"{factor(np.exp(rate * leaf.value))}."
        )
        use += " Here λ has been put into the units of H." * bool(leaf.penalty)
    lone = "No split is allowed, or none helps, so the tree is one leaf. " * (not tree.children)
    return f"{lone}{finding} {use}"


def key(replay: Replay) -> str:
    """What G and H are under this fit's leaf rule."""
    loss, hessians = replay.model.loss_after(), "their Hessians"
    if replay.model.settings.leaf_rule is LeafRule.LINE_SEARCH:
        return "G sums the rows' pseudo-residuals, or negative gradients. H counts the rows."
    if isinstance(loss, ResidualLoss) and not loss.hessian_is_one:
        hessians += ", for which each row's pseudo-residual ÷ residual stands in"
    return f"G sums the rows' pseudo-residuals, or negative gradients, and H {hessians}."


def _leaf_rule(replay: Replay, tree: Branch, leaf: Branch) -> str:
    """The rule by which leaves get their values, worked out for this one."""
    rule, loss = replay.model.settings.leaf_rule, replay.model.loss_after()
    if rule is LeafRule.LINE_SEARCH:
        shrunk = ", times H / (H + λ)" if leaf.penalty else ""
        return (
            f"A line search gives each leaf the value with the least loss on its rows{shrunk}, "
            f"as in {number(leaf.value)} for {counted(leaf.rows, 'row')}."
        )
    G, H = (text[2:] for text in Sums(tree).of(leaf))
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


def _bare_finding(replay: Replay) -> str:
    """Other libraries do not keep a tree's sums."""
    model, trees = replay.model, replay.model.trees
    score = "prediction's logarithm" if model.link.multiplies else "prediction"
    score = "score" if isinstance(model.link, Odds) else score
    rate = f" times the learning rate, {trees.learning_rate:g}," * model.origin.knows_rate
    others = f" This is the first of {trees.parallel} trees that add up." * (trees.parallel > 1)
    return f"A leaf's value{rate} is added to its rows' {score}.{others}"


def gain_finding(split: Branch) -> str:
    merits = np.array([each.merit for each in (*split.children, split)])
    parts = np.rint(merits / (place := _last_place(merits.max())))
    left, right, whole, gain = (_written(part, place) for part in (*parts, parts @ [1, 1, -1]))
    return (
        f"Its gain is G² / (H + λ) of the left side, plus the right's, less the whole's: "
        f"{left} + {right} − {whole} = {gain}."
    )


def _last_place(largest: float) -> float:
    """The worth of its fourth digit."""
    return float(10.0 ** (np.floor(np.log10(largest or 1.0)) - 3))


def _written(count: float, place: float) -> str:
    return f"{count * place:z,.10g}" if 1e-7 < place < 1e6 else f"{count * place:z.7g}"
