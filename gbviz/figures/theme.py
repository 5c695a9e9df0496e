"""One colour means one thing everywhere, and never alone: each has a marker or dash as well.

All of them read on light and on dark ground, so a figure need not know which it is on.
"""

from typing import Any, NamedTuple, TypeAlias

Style: TypeAlias = dict[str, Any]

DATA = "#2f7ed8"
PREDICTION = "#e03a3e"
RESIDUAL = "#1e9e68"
OUTLIER = "#f28c0f"
NEUTRAL = "#868e9b"
BOUNDARY = "#6b7280"
BIAS, VARIANCE = "#5a67b8", "#c9a9a0"
# Classes keep clear of the outliers' orange. Up to twenty differ in colour or marker.
CLASS_COLOURS = (DATA, "#d6457d", "#1e9e68", "#8a5fd1", "#b08a12", "#17a2b8", "#8c6248") * 3
CLASS_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon") * 4
INK = "#22262e"
FONT = '"Source Sans", "Source Sans Pro", "Helvetica Neue", Arial, sans-serif'
PICTURE_FONT = "Helvetica, Arial, sans-serif"  # the page's font does not travel with a picture


class LossStyle(NamedTuple):
    """How one loss is drawn everywhere. The defaults are for a typed formula."""

    colour: str = "#6fa81e"
    symbol: str = "pentagon"
    dash: str = "solid"


LOSS_STYLES = {
    "squared_error": LossStyle("#8d5bd8", "circle"),
    "absolute_error": LossStyle("#a9744f", "cross", "dash"),
    "huber": LossStyle("#e0559c", "triangle-up"),
    "pseudo_huber": LossStyle("#0fa3b1", "square", "dashdot"),
    "tukey": LossStyle("#b89b00", "star", "9px,3px"),
    "quantile": LossStyle("#6479b5", "triangle-down", "dot"),
    "poisson": LossStyle("#c22bb2", "hexagram", "14px,3px,2px,3px,2px,3px"),
    "gamma": LossStyle("#b85410", "hourglass", "16px,6px"),
    "tweedie": LossStyle("#6b7d2a", "bowtie", "2px,2px"),
    "log_loss": LossStyle("#7565dc", "diamond"),
    "exponential": LossStyle("#c2452b", "x", "dash"),
    "robust_log_loss": LossStyle("#148f77", "star-diamond", "9px,3px"),
}


def loss_colour(loss: str) -> str:
    """The colour in which a loss is drawn in every chart."""
    return LOSS_STYLES.get(loss, LossStyle()).colour


def loss_symbol(loss: str) -> str:
    """The marker symbol with which a loss is drawn in every chart."""
    return LOSS_STYLES.get(loss, LossStyle()).symbol


def loss_dash(loss: str) -> str:
    """The dash pattern with which a loss is drawn in every chart."""
    return LOSS_STYLES.get(loss, LossStyle()).dash


def faded(colour: str, alpha: float) -> str:
    """Returns a "#rrggbb" colour with an opacity, in CSS's rgba() form."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{alpha})"


def dots(colour: str, count: int, symbol: str = "circle") -> Style:
    """Returns a marker for `count` points: the more there are, the smaller and fainter."""
    size, alpha = (8, 0.9) if count <= 100 else (6, 0.7) if count <= 500 else (4.5, 0.55)
    if symbol.endswith("-open"):  # a thin, faded ring is lost on dark ground
        ring = {"width": 1.5 if count <= 500 else 1}
        return {"color": colour, "size": size, "symbol": symbol, "line": ring}
    return {"color": faded(colour, alpha), "size": size, "symbol": symbol}


def outlier_dots(count: int) -> Style:
    """Returns the orange diamond that marks outliers, in a panel of `count` points."""
    return {"color": OUTLIER, "size": 10 if count <= 500 else 7, "symbol": "diamond"}


def stroke(colour: str, width: float = 2, dash: str = "solid") -> Style:
    """Returns a plotly line style."""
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
