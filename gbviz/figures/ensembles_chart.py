"""Bagging beside boosting, as trees are added."""

import numpy as np
import pandas as pd

from gbviz.data.edits import coordinates, is_one_line, is_plane, line_values
from gbviz.figures import theme
from gbviz.figures.chart import MOST_NUMBERS, Chart, Film, Moving, Table
from gbviz.figures.class_map import KEY, Plane
from gbviz.figures.corruption_charts import target_axis
from gbviz.figures.groups import groups_of
from gbviz.figures.panels import Panels, Row, axis, evenly, whole_axis
from gbviz.figures.progress_panels import curves_panel
from gbviz.figures.tables import feature_column, frame_table, rows_name, rows_table
from gbviz.studies import wording
from gbviz.studies.ensembles import METHODS, REDRAWS, Ensembles, ensembles_findings

EARLIER_MEMBERS = 4
MOST_POINTS = 500
HEADINGS = {
    "bagging": "Bagging: the average of deep trees",
    "boosting": "Boosting: the sum of small corrections",
}
PARTS = {
    "noise": ("Noise", theme.NEUTRAL, "dot", 0.15),
    "bias2": ("Bias²", theme.BIAS, "solid", 0.4),
    "variance": ("Variance", theme.VARIANCE, "dash", 0.4),
}


def ensembles_chart(result: Ensembles) -> Chart:
    errors = {method: result.errors[result.errors["method"] == method] for method in METHODS}
    is_split = "bias2" in result.errors
    panels = Panels(Row(215, (1, 1)), Row(135, (1, 1, 1) if is_split else (1,)))
    panels.tables["errors"] = frame_table(result.errors)
    is_map = bool(result.dataset.classes) and is_plane(result.dataset)
    (_maps if is_map else _members)(panels, result)
    loss = result.pair.boosted.settings.loss
    colour, score = (
        theme.loss_colour(loss),
        "Brier score" if result.dataset.classes else "squared error",
    )
    label = wording.capitalised(score)
    curves = {
        method.capitalize(): (rows["test_mse"].to_numpy(), theme.stroke(colour, 2.5, dash))
        for (method, rows), dash in zip(errors.items(), ("dash", "solid"), strict=True)
    }
    error_panel = curves_panel(panels, "Held-out error", label, curves, "error", "Trees", first=1)
    if is_split:
        _split_panels(panels, errors, label)

    sentences = ensembles_findings(result.errors)
    caption = (
        f"{wording.describe_data(result.dataset)} Boosting: {wording.loss_name(loss)}, "
        f"{wording.describe_trees(result.pair.boosted.settings)}. "
        f"Bagging: depth {result.bagged_depth}."
    )
    caption += f" Bias² and variance come from {REDRAWS} fresh training sets." * is_split
    caption += f" {KEY}" * is_map
    film = Film(sentences, "Tree", first=1, jump_axis=error_panel.x)
    scores = [
        f"Held-out {score}: {wording.number(bagged)} for bagging, "
        f"{wording.number(boosted)} for boosting"
        for bagged, boosted in zip(*(errors[each]["test_mse"] for each in METHODS), strict=True)
    ]
    title = f"{result.dataset.name}: bagging against boosting"
    return panels.chart(title, "", caption, film, scores=scores)


def _maps(panels: Panels, result: Ensembles) -> None:
    data, pair = result.dataset, result.pair
    plane = Plane(data, MOST_NUMBERS // pair.boosted.rounds // max(3, len(data.classes)))
    pool = np.random.default_rng(0).permutation(np.flatnonzero(data.is_train))
    shown = data.take(np.sort(pool[:MOST_POINTS]))
    for method, (_, ensemble) in pair.frames(plane.cells).items():
        panel = panels.panel(HEADINGS[method], plane.axes[0], plane.axes[1], method)
        panels.tables[f"boundary of {method}"] = plane.draw(panel, ensemble)
        for group in groups_of(shown):
            x, y = coordinates(shown)[group.rows].T
            panel.points(group.name, x, y, group.marker())


def _members(panels: Panels, result: Ensembles) -> None:
    data, trees = result.dataset, result.pair.boosted.rounds
    most = min(MOST_POINTS, MOST_NUMBERS // trees // (2 * (EARLIER_MEMBERS + 3)))
    is_line = is_one_line(data) and len(data.classes) <= 2
    pool = np.random.default_rng(0).permutation(np.flatnonzero(data.is_train == is_line))
    rows = np.sort(pool[: MOST_POINTS if is_line else most])
    shown = data.take(rows)
    if is_line:
        x = line_values(shown)
        along, across = evenly(most, x), axis(str(data.features.columns[0]), x)
        frames = result.pair.frames(pd.DataFrame(along, columns=data.features.columns))
    else:
        along, frames = shown.clean_target, result.pair.frames(shown.features)
        if len(data.classes) > 2:
            own = np.s_[:, along.astype(int), np.arange(len(rows))]
            frames = {method: (one[own], whole[own]) for method, (one, whole) in frames.items()}
        if data.classes:
            along = along + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
        across = target_axis(data, f"Actual {data.target_name}, held out", along, pad=0.05)
    name = data.target_name if is_line else f"Predicted {data.target_name}"
    if data.classes:
        name = f"Probability of {data.classes[1] if len(data.classes) == 2 else 'its class'}"
    drawn = [Moving(each) for both in frames.values() for each in both]
    up = axis(
        name, [0, 1] if data.classes else shown.target if is_line else along, *drawn, zeroline=True
    )

    table: Table = {feature_column(data, 0): along} if is_line else rows_table(data, rows)
    panels.tables["curves" if is_line else f"held-out {rows_name(len(rows), len(pool))}"] = table
    for method, (members, ensemble) in frames.items():
        table |= {f"{method}_newest_tree": Moving(members), f"{method}_ensemble": Moving(ensemble)}
        panel = panels.panel(HEADINGS[method], across, up, method)
        if not is_line:
            if not data.classes:
                panel.diagonal(colour=theme.DATA)
            newest = theme.dots(theme.NEUTRAL, 999, "circle-open")
            panel.points("Newest tree", along, Moving(members), newest)
            marker = theme.dots(theme.PREDICTION, len(along))
            panel.points("Ensemble", along, Moving(ensemble), marker)
            continue
        for group in groups_of(shown):
            marker = group.marker(theme.DATA) | {"size": 5}
            panel.points(group.name, x[group.rows], shown.target[group.rows], marker)
        for back in range(min(EARLIER_MEMBERS, trees - 1) + 1):
            earlier = members[np.maximum(np.arange(trees) - back, 0)] if back else members
            faint = theme.stroke(theme.faded(theme.NEUTRAL, 0.35 if back else 0.95), 1)
            panel.line("Latest trees", along, Moving(earlier), faint, hoverinfo="skip")
        panel.line("Ensemble", along, Moving(ensemble), theme.stroke(theme.PREDICTION, 2.5))


def _split_panels(panels: Panels, errors: dict[str, pd.DataFrame], label: str) -> None:
    """Stacked, so that the top edge is the whole expected error."""
    totals = {method: rows[list(PARTS)].sum(axis=1) for method, rows in errors.items()}
    # Boosting's first few trees would otherwise flatten everything else.
    top = 1.15 * max(totals["bagging"].max(), totals["boosting"].iloc[len(totals["boosting"]) // 8])
    up = axis(label, range=[0, top or 1])
    for method, rows in errors.items():
        trees = rows["trees"].to_numpy(dtype=float)
        across = whole_axis("Trees", trees, pad=0)
        panel = panels.panel(f"The error of {method}", across, up, f"{method} error")
        for column, (name, colour, dash, alpha) in PARTS.items():
            fill = {"stackgroup": method, "fillcolor": theme.faded(colour, alpha)}
            panel.line(
                name, trees, rows[column].to_numpy(), theme.stroke(colour, 1.5, dash), **fill
            )
