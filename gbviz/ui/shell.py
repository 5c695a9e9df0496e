"""The start of every whole run. It imports little, so that the page is up before the slow parts."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from gbviz.ui.pages import LEARN, PAGES
from gbviz.ui.widgets import assets

if TYPE_CHECKING:
    from gbviz.ui.runtime.session import Session

STARTING = "Starting. The very first time, the booster takes a few seconds to compile."

_HERE = Path(__file__).parent
_started = threading.Event()


def main() -> None:
    """Runs the app once: sets up the navigation, sends scripts and styles, and draws the page."""
    icon = str(_HERE / "static/icon.svg")
    st.set_page_config("gbviz", icon, layout="wide", initial_sidebar_state=290)
    st.logo(str(_HERE / "static/logo.svg"), icon_image=icon)
    pages = {
        name: st.Page(
            _HERE / "screens" / f"{name}.py",
            title=page.title,
            help=page.question,
            default=name == "rounds",
        )
        for name, page in {"learn": LEARN, **PAGES}.items()
    }
    chosen = st.navigation(list(pages.values()), position="top")
    if chosen is pages["learn"]:  # which needs no sidebar, no scene and no plotly.js
        chosen.run()
        return

    with st.container(key="starting"):
        message, is_starting = st.empty(), not _started.is_set()
        if is_starting:
            message.caption(STARTING)
        assets.send_styles()
        if is_starting or not _session().has_player:  # it gets ready while the booster loads
            assets.send_player(on_loaded=_note_player)
    from gbviz.ui import layout

    if is_starting:
        layout.warm_up()
        _started.set()
        message.empty()
    session = _session()
    session.pages = pages
    layout.show(session, chosen.url_path or "rounds")


def _session() -> "Session":
    """The visitor's session, imported late so that the first page appears sooner."""
    from gbviz.ui.runtime import session

    return session.current()


def _note_player() -> None:
    """Records that the visitor's browser has loaded the chart player's script."""
    _session().has_player = True
