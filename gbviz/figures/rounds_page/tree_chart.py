"""One round's tree as a diagram, and the gains from which its root was chosen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from gbviz.core.losses import LeafRule
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.layout.features import feature_axis
from gbviz.figures.layout.lettering import plain, text_width, wrapped
from gbviz.figures.layout.panels import PAGE, Panels, Row, axis, whole_axis
from gbviz.figures.layout.tables import table_of
from gbviz.models.encoding import Column
from gbviz.studies.rounds import tree_sums
from gbviz.studies.rounds.findings import caption_of, score_lines
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import TreeNode, root_candidates, tree_of
from gbviz.studies.wording import counted, number

DEEPEST_DRAWN = 4
LEVEL_HEIGHT = 122
LEAF_WIDTH = 62
MOST_FEATURES = 3


@dataclass(frozen=True)
class _PlacedNode:
    """A tree's node with its position in the diagram, and the nodes drawn below it."""

    fitted: TreeNode
    x: float
    depth: int
    below: tuple["_PlacedNode", ...]

    def walk(self) -> Iterator["_PlacedNode"]:
        """Yields this node and then all of its descendants, depth first."""
        yield self
        for child in self.below:
            yield from child.walk()


def _place(fitted: TreeNode, depth: int, slots: Iterator[int]) -> _PlacedNode:
    """Positions a node and those below it: leaves left to right, and splits midway above them."""
    if not fitted.children or depth == DEEPEST_DRAWN:
        return _PlacedNode(fitted, next(slots), depth, ())
    left, right = (_place(child, depth + 1, slots) for child in fitted.children)
    return _PlacedNode(fitted, (left.x + right.x) / 2, depth, (left, right))


def tree_chart(replay: Replay, at: int, class_index: int | None = None) -> Chart:
    """Returns a diagram of round `at`'s tree, with conditions, row counts, sums and leaf values."""
    tree = tree_of(replay, at, class_index)
    nodes = list(_place(tree, 0, count()).walk())
    ends, depth = sum(not node.below for node in nodes), max(node.depth for node in nodes)

    panels = Panels(Row(LEVEL_HEIGHT * depth + 96))
    sums = tree_sums.RoundedSums(tree)
    lines = (
        text for node in nodes for text in (_signed(node.fitted.value), *sums.labels(node.fitted))
    )
    least = max(LEAF_WIDTH, 14 + max(text_width(text, 12) for text in lines))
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
        colour = theme.NEUTRAL if node.fitted.children else theme.PREDICTION
        box = {"bgcolor": theme.faded(colour, 0.13), "bordercolor": colour, "borderpad": 4}
        label = _label(node, slot, sums)
        panel.note(label, node.x, -node.depth, in_data="xy", font={"size": 12}, **box)
    # Unseen, so that hovering gives each label in full.
    places = [node.x for node in nodes], [-node.depth for node in nodes]
    texts, unseen = [plain(_hover_text(node.fitted)) for node in nodes], "rgba(0,0,0,0)"
    marker = {"size": 30, "color": unseen}
    panel.points("Nodes", *places, marker, text=texts, hoverinfo="text", legend=False)

    finding = tree_sums.tree_finding(replay, tree, class_index)
    if (used := replay.model.loss_after(at - 1)).name != replay.model.settings.make_loss().name:
        finding += f" This round is part of the robust start, which uses {used.label} loss."
    panels.tables["nodes"] = table_of(_node_table(tree, count(1)))
    title, score = (
        f"The tree of round {at}{_class_suffix(replay, class_index)}",
        score_lines(replay)[at],
    )
    width, caption = round(least * ends) + 60, caption_of(replay)
    if sums.labels(tree):
        caption = f"{tree_sums.describe_sums(replay)}{_cut_step_note(*tree.walk())} {caption}"
    return panels.chart(title, finding, caption, scores=[score], least_width=width)


def _cut_step_note(*nodes: TreeNode) -> str:
    """Says how a gain counts a step that was cut, if any of these nodes has one."""
    longest = nodes[0].longest_step
    if not any(abs(node.newton_step) > longest for node in nodes):
        return ""
    return (
        f" Where a step v is cut to ±{longest:g}, XGBoost's gain counts 2Gv − (H + λ)v² "
        "in place of G² / (H + λ)."
    )


def _node_table(
    node: TreeNode, numbers: Iterator[int], parent: float = np.nan, answer: str = ""
) -> Iterator[Table]:
    """Yields a row of the download for every node, also for those too deep to draw."""
    node_id, value = next(numbers), np.nan if node.children else node.value
    yield {"node": node_id, "parent": parent, "answer": answer, "feature": node.feature} | {
        "condition": node.condition,
        "rows": node.rows,
        "leaf_value": value,
        "pull_sum": node.G,
        "curvature_sum": node.H,
        "lambda": node.penalty,
        "gain": node.gain,
    }
    for child, reply in zip(node.children, ("yes", "no"), strict=False):
        yield from _node_table(child, numbers, node_id, reply)


def _label(node: _PlacedNode, slot: float, sums: tree_sums.RoundedSums) -> str:
    """Returns the text in a node's box. A split may be as wide as the leaves below, `slot` each."""
    fitted = node.fitted
    between = ", " if node.below else "<br>"
    rows = f"{counted(fitted.rows, 'row')}<br>{between.join(sums.labels(fitted))}".removesuffix(
        "<br>"
    )
    if node.below:
        places = [each.x for each in node.walk()]
        room = slot * (1 + 2 * min(node.x - min(places), max(places) - node.x)) - 16
        lines = wrapped(f"{fitted.feature} {fitted.condition}", room, 13)
        if len(lines) > 1:
            lines = [
                wrapped(text, room, 13, 1)[0] for text in (fitted.feature or " ", fitted.condition)
            ]
        gain = f"<br>gain {number(fitted.gain)}" if sums.labels(fitted) else ""
        return f"<b>{'<br>'.join(lines)}</b><br>{rows}{gain}"
    if fitted.children:
        return f"{fitted.leaves} leaves<br>{rows}"
    return f"<b>{_signed(fitted.value)}</b><br>{rows}"


def _signed(value: float) -> str:
    """Writes a number with its sign, + or −."""
    return f"+{number(value)}" if value > 0 else number(value)


def _class_suffix(replay: Replay, class_index: int | None) -> str:
    """Returns ", for <class>" for a title, if each class has a tree in every round."""
    if len(replay.task.classes) <= 2:
        return ""
    return f", for {replay.target.subject(replay.shown_class(class_index))}"


def _hover_text(node: TreeNode) -> str:
    """Describes a node without shortening its condition or rounding its value."""
    split, leaf = f"{node.feature} {node.condition}", f"leaf {node.value:.10g}"
    return f"{split if node.children else leaf}; {counted(node.rows, 'row')}"


def gains_chart(replay: Replay, at: int, class_index: int | None = None) -> Chart:
    """Returns a chart of the gain at each threshold that a tree's root could have taken."""
    found, tree = root_candidates(replay, at, class_index), tree_of(replay, at, class_index)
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
        cuts = [_describe_threshold(column, threshold) for threshold in each.thresholds]
        parts.append(
            {"feature": column.name, "threshold": cuts, "gain": each.gains, "chosen": chosen}
        )
    panels.tables = {"gains": table_of(parts)} if parts else {}

    finding = "No split of the root is allowed, or none lowers the error."
    if tree.children:
        tried = counted(sum(len(each.gains) for each in found), "candidate")
        criterion = "lowers the squared error of the pseudo-residuals most"
        is_search = replay.model.settings.leaf_rule is LeafRule.LINE_SEARCH
        if not (is_search or replay.model.loss_after().hessian_is_one):
            criterion = "promises the largest fall in the loss"
        finding = f"Of {tried}, “{tree.feature} {tree.condition}” {criterion}. "
        finding += tree_sums.gain_finding(tree) + _cut_step_note(tree, *tree.children)
    for feature in by_chance[:MOST_FEATURES]:
        name = replay.model.encoder.columns[feature].name
        finding += f" “{name}” is passed over: its many categories gain much by chance alone."
    if replay.model.settings.subsample < 1:
        finding += " The tree saw only a random share of the rows, and the curves are for all."
    title = f"Why tree {at} split there first{_class_suffix(replay, class_index)}"
    caption = caption_of(replay)
    if len(found) > len(shown):
        caption += f" The best {len(shown)} of {len(found)} features are drawn."
    return panels.chart(title, finding, caption, scores=[score_lines(replay)[at]])


def _describe_threshold(column: Column, threshold: float) -> str:
    """Writes a candidate threshold for the download: a number, a date or a count of categories."""
    if column.kind == "category":
        return f"{threshold:.0f} categories left"
    return str(threshold) if column.kind == "number" else column.describe(threshold)
