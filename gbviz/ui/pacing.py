"""A page's side of long work: asking for a job, showing how far it is, and filling in.

A page that fills in lets the browser ask for each run. `st.rerun()` would not wait for a slow one,
and once 500 messages are queued for a visitor, Streamlit drops the session without a word.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from math import inf

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbviz.scenes.limits import host_limits
from gbviz.ui import assets
from gbviz.ui.jobs import QUEUE, BusyError, Job
from gbviz.ui.turnstile import TURNSTILE

QUIET_SECONDS = 0.3  # work that is done by then shows no progress bar
TIDY_SECONDS = 1.5  # what a change leaves over stays on the page until its run ends
Until = Callable[[Job], object]


@contextmanager
def run() -> Iterator[None]:
    """Around a whole run. One that is cut short keeps its job, which the next may want too."""
    session = st.session_state
    session.unfinished, is_paced = None, session.pop("paced", False)
    with TURNSTILE.turn(_tell_place) as session.give_way:
        yield
    if not session.unfinished:
        QUEUE.leave(_visitor())
        return
    with suppress(BusyError):  # the next run says so
        session.pop("unfinished")(most=inf if is_paced else TIDY_SECONDS)
    # Last, since the browser's answer cuts short whatever is still going on.
    seen = partial(session.update, paced=True)
    assets.component("pacer")(key="pacer", data=time.monotonic(), on_seen_change=seen)


def follow(job: Job, label: str, place: DeltaGenerator, until: Until, most: float = inf) -> Job:
    """Shows the job's progress or turn until it ends, `until` says so, or `most` seconds pass."""
    st.session_state.get("give_way", lambda: None)()
    began, due, longest = time.monotonic(), 0.0, host_limits().queue
    while not (job := QUEUE.ask(_visitor(), job, longest)).outcome.done():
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


def run_again(follow: Callable[..., Job], until: Until) -> None:
    """Asks for another run after this one, as soon as `follow(until)` has more to draw."""
    st.session_state.unfinished = partial(follow, until)


def _tell_place(place: int) -> None:
    st.toast(f"The server is crowded. Your change is number {place} in the queue.", duration=2)


def _visitor() -> str | None:
    st.session_state.get("paced")  # each look at the state ends this run if a control has moved
    context = get_script_run_ctx()
    return context.session_id if context else None
