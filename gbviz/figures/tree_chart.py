"""One round's tree as a diagram, and the gains from which its root was chosen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from gbviz.core.losses import LeafRule
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.features import feature_axis
from gbviz.figures.lettering import breadth, plain, wrapped
from gbviz.figures.panels import PAGE, Panels, Row, axis, whole_axis
from gbviz.figures.tables import table_of
from gbviz.models.encoding import Column
from gbviz.studies.rounds import ledger
from gbviz.studies.rounds.anatomy import Branch, root_candidates, tree_of
from gbviz.studies.rounds.findings import caption_of, scores
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names, counted, number

DEEPEST_DRAWN = 4
LEVEL_HEIGHT = 122
LEAF_WIDTH = 62
MOST_FEATURES = 3


@dataclass(frozen=True)
class _Placed:
    branch: Branch
    x: float
    depth: int
    below: tuple["_Placed", ...]

    def walk(self) -> Iterator["_Placed"]:
        yield self
        for child in self.below:
            yield from child.walk()


def _place(branch: Branch, depth: int, slots: Iterator[int]) -> _Placed:
    """The ends take slots from left to right, and a split sits midway above its children."""
    if not branch.children or depth == DEEPEST_DRAWN:
        return _Placed(branch, next(slots), depth, ())
    left, right = (_place(child, depth + 1, slots) for child in branch.children)
    return _Placed(branch, (left.x + right.x) / 2, depth, (left, right))


def tree_chart(replay: Replay, at: int, of: int | None = None) -> Chart:
    tree = tree_of(replay, at, of)
    nodes = list(_place(tree, 0, count()).walk())
    ends, depth = sum(not node.below for node in nodes), max(node.depth for node in nodes)

    panels = Panels(Row(LEVEL_HEIGHT * depth + 96))
    sums = ledger.Sums(tree)
    lines = (text for node in nodes for text in (_signed(node.branch.value), *sums.of(node.branch)))
    least = max(LEAF_WIDTH, 14 + max(breadth(text, 12) for text in lines))
    slot = max(least, (PAGE - 60) / ends)
    hidden = {"visible": False, "fixedrange": True}
    across, up = {"range": [-0.6, ends - 0.4]}, {"range": [-depth - 0.35, 0.42]}
    panel = panels.panel("", hidden | across, hidden | up)
    edge = theme.stroke(theme.faded(theme.NEUTRAL, 0.7), 1.5)
    for node in nodes:
        for child, answer, side in zip(node.below, ("yes", "no"), ("right", "left"), strict=False):
            x, y = (node.x, child.x), (-node.depth - 0.32, -child.depth + 0.32)
            panel.shape("line", x, y, in_data="xy", line=edge)
            style = {"font": {"size": 11, "color": theme.NEUTRAL}, "xanchor": side, "yshift": 5}
            panel.note(answer, sum(x) / 2, sum(y) / 2, in_data="xy", **style)
        colour = theme.NEUTRAL if node.branch.children else theme.PREDICTION
        box = {"bgcolor": theme.faded(colour, 0.13), "bordercolor": colour, "borderpad": 4}
        label = _label(node, slot, sums)
        panel.note(label, node.x, -node.depth, in_data="xy", font={"size": 12}, **box)
    # Unseen, so that hovering gives each label in full.
    places = [node.x for node in nodes], [-node.depth for node in nodes]
    texts, unseen = [plain(_in_full(node.branch)) for node in nodes], "rgba(0,0,0,0)"
    marker = {"size": 30, "color": unseen}
    panel.points("Nodes", *places, marker, text=texts, hoverinfo="text", legend=False)

    finding = ledger.tree_finding(replay, tree, of)
    if (used := replay.model.loss_after(at - 1)).name != replay.model.settings.make_loss().name:
        finding += f" This round is part of the robust start, which uses {used.label} loss."
    panels.tables["nodes"] = table_of(_nodes(tree, count(1)))
    title, score = f"The tree of round {at}{_whose(replay, of)}", scores(replay)[at]
    width, caption = (
        round(least * ends) + 60,
        f"{ledger.key(replay)} {caption_of(replay)}" if sums.of(tree) else caption_of(replay),
    )
    return panels.chart(title, finding, caption, scores=[score], least_width=width)


def _nodes(
    branch: Branch, numbers: Iterator[int], parent: float = np.nan, answer: str = ""
) -> Iterator[Table]:
    """Every node, also those too deep to draw."""
    own, value = next(numbers), np.nan if branch.children else branch.value
    yield {"node": own, "parent": parent, "answer": answer, "feature": branch.feature} | {
        "condition": branch.condition,
        "rows": branch.rows,
        "leaf_value": value,
        "pull_sum": branch.pull,
        "curvature_sum": branch.curvature,
        "lambda": branch.penalty,
        "gain": branch.gain,
    }
    for child, reply in zip(branch.children, ("yes", "no"), strict=False):
        yield from _nodes(child, numbers, own, reply)


def _label(node: _Placed, slot: float, sums: ledger.Sums) -> str:
    """A split may be as wide as the ends below it, which have `slot` pixels each."""
    branch = node.branch
    between = ", " if node.below else "<br>"
    rows = f"{counted(branch.rows, 'row')}<br>{between.join(sums.of(branch))}".removesuffix("<br>")
    if node.below:
        places = [each.x for each in node.walk()]
        room = slot * (1 + 2 * min(node.x - min(places), max(places) - node.x)) - 16
        lines = wrapped(f"{branch.feature} {branch.condition}", room, 13)
        if len(lines) > 1:
            lines = [
                wrapped(text, room, 13, 1)[0] for text in (branch.feature or " ", branch.condition)
            ]
        gain = f"<br>gain {number(branch.gain)}" * bool(sums.of(branch))
        return f"<b>{'<br>'.join(lines)}</b><br>{rows}{gain}"
    if branch.children:
        return f"{branch.leaves} leaves<br>{rows}"
    return f"<b>{_signed(branch.value)}</b><br>{rows}"


def _signed(value: float) -> str:
    return "+" * (value > 0) + number(value)


def _whose(replay: Replay, of: int | None) -> str:
    has_several = len(replay.task.classes) > 2
    return f", for {class_names(replay.dataset)[replay.class_shown(of)]}" if has_several else ""


def _in_full(branch: Branch) -> str:
    split, leaf = f"{branch.feature} {branch.condition}", f"leaf {branch.value:.10g}"
    return f"{split if branch.children else leaf}; {counted(branch.rows, 'row')}"


def gains_chart(replay: Replay, at: int, of: int | None = None) -> Chart:
    found, tree = root_candidates(replay, at, of), tree_of(replay, at, of)
    has_many, to_beat = replay.model.binning.has_many_categories, np.nan_to_num(tree.gain)
    by_chance = [
        each.feature
        for each in found
        if has_many[each.feature] and each.chosen is None and each.gains.max() > to_beat
    ]
    found = [each for each in found if each.feature not in by_chance]
    shown = found[:MOST_FEATURES]
    panels = Panels(Row(170, (1,) * max(1, len(shown))))
    top = 1.15 * max((float(each.gains.max()) for each in shown), default=0)
    gain_axis = axis("Gain", range=[0, top if top > 0 else 1])
    if not shown:
        panels.panel("", axis("Threshold", range=[0, 1]), gain_axis)
    parts = []
    for each in shown:
        column = replay.model.encoder.columns[each.feature]
        across = feature_axis(column, each.thresholds)[1]
        if column.kind == "category":
            across = whole_axis(f"{column.name}: categories sent left", each.thresholds, pad=0.05)
        panel = panels.panel("", across, gain_axis, column.name)
        dotted = {"mode": "lines+markers", "marker": {"size": 5}} if len(each.gains) < 60 else {}
        line = theme.stroke(theme.RESIDUAL)
        panel.line("Gain of a split here", each.thresholds, each.gains, line, **dotted)
        chosen = np.zeros(len(each.gains), dtype=bool)
        if each.chosen is not None:
            nearest = int(np.abs(each.thresholds - each.chosen).argmin())
            chosen[nearest] = True
            star = {"color": theme.PREDICTION, "size": 14, "symbol": "star"}
            panel.points("Chosen", [each.thresholds[nearest]], [each.gains[nearest]], star)
        cuts = [_cut(column, threshold) for threshold in each.thresholds]
        parts.append(
            {"feature": column.name, "threshold": cuts, "gain": each.gains, "chosen": chosen}
        )
    panels.tables = {"gains": table_of(parts)} if parts else {}

    finding = "No split of the root is allowed, or none lowers the error."
    if tree.children:
        tried = counted(sum(len(each.gains) for each in found), "candidate")
        merit = "lowers the squared error of the pseudo-residuals most"
        is_search = replay.model.settings.leaf_rule is LeafRule.LINE_SEARCH
        if not (is_search or replay.model.loss_after().hessian_is_one):
            merit = "promises the largest fall in the loss"
        finding = f"Of {tried}, “{tree.feature} {tree.condition}” {merit}. "
        finding += ledger.gain_finding(tree)
    for feature in by_chance[:MOST_FEATURES]:
        name = replay.model.encoder.columns[feature].name
        finding += f" “{name}” is passed over: its many categories gain much by chance alone."
    if replay.model.settings.subsample < 1:
        finding += " The tree saw only a random share of the rows, and the curves are for all."
    more = f" The best {len(shown)} of {len(found)} features are drawn." * (len(found) > len(shown))
    title, caption = (
        f"Why tree {at} split there first{_whose(replay, of)}",
        caption_of(replay) + more,
    )
    return panels.chart(title, finding, caption, scores=[scores(replay)[at]])


def _cut(column: Column, threshold: float) -> str:
    if column.kind == "category":
        return f"{threshold:.0f} categories left"
    return str(threshold) if column.kind == "number" else column.describe(threshold)
