"""The frame around the pages. It imports little, so that the page is up before the slow parts."""

import logging
from functools import partial
from importlib import import_module
from pathlib import Path

import streamlit as st

from gbviz.errors import InputError

_HERE = Path(__file__).parent
PAGES = {
    "rounds": ("Rounds", "What does each tree add, and when should I stop?"),
    "outliers": ("Outliers", "How fast does R² fall as labels go bad, for each loss?"),
    "losses": ("Losses", "Why does Huber resist, and what does δ do?"),
    "bagging": ("Bagging vs boosting", "Which error does each one remove?"),
    "data": ("Your data", "Which loss suits my table, and which rows look wrong?"),
}


def main() -> None:
    st.set_page_config("gbviz", str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=290)
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"))
    pages = {
        name: st.Page(
            partial(_show, name),
            title=title,
            url_path=name,
            help=question,
            default=name == "rounds",
        )
        for name, (title, question) in PAGES.items()
    }
    st.session_state.pages = pages
    page = st.navigation(list(pages.values()), position="top")

    with st.container(key="starting"):
        message = st.empty()
    if not st.session_state.get("has plotly"):
        message.caption(
            "Starting. The very first start compiles the booster, which takes a few seconds."
        )
    page.run()
    message.empty()


def _show(name: str) -> None:
    from gbviz.ui import banner, charts, sidebar, state
    from gbviz.ui.controls import text

    state.arrive()
    charts.prepare()
    try:
        state.write_link()
        sidebar.show(name)
        banner.show(name)
        import_module(f"gbviz.ui.screens.{name}").show(state.scene())
    except InputError as error:
        st.error(text(error), icon=":material/error:")
    except Exception:
        logging.getLogger("gbviz").exception("The %s page failed", name)
        st.error("Something went wrong with these settings. The server's log has the details.")
