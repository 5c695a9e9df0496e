"""Showing charts. `st.plotly_chart` blinks and loses the zoom, so all go through the player."""

import json
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from gbviz.figures.chart import Chart
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.limits import host_limits
from gbviz.ui import assets, cache, state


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
        value = (st.session_state[f"chart-{place}"].get("round") or {}).get("round")
        if isinstance(value, int) and (parameter == "trees") <= value <= host_limits().rounds:
            state.choose(**{parameter: value})

    def edited() -> None:
        if on_edit and isinstance(edit := st.session_state[f"chart-{place}"].get("edit"), dict):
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
    component = st.components.v2.component(
        "gbviz_chart", js=assets.chart_script(), isolate_styles=False
    )
    component(
        key=f"chart-{place}", data=json.dumps(options).encode() + b"\n" + content, **callbacks
    )
