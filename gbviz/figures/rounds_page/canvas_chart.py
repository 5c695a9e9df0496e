"""The empty canvas, on which a click adds the first point."""

import numpy as np

from gbviz.data.canvas import CANVAS
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Playback
from gbviz.figures.layout.panels import Panels, Row, axis

ENDS = (0.0, 10.0)  # of both axes


def canvas_chart() -> Chart:
    """Returns empty axes that report a click. They stand where those of the fit will."""
    panels, none = Panels(Row(192, (1, 1))), np.empty(0)
    across = axis("x", range=list(ENDS))
    panel = panels.panel("Click here", across, axis("y", range=list(ENDS)))
    panel.points("Training rows", [None], [None], theme.dots(theme.DATA, 1))
    residuals = panels.panel("Residuals", across, axis("Residual", range=[-5, 5], zeroline=True))
    residuals.points("Training rows", [None], [None], theme.dots(theme.RESIDUAL, 1))
    editable = {"x": none, "y": none, "rows": none, "flips": False, "axes": [panel.x]}
    finding = "Click in the left panel to add a point, or paste some under Edit points."
    return panels.chart(CANVAS.title, "", "", Playback([finding], editable=editable))
