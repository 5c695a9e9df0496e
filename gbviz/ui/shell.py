"""The frame around the pages. It imports little, so that the page is up before the slow parts."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gbviz.errors import InputError
from gbviz.ui import assets
from gbviz.ui.pages import FOLLOWING, PAGES

_HERE = Path(__file__).parent
REST_SECONDS = 1  # of a held slider, after which the sidebar and the link catch up
STARTING = "Starting. The very first time, the booster takes a few seconds to compile."
UNEXPECTED = "Something went wrong with these settings. The server's log has the details."


def main() -> None:
    # A run in mid-drag sends only the page. It stays open, so that the browser keeps the rest.
    passing = st.session_state.passing = st.session_state.pop("dragged", False)
    if not passing:
        icon = str(_HERE / "static/icon.svg")
        st.set_page_config("gbviz", icon, layout="wide", initial_sidebar_state=290)
        st.logo(str(_HERE / "static/logo.svg"), icon_image=icon)
    st.session_state.pages = {
        name: st.Page(
            _HERE / "screens" / f"{name}.py",
            title=page.title,
            help=page.question,
            default=name == "rounds",
        )
        for name, page in PAGES.items()
    }
    learn = st.session_state.learn_page = st.Page(
        _HERE / "screens/learn.py", title="Learn", help="How does boosting work, from zero?"
    )
    page = st.navigation([learn, *st.session_state.pages.values()], position="top")
    if page is learn:  # which needs no sidebar, no scene and no plotly.js
        page.run()
        return

    with (unseen := st.container(key="starting")):
        message = st.empty()
        if "chosen" not in st.session_state:
            message.caption(STARTING)
        assets.send()  # the browser gets ready while the booster loads
    from gbviz.scenes import limits
    from gbviz.ui import pacing, visitor

    limits.tell_visitors_by(visitor.is_local)
    with pacing.run():
        _show(page.url_path or "rounds", page.run, message.empty, passing)
        with unseen:  # last, since a slider's next report cuts short whatever is still going on
            heard, place = (
                st.session_state.get("heard", 0),
                f"{page.title} {st.session_state.jumps}",
            )
            assets.component("answer")(key="answer", data={"heard": heard, "place": place})
    if passing:
        time.sleep(REST_SECONDS)
        st.rerun()


def _show(name: str, run: Callable[[], None], ready: Callable[[], object], passing: bool) -> None:
    from gbviz.ui import banner, leaving, report, sidebar, state, table_form, upload, work
    from gbviz.ui.controls import refuse
    from gbviz.ui.jobs import BusyError

    work.warm_up()
    leaving.watch()
    ready()
    state.arrive()
    st.session_state.follows = name in FOLLOWING
    try:
        if not passing:
            state.write_link()
            sidebar.show(PAGES[name])
        banner.show(name)
        if upload.is_awaited(state.scene()):
            table_form.uploader(state.scene())
            table_form.show(state.scene())
        else:
            run()
        if not passing:
            with st.sidebar:
                report.button(state.scene(), PAGES[name])
            state.write_link()  # again, since a page may have settled a choice
    except InputError as error:
        refuse(error)
        if isinstance(error, BusyError):
            st.button("Try again")
    except Exception:
        logging.getLogger("gbviz").exception("The %s page failed", name)
        st.error(UNEXPECTED)
