"""Bagging beside boosting, as trees are added."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.dataset import Dataset
from gbviz.data.edits import coordinates, has_one_feature, has_two_features, only_feature
from gbviz.figures import theme
from gbviz.figures.chart import MOST_NUMBERS, UNFINISHED, Chart, Moving, Playback, Table
from gbviz.figures.layout.class_map import KEY, Plane
from gbviz.figures.layout.curves import curves_panel
from gbviz.figures.layout.groups import groups_of
from gbviz.figures.layout.panels import Panels, Row, axis, evenly
from gbviz.figures.layout.tables import feature_column, frame_table, rows_name, rows_table
from gbviz.figures.outliers_page.corruption_charts import target_axis
from gbviz.figures.theme import Style
from gbviz.studies import wording
from gbviz.studies.ensembles import METHODS, REDRAWS, Ensembles, Frames, ensembles_findings

EARLIER_MEMBERS = 4
MOST_POINTS = 500
ROUGH_SHARE = 0.3  # of the moving points and cells, which a rough chart sends
ONE_TREE = np.array([0.75, 1.25])  # the ends of its line or area, which needs a width
TREE_TICKS = (1, 3, 10, 30, 100, 300, 1000)
HEADINGS = {
    "bagging": "Bagging: the average of deep trees",
    "boosting": "Boosting: the sum of small corrections",
}
MEANINGS = "Bias² is what the average fit misses, and variance is how fits differ between samples."
PARTS = {
    "noise": ("Noise", theme.NEUTRAL, "dot", 0.15),
    "bias2": ("Bias²", theme.BIAS, "solid", 0.4),
    "variance": ("Variance", theme.VARIANCE, "dash", 0.7),
}


def ensembles_chart(result: Ensembles) -> Chart:
    """Charts the predictions and held-out errors of bagging and boosting, tree by tree."""
    errors = {method: result.errors[result.errors["method"] == method] for method in METHODS}
    is_split = "bias2" in result.errors
    panels = Panels(Row(200, (1, 1)), Row(175, (1, 1, 1) if is_split else (1,)))
    panels.tables["errors"] = frame_table(result.errors)
    data = result.dataset
    is_map = bool(data.classes) and has_two_features(data)
    if is_map:
        _maps(panels, result)
    elif has_one_feature(data) and len(data.classes) <= 2:
        _lines(panels, result)
    else:
        _scatters(panels, result)
    loss = result.pair.boosted.settings.loss
    colour = theme.loss_colour(loss)
    score = "Brier score" if data.classes else "squared error"
    label = wording.capitalised(score)
    curves = {
        method.capitalize(): (rows["test_mse"].to_numpy(), theme.stroke(colour, 2.5, dash))
        for (method, rows), dash in zip(errors.items(), ("dash", "solid"), strict=True)
    }
    error_panel = curves_panel(panels, "Held-out error", label, curves, "error", "Trees", first=1)
    if result.pair.boosted.rounds == 1:
        for name, (values, line) in curves.items():
            error_panel.line(name, ONE_TREE, np.repeat(values, 2), line)
    if is_split:
        _split_panels(panels, errors, label)

    sentences = ensembles_findings(result.errors)
    caption = (
        f"{wording.describe_data(data)} Boosting: {wording.loss_name(loss)}, "
        f"{wording.describe_trees(result.pair.boosted.settings)}. "
        f"Bagging: depth {result.bagged_depth}."
    )
    if is_split:
        caption = f"{MEANINGS} {caption}"
    if data.classes:
        caption += " The Brier score is the squared error of the probabilities: lower is better."
    if result.is_rough:
        caption += f" Bias² and variance are first estimates. {UNFINISHED}"
    elif is_split:
        caption += f" Bias² and variance come from {REDRAWS} fresh training sets."
    if is_map:
        caption += f" {KEY}"
    playback = Playback(sentences, "Tree", first=1, jump_axis=error_panel.x)
    scores = [
        f"Held-out {score}: {wording.number(bagged)} for bagging, "
        f"{wording.number(boosted)} for boosting"
        for bagged, boosted in zip(*(errors[each]["test_mse"] for each in METHODS), strict=True)
    ]
    title = f"{data.name}: bagging against boosting"
    return replace(
        panels.chart(title, "", caption, playback, scores=scores), is_rough=result.is_rough
    )


def _maps(panels: Panels, result: Ensembles) -> None:
    """Draws each method's decision boundary over two features, with training points on top."""
    data, pair = result.dataset, result.pair
    plane = Plane(
        data, _thinned(result, MOST_NUMBERS // pair.boosted.rounds // max(3, len(data.classes)))
    )
    shown = data.take(_some(data.is_train, MOST_POINTS))
    for method, (_, ensemble) in pair.frames(plane.cells).items():
        panel = panels.panel(HEADINGS[method], plane.axes[0], plane.axes[1], method)
        panels.tables[f"boundary of {method}"] = plane.draw(panel, ensemble)
        for group in groups_of(shown):
            x, y = coordinates(shown)[group.rows].T
            panel.points(group.name, x, y, group.marker())


def _lines(panels: Panels, result: Ensembles) -> None:
    """With one feature, each tree is a line through the training rows."""
    data, trees = result.dataset, result.pair.boosted.rounds
    shown = data.take(_some(data.is_train, MOST_POINTS))
    x = only_feature(shown)
    along = evenly(_most_moving(result), x)
    frames = result.pair.frames(pd.DataFrame(along, columns=data.features.columns))
    across = axis(str(data.features.columns[0]), x)
    up = _prediction_axis(data, data.target_name, shown.target, frames)
    panels.tables["curves"] = {feature_column(data, 0): along} | _columns(frames)
    for method, (members, ensemble) in frames.items():
        panel = panels.panel(HEADINGS[method], across, up, method)
        for group in groups_of(shown):
            marker = group.marker(theme.DATA) | {"size": 5}
            panel.points(group.name, x[group.rows], shown.target[group.rows], marker)
        for back in range(min(EARLIER_MEMBERS, trees - 1) + 1):
            earlier = members[np.maximum(np.arange(trees) - back, 0)] if back else members
            faint = theme.stroke(theme.faded(theme.NEUTRAL, 0.35 if back else 0.95), 1)
            panel.line("Latest trees", along, Moving(earlier), faint, hoverinfo="skip")
        panel.line("Ensemble", along, Moving(ensemble), theme.stroke(theme.PREDICTION, 2.5))


def _scatters(panels: Panels, result: Ensembles) -> None:
    """Predicted against actual, for held-out rows."""
    data = result.dataset
    rows = _some(data.is_test, _most_moving(result))
    shown = data.take(rows)
    actual = shown.clean_target
    frames = result.pair.frames(shown.features)
    if len(data.classes) > 2:
        own = np.s_[:, actual.astype(int), np.arange(len(rows))]
        frames = {method: (one[own], whole[own]) for method, (one, whole) in frames.items()}
    if data.classes:
        actual = actual + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    across = target_axis(data, f"Actual {data.target_name}, held out", actual, pad=0.05)
    up = _prediction_axis(data, f"Predicted {data.target_name}", actual, frames)
    name = f"held-out {rows_name(len(rows), int(data.is_test.sum()))}"
    panels.tables[name] = rows_table(data, rows) | _columns(frames)
    for method, (members, ensemble) in frames.items():
        panel = panels.panel(HEADINGS[method], across, up, method)
        if not data.classes:
            panel.diagonal(colour=theme.DATA)
        newest = theme.dots(theme.NEUTRAL, 999, "circle-open")
        panel.points("Newest tree", actual, Moving(members), newest)
        panel.points("Ensemble", actual, Moving(ensemble), theme.dots(theme.PREDICTION, len(rows)))


def _some(rows: Mask, most: int) -> Ints:
    """The positions of at most `most` of the masked rows, chosen with a fixed seed, in order."""
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(rows))[:most])


def _most_moving(result: Ensembles) -> int:
    """How many points can have a value of their own for each tree."""
    most = MOST_NUMBERS // result.pair.boosted.rounds // (2 * (EARLIER_MEMBERS + 3))
    return _thinned(result, min(MOST_POINTS, most))


def _thinned(result: Ensembles, count: int) -> int:
    """How many points to draw: `count`, or a share of it if the result is only a first estimate."""
    return int(count * ROUGH_SHARE) if result.is_rough else count


def _prediction_axis(data: Dataset, name: str, amounts: Floats, frames: Frames) -> Style:
    """Makes an axis that spans every frame's predictions, as amounts or as probabilities."""
    drawn = [Moving(each) for both in frames.values() for each in both]
    if not data.classes:
        return axis(name, amounts, *drawn, zeroline=True)
    whose = data.classes[1] if len(data.classes) == 2 else "its class"
    return axis(f"Probability of {whose}", [0, 1], *drawn, zeroline=True)


def _columns(frames: Frames) -> Table:
    """Table columns of each method's predictions, by its newest tree and by its whole ensemble."""
    return {
        f"{method}_{name}": Moving(values)
        for method, both in frames.items()
        for name, values in zip(("newest_tree", "ensemble"), both, strict=True)
    }


def _split_panels(panels: Panels, errors: dict[str, pd.DataFrame], label: str) -> None:
    """Stacked, so that the top edge is the whole expected error."""
    top = max(rows[list(PARTS)].sum(axis=1).max() for rows in errors.values())
    up = axis(label, range=[0, 1.05 * top or 1])
    for method, rows in errors.items():
        trees = rows["trees"].to_numpy(dtype=float)
        x = trees if len(trees) > 1 else ONE_TREE
        # Logarithmic, because bagging's variance falls within its first few trees.
        ticks = [tick for tick in TREE_TICKS if tick <= len(trees)]
        across = axis("Trees (log scale)", np.log10(x), pad=0.02, type="log", tickvals=ticks)
        panel = panels.panel(f"Expected error of {method}", across, up, f"{method} error")
        for column, (name, colour, dash, alpha) in PARTS.items():
            fill = {"stackgroup": method, "fillcolor": theme.faded(colour, alpha)}
            heights = np.resize(rows[column].to_numpy(), len(x))
            panel.line(name, x, heights, theme.stroke(colour, 1.5, dash), **fill)
        cursor, line = Moving(np.column_stack([trees, trees])), theme.stroke(theme.PREDICTION, 1.5)
        panel.line("Current tree", cursor, up["range"], line, legend=False, hoverinfo="skip")
