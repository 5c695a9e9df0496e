"""Showing charts. `st.plotly_chart` blinks and loses the zoom, so all go through the player.

The scene owns a chart's round, zoom and hidden curves. The browser reports them as link text, and
reads them from the link, so that changing them never sends the chart again.
"""

import json
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from gbviz.figures.chart import Chart
from gbviz.scenes import link
from gbviz.scenes.lessons import LESSONS
from gbviz.ui import assets, cache, controls, state


def show(place: str, key: Hashable, build: Callable[[], Chart]) -> None:
    """A still chart. It stays mounted at `place`, a word, and is built once for each `key`."""
    _mount(place, cache.remember((place, key), lambda: build().to_json().encode()))


def show_once(place: str, chart: Chart) -> None:
    """A still chart that is not worth keeping, such as one of a sweep in progress."""
    _mount(place, chart.to_json().encode())


def play(
    key: Hashable,
    build: Callable[[], Chart],
    *,
    parameter: str = "round",
    opening: int | None = None,
    follows: bool = False,
    on_edit: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """A chart with frames. `follows` reports the round during play, for the charts below."""
    if lesson := state.scene().lesson:
        opening = LESSONS[lesson].get(parameter, opening)

    def edited() -> None:
        if on_edit and isinstance(edit := st.session_state[f"chart-{parameter}"].get("edit"), dict):
            on_edit(edit)

    options = {"opening": opening, "plays": True, "follows": follows, "edits": bool(on_edit)}
    options["passing"] = st.session_state.passing
    content = cache.remember((parameter, key), lambda: build().to_json().encode())
    _mount(parameter, content, options, on_edit_change=edited)


def _mount(place: str, content: bytes, options: dict[str, Any] | None = None, **hooks: Any) -> None:
    key = f"chart-{place}"

    def shown() -> object:
        scene, session = state.scene(), st.session_state
        own = [entry for entry in (*scene.zoom, *scene.hide) if _is_of(place, entry)]
        return own, options and (session.chosen.get(place), scene.lesson, session.jumps)

    def accept(report: dict[str, Any]) -> object:
        names = ("zoom", "hide", *[place] * bool(options))
        told = link.read({name: str(report[name]) for name in names if name in report})[0]
        for name in ("zoom", "hide"):
            others = [entry for entry in controls.value_of(name) if not _is_of(place, entry)]
            told[name] = (*others, *told.get(name, ()))
        state.choose(**told)
        return shown()

    def reported() -> None:
        if isinstance(report := st.session_state[key].get("view"), dict):
            controls.take(key, report.get("edition", -1), lambda: accept(report))

    heading = {"place": place, "edition": controls.edition(key, shown())} | (options or {})
    # As bytes, which Streamlit passes on without reading or rewriting them.
    data = json.dumps(heading).encode() + b"\n" + content
    assets.component("chart")(key=key, data=data, on_view_change=reported, **hooks)


def _is_of(place: str, entry: Any) -> bool:
    return (entry if isinstance(entry, str) else entry[0]).startswith(f"{place}.")
