"""A page's side of long work: asking for a job, showing how far it is, and filling in.

A page that fills in lets the browser ask for each run. `st.rerun()` would not wait for a slow one,
and once 500 messages are queued for a visitor, Streamlit drops the session without a word.
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbviz.scenes.limits import host_limits
from gbviz.ui import assets
from gbviz.ui.jobs import QUEUE, BusyError, Job

QUIET_SECONDS = 0.3  # work that is done by then shows no progress bar
TIDY_SECONDS = 1.5  # what a change leaves over stays on the page until its run ends
BUSY = "The server is busy: its queue of {} jobs is full. The Rounds page works meanwhile."


@contextmanager
def run() -> Iterator[None]:
    """Around a whole run. One that is cut short keeps its job, which the next may want too."""
    session = st.session_state
    session.unfinished, is_paced = None, session.pop("paced", False)
    with QUEUE.drawing():
        yield
        if not session.unfinished:
            QUEUE.leave(_visitor())
            return
        session.pop("unfinished")(most=math.inf if is_paced else TIDY_SECONDS)
    # Last, since the browser's answer cuts short whatever is still going on.
    pacer = st.components.v2.component("gbviz_pacer", js=assets.static("pacer.js"))
    pacer(key="pacer", data=time.monotonic(), on_seen_change=partial(session.update, paced=True))


def follow(
    wanted: Job,
    label: str,
    place: DeltaGenerator,
    until: Callable[[Job], object],
    most: float = math.inf,
) -> Job:
    """Shows the job's progress or turn until it ends, `until` says so, or `most` seconds pass."""
    began, due = time.monotonic(), 0.0
    with QUEUE.drawing(-1):
        while not (job := _ask(wanted, place)).outcome.done():
            waited = time.monotonic() - began
            is_over = until(job) or waited > most
            if is_over or (waited >= due and (job.place or waited > QUIET_SECONDS)):
                turn = f": waiting, number {job.place} in the queue" * bool(job.place)
                place.progress(min(job.share, 1.0), label + turn)
                due = 1.03 * waited + 0.4  # ever rarer, so that an hour takes under 200 messages
            if is_over:
                return job
            wait([job.outcome], min(0.01 + waited / 20, 0.25))
    place.empty()
    return job


def run_again(follow: Callable[..., Job], until: Callable[[Job], object]) -> None:
    """Asks for another run after this one, as soon as `follow(until)` has more to draw."""
    st.session_state.unfinished = partial(follow, until)


def _ask(wanted: Job, place: DeltaGenerator) -> Job:
    try:
        return QUEUE.ask(_visitor(), wanted, host_limits().queue)
    except BusyError:
        with place.container():
            st.warning(BUSY.format(host_limits().queue), icon=":material/hourglass_top:")
            st.button("Try again")
        st.stop()


def _visitor() -> str | None:
    st.session_state.get("paced")  # each look at the state ends this run if a control has moved
    context = get_script_run_ctx()
    return context and context.session_id
