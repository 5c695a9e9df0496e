"""A page's side of long work: asking for it, showing how far it is, and filling in.

A page that fills in lets the browser ask for each run. `st.rerun()` would not wait for a slow one,
and once 500 messages are queued for a visitor, Streamlit drops the session without a word.
"""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbviz.scenes.limits import host_limits
from gbviz.ui.runtime import internals, turns
from gbviz.ui.runtime.jobs import QUEUE, Job
from gbviz.ui.runtime.session import Session
from gbviz.ui.runtime.workers import Task

QUIET_SECONDS = 0.3  # work that is done by then shows no progress bar
REDRAW_SECONDS = 1.5  # between two unfinished charts, each of which slows the fits
LOOK_SECONDS = 0.05  # between two looks for a draft, or for a newer request

Stage: TypeAlias = Mapping[Hashable, Task]  # by the cache keys of their results


@dataclass(frozen=True)
class SoFar:
    results: dict[Hashable, Any]  # of the stages that are whole
    is_done: bool


def run(
    session: Session,
    label: str,
    key: Hashable,
    task: Task,
    on_draft: Callable[[Any], None] = lambda _: None,
) -> Any:
    """The task's result, from the cache or else from a worker, for which the page waits."""
    job, place, shown = Job(session.cache, {key: task}), st.empty(), None

    def show_draft(job: Job) -> bool:
        nonlocal shown
        if job.draft is not shown:
            on_draft(shown := job.draft)
        return False

    if not job.is_over:
        job = _wait(session, job, label, place, 1, show_draft)
        place.empty()
    if job.error:
        raise job.error
    return job.results[key]


def run_in_stages(session: Session, label: str, stages: Sequence[Stage]) -> SoFar:
    """Waits for the first stage, which is the rough one, and has the page run again for the rest.

    In mid-drag no other stage is begun, so that the workers are free for the slider's next value.
    """
    place = st.container(key=f"floating {label}").empty()
    tasks = {key: task for stage in stages for key, task in stage.items()}
    job = Job(session.cache, tasks, rough=len(stages[0]))
    if not job.is_over and session.is_dragging:
        stages, job = stages[:1], Job(session.cache, stages[0], rough=len(stages[0]))
    if not job.is_over:
        job = _wait(session, job, label, place, len(stages[0]), lambda job: _has(job, stages[0]))
    if job.error:
        raise job.error

    whole = list(takewhile(partial(_has, job), stages))
    results = {key: job.results[key] for stage in whole for key in stage}
    if len(whole) == len(stages):
        place.empty()
    else:
        due = time.monotonic() + REDRAW_SECONDS

        def has_more(job: Job) -> bool:
            return time.monotonic() > due and _has(job, stages[len(whole)])

        _show_progress(job, label, place)
        session.wait_for_more = partial(_wait, session, job, label, place, len(tasks), has_more)
    return SoFar(results, is_done=len(results) == len(tasks))


def _has(job: Job, stage: Stage) -> bool:
    """Whether the job has a result for every task of the stage."""
    return all(key in job.results for key in stage)


def _wait(
    session: Session,
    job: Job,
    label: str,
    place: DeltaGenerator,
    results: int,
    is_enough: Callable[[Job], bool],
) -> Job:
    """Shows the job's progress until it is over or `is_enough`, which takes about `results`."""
    began, due, longest = time.monotonic(), QUIET_SECONDS, host_limits().queue
    while not (job := QUEUE.ask(session.id, job, longest)).is_over and not is_enough(job):
        turns.give_way()
        internals.yield_to_newer_request()
        if (waited := time.monotonic() - began) >= due:
            _show_progress(job, label, place)
            due = 1.03 * waited + 0.4  # ever rarer, so that an hour takes under 200 messages
        QUEUE.wait(
            job, max(results, len(job.results) + 1), LOOK_SECONDS + job.place * LOOK_SECONDS / 10
        )
    return job


def _show_progress(job: Job, label: str, place: DeltaGenerator) -> None:
    """Shows the job's progress bar, with its place in the queue if it is waiting."""
    if job.place:
        label += f": waiting, number {job.place} in the queue"
    place.progress(job.share, label)
