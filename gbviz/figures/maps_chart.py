"""Two features seen from above: the prediction as a surface, and the residuals on it."""

from math import isqrt

import numpy as np
import pandas as pd

from gbviz.data.edits import coordinates, is_plane
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Film, Moving, round_budget
from gbviz.figures.fit_chart import fit_chart
from gbviz.figures.panels import Panels, Row, axis, colour_bar, evenly, span
from gbviz.figures.row_sample import RowSample
from gbviz.figures.stopping_panels import loss_panel
from gbviz.figures.tables import feature_column
from gbviz.figures.theme import Style
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay

MOST_CELLS = 56  # along a side
MOST_POINTS = 900
# The size of residual that gets the full colour. The player takes it from round 0, and so needs a
# low one for the later rounds to show. A picture takes it from its round, all but the outliers.
PLAYER_QUANTILE, PICTURE_QUANTILE = 0.7, 0.98

_HALF_HEIGHT = {"yanchor": "top", "len": 0.48}
_REDS = [[0, "#fff4ec"], [0.35, "#f9b091"], [0.7, theme.PREDICTION], [1, "#6b0d1c"]]
_GREENS = [[0, "#7d4a9e"], [0.5, theme.faded(theme.NEUTRAL, 0.45)], [1, theme.RESIDUAL]]


def maps_chart(replay: Replay) -> Chart:
    """Returns maps over two features of the prediction and the residuals, round by round."""
    data = replay.dataset
    if not is_plane(data):
        raise InputError("Maps need exactly two features, both numeric.")
    if data.classes:
        return fit_chart(replay)
    budget = round_budget(replay.rounds)
    sample = RowSample(replay, replay.sample(min(MOST_POINTS, budget // 4)))
    points = coordinates(sample.data).T
    side = min(MOST_CELLS, isqrt(budget * 2 // 3))
    x, y = (evenly(side, values, pad=0.02) for values in points)
    grid = np.column_stack([each.ravel() for each in np.meshgrid(x, y)])
    surface = replay.frames(pd.DataFrame(grid, columns=data.features.columns))

    panels = Panels(Row(265, (1, 1)), Row(80))
    names = [str(name) for name in data.features.columns]
    across, up = (axis(name, ends, pad=0) for name, ends in zip(names, (x, y), strict=True))
    low, high = span(surface[-1], pad=0)
    left = panels.panel("Prediction", across, up, "predictions")
    bar = colour_bar("Prediction", y=1.0, **_HALF_HEIGHT)
    colours: Style = {"zmin": low, "zmax": high, "colorscale": _REDS, "colorbar": bar}
    cells: Style = {"x": grid[:, 0], "y": grid[:, 1], "z": Moving(surface)}
    left.add("Prediction", type="heatmap", legend=False, **cells, **colours)
    right = panels.panel(
        "Residuals", across | {"matches": left.x}, up | {"matches": left.y}, "residuals"
    )
    # The player keeps round 0's colours, so that they fade as the fit improves.
    limits = np.quantile(np.abs(sample.all_residuals), [PLAYER_QUANTILE, PICTURE_QUANTILE], axis=1)
    limits[limits == 0] = 1
    bar = colour_bar("Residual", y=0.48, **_HALF_HEIGHT)
    panels.layout["coloraxis"] = {"colorscale": _GREENS, "colorbar": bar}
    panels.layout["coloraxis"] |= {"cmin": -limits[0, 0], "cmax": limits[0, 0]}
    panels.fitted["coloraxis"] = {"cmin": Moving(-limits[1]), "cmax": Moving(limits[1])}
    for group in sample.groups:
        marker = {
            "color": sample.residuals(group),
            "symbol": group.symbol,
            "size": 8,
            "line": {"color": theme.OUTLIER, "width": 1.5 if group.symbol == "diamond" else 0.0},
            "coloraxis": "coloraxis",
        }
        if group.symbol == "circle-open":
            marker["line"] = {"width": 1.5}
        right.points(group.name, points[0, group.rows], points[1, group.rows], marker)
    places = {feature_column(data, index): grid[:, index] for index in (0, 1)}
    panels.tables[sample.table_name] = sample.table(0, 1)
    panels.tables["surface"] = places | {"predicted": Moving(surface)}
    playback = Film(findings.standings(replay), jump_axis=loss_panel(panels, replay).x)
    return panels.chart(
        f"{data.name}: maps", "", sample.caption(), playback, scores=findings.score_lines(replay)
    )
