"""A step's figure, as plain numbers: panels, and the marks for each position of its control.

The browser only draws these. Marks that have the same key in two frames move from one to the other.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gbviz.arrays import Floats

# Sticks and boxes take their points in pairs: both ends, or two opposite corners.
Shape: TypeAlias = Literal[
    "dots", "rings", "diamonds", "squares", "line", "sticks", "boxes", "label", "node"
]


@dataclass(frozen=True)
class Panel:
    """A pair of axes. Panels are stacked, and one without an `x_title` draws no axes."""

    title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    x_title: str = "input x"
    height: float = 1.0  # beside the other panel's


@dataclass(frozen=True, eq=False)
class Mark:
    shape: Shape
    style: str  # classes in story.css
    x: ArrayLike
    y: ArrayLike
    panel: int = 0
    name: str = ""  # in the legend
    text: str = ""  # of a label or a node; `$name` stands for one of the frame's numbers
    size: ArrayLike = 1.0
    origin: str = ""  # the key of the mark from whose place it sets out


@dataclass(frozen=True, eq=False)
class Frame:
    """What one position of the control shows."""

    marks: dict[str, Mark]  # in the order of drawing
    scene: dict[str, Any]  # the choices that open the same fit in the dashboard
    given: dict[str, Any] = field(default_factory=dict)  # the step's script starts from these
    numbers: dict[str, float] = field(default_factory=dict)  # and computes these
    at: float = 0.0  # where a drag on the figure selects this frame


@dataclass(frozen=True, eq=False)
class Figure:
    panels: list[Panel]
    frames: list[Frame]
    data: dict[str, Floats] = field(default_factory=dict)  # the arrays of the step's script
    opening: int = 0  # the frame that is shown first
    drag: Literal["x", "y", ""] = ""  # the axis along which the figure can be dragged
    drag_panel: int = 0
    best: int | None = None  # the frame that answers the step's question
    decimals: int = 1
    page: str = ""  # of the dashboard


def sticks(style: str, x: ArrayLike, start: ArrayLike, end: ArrayLike, **more: Any) -> Mark:
    """An upright stick at each x."""
    x, start, end = np.broadcast_arrays(np.atleast_1d(x), start, end)
    return Mark("sticks", style, x.repeat(2), np.column_stack([start, end]).ravel(), **more)


def stairs(style: str, x: Floats, y: ArrayLike, **more: Any) -> Mark:
    """A line that is level at each point, and steps half way to the next."""
    between = (x[:-1] + x[1:]) / 2
    edges = np.concatenate([[2 * x[0] - between[0]], between, [2 * x[-1] - between[-1]]])
    return Mark("line", style, edges.repeat(2)[1:-1], np.broadcast_to(y, x.shape).repeat(2), **more)


def ring(x: float, y: float, panel: int = 0) -> Mark:
    """Singles out one point."""
    return Mark("rings", "tree", x, y, panel, size=2.0)


def curve(style: str, y: Floats, **more: Any) -> Mark:
    """A line through one value for each round."""
    return Mark("line", style, np.arange(len(y)), y, **more)
