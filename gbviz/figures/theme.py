"""One colour means one thing everywhere, and never alone: each has a marker or dash as well.

All of them read on light and on dark ground, so a figure need not know which it is on.
"""

from typing import Any, TypeAlias

from gbviz.core.formula import Formula
from gbviz.core.losses import LOSSES

Style: TypeAlias = dict[str, Any]

DATA = "#2f7ed8"
PREDICTION = "#e03a3e"
RESIDUAL = "#1e9e68"
OUTLIER = "#f28c0f"
NEUTRAL = "#868e9b"
BOUNDARY = "#6b7280"
BIAS, VARIANCE = "#5a67b8", "#c9a9a0"
# Classes keep clear of the outliers' orange. Twenty of them each have a pair of their own.
CLASS_COLOURS = (DATA, "#d6457d", "#1e9e68", "#8a5fd1", "#b08a12", "#17a2b8", "#8c6248") * 3
CLASS_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon") * 4
INK = "#22262e"
FONT = '"Source Sans", "Source Sans Pro", "Helvetica Neue", Arial, sans-serif'
PICTURE_FONT = "Helvetica, Arial, sans-serif"  # the page's own font does not travel with a picture


def loss_colour(loss: str) -> str:
    return LOSSES.get(loss, Formula).colour


def loss_symbol(loss: str) -> str:
    return LOSSES.get(loss, Formula).marker


def faded(colour: str, alpha: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{alpha})"


def dots(colour: str, count: int, symbol: str = "circle") -> Style:
    """Smaller and fainter the more there are."""
    size, alpha = (8, 0.9) if count <= 100 else (6, 0.7) if count <= 500 else (4.5, 0.55)
    return {"color": faded(colour, alpha), "size": size, "symbol": symbol}


def outlier_dots(count: int) -> Style:
    return {"color": OUTLIER, "size": 10 if count <= 500 else 7, "symbol": "diamond"}


def stroke(colour: str, width: float = 2, dash: str = "solid") -> Style:
    return {"color": colour, "width": width, "dash": dash}


LEGEND: Style = {
    **{"orientation": "h", "x": 0, "yanchor": "bottom"},
    **{"traceorder": "normal", "bgcolor": "rgba(0,0,0,0)"},
}
AXIS: Style = {
    "gridcolor": faded(NEUTRAL, 0.16),
    "linecolor": faded(NEUTRAL, 0.55),
    "zerolinecolor": faded(NEUTRAL, 0.55),
    "showline": True,
    "ticks": "",
    "zeroline": False,
    "ticklabelstandoff": 3,
    "exponentformat": "SI",
    "minexponent": 3,
    "hoverformat": ".6~g",
    "automargin": True,
}
