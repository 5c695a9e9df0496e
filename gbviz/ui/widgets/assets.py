"""The scripts and styles that the browser needs. It imports nothing slow."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from gbviz.figures import player


def send_styles() -> None:
    """Adds the player's and the app's CSS to the page."""
    st.html(f"<style>{player.style()}{static('app.css')}</style>")


def send_player(on_loaded: Callable[[], None]) -> None:
    """plotly.js and the player, which are 5 MB. `on_loaded` says that the browser has them."""
    loader = st.components.v2.component("gbviz_plotly", js=_loader_script())
    loader(key="plotly", on_loaded_change=on_loaded)


def component(name: str) -> Callable[..., Any]:
    """The component whose script is static/NAME.js."""
    script = static(f"{name}.js")
    return st.components.v2.component(f"gbviz_{name}", js=script, isolate_styles=False)


@cache
def _loader_script() -> str:
    """One script that holds plotly.js, the chart player and the code that ties it to Streamlit."""
    plotly = f"(function () {{\n{player.plotly_script()}\n}}).call(window);"
    own = map(static, ("history.js", "presenting.js", "gif.js", "adapter.js"))
    return "\n".join([plotly, player.script(), *own])


def static(name: str) -> str:
    """The text of a file in gbviz/ui/static."""
    return player.resource("gbviz.ui", f"static/{name}")
