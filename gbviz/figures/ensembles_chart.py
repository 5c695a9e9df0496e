"""Bagging beside boosting, as trees are added."""

import numpy as np
import pandas as pd

from gbviz.data.edits import is_one_line
from gbviz.figures import theme
from gbviz.figures.chart import MOST_NUMBERS, Chart, Film, Moving
from gbviz.figures.panels import Panels, Row, axis, evenly
from gbviz.figures.progress_panels import curves_panel
from gbviz.figures.stage import groups_of
from gbviz.studies import wording
from gbviz.studies.ensembles import METHODS, REDRAWS, Ensembles, ensembles_findings

EARLIER_MEMBERS = 4
MOST_POINTS = 500
HEADINGS = {
    "bagging": "Bagging: the average of deep trees",
    "boosting": "Boosting: the sum of small corrections",
}
PARTS = (
    ("noise", "Noise", "dot", 0.15),
    ("bias2", "Bias²", "solid", 0.4),
    ("variance", "Variance", "dash", 0.4),
)


def ensembles_chart(result: Ensembles) -> Chart:
    errors = {method: result.errors[result.errors["method"] == method] for method in METHODS}
    is_split = "bias2" in result.errors
    panels = Panels(Row(215, (1, 1)), Row(135, (1, 1, 1) if is_split else (1,)))
    _members(panels, result)
    curves = {
        method.capitalize(): (
            rows["test_mse"].to_numpy(),
            theme.stroke(theme.loss_colour("squared_error"), 2.5, dash),
        )
        for (method, rows), dash in zip(errors.items(), ("dash", "solid"), strict=True)
    }
    error_panel = curves_panel(panels, "Held-out error", "Squared error", curves, "Trees", first=1)
    if is_split:
        _split_panels(panels, errors)

    sentences = ensembles_findings(result.errors)
    caption = (
        f"{wording.describe_data(result.dataset)} Boosting: squared error, "
        f"{wording.describe_trees(result.pair.boosted.settings)}. "
        f"Bagging: depth {result.bagged_depth}."
    )
    caption += f" Bias² and variance come from {REDRAWS} fresh training sets." * is_split
    film = Film(sentences, "Tree", first=1, jump_axis=error_panel.x)
    return panels.chart(f"{result.dataset.name}: bagging against boosting", "", caption, film)


def _members(panels: Panels, result: Ensembles) -> None:
    data, trees = result.dataset, result.pair.boosted.rounds
    most = min(MOST_POINTS, MOST_NUMBERS // trees // (2 * (EARLIER_MEMBERS + 3)))
    is_line = is_one_line(data)
    pool = np.flatnonzero(data.is_train if is_line else data.is_test)
    shown = data.take(
        np.sort(np.random.default_rng(0).permutation(pool)[: MOST_POINTS if is_line else most])
    )
    features = shown.features
    if is_line:
        x = features.to_numpy(dtype=float, na_value=np.nan)[:, 0]
        along = evenly(most, x)
        across, features = (
            axis(str(features.columns[0]), x),
            pd.DataFrame(along, columns=features.columns),
        )
    else:
        along, across = (
            shown.clean_target,
            axis(f"Actual {data.target_name}, held out", shown.clean_target),
        )
    frames = result.pair.frames(features)
    name = data.target_name if is_line else f"Predicted {data.target_name}"
    up = axis(
        name,
        shown.target if is_line else along,
        *(Moving(each) for both in frames.values() for each in both),
    )

    for method, (members, ensemble) in frames.items():
        panel = panels.panel(HEADINGS[method], across, up | {"zeroline": True})
        if not is_line:
            panel.line(
                "Perfect prediction",
                across["range"],
                across["range"],
                theme.stroke(theme.DATA, 1.5),
            )
            panel.points(
                "Newest tree", along, Moving(members), theme.dots(theme.NEUTRAL, 999, "circle-open")
            )
            panel.points(
                "Ensemble", along, Moving(ensemble), theme.dots(theme.PREDICTION, len(along))
            )
            continue
        for group in groups_of(shown):
            panel.points(
                group.name,
                x[group.rows],
                shown.target[group.rows],
                group.marker(theme.DATA) | {"size": 5},
            )
        for back in range(min(EARLIER_MEMBERS, trees - 1) + 1):
            earlier = Moving(members[np.maximum(np.arange(trees) - back, 0)])
            faint = theme.stroke(theme.faded(theme.NEUTRAL, 0.35 if back else 0.95), 1)
            panel.line("Latest trees", along, earlier, faint, hoverinfo="skip")
        panel.line("Ensemble", along, Moving(ensemble), theme.stroke(theme.PREDICTION, 2.5))


def _split_panels(panels: Panels, errors: dict[str, pd.DataFrame]) -> None:
    """Stacked, so that the top edge is the whole expected error."""
    colours = {"noise": theme.NEUTRAL, "bias2": theme.BIAS, "variance": theme.VARIANCE}
    totals = {method: rows[list(colours)].sum(axis=1) for method, rows in errors.items()}
    # Boosting's first few trees would otherwise flatten everything else.
    top = 1.15 * max(totals["bagging"].max(), totals["boosting"].iloc[len(totals["boosting"]) // 8])
    for method, rows in errors.items():
        trees = rows["trees"].to_numpy(dtype=float)
        across, up = (
            axis("Trees", trees, pad=0, tickformat="d"),
            axis("Squared error", range=[0, top or 1]),
        )
        panel = panels.panel(f"The error of {method}", across, up)
        for column, name, dash, alpha in PARTS:
            stacked = {"stackgroup": method, "fillcolor": theme.faded(colours[column], alpha)}
            panel.line(
                name,
                trees,
                rows[column].to_numpy(),
                theme.stroke(colours[column], 1.5, dash),
                **stacked,
            )
