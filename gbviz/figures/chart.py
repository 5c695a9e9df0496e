"""A chart: a plotly figure in which some arrays change from round to round."""

import base64
import html
import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.theme import Style

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# A chart's moving arrays hold at most this many numbers. As float32 in base64, with the rest of
# the chart, that stays under 5 MB.
MOST_NUMBERS = 780_000
CAPTION_CHARACTERS = 120  # to a line


@dataclass(frozen=True, eq=False)
class Moving:
    """Numbers or texts as an array [frame, point]. With a `base`, base + factor × those."""

    frames: np.ndarray[Any, Any]
    base: Floats | None = None  # lets residuals share the predictions' frames
    factor: float = 1.0

    def at(self, frame: int) -> Floats:
        return self.shown(self.frames[min(frame, len(self.frames) - 1)])

    def shown(self, values: Floats) -> Floats:
        return values if self.base is None else self.base + self.factor * values


@dataclass(frozen=True)
class Film:
    """What the player needs beyond the moving arrays."""

    findings: Sequence[str]  # one for each frame
    label: str = "Round"
    first: int = 0  # the number of the first frame
    jump_axis: str | None = None  # a click on this x axis's panel goes to that frame
    editable: Style | None = None  # `axes` whose panels show the points `x`, `y` of `rows`

    @property
    def last(self) -> int:
        return self.first + len(self.findings) - 1


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # this, the finding and the caption are plain text
    finding: str
    caption: str
    traces: list[Style]
    layout: Style
    narrow: Style = field(default_factory=dict)  # what differs on a phone or half a page
    film: Film | None = None
    least_width: int = 0  # below which it scrolls rather than shrinks

    def figure(self, at: int | None = None) -> "Figure":
        """One frame, by default the last, as a figure that stands alone."""
        from plotly.graph_objects import Figure

        title, frame = self.title, 0
        if film := self.film:
            at = film.last if at is None else at
            title, frame = f"{title} · {film.label.lower()} {at} of {film.last}", at - film.first
        lines = textwrap.wrap(self.caption, CAPTION_CHARACTERS)
        may_wrap = sum(trace["showlegend"] for trace in self.traces) > 4
        margin, above, below = self.layout["margin"], 44 + 20 * may_wrap, 10 + 16 * len(lines)
        caption = {
            **{"xref": "paper", "x": 0, "xanchor": "left", "xshift": 8 - margin["l"]},
            **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -margin["b"]},
            "text": "<br>".join(map(plain, lines)),
            "align": "left",
            "showarrow": False,
            "font": {"size": 12, "color": theme.faded(theme.INK, 0.75)},
        }
        layout = self.layout | {
            "template": "none",
            "title": {"text": plain(title), "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 12}},
            "annotations": [*self.layout["annotations"], caption],
            "height": self.layout["height"] + above + below,
            "margin": margin | {"t": margin["t"] + above, "b": margin["b"] + below},
            "paper_bgcolor": "white",
        }
        return Figure(frozen(self.traces, frame), layout)

    def to_json(self) -> str:
        """All frames, in the form that the player's script reads."""
        reels: dict[int, Style] = {}

        def refer(moving: Moving) -> Style:
            if id(moving.frames) not in reels:
                reels[id(moving.frames)] = _reel(moving.frames)
            reel = list(reels).index(id(moving.frames))
            return {"reel": reel, "base": moving.base, "factor": moving.factor}

        traces = _mapped(self.traces, refer)
        film = self.film and vars(self.film)
        content = vars(self) | {"traces": traces, "film": film, "reels": list(reels.values())}
        return json.dumps(content, default=_encoded, separators=(",", ":"), ensure_ascii=False)


def frozen(traces: list[Style], frame: int) -> list[Style]:
    return [_mapped(trace, lambda moving: moving.at(frame)) for trace in traces]


def plain(text: object, longest: int | None = None) -> str:
    """Users' text for a plotly label, which would otherwise read tags, templates and TeX in it."""
    text = str(text)
    if longest and len(text) > longest:
        text = text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def _mapped(part: Any, change: Callable[[Moving], Any]) -> Any:
    if isinstance(part, Moving):
        return change(part)
    if isinstance(part, dict):
        return {key: _mapped(value, change) for key, value in part.items()}
    return [_mapped(item, change) for item in part] if isinstance(part, list) else part


def _reel(frames: np.ndarray[Any, Any]) -> Style:
    """Centred and scaled, so that float32 loses nothing to the target's offset or units."""
    if frames.dtype.kind == "U":
        return {"texts": frames.tolist()}
    offset = float(np.nan_to_num(frames.flat[0]))
    scale = float(np.nanmax(np.abs(frames - offset), initial=0)) or 1.0
    values = _base64(((frames - offset) / scale).astype("<f4"))
    return {"shape": frames.shape, "offset": offset, "scale": scale, "values": {"f4": values}}


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return {"f8": _base64(value.astype("<f8"))}
    return list(value) if isinstance(value, np.ndarray) else value.item()


def _base64(array: np.ndarray[Any, Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()
