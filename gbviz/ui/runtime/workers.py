"""Processes for long work, which on threads would compete with the pages for Python's one lock.

Each has a loky executor to itself: in a shared one, a process that dies fails every other's task.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from typing import Any, TypeAlias

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.studies.progress import Study

PROCESSES = min(max(cpu_count(), 2), 4)  # two let a short job pass; each costs about 250 MB
STEP_SECONDS = 0.1  # of a study, before another job may have the process
KILLED = "The process that did this work was stopped, perhaps for lack of memory."

# Returns its result, or a study that does. The task and the result must pickle.
Task: TypeAlias = Callable[[], Any]


class RetryError(InputError):
    """Work that failed through no fault of its settings, and is worth trying again."""


@dataclass(frozen=True)
class Step:
    """How far a task has come."""

    share: float
    draft: Any = None  # the latest provisional result, if this step gave one
    result: Any = None
    is_done: bool = False


class Worker:
    """A process that starts when it is first needed, and again if it has died."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._begun: set[int] = set()  # the numbers of the studies that are paused in it
        self._lifeline = Pipe(duplex=False)

    def step(self, number: int, task: Task) -> Step:
        """Begins a task or goes on with it. If the process has lost it, it begins again."""
        try:
            future = self._submit(number, task)
        except BrokenExecutor:  # it died while idle, which costs nobody anything
            self._executor = None
            future = self._submit(number, task)
        self._begun.discard(number)
        try:
            step = future.result()
        except BrokenExecutor as error:
            self._executor = None
            raise RetryError(KILLED) from error
        if not step.is_done:
            self._begun.add(number)
        return step

    def drop(self, number: int) -> None:
        """Frees a paused study, and the data that it holds."""
        if number in self._begun and (executor := self._executor):
            self._begun.discard(number)
            with suppress(RuntimeError):  # the process is gone, and the study with it
                executor.submit(drop, number)

    def _submit(self, number: int, task: Task) -> "Future[Step]":
        """Sends a task's next step to the worker process, starting the process if need be."""
        if self._executor is None:
            self._begun.clear()
            self._executor = ProcessPoolExecutor(1, initializer=_start, initargs=self._lifeline[:1])
        future: Future[Step] = self._executor.submit(
            step, number, None if number in self._begun else task
        )
        return future


# The rest runs in the worker.

_studies: dict[int, Study[Any]] = {}
_drafts: list[Any] = []


def send_draft(draft: object) -> None:
    """For a task to call: passes a provisional result to its page."""
    _drafts.append(draft)


def step(number: int, task: Task | None) -> Step:
    """Begins the task, or without one goes on with the study of that number."""
    study = task() if task else _studies.pop(number)
    if not isinstance(study, Generator):
        return Step(1.0, result=study, is_done=True)
    _drafts.clear()
    due = time.monotonic() + STEP_SECONDS
    try:
        share = next(study)
        while time.monotonic() < due and not _drafts:
            share = next(study)
    except StopIteration as end:
        return Step(1.0, result=end.value, is_done=True)
    _studies[number] = study
    return Step(share, _drafts.pop() if _drafts else None)


def drop(number: int) -> None:
    """In the worker process, closes and forgets the unfinished task that has this number."""
    if study := _studies.pop(number, None):
        study.close()


def _start(lifeline: Any) -> None:
    """Sets a worker process's priority, and makes it ignore Ctrl-C and end with the server."""

    def end_with_server() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()  # nothing is ever sent, and the pipe closes however the server ends
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(host_limits().niceness)
    # loky would take a large paused study for a leak, and replace the process under it.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    gc.freeze()  # or loky's regular collections would walk all that has been imported
