"""Laying panels out in rows, once for a wide screen and once for a narrow one.

Plain dictionaries, because plotly's own objects take longer to check than a refit takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Film, Moving, plain
from gbviz.figures.theme import Style

MARGIN = {"l": 58, "r": 14, "t": 54, "b": 44}
ROW_GAP = 76  # pixels: one row's axis, and the next row's heading
COLUMN_GAP = 0.075  # of the width
NARROW_HEIGHT = 210
LONGEST_NAME = 36
LONGEST_PAIRED_ENTRY = 18


@dataclass(frozen=True)
class Row:
    height: int
    widths: Sequence[float] = (1,)


class Panels:
    """Hands out its panels in reading order, and then becomes a chart."""

    def __init__(self, *rows: Row, narrow_columns: int = 1) -> None:
        self._rows, self._narrow_columns = rows, narrow_columns
        self._count = 0
        self.traces: list[Style] = []
        self.layout: Style = {"annotations": [], "shapes": []}

    def panel(self, heading: str, x: Style, y: Style) -> "Panel":
        self._count += 1
        suffix = str(self._count) if self._count > 1 else ""
        self.layout[f"xaxis{suffix}"] = theme.AXIS | x | {"anchor": f"y{suffix}"}
        self.layout[f"yaxis{suffix}"] = theme.AXIS | y | {"anchor": f"x{suffix}"}
        panel = Panel(self, f"x{suffix}", f"y{suffix}", plain(heading))
        if heading:
            panel.note(f"<b>{panel.heading}</b>", 0, 1, yanchor="bottom", xanchor="left")
        return panel

    def chart(
        self, title: str, finding: str, caption: str, film: Film | None = None, least_width: int = 0
    ) -> Chart:
        has_legend = any(trace["showlegend"] for trace in self.traces)
        margin = MARGIN if has_legend else MARGIN | {"t": 28}
        base = {
            "font": {"family": theme.FONT, "size": 13, "color": theme.INK},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "showlegend": has_legend,
            "hovermode": "closest",
            "margin": margin,
        }
        columns = self._narrow_columns
        heights = [min(row.height, NARROW_HEIGHT) for row in self._rows for _ in row.widths]
        stacked = [Row(height, (1,) * columns) for height in heights[: self._count : columns]]
        if self._count == 1:
            stacked = [Row(min(self._rows[0].height, 300))]
        wide: Style = base | self.layout
        for key, value in self._arranged(self._rows, margin, COLUMN_GAP).items():
            wide[key] = wide.get(key, {}) | value if isinstance(value, dict) else value
        margin = margin | {"t": margin["t"] + 20 * max(self._narrow_legend_lines() - 1, 0)}
        narrow = self._arranged(stacked, margin, 2.2 * COLUMN_GAP)
        return Chart(title, finding, caption, self.traces, wide, narrow, film, least_width)

    def _narrow_legend_lines(self) -> int:
        """A wrapped legend has columns as wide as its longest entry."""
        lengths = [len(trace["name"]) for trace in self.traces if trace["showlegend"]]
        return -(-len(lengths) // (2 if max(lengths, default=0) <= LONGEST_PAIRED_ENTRY else 1))

    def _arranged(self, rows: Sequence[Row], margin: Style, gap: float) -> Style:
        inner = sum(row.height for row in rows) + ROW_GAP * (len(rows) - 1)
        domains, top = [], inner
        for row in rows:
            left, room = 0.0, 1 - gap * (len(row.widths) - 1)
            for share in row.widths:
                width = room * share / sum(row.widths)
                across = [left, min(left + width, 1)]
                domains.append((across, [(top - row.height) / inner, top / inner]))
                left += width + gap
            top -= row.height + ROW_GAP
        legend = {"orientation": "h", "x": 0, "y": 1 + 24 / inner, "yanchor": "bottom"}
        layout: Style = {
            "height": inner + margin["t"] + margin["b"],
            "margin": margin,
            "legend": legend | {"traceorder": "normal", "bgcolor": "rgba(0,0,0,0)"},
        }
        for index, (across, up) in enumerate(domains[: self._count]):
            suffix = str(index + 1) if index else ""
            layout |= {f"xaxis{suffix}": {"domain": across}, f"yaxis{suffix}": {"domain": up}}
        return layout


@dataclass(frozen=True)
class Panel:
    panels: Panels
    x: str
    y: str
    heading: str

    def add(self, name: str, legend: bool = True, **trace: Any) -> None:
        """Traces of one name share one entry in the legend, and hide together."""
        name = plain(name)
        listed = any(other["name"] == name and other["showlegend"] for other in self.panels.traces)
        common = {"type": "scatter", "xaxis": self.x, "yaxis": self.y, "meta": self.heading}
        entry = {"name": name, "legendgroup": name, "showlegend": legend and not listed}
        self.panels.traces.append(common | entry | {"hoverlabel": {"namelength": -1}} | trace)

    def points(self, name: str, x: Any, y: Any, marker: Style, **trace: Any) -> None:
        self.add(name, x=x, y=y, mode="markers", marker=marker, **trace)

    def line(self, name: str, x: Any, y: Any, line: Style, **trace: Any) -> None:
        trace.setdefault("mode", "lines")
        self.add(name, x=x, y=y, line=line, **trace)

    def diagonal(
        self, name: str = "Perfect prediction", colour: str = theme.PREDICTION, **trace: Any
    ) -> None:
        ends = self.panels.layout[f"xaxis{self.x[1:]}"]["range"]
        self.line(name, ends, ends, theme.stroke(colour, 1.5), **trace)

    def area(self, name: str, x: Any, y: Any, colour: str, **trace: Any) -> None:
        filled = {"fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
        self.line(name, x, y, {"width": 0}, **filled | trace)

    def note(self, text: str, x: float, y: float, *, in_data: str = "", **style: Any) -> None:
        """Placed in shares of the panel, or in data units along the axes named in `in_data`."""
        note = {"text": text, "x": x, "y": y, "showarrow": False} | self._references(in_data)
        self.panels.layout["annotations"].append(note | style)

    def shape(self, kind: str, x: Any, y: Any, *, in_data: str, **style: Any) -> None:
        corners = {"type": kind, "x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "layer": "below"}
        self.panels.layout["shapes"].append(corners | self._references(in_data) | style)

    def _references(self, in_data: str) -> Style:
        return {
            "xref": self.x if "x" in in_data else f"{self.x} domain",
            "yref": self.y if "y" in in_data else f"{self.y} domain",
        }


def axis(name: str, *values: Any, pad: float = 0.05, **style: Any) -> Style:
    """An axis. Given values, it is fixed to hold them all, in every frame."""
    title = {"title": {"text": plain(name, LONGEST_NAME), "standoff": 6, "font": {"size": 13}}}
    return title | ({"range": span(*values, pad=pad)} if values else {}) | style


def colour_bar(name: str, **place: Any) -> Style:
    title = {"text": plain(name, 24), "side": "right"}
    return {"title": title, "thickness": 10, "outlinewidth": 0} | place


def span(*values: Any, pad: float = 0.05) -> list[float]:
    arrays = [_all_values(each) for each in values]
    finite = np.concatenate([array[np.isfinite(array)] for array in arrays])
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    room = (high - low) * pad if high > low else abs(high) * 0.1 or 1.0
    return [low - room, high + room]


def evenly(count: int, *values: Any, pad: float = 0.0) -> Floats:
    """`count` places across the range of the values."""
    low, high = span(*values, pad=pad)
    return np.linspace(low, high, count)


def _all_values(values: Any) -> np.ndarray[Any, Any]:
    if not isinstance(values, Moving):
        return np.ravel(np.asarray(values, dtype=float))
    ends = np.array([values.frames.min(axis=0), values.frames.max(axis=0)])
    return np.ravel(values.shown(ends))
