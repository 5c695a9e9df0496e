"""Every use of a name that Streamlit does not publish.

Each has a test in tests/ui/test_internals.py, and requirements.txt bounds Streamlit's version.
static/history.js is the browser's counterpart.
"""

import gc
from collections.abc import Callable

import streamlit as st
from streamlit import config, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

CHECKS = 12  # within the time for which Streamlit lets a visitor come back, two minutes by default


def is_served() -> bool:
    """Whether a server runs the app, to which others could connect."""
    return runtime.exists() and not config.get_option("global.appTest")


def yield_to_newer_request() -> None:
    """Ends this run if the browser has asked for another.

    Streamlit does so by itself, except that it lets a fragment's request wait for the run's end.
    """
    context = get_script_run_ctx()
    if context and context.script_requests and context.script_requests._state.name != "CONTINUE":
        st.rerun(scope="fragment" if context.fragment_ids_this_run else "app")


def close_session_after_leaving(on_close: Callable[[], None]) -> None:
    """Drops this session, and its uploaded files, once the visitor has left for good.

    Streamlit itself forgets a session only when another visitor leaves, and then keeps its files.
    """
    context = get_script_run_ctx()
    if context is None or not is_served():
        return
    server, session, state = (
        runtime.get_instance(),
        context.session_id,
        context.session_state._state,
    )
    loop = server.stopped.get_loop()  # type: ignore[attr-defined]
    pause = st.get_option("server.disconnectedSessionTTL") / CHECKS

    def check(missed: int) -> None:
        missed = 0 if server.is_active_session(session) else missed + 1
        if missed < CHECKS - 1:  # after the last, Streamlit would no longer find the session
            loop.call_later(pause, check, missed)
        else:
            server.close_session(session)
            on_close()
            type(state).__init__(state)  # emptied, for Streamlit holds on to the last one served
            loop.call_later(pause, gc.collect)  # its widgets' callbacks hold it in a cycle

    loop.call_soon_threadsafe(check, 0)
