"""The scripts and styles that the browser needs for the charts."""

from functools import cache
from importlib.resources import files

import streamlit as st

from gbviz.figures import player


def send() -> None:
    """The styles on every run, and plotly.js, which is 5 MB, until the browser has it."""
    st.html(f"<style>{player.style()}{_own('app.css')}</style>")
    if not st.session_state.get("has plotly"):
        loader = st.components.v2.component("gbviz_plotly", js=_loader_script())
        loader(key="plotly", on_loaded_change=_loaded)


def _loaded() -> None:
    st.session_state["has plotly"] = True


@cache
def chart_script() -> str:
    return f"{player.script()}\n{_own('adapter.js')}"


def pacer_script() -> str:
    return _own("pacer.js")


@cache
def _loader_script() -> str:
    return f"(function () {{\n{player.plotly_script()}\n}}).call(window);\n{_own('loader.js')}"


@cache
def _own(name: str) -> str:
    return (files("gbviz.ui") / "static" / name).read_text(encoding="utf-8")
