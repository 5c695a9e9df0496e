"""Dropping a visitor's session, and their upload with it, once they have left.

Streamlit itself forgets a session only when another visitor leaves, and then keeps its files.
"""

import gc

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbviz.ui.jobs import QUEUE

CHECKS = 12  # within the time for which Streamlit lets a visitor come back, two minutes by default


def watch() -> None:
    context = get_script_run_ctx()
    if context is None or not runtime.exists() or st.session_state.get("watched"):
        return
    st.session_state.watched = True
    server, session = runtime.get_instance(), context.session_id
    state = context.session_state._state
    loop = server.stopped.get_loop()  # type: ignore[attr-defined]
    pause = st.get_option("server.disconnectedSessionTTL") / CHECKS

    def check(missed: int) -> None:
        missed = 0 if server.is_active_session(session) else missed + 1
        if missed < CHECKS - 1:  # after the last, Streamlit would no longer find the session
            loop.call_later(pause, check, missed)
        else:
            server.close_session(session)
            QUEUE.leave(session)  # a job that ended unseen still holds its data
            type(state).__init__(state)  # emptied, for Streamlit holds on to the last one served
            loop.call_later(pause, gc.collect)  # its widgets' callbacks hold it in a cycle

    loop.call_soon_threadsafe(check, 0)
