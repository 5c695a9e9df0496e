"""Long work keeps in step with the browser, and with other visitors.

A page that fills in lets the browser ask for each run. `st.rerun()` would not wait for a slow one,
and once 500 messages are queued for a visitor, Streamlit drops the session without a word.
"""

import threading
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import streamlit as st

from gbviz.scenes.limits import host_limits
from gbviz.ui import assets

_turn = threading.Lock()


def stop_if_stale() -> None:
    """Ends this run if a control has moved. Streamlit checks that at each look at the state."""
    st.session_state.get("unfinished")


def run_again() -> None:
    """Asks for another run after this one."""
    st.session_state.unfinished = True


def hand_over() -> None:
    """Comes last in a run, since the browser's answer cuts short whatever is still going on."""
    if st.session_state.pop("unfinished", False):
        pacer = st.components.v2.component("gbviz_pacer", js=assets.static("pacer.js"))
        pacer(key="pacer", data={"run": time.monotonic()}, on_seen_change=lambda: None)


def turn() -> AbstractContextManager[Any]:
    """On a public host, whose limits keep a step short, long work takes turns.

    Twenty studies at once spend half of the machine on handing the GIL around, and a quick refit
    queues behind them all. In turns they finish sooner, and a refit has only one of them to pass.
    """
    return _turn if host_limits().takes_turns else nullcontext()
