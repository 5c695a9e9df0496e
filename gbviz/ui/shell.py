"""The frame around the pages. It imports little, so that the page is up before the slow parts."""

import logging
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gbviz.errors import InputError
from gbviz.ui import assets
from gbviz.ui.pages import PAGES

_HERE = Path(__file__).parent
STARTING = "Starting. The very first time, the booster takes a few seconds to compile."
UNEXPECTED = "Something went wrong with these settings. The server's log has the details."


def main() -> None:
    st.set_page_config(
        "gbviz", str(_HERE / "static/icon.svg"), layout="wide", initial_sidebar_state=290
    )
    st.logo(str(_HERE / "static/logo.svg"), icon_image=str(_HERE / "static/icon.svg"))
    st.session_state.pages = {
        name: st.Page(_HERE / "screens" / f"{name}.py", title=page.title, help=page.question)
        for name, page in PAGES.items()
    }
    page = st.navigation(list(st.session_state.pages.values()), position="top")

    with (unseen := st.container(key="starting")):
        message = st.empty()
        if "chosen" not in st.session_state:
            message.caption(STARTING)
        assets.send()  # the browser gets ready while the booster loads
    from gbviz.ui import pacing

    with pacing.run():
        _show(page.url_path or "rounds", page.run, message.empty)
        with unseen:  # last, since a slider's next report cuts short whatever is still going on
            heard = st.session_state.get("heard", 0)
            assets.component("answer")(key="answer", data={"heard": heard})


def _show(name: str, run_page: Callable[[], None], on_ready: Callable[[], object]) -> None:
    from gbviz.ui import banner, leaving, report, sidebar, state, table_form, upload, work
    from gbviz.ui.controls import refuse
    from gbviz.ui.jobs import BusyError

    work.warm_up()
    leaving.watch()
    on_ready()
    state.arrive()
    st.session_state.follows = PAGES[name].follows
    # Browsers ration changes of the address, so the link waits for the end of a drag.
    write_link = (lambda: None) if st.session_state.pop("passing", False) else state.write_link
    try:
        write_link()
        sidebar.show(PAGES[name])
        banner.show(name)
        if upload.is_awaited(state.scene()):
            table_form.uploader(state.scene())
            table_form.show(state.scene())
        else:
            run_page()
        with st.sidebar:
            report.button(state.scene(), PAGES[name])
        write_link()  # again, since a page may have settled a choice
    except InputError as error:
        refuse(error)
        if isinstance(error, BusyError):
            st.button("Try again")
    except Exception:
        logging.getLogger("gbviz").exception("The %s page failed", name)
        st.error(UNEXPECTED)
