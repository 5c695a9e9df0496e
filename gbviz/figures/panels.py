"""Drawing in panels, which become a chart for a wide screen, a narrow one, and pictures.

Plain dictionaries, because plotly's graph objects take longer to check than a refit takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import arranging, theme
from gbviz.figures.arranging import Labels, axis_names, key_of
from gbviz.figures.arranging import Row as Row
from gbviz.figures.chart import Chart, Film, Moving, Picture, Table, merged
from gbviz.figures.lettering import plain
from gbviz.figures.theme import Style

# Half a page is drawn small, so that its type is still legible in print.
PHONE, PAGE, ALONE, WIDE = 360, 500, 640, 1000  # widths in pixels
NARROW_HEIGHT, ALONE_HEIGHT = 210, 320
LONGEST_ENTRY = 54  # characters, in a legend
FINEST = 1e-6  # of an axis: the player's float32 can tell no smaller part
FEW_WHOLE_NUMBERS = 6  # on a shorter axis, plotly would put ticks between the whole numbers


class Panels:
    """Hands out its panels in reading order, and then becomes a chart.

    With `aside`, one more panel stands to the right of all the rows, on that share of the width.
    A negative share puts the first panel to their left.
    """

    def __init__(self, *rows: Row, narrow_columns: int = 1, aside: float = 0) -> None:
        self._rows, self._narrow_columns, self._aside = rows, narrow_columns, aside
        self._names: list[str] = []
        self._labels: list[Labels] = []
        self.traces: list[Style] = []
        self.layout: Style = {"annotations": [], "shapes": []}
        self.fitted: Style = {}
        self.tables: dict[str, Table] = {}

    def panel(self, heading: str, x: Style, y: Style, name: str = "") -> "Panel":
        """Adds the next panel, with these axes. Users ask for it by `name`, or else `heading`."""
        panel = Panel(self, *axis_names(len(self._names)))
        for this, other, style in ((panel.x, panel.y, x), (panel.y, panel.x, y)):
            drawn = {key: part for key, part in style.items() if key not in ("name", "fitted")}
            self.layout[key_of(this)] = theme.AXIS | drawn | {"anchor": other}
            if "fitted" in style:
                self.fitted[key_of(this)] = {"range": style["fitted"]}
        self._names.append(name or heading)
        self._labels.append(Labels(heading, x.get("name", ""), y.get("name", ""), x, y))
        return panel

    def chart(
        self,
        title: str,
        finding: str,
        caption: str,
        playback: Film | None = None,
        *,
        scores: Sequence[str] = ("",),
        least_width: int = 0,
    ) -> Chart:
        """Lays the panels out for wide screens, phones and pictures, and returns the chart."""
        columns = self._narrow_columns
        heights = [min(row.height, NARROW_HEIGHT) for row in self._rows for _ in row.widths]
        if self._aside < 0:
            heights.insert(0, PHONE - 70)
        elif self._aside > 0:
            heights.append(NARROW_HEIGHT)
        stacked = [Row(height, (1,) * columns) for height in heights[: len(self._names) : columns]]
        if len(self._names) == 1:
            stacked = [Row(self._rows[0].height if least_width else min(self._rows[0].height, 300))]
        listed = {i: trace["showlegend"] for i, trace in enumerate(self.traces)}

        def layout_for(rows: Sequence[Row], width: int, is_picture: bool) -> Style:
            width, aside = max(width, least_width), self._aside if rows is self._rows else 0
            layout = arranging.arranged(
                self._labels, rows, width, self._right_margin(listed), aside
            )
            layout["annotations"] += self.layout["annotations"]
            # A wide screen's legend gets one line, so that a new entry moves nothing in a drag.
            entries = self._legend_entries(listed)[: None if is_picture or rows is stacked else 1]
            layout = arranging.with_legend(layout, entries, width, exact=is_picture)
            return arranging.as_picture(layout, caption, width) if is_picture else layout

        pictures = [
            Picture("For half a page", layout_for(stacked, PAGE, True), listed),
            Picture("For a slide", layout_for(self._rows, WIDE, True), listed),
            *(self._picture_of_panel(index, caption) for index in range(len(self._names))),
        ]
        base = {
            "font": {"family": theme.FONT, "size": arranging.FONT_SIZE, "color": theme.INK},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "hovermode": "closest",
        }
        wide = merged(base | self.layout, layout_for(self._rows, WIDE, False))
        narrow, fitted = layout_for(stacked, PHONE, False), self.fitted if playback else {}
        return Chart(
            title, finding, caption, self.traces, wide, narrow, fitted, pictures,
            self.tables, scores, playback, least_width,
        )  # fmt: skip

    def _picture_of_panel(self, index: int, caption: str) -> Picture:
        """Returns the layout for saving one panel alone, with its legend entries and notes."""
        x, y = axis_names(index)
        legend_groups = {
            i: trace["legendgroup"] for i, trace in enumerate(self.traces) if trace["xaxis"] == x
        }
        last = {group: i for i, group in legend_groups.items()}
        groups = {trace["legendgroup"] for trace in self.traces if trace["showlegend"]}
        listed = {i: group in groups and last[group] == i for i, group in legend_groups.items()}

        rows, labels = [Row(ALONE_HEIGHT)], self._labels[index : index + 1]
        layout = arranging.arranged(labels, rows, ALONE, self._right_margin(listed))
        layout["xaxis"] |= {"anchor": "y", "matches": None}
        layout["yaxis"] |= {"anchor": "x", "matches": None}
        for kind in ("annotations", "shapes"):
            layout[kind] = layout.get(kind, []) + [
                part | {"xref": part["xref"].replace(x, "x"), "yref": part["yref"].replace(y, "y")}
                for part in self.layout[kind]
                if part["xref"].split()[0] == x
            ]
        layout = arranging.with_legend(layout, self._legend_entries(listed), ALONE, exact=True)
        layout = arranging.as_picture(layout, caption, ALONE)
        return Picture(self._names[index], layout, listed, (x, y))

    def _legend_entries(self, listed: dict[int, bool]) -> list[str]:
        """Returns the names of the traces that are listed in the legend."""
        return [self.traces[i]["name"] for i in listed if listed[i]]

    def _right_margin(self, listed: dict[int, bool]) -> int:
        """Returns the pixels needed on the right, which are more with a colour bar."""
        traces = (self.traces[i] for i in listed)
        has_colour_bar = any(
            "colorbar" in each or "coloraxis" in each.get("marker", ()) for each in traces
        )
        return arranging.COLOUR_BAR if has_colour_bar else arranging.EDGE


@dataclass(frozen=True)
class Panel:
    """One pair of axes in a chart, on which to draw points, lines, areas and notes."""

    panels: Panels
    x: str
    y: str

    def add(self, name: str, legend: bool = True, **trace: Any) -> None:
        """Adds a plotly trace. Traces of one name share a legend entry, and hide together."""
        group = plain(name)
        listed = any(t["legendgroup"] == group and t["showlegend"] for t in self.panels.traces)
        common = {"type": "scatter", "xaxis": self.x, "yaxis": self.y, "legendgroup": group}
        entry = {"name": plain(name, LONGEST_ENTRY), "showlegend": legend and not listed}
        self.panels.traces.append(common | entry | {"hoverlabel": {"namelength": -1}} | trace)

    def points(self, name: str, x: Any, y: Any, marker: Style, **trace: Any) -> None:
        self.add(name, x=x, y=y, mode="markers", marker=marker, **trace)

    def line(self, name: str, x: Any, y: Any, line: Style, **trace: Any) -> None:
        trace.setdefault("mode", "lines")
        self.add(name, x=x, y=y, line=line, **trace)

    def diagonal(
        self, name: str = "Perfect prediction", colour: str = theme.PREDICTION, **trace: Any
    ) -> None:
        """Draws the line y = x across the panel."""
        ends = self.panels.layout[key_of(self.x)]["range"]
        self.line(name, ends, ends, theme.stroke(colour, 1.5), **trace)

    def area(self, name: str, x: Any, y: Any, colour: str, **trace: Any) -> None:
        """Fills the polygon with these corners."""
        filled = {"fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
        self.line(name, x, y, {"width": 0}, **filled | trace)

    def note(self, text: str, x: float, y: float, *, in_data: str = "", **style: Any) -> None:
        """Writes text, placed in shares of the panel, or in data units on the axes `in_data`."""
        note = {"text": text, "x": x, "y": y, "showarrow": False} | self._references(in_data)
        self.panels.layout["annotations"].append(note | style)

    def shape(self, kind: str, x: Any, y: Any, *, in_data: str, **style: Any) -> None:
        """Draws a plotly line or rectangle beneath the data, placed as a `note` is."""
        corners = {"type": kind, "x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "layer": "below"}
        self.panels.layout["shapes"].append(corners | self._references(in_data) | style)

    def _references(self, in_data: str) -> Style:
        """Returns plotly's xref and yref: data units for the axes `in_data`, else shares."""
        return {
            "xref": self.x if "x" in in_data else f"{self.x} domain",
            "yref": self.y if "y" in in_data else f"{self.y} domain",
        }


def axis(name: str, *values: Any, pad: float = 0.05, **style: Any) -> Style:
    """Returns an axis wide enough for the values: all frames in the player, one in a picture."""
    if moving := [_extremes_by_frame(each) for each in values if isinstance(each, Moving)]:
        frames = np.arange(max(map(len, moving)))
        still = [_finite(each) for each in values if not isinstance(each, Moving)]
        ends = [each.take(frames, axis=0, mode="clip") for each in moving]
        ends += [np.tile([a.min(), a.max()], (len(frames), 1)) for a in still if len(a)]
        values = (np.hstack(ends),)
        ranges = _padded(_extremes_by_frame(Moving(values[0])), pad)
        style["fitted"] = Moving(ranges + FINEST * np.ptp(ranges) * np.array([-1, 1]))
    return {"name": name} | ({"range": span(*values, pad=pad)} if values else {}) | style


def whole_axis(name: str, *values: Any, pad: float = 0.012) -> Style:
    """Returns an axis for counts or rounds, with ticks only at whole numbers."""
    low, high = span(*values, pad=pad)
    if np.ptp(np.concatenate([_finite(each) for each in values])) == 0:
        low, high = (low + high) / 2 - 0.5, (low + high) / 2 + 0.5
    return axis(name, range=[low, high]) | ({"dtick": 1} if high - low < FEW_WHOLE_NUMBERS else {})


def colour_bar(name: str, **place: Any) -> Style:
    """Returns plotly's settings for a thin colour bar with this title."""
    title = {"text": plain(name, 24), "side": "right"}
    return {"title": title, "thickness": 10, "outlinewidth": 0} | place


def span(*values: Any, pad: float = 0.05) -> list[float]:
    """Returns the least and the greatest finite value, moved apart by the share `pad`."""
    finite = np.concatenate([_finite(each) for each in values])
    ends = [finite.min(), finite.max()] if len(finite) else [0.0, 0.0]
    return list(map(float, _padded(np.array([ends]), pad)[0]))


def evenly(count: int, *values: Any, pad: float = 0.0) -> Floats:
    """Returns `count` evenly spaced numbers across the range of the values."""
    low, high = span(*values, pad=pad)
    return np.linspace(low, high, count)


def _finite(values: Any) -> Floats:
    """Returns the finite values as a flat array."""
    array = np.ravel(np.asarray(values, dtype=float))
    return np.extract(np.isfinite(array), array)


def _extremes_by_frame(moving: Moving) -> Floats:
    """Returns the least and the greatest value of each frame, as an array [frame, 2]."""
    values = moving.shown(moving.frames)
    return np.column_stack([np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)])


def _padded(ends: Floats, pad: float) -> Floats:
    """Widens each (low, high) pair by the share `pad`, and separates ends that are equal."""
    low, high = ends.T
    room = np.where(high > low, (high - low) * pad, np.where(high, np.abs(high) * 0.1, 1.0))
    return np.column_stack([low - room, high + room])
