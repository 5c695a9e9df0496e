"""Two features seen from above: the likeliest class of each place, and the boundary between."""

from collections.abc import Iterable, Sequence
from math import isqrt

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import of_each_class
from gbviz.data.dataset import Dataset
from gbviz.data.edits import coordinates
from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.layout.features import split_thresholds
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panel, axis, evenly
from gbviz.figures.layout.tables import feature_column
from gbviz.models.model import Model
from gbviz.studies.wording import class_names

MOST_CELLS = 100  # along a side
FULL_OPACITY = 0.3  # the opacity of certainty, under which the points must still stand out
KEY = "The deeper a class's colour, the higher its probability."


class Plane:
    """A grid over two features, for a map of the likeliest class.

    Make a panel with its `axes`, predict its `cells` for each frame, and `draw` them. A map sends
    about `budget` numbers a frame. Its cells end where the `models` split, if any are given, so
    that it shows even the thinnest island.
    """

    def __init__(self, data: Dataset, budget: int, models: Sequence[Model] = ()) -> None:
        self._data, self._most_lines = data, max(8, budget // 12)
        side = min(MOST_CELLS, isqrt(2 * budget))  # a cell is a byte, and a number four
        self._edges = [evenly(side + 1, values, pad=0.03) for values in coordinates(data).T]
        if models and all(model.settings.init == "constant" for model in models):
            for at, (low, *_, high) in enumerate(self._edges):
                cuts = split_thresholds(models, at)
                cuts = cuts[(low < cuts) & (cuts < high)][: side - 1]
                self._edges[at] = np.sort(np.r_[low, cuts, high])
        middles = np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in self._edges))
        self.cells = pd.DataFrame(np.dstack(middles).reshape(-1, 2), columns=data.features.columns)
        sides = zip(data.features.columns, self._edges, strict=True)
        self.axes = [axis(str(name), edges, pad=0, showgrid=False) for name, edges in sides]

    def draw(self, panel: Panel, frames: Iterable[Floats]) -> Table:
        """Draws the map and the decision boundary from the cells' predictions at each frame.

        Returns the boundary as a table.
        """
        count, (x, y) = len(self._data.classes), self._edges
        shades = 256 // count
        codes = [_colour_codes(of_each_class(predicted), shades) for predicted in frames]
        cells = np.array(codes).reshape(len(codes), len(y) - 1, len(x) - 1)
        scale = [
            [(k * shades + end * (shades - 1)) / (count * shades - 1), theme.faded(colour, alpha)]
            for k, colour in enumerate(theme.CLASS_COLOURS[:count])
            for end, alpha in enumerate((0, FULL_OPACITY))
        ]
        colours = {"colorscale": scale, "zmin": 0, "zmax": count * shades - 1, "showscale": False}
        heatmap = {"type": "heatmap", "x": x, "y": y, "z": Moving(cells), "hoverinfo": "skip"}
        meanings = _meanings(class_names(self._data), shades)  # which the player shows on hover
        panel.add("Probability", legend=False, meta=meanings, **heatmap, **colours)

        across, up = map(Moving, _boundary(cells // shades, x, y, self._most_lines))
        panel.line("Boundary", across, up, theme.stroke(theme.BOUNDARY, 1.5), hoverinfo="skip")
        return {feature_column(self._data, at): each for at, each in enumerate((across, up))}


def _colour_codes(probabilities: Floats, shades: int) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    """Packs each cell's likeliest class, and how certain it is, into one byte."""
    count, most = len(probabilities), probabilities.max(axis=0)
    certainty = np.rint((count * most - 1) / (count - 1) * (shades - 1))
    return np.asarray(probabilities.argmax(axis=0) * shades + certainty, dtype=np.uint8)


def _meanings(names: Sequence[str], shades: int) -> list[str]:
    """Returns the class and the probability that each colour code stands for."""
    probabilities = np.linspace(1 / len(names), 1, shades)
    return [
        f"{plain(name, 40)}: probability {each:.0%}" for name in names for each in probabilities
    ]


def _boundary(classes: Ints, x: Floats, y: Floats, most: int) -> Floats:
    """Returns the lines between cells of different classes, as an array [x or y, frame, point].

    A NaN follows each line. Of more than `most` lines in a frame, the longest are kept.
    """
    frame, at, start, stop = _runs(classes[:, 1:] != classes[:, :-1])
    horizontal = frame, stop - start, x[start], x[stop], y[at + 1], y[at + 1]
    frame, at, start, stop = _runs((classes[..., 1:] != classes[..., :-1]).swapaxes(1, 2))
    vertical = frame, stop - start, x[at + 1], x[at + 1], y[start], y[stop]
    frames, length, *ends = map(np.concatenate, zip(horizontal, vertical, strict=True))

    order = np.lexsort((-length, frames))
    place = np.arange(len(order)) - np.searchsorted(frames[order], frames[order])
    order, place = order[place < most], place[place < most]
    lines = np.full((2, len(classes), place.max(initial=0) + 1, 3), np.nan)
    lines[:, frames[order].astype(int), place, :2] = np.reshape(ends, (2, 2, -1))[
        ..., order
    ].swapaxes(1, 2)
    return lines.reshape(2, len(classes), -1)


def _runs(marks: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]) -> tuple[Ints, Ints, Ints, Ints]:
    """Finds the runs of True along the last axis: returns their frames, lines, starts and stops."""
    frame, line, edge = np.nonzero(np.diff(marks, prepend=False, append=False))
    return frame[::2], line[::2], edge[::2], edge[1::2]
