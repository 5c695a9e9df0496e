"""A tree's sums, and the value and gain that follow, in figures that a reader can check."""

import math

import numpy as np

from gbviz.studies.rounds.anatomy import Branch
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names, factor, number

DIGITS = 4
KEY = (
    "G sums the rows' pseudo-residuals, which are their negative gradients, and H their curvatures."
)


class Sums:
    """Writes all of a tree's G to the same decimal place, and all H, so that the parts add up."""

    def __init__(self, tree: Branch) -> None:
        self._pull = max(abs(branch.pull) for branch in tree.walk())
        self._curvature = tree.curvature

    def of(self, branch: Branch) -> tuple[str, ...]:
        if math.isnan(branch.pull):
            return ()
        return (
            f"G {_like(branch.pull, self._pull)}",
            f"H {_like(branch.curvature, self._curvature)}",
        )


def tree_finding(replay: Replay, tree: Branch, of: int | None) -> str:
    """With the sum worked out for the leaf that matters most."""
    if replay.model.origin.library:
        return _bare_finding(replay)
    leaf = max((each for each in tree.walk() if not each.children), key=lambda each: each.merit)
    pull, curvature = (text[2:] for text in Sums(tree).of(leaf))
    formula, worked = "G / (H + λ)", f"{pull} / ({curvature} + {number(leaf.penalty)})"
    finding = f"A leaf's value is {formula}, as in {worked} = {number(leaf.value)}."
    if not math.isclose(leaf.value, leaf.newton_step, rel_tol=1e-4):
        finding = (
            f"The splits follow G and H, but the loss sets each leaf by a rule of its own: where "
            f"{formula} is {worked} = {number(leaf.newton_step)}, it takes {number(leaf.value)}."
        )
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
    lone = "No split is allowed, or none helps, so the tree is one leaf. " * (not tree.children)
    return f"{lone}{finding} {use}"


def _bare_finding(replay: Replay) -> str:
    """Other libraries do not keep a tree's sums."""
    model, trees = replay.model, replay.model.trees
    score = "prediction's logarithm" if model.link.multiplies else "prediction"
    score = "score" if replay.task.classes else score
    rate = f" times the learning rate, {trees.learning_rate:g}," * model.origin.knows_rate
    others = f" This is the first of {trees.parallel} trees that add up." * (trees.parallel > 1)
    return f"A leaf's value{rate} is added to its rows' {score}.{others}"


def gain_finding(split: Branch) -> str:
    merits = [each.merit for each in (*split.children, split)]
    left, right, whole, gain = (_like(each, max(merits)) for each in (*merits, split.gain))
    return (
        f"Its gain is G² / (H + λ) of the left side, plus the right's, less the whole's: "
        f"{left} + {right} − {whole} = {gain}."
    )


def _like(value: float, largest: float) -> str:
    """To the decimal place at which the largest of its kind has four digits."""
    if not 1e-4 < largest < 1e9:
        return f"{value * (abs(value) > 1e-9 * largest):z.{DIGITS}g}"
    text = f"{value:z,.{max(0, DIGITS - 1 - math.floor(math.log10(largest)))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
