"""Where the panels go at a given width, with room for every label between them."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gbviz.figures import theme
from gbviz.figures.lettering import breadth, wrapped
from gbviz.figures.theme import Style

# All in pixels.
TYPE, CAPTION_TYPE = 13, 12
LINE, CAPTION_LINE, LEGEND_LINE = 17, 16, 20
DIGIT = 7.3
BELOW, ABOVE = 44, 26  # a panel, for one line of its axis's name and of its heading
EDGE, COLOUR_BAR = 18, 92
LEGEND_KEY = 46
# For ticks that cannot cross the chart's edge. Measuring them takes plotly a sixth of a redraw.
_UNMEASURED: Style = {"ticklabeloverflow": "allow"}


@dataclass(frozen=True)
class Row:
    height: int
    widths: Sequence[float] = (1,)


class Labels(NamedTuple):
    """A panel's plain text, and its axes."""

    heading: str
    x_name: str
    y_name: str
    x: Style
    y: Style


def arranged(
    panels: Sequence[Labels], rows: Sequence[Row], width: int, right: int = EDGE, aside: float = 0
) -> Style:
    """The panels in reading order. The legend takes no room yet.

    With `aside`, the last has that share of the width to itself, or if it is negative the first.
    """
    places, leads, aside = list(range(len(panels))), aside < 0, abs(aside)
    if leads:
        places, panels = [*places[1:], 0], [*panels[1:], panels[0]]
    cells = [(r, c) for r, row in enumerate(rows) for c in range(len(row.widths))]
    cells = cells[: len(panels) - bool(aside)]
    sides = [(rows[r].height, c) for r, c in cells]
    sides += [(sum(row.height for row in rows), -1)] * bool(aside)
    leftmost = (0, -1) if leads else (0,)
    ups = [_upright(p, tall, c in leftmost) for p, (tall, c) in zip(panels, sides, strict=True)]
    before = _most((c, room) for (_, c), (_, room) in zip(sides, ups, strict=True))
    left, between = (before[-1], before[0]) if leads else (before[0], before.get(-1, 0))

    inner, spans = width - left - right, []
    shared = inner * (1 - aside) - (between + EDGE if aside else 0)
    first = (inner - shared) * leads
    for r, c in cells:
        shares = rows[r].widths
        gaps = [before.get(column, left) + EDGE for column in range(1, len(shares))]
        unit = (shared - sum(gaps)) / sum(shares)
        spans.append((first + unit * sum(shares[:c]) + sum(gaps[:c]), unit * shares[c]))
    spans += [(inner * (1 - aside) * (not leads), inner * aside)] * bool(aside)
    flats = [_level(panel, span[1]) for panel, span in zip(panels, spans, strict=True)]
    headings = [
        wrapped(p.heading, s[1] + EDGE - 4, TYPE + 0.5, 2)
        for p, s in zip(panels, spans, strict=True)
    ]
    row_of = [r for r, _ in cells] + [len(rows) - 1] * bool(aside)
    below = _most((r, room) for r, (_, room) in zip(row_of, flats, strict=True))
    above = ABOVE + LINE * (max(map(len, headings)) - 1)

    tops = [sum(rows[r].height + below[r] + above for r in range(n)) for n in range(len(rows))]
    tall = tops[-1] + rows[-1].height
    levels = [(tops[r], rows[r].height) for r, _ in cells] + [(0, tall)] * bool(aside)
    layout: Style = {
        "height": tall + above + 2 + below[len(rows) - 1],
        "margin": {"l": left, "r": right, "t": above + 2, "b": below[len(rows) - 1]},
        "legend": theme.LEGEND | {"y": 1 + (above - 2) / tall},
        "annotations": [],
    }
    for index, ((start, across), (top, up)) in enumerate(zip(spans, levels, strict=True)):
        x, y = axis_names(places[index])
        layout[key_of(x)] = flats[index][0] | {"domain": _domain(start, across, inner)}
        layout[key_of(y)] = ups[index][0] | {"domain": _domain(tall - top - up, up, tall)}
        if lines := headings[index]:
            place = {"xref": f"{x} domain", "x": 0, "yref": f"{y} domain", "y": 1}
            anchors = {"xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
            layout["annotations"].append({"text": f"<b>{'<br>'.join(lines)}</b>"} | place | anchors)
    return layout


def with_legend(layout: Style, names: Sequence[str], width: int, *, exact: bool = False) -> Style:
    """`exact` fixes the columns, and so the lines, whatever type the picture is drawn in."""
    if not names:
        return layout | {"showlegend": False}
    margin, legend = layout["margin"], layout["legend"]
    entries = [LEGEND_KEY + breadth(html.unescape(name), TYPE - (not exact)) for name in names]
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
    """On white, with the caption. The title comes later, since it is the user's to choose."""
    margin, lines = layout["margin"], wrapped(caption, width - 24, CAPTION_TYPE)
    note = {
        **{"xref": "paper", "x": 0, "xanchor": "left", "xshift": 8 - margin["l"]},
        **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -margin["b"] - 4},
        **{"text": "<br>".join(lines), "align": "left", "showarrow": False},
        "font": {"size": CAPTION_TYPE, "color": theme.faded(theme.INK, 0.75)},
    }
    added = 14 + CAPTION_LINE * len(lines)
    return layout | {
        "width": width,
        "height": layout["height"] + added,
        "margin": margin | {"b": margin["b"] + added},
        "annotations": layout["annotations"] + [note] * bool(lines),
        "font": {"family": theme.PICTURE_FONT, "size": TYPE, "color": theme.INK},
        "paper_bgcolor": "white",
    }


def axis_names(index: int) -> tuple[str, str]:
    """As traces name a panel's axes."""
    suffix = str(index + 1) if index else ""
    return f"x{suffix}", f"y{suffix}"


def key_of(axis: str) -> str:
    """As the layout names an axis."""
    return f"{axis[0]}axis{axis[1:]}"


def axis_title(text: str) -> Style:
    return {"title": {"text": text, "standoff": 6, "font": {"size": TYPE}}}


def _upright(panel: Labels, height: int, is_first: bool) -> tuple[Style, int]:
    """A y axis's labels, and the room that they need. The first in a row has none to borrow."""
    if panel.y.get("visible") is False:
        return {}, EDGE
    has_ticks = is_first or panel.y.get("showticklabels", True)
    lines = wrapped(panel.y_name, height + 24, TYPE, 3) if has_ticks else []
    room = round(14 + LINE * len(lines) + has_ticks * max(5 * DIGIT, _longest_tick(panel.y)))
    return axis_title("<br>".join(lines)) | {"showticklabels": has_ticks} | _UNMEASURED, room


def _level(panel: Labels, width: float) -> tuple[Style, int]:
    """An x axis's labels, and the room that they need."""
    if panel.x.get("visible") is False:
        return {}, EDGE
    lines, longest = wrapped(panel.x_name, width + EDGE, TYPE, 2), _longest_tick(panel.x)
    style, room = axis_title("<br>".join(lines)) | {"tickangle": 0}, BELOW + LINE * (len(lines) - 1)
    if "ticktext" not in panel.x:
        style |= _UNMEASURED if longest / 2 <= EDGE else {}
        return style | {"nticks": max(2, min(10, int(width / (longest + 10))))}, room
    if len(panel.x["ticktext"]) * (longest + 4) <= width:
        return style, room
    return style | {"tickangle": -60}, room + round(0.87 * longest)


def _longest_tick(axis: Style) -> float:
    if "ticktext" in axis:
        return max((breadth(html.unescape(text), TYPE) for text in axis["ticktext"]), default=0)
    if axis.get("type") == "log":
        return DIGIT * max(5, 2 - math.ceil(float(axis["range"][0])))
    low, high = sorted(axis["range"])
    top, step = (math.floor(math.log10(v or 1)) for v in (max(-low, high), (high - low) / 4))
    if abs(top) > theme.AXIS["minexponent"]:  # then 1.25M
        top, step = top % 3 + 1, step - top + top % 3
    digits = max(top, 0) + 1 + (1 - step) * (step < 0)
    return DIGIT * int(digits + (low < 0))


def _most(rooms: Iterable[tuple[int, int]]) -> dict[int, int]:
    """The greatest room for each row or column."""
    return dict(sorted(rooms))


def _domain(start: float, length: float, whole: float) -> list[float]:
    return [max(start / whole, 0), min((start + length) / whole, 1)]
