"""The scripts and styles that the browser needs for the charts."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from gbviz.figures import player


def send() -> None:
    """The styles on every run, and plotly.js, which is 5 MB, until the browser has it."""
    st.html(f"<style>{player.style()}{static('app.css')}</style>")
    if not st.session_state.get("has plotly"):
        loader = st.components.v2.component("gbviz_plotly", js=_loader_script())
        loader(key="plotly", on_loaded_change=_loaded)


def component(name: str) -> Callable[..., Any]:
    script = player.script() + static("adapter.js") if name == "chart" else static(f"{name}.js")
    return st.components.v2.component(f"gbviz_{name}", js=script, isolate_styles=False)


def _loaded() -> None:
    st.session_state["has plotly"] = True


@cache
def _loader_script() -> str:
    return f"(function () {{\n{player.plotly_script()}\n}}).call(window);\n{static('loader.js')}"


def static(name: str) -> str:
    return player.resource("gbviz.ui", f"static/{name}")
