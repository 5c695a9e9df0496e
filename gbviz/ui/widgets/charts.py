"""Showing charts. `st.plotly_chart` blinks and loses the zoom, so all go through the player.

The scene owns a chart's round, zoom and hidden curves, and whether it is presented. The browser
reports them as link text, and reads them from the link, so changing them never sends a chart again.
"""

import base64
import json
from collections.abc import Callable, Hashable
from typing import Any

from gbviz.errors import InputError
from gbviz.export import gif
from gbviz.figures.chart import Chart
from gbviz.scenes import link
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import assets, controls

OnEdit = Callable[[dict[str, Any]], None]
# The places of the pages' main charts, which can be presented. A page shows one of them at a time.
MAIN_PLACES = ("round", "sheet", "sweep", "losses", "trees", "suspects")


def show(session: Session, place: str, key: Hashable, build: Callable[[], Chart]) -> None:
    """A still chart. It stays mounted at `place`, a word, and is built once for each `key`."""
    _mount(session, place, session.cache.remember((place, key), lambda: packed(build())))


def play(
    session: Session,
    key: Hashable,
    build: Callable[[], Chart],
    *,
    opening: int | None = None,
    follows: bool = False,
    on_edit: OnEdit | None = None,
) -> None:
    """A chart with a frame for each round, which is built once for each `key`."""
    content = session.cache.remember(("round", key), lambda: packed(build()))
    play_packed(session, "round", content, opening=opening, follows=follows, on_edit=on_edit)


def play_packed(
    session: Session,
    field: str,
    content: bytes,
    *,
    opening: int | None = None,
    follows: bool = False,
    on_edit: OnEdit | None = None,
) -> None:
    """Its frame is that field of the scene. `follows` reports it during play, for charts below."""
    opening = session.lesson_choices().get(field, opening)

    def edited() -> None:
        if on_edit and isinstance(edit := session.widget_value(f"chart-{field}").get("edit"), dict):
            on_edit(edit)

    options: dict[str, Any] = {"opening": opening, "plays": True}
    options |= {"follows": follows, "edits": bool(on_edit)}
    options["gif_limits"] = {"most_frames": gif.MOST_FRAMES, "longest_side": gif.LONGEST_SIDE}
    if isinstance(request := (session.widget_value(f"chart-{field}") or {}).get("gif"), dict):
        options["gif"] = _gif_answer(request)
    _mount(session, field, content, options, on_edit_change=edited, on_gif_change=lambda: None)


def _gif_answer(request: dict[str, Any]) -> dict[str, str]:
    """The GIF of the frames that the browser drew, in base64, or why there is none."""
    try:
        file = gif.animated_gif(request.get("frames"), request.get("milliseconds"))
    except InputError as error:
        return {"error": str(error)}
    return {"file": base64.b64encode(file).decode()}


def packed(chart: Chart) -> bytes:
    """As bytes, which Streamlit passes on without reading or rewriting them."""
    return chart.to_json().encode()


def _mount(
    session: Session,
    place: str,
    content: bytes,
    options: dict[str, Any] | None = None,
    **hooks: Callable[[], None],
) -> None:
    """Sends a chart to the browser, and saves the zoom, hidden traces and frame that come back."""
    key = f"chart-{place}"

    def shown() -> object:
        scene = session.scene
        own = [entry for entry in (*scene.zoom, *scene.hide) if _is_of(place, entry)]
        frame = options and (session.chosen.get(place), scene.lesson, session.restarts)
        return own, frame, scene.present

    def accept(report: dict[str, Any]) -> object:
        names = ("zoom", "hide", "present", *([place] if options else []))
        told = link.read({name: str(report[name]) for name in names if name in report})[0]
        for name in ("zoom", "hide"):
            others = [e for e in controls.value_of(session, name) if not _is_of(place, e)]
            told[name] = (*others, *told.get(name, ()))
        session.choose(**told)
        return shown()

    def reported() -> None:
        if isinstance(report := session.widget_value(key).get("view"), dict):
            session.take(key, report.get("edition", -1), lambda: accept(report))

    heading = {"place": place, "edition": session.edition(key, shown())}
    heading |= {"presents": place in MAIN_PLACES} | (options or {})
    data = json.dumps(heading).encode() + b"\n" + content
    assets.component("chart")(key=key, data=data, on_view_change=reported, **hooks)


def _is_of(place: str, entry: Any) -> bool:
    """Whether a saved zoom or hidden trace belongs to the chart named `place`."""
    return (entry if isinstance(entry, str) else entry[0]).startswith(f"{place}.")
