"""Where the panels go at a given width, with room for every label between them."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gbviz.figures import theme
from gbviz.figures.lettering import text_width, wrapped
from gbviz.figures.theme import Style

# All in pixels.
FONT_SIZE, CAPTION_FONT_SIZE = 13, 12
LINE, CAPTION_LINE, LEGEND_LINE = 17, 16, 20
DIGIT = 7.3
BELOW, ABOVE = 44, 26  # a panel, for one line of its axis's name and of its heading
EDGE, COLOUR_BAR = 18, 92
LEGEND_KEY = 46
_ASIDE = -1  # the column of a panel that stands beside all the rows
# For ticks that cannot cross the chart's edge. Measuring them takes plotly a sixth of a redraw.
_UNMEASURED: Style = {"ticklabeloverflow": "allow"}


@dataclass(frozen=True)
class Row:
    """A row of panels: its height in pixels, and the panels' relative widths."""

    height: int
    widths: Sequence[float] = (1,)


class Labels(NamedTuple):
    """A panel's plain text, and its axes."""

    heading: str
    x_name: str
    y_name: str
    x: Style
    y: Style


class _AxisLabels(NamedTuple):
    style: Style
    room: int  # the pixels that the title and the ticks take


class _Extent(NamedTuple):
    """Where a panel lies along one direction, in pixels from the left or from the top."""

    start: float
    length: float


def arranged(
    panels: Sequence[Labels], rows: Sequence[Row], width: int, right: int = EDGE, aside: float = 0
) -> Style:
    """Returns a plotly layout that places the panels in reading order, without a legend yet.

    With `aside`, the last panel stands right of all the rows, on that share of the width. If it
    is negative, the first panel stands to their left.
    """
    places, aside_is_left, aside = list(range(len(panels))), aside < 0, abs(aside)
    if aside_is_left:  # from here on, the panel aside is the last
        places, panels = [*places[1:], 0], [*panels[1:], panels[0]]
    cells = [(r, c) for r, row in enumerate(rows) for c in range(len(row.widths))]
    cells = cells[: len(panels) - 1 if aside else len(panels)]
    row_of, column_of = [r for r, _ in cells], [c for _, c in cells]
    heights = [rows[r].height for r in row_of]
    if aside:
        row_of.append(len(rows) - 1)
        column_of.append(_ASIDE)
        heights.append(sum(row.height for row in rows))

    # Across: each column is preceded by room for its widest y labels.
    leftmost = (0, _ASIDE) if aside_is_left else (0,)
    y_labels = [
        _y_axis_labels(panel, height, column in leftmost)
        for panel, height, column in zip(panels, heights, column_of, strict=True)
    ]
    before = _largest_by_key(zip(column_of, (each.room for each in y_labels), strict=True))
    if aside_is_left:
        left, between = before[_ASIDE], before[0]
    else:
        left, between = before[0], before.get(_ASIDE, 0)
    inner_width = width - left - right
    rows_width = inner_width * (1 - aside) - (between + EDGE if aside else 0)
    rows_start = inner_width - rows_width if aside_is_left else 0
    across = []
    for r, c in cells:
        shares = rows[r].widths
        gaps = [before.get(column, left) + EDGE for column in range(1, len(shares))]
        unit = (rows_width - sum(gaps)) / sum(shares)
        start = rows_start + unit * sum(shares[:c]) + sum(gaps[:c])
        across.append(_Extent(start, unit * shares[c]))
    if aside:
        start = 0 if aside_is_left else inner_width * (1 - aside)
        across.append(_Extent(start, inner_width * aside))

    # Down: each row has room for its headings above, and for its x labels below.
    x_labels, headings = [], []
    for panel, extent in zip(panels, across, strict=True):
        x_labels.append(_x_axis_labels(panel, extent.length))
        headings.append(wrapped(panel.heading, extent.length + EDGE - 4, FONT_SIZE + 0.5, 2))
    below = _largest_by_key(zip(row_of, (each.room for each in x_labels), strict=True))
    above = ABOVE + LINE * (max(map(len, headings)) - 1)
    tops = [sum(rows[r].height + below[r] + above for r in range(n)) for n in range(len(rows))]
    inner_height = tops[-1] + rows[-1].height
    down = [_Extent(tops[r], rows[r].height) for r, _ in cells]
    if aside:
        down.append(_Extent(0, inner_height))

    layout: Style = {
        "height": inner_height + above + 2 + below[len(rows) - 1],
        "margin": {"l": left, "r": right, "t": above + 2, "b": below[len(rows) - 1]},
        "legend": theme.LEGEND | {"y": 1 + (above - 2) / inner_height},
        "annotations": [],
    }
    for index, place in enumerate(places):
        x, y = axis_names(place)
        top, height = down[index]
        x_domain = _domain(across[index].start, across[index].length, inner_width)
        y_domain = _domain(inner_height - top - height, height, inner_height)
        layout[key_of(x)] = x_labels[index].style | {"domain": x_domain}
        layout[key_of(y)] = y_labels[index].style | {"domain": y_domain}
        if lines := headings[index]:
            corner = {"xref": f"{x} domain", "x": 0, "yref": f"{y} domain", "y": 1}
            anchors = {"xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
            text = {"text": f"<b>{'<br>'.join(lines)}</b>"}
            layout["annotations"].append(text | corner | anchors)
    return layout


def with_legend(layout: Style, names: Sequence[str], width: int, *, exact: bool = False) -> Style:
    """Makes room above the panels for a legend. `exact` fixes its columns, whatever the font."""
    if not names:
        return layout | {"showlegend": False}
    margin, legend = layout["margin"], layout["legend"]
    size = FONT_SIZE if exact else FONT_SIZE - 1
    entries = [LEGEND_KEY + text_width(html.unescape(name), size) for name in names]
    room, lines = width - margin["l"] - margin["r"], 1
    if sum(entries) > room:
        columns = max(1, int(room / max(entries)))
        lines = math.ceil(len(names) / columns)
        if exact:
            legend = legend | {"entrywidthmode": "fraction", "entrywidth": 0.999 / columns}
    added = 6 + LEGEND_LINE * lines
    legend = legend | {"maxheight": layout["height"] + added}  # or it would scroll
    taller = {"height": layout["height"] + added, "margin": margin | {"t": margin["t"] + added}}
    return layout | taller | {"showlegend": True, "legend": legend}


def as_picture(layout: Style, caption: str, width: int) -> Style:
    """Returns the layout for a saved picture: a fixed width, a white ground and the caption."""
    margin, lines = layout["margin"], wrapped(caption, width - 24, CAPTION_FONT_SIZE)
    note = {
        **{"xref": "paper", "x": 0, "xanchor": "left", "xshift": 8 - margin["l"]},
        **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -margin["b"] - 4},
        **{"text": "<br>".join(lines), "align": "left", "showarrow": False},
        "font": {"size": CAPTION_FONT_SIZE, "color": theme.faded(theme.INK, 0.75)},
    }
    added = 14 + CAPTION_LINE * len(lines)
    return layout | {
        "width": width,
        "height": layout["height"] + added,
        "margin": margin | {"b": margin["b"] + added},
        "annotations": [*layout["annotations"], note] if lines else layout["annotations"],
        "font": {"family": theme.PICTURE_FONT, "size": FONT_SIZE, "color": theme.INK},
        "paper_bgcolor": "white",
    }


def axis_names(index: int) -> tuple[str, str]:
    """Returns the names by which traces refer to a panel's axes, such as ("x2", "y2")."""
    suffix = str(index + 1) if index else ""
    return f"x{suffix}", f"y{suffix}"


def key_of(axis: str) -> str:
    """Returns an axis's key in a plotly layout: "xaxis2" for "x2"."""
    return f"{axis[0]}axis{axis[1:]}"


def axis_title(text: str) -> Style:
    return {"title": {"text": text, "standoff": 6, "font": {"size": FONT_SIZE}}}


def _y_axis_labels(panel: Labels, height: int, is_first: bool) -> _AxisLabels:
    """Returns a y axis's title and ticks, and their width. The first in a row always has them."""
    if panel.y.get("visible") is False:
        return _AxisLabels({}, EDGE)
    has_ticks = is_first or panel.y.get("showticklabels", True)
    lines = wrapped(panel.y_name, height + 24, FONT_SIZE, 3) if has_ticks else []
    ticks_width = max(5 * DIGIT, _longest_tick(panel.y)) if has_ticks else 0
    style = axis_title("<br>".join(lines)) | {"showticklabels": has_ticks} | _UNMEASURED
    return _AxisLabels(style, round(14 + LINE * len(lines) + ticks_width))


def _x_axis_labels(panel: Labels, width: float) -> _AxisLabels:
    """Returns an x axis's title and ticks, and their height. Crowded ticks are slanted."""
    if panel.x.get("visible") is False:
        return _AxisLabels({}, EDGE)
    lines, longest = wrapped(panel.x_name, width + EDGE, FONT_SIZE, 2), _longest_tick(panel.x)
    style, room = axis_title("<br>".join(lines)) | {"tickangle": 0}, BELOW + LINE * (len(lines) - 1)
    if "ticktext" not in panel.x:
        style |= _UNMEASURED if longest / 2 <= EDGE else {}
        return _AxisLabels(style | {"nticks": max(2, min(10, int(width / (longest + 10))))}, room)
    if len(panel.x["ticktext"]) * (longest + 4) <= width:
        return _AxisLabels(style, room)
    return _AxisLabels(style | {"tickangle": -60}, room + round(0.87 * longest))  # sin 60°


def _longest_tick(axis: Style) -> float:
    """Estimates the width in pixels of an axis's longest tick label."""
    if "ticktext" in axis:
        return max(
            (text_width(html.unescape(text), FONT_SIZE) for text in axis["ticktext"]), default=0
        )
    if axis.get("type") == "log":
        return DIGIT * max(5, 2 - math.ceil(float(axis["range"][0])))
    low, high = sorted(axis["range"])
    top, step = (math.floor(math.log10(v or 1)) for v in (max(-low, high), (high - low) / 4))
    if abs(top) > theme.AXIS["minexponent"]:  # then 1.25M
        top, step = top % 3 + 1, step - top + top % 3
    digits = max(top, 0) + 1 + (1 - step if step < 0 else 0)
    return DIGIT * int(digits + (low < 0))


def _largest_by_key(rooms: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Returns the most room that any panel needs, for each row or column."""
    return dict(sorted(rooms))


def _domain(start: float, length: float, whole: float) -> list[float]:
    """Turns a start and a length in pixels into plotly's shares of the whole."""
    return [max(start / whole, 0), min((start + length) / whole, 1)]
