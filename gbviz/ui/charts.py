"""Showing charts. `st.plotly_chart` blinks and loses the zoom, so all go through the player."""

import json
from collections.abc import Callable, Hashable
from functools import cache as once
from importlib.resources import files
from typing import Any

import streamlit as st

from gbviz.figures import player
from gbviz.figures.chart import Chart
from gbviz.studies.lessons import LESSONS
from gbviz.ui import cache, state
from gbviz.ui.limits import host_limits


def prepare() -> None:
    """Sends the styles on every run, and plotly.js, which is 5 MB, until the browser has it."""
    st.html(f"<style>{player.style()}{_own('app.css')}</style>")
    with st.container(key="loader"):
        if not st.session_state.get("has plotly"):
            loader = st.components.v2.component("gbviz_plotly", js=_loader_script())
            loader(
                key="plotly", on_loaded_change=lambda: st.session_state.update({"has plotly": True})
            )


def show(place: str, key: Hashable, build: Callable[[], Chart]) -> None:
    """A still chart. It stays mounted at `place`, and is built once for each `key`."""
    _mount(place, cache.remember((place, key), lambda: build().to_json().encode()), {})


def show_once(place: str, chart: Chart) -> None:
    """A still chart that is not worth keeping, such as one of a sweep in progress."""
    _mount(place, chart.to_json().encode(), {})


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
    place, lesson = f"{parameter} player", state.scene().lesson
    if lesson:
        opening = LESSONS[lesson].choices.get(parameter, opening)

    def moved() -> None:
        value = (st.session_state[place].get("round") or {}).get("round")
        if isinstance(value, int) and (parameter == "trees") <= value <= host_limits().rounds:
            state.choose(**{parameter: value})

    def edited() -> None:
        if on_edit and isinstance(edit := st.session_state[place].get("edit"), dict):
            on_edit(edit)

    options = {
        "opening": opening,
        "parameter": parameter,
        "jumps": st.session_state.jumps,
        "follows": follows,
        "edits": on_edit is not None,
    }
    content = cache.remember((place, key), lambda: build().to_json().encode())
    _mount(place, content, options, on_round_change=moved, on_edit_change=edited)


def _mount(place: str, content: bytes, options: dict[str, Any], **callbacks: Any) -> None:
    # As bytes, which Streamlit passes on without reading or rewriting them.
    component = st.components.v2.component("gbviz_chart", js=_chart_script(), isolate_styles=False)
    component(key=place, data=json.dumps(options).encode() + b"\n" + content, **callbacks)


@once
def _own(name: str) -> str:
    return (files("gbviz.ui") / name).read_text(encoding="utf-8")


@once
def _chart_script() -> str:
    return f"{player.script()}\n{_own('adapter.js')}"


@once
def _loader_script() -> str:
    return f"(function () {{\n{player.plotly_script()}\n}}).call(window);\n{_own('loader.js')}"
