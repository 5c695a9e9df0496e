"""A chart: a plotly figure in which some arrays change from round to round."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.data.arguments import is_whole
from gbviz.errors import InputError
from gbviz.figures.layout.arranging import key_of
from gbviz.figures.layout.lettering import wrapped
from gbviz.figures.theme import Style

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# A chart's moving arrays hold at most this many numbers. As float32 in base64, with the rest of
# the chart, that stays under 5 MB.
MOST_NUMBERS = 780_000
LEAST_A_ROUND = 100  # numbers, without which nothing could be drawn. The chart then grows instead.

UNFINISHED = "Unfinished: more fits are to come."

Table: TypeAlias = dict[str, Any]  # named columns: arrays of numbers, lists of texts, or Moving


def round_budget(rounds: int) -> int:
    """How many numbers each round of a chart may send."""
    return max(MOST_NUMBERS // (rounds + 1), LEAST_A_ROUND)


@dataclass(frozen=True, eq=False)
class Moving:
    """Numbers or texts as an array [frame, point]; [frame] for one value; [frame, y, x] for a map.

    The player gets each array once. So that it can serve many times, a use may `pick` points from
    it, and may show base + factor × those.
    """

    frames: np.ndarray[Any, Any]
    base: Floats | None = None
    factor: float = 1.0
    pick: Ints | None = None

    def at(self, frame: int) -> Floats:
        """The values to draw at a frame, or at the last frame if there are fewer."""
        return self.shown(self.frames[min(frame, len(self.frames) - 1)])

    def shown(self, values: Floats) -> Floats:
        """Applies `pick`, then `base` and `factor`, to the stored values."""
        values = values if self.pick is None else values[..., self.pick]
        return values if self.base is None else self.base + self.factor * values


@dataclass(frozen=True)
class Playback:
    """What the player needs beyond the moving arrays."""

    findings: Sequence[str]  # one for each frame
    label: str = "Round"
    first: int = 0  # the number of the first frame
    jump_axis: str | None = None  # a click on this x axis's panel goes to that frame
    editable: Style | None = None  # `axes` whose panels show the points `x`, `y` of `rows`

    @property
    def last(self) -> int:
        """The number of the last round or tree that the player can show."""
        return self.first + len(self.findings) - 1


@dataclass(frozen=True)
class Picture:
    """One way to save a chart. Python and the player add only the frame and the title."""

    name: str
    layout: Style  # what differs from the chart's
    traces: dict[int, bool]  # which to draw, and whether each is in the legend
    axes: tuple[str, str] | None = None  # those of a panel that stands alone


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # this, the finding, the caption and the scores are plain text
    finding: str
    caption: str
    traces: list[Style]
    layout: Style
    narrow: Style  # what differs on a phone
    fitted: Style  # what differs in a picture of one frame, whose axes need not hold the others
    pictures: list[Picture]  # for half a page, for a slide, and then each panel alone
    tables: dict[str, Table] = field(default_factory=dict)  # the results, for CSV files
    scores: Sequence[str] = ("",)  # on held-out rows, for each frame
    playback: Playback | None = None
    least_width: int = 0  # below which it scrolls rather than shrinks
    is_rough: bool = False  # whether more fits are to come, which its downloads then say

    def figure(
        self, at: int | None = None, panel: str | int | None = None, title: str | None = None
    ) -> "Figure":
        """One frame, by default the last, as a figure that stands alone."""
        from plotly.graph_objects import Figure

        if not isinstance(title, str | None):
            raise InputError(f"title must be text, not {title!r}.")
        still = self.still(self.pictures[1] if panel is None else self._alone(panel), at, title)
        return Figure(still["data"], still["layout"] | {"template": "none"})

    def still(self, picture: Picture, at: int | None = None, title: str | None = None) -> Style:
        """The same as `stillOf` in the player's downloads.js."""
        place, frame = "", 0
        if playback := self.playback:
            at = playback.last if at is None else at
            place, frame = f"{playback.label} {at} of {playback.last}", at - playback.first
        layout, traces = merged(self.layout, frozen(self.fitted, frame)), frozen(self.traces, frame)
        data = [traces[i] | {"showlegend": listed} for i, listed in picture.traces.items()]
        if picture.axes:
            own = {f"{name[0]}axis": layout[key_of(name)] for name in picture.axes}
            layout = {key: part for key, part in layout.items() if key[1:5] != "axis"} | own
            data = [trace | {"xaxis": "x", "yaxis": "y"} for trace in data]
        layout = merged(layout, picture.layout)

        score = self.scores[frame]
        texts = (_joined(self.title, place.lower()), score)
        texts = texts if title is None else (title, _joined(place, score))
        heading, below = (
            wrapped(text, layout["width"] - 20, size)
            for text, size in zip(texts, (17, 13), strict=True)
        )
        room = 10 + 22 * max(len(heading), 1) + 18 * len(below)
        layout["height"] += room
        layout["margin"]["t"] += room
        layout["title"] = {
            **{"text": "<br>".join(heading) or " ", "font": {"size": 17}},
            **{"x": 9 / layout["width"], "y": 1 - 24 / layout["height"], "yanchor": "bottom"},
            "subtitle": {"text": "<br>".join(below), "font": {"size": 13}},
        }
        return {"data": data, "layout": layout}

    def _alone(self, panel: object) -> Picture:
        """Finds a single panel's picture by its name or position, or raises InputError."""
        panels = self.pictures[2:]
        for place, picture in enumerate(panels):
            is_named = isinstance(panel, str) and panel.casefold() == picture.name.casefold()
            if is_named or (is_whole(panel, 0) and panel == place):
                return picture
        names = ", ".join(repr(picture.name) for picture in panels)
        raise InputError(f"panel must be a position from 0, or one of {names}, not {panel!r}.")

    def to_json(self) -> str:
        """All frames, in the form that the player's script reads."""
        animations: dict[int, Style] = {}

        def encoded(part: Any) -> Any:
            if not isinstance(part, Moving):
                return _encoded(part)
            if id(part.frames) not in animations:
                animations[id(part.frames)] = _packed_animation(part.frames)
            animation = list(animations).index(id(part.frames))
            return {
                "animation": animation,
                "base": part.base,
                "factor": part.factor,
                "pick": part.pick,
            }

        dumps = partial(json.dumps, default=encoded, separators=(",", ":"), check_circular=False)
        still = dumps(vars(self))  # which finds the animations
        return f'{still[:-1]},"animations":{dumps(list(animations.values()))}}}'


def frozen(part: Any, frame: int) -> Any:
    """With one frame's values in place of all that moves."""
    if isinstance(part, Moving):
        return part.at(frame)
    if isinstance(part, dict):
        return {key: frozen(value, frame) for key, value in part.items()}
    is_nested = isinstance(part, list) and part and isinstance(part[0], dict)
    return [frozen(item, frame) for item in part] if is_nested else part


def _joined(*texts: str) -> str:
    """Joins the texts that are not empty with a middle dot."""
    return " · ".join(filter(None, texts))


def merged(layout: Style, changes: Style) -> Style:
    """Changes to an axis, or to another part, leave the rest of that part as it is."""
    return layout | {
        key: layout.get(key, {}) | part if isinstance(part, dict) else part
        for key, part in changes.items()
    }


def _packed_animation(frames: np.ndarray[Any, Any]) -> Style:
    """Centred and scaled, so that float32 loses nothing to the target's offset or units."""
    if frames.dtype.kind == "U":
        return {"texts": frames.tolist()}
    if frames.dtype == np.uint8:
        return {"shape": frames.shape, "offset": 0, "scale": 1, "values": {"u1": _base64(frames)}}
    offset = float(np.nan_to_num(frames.flat[0]))
    scale = float(np.nanmax(np.abs(frames - offset), initial=0)) or 1.0
    values = _base64(((frames - offset) / scale).astype("<f4"))
    return {"shape": frames.shape, "offset": offset, "scale": scale, "values": {"f4": values}}


def _encoded(value: Any) -> Any:
    """Converts a dataclass, a NumPy array or a NumPy scalar to something that JSON can hold."""
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return {"f8": _base64(value.astype("<f8"))}
    return list(value) if isinstance(value, np.ndarray) else value.item()


def _base64(array: np.ndarray[Any, Any]) -> str:
    """The array's bytes as base64 text."""
    return base64.b64encode(array.tobytes()).decode()
