"""Processes for long work, which on threads would take turns with the pages at Python's one lock.

They are not `multiprocessing`'s, which would run the app's script again in each, and outlive a
killed server.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from subprocess import PIPE, Popen
from typing import Any

from joblib import cpu_count

from gbviz.scenes.limits import host_limits
from gbviz.studies.progress import Result, Study

CORES = min(max(cpu_count(), 2), 4)  # two let a short job pass; each costs about 250 MB
STEP_SECONDS = 0.1  # of a study, for each trip to its process


class Worker:
    """A process that starts when it is first needed, and again if it has died."""

    def __init__(self) -> None:
        self.guests = 0
        self._lock = threading.Lock()
        self._process: Any = None

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        request = pickle.dumps(partial(function, *arguments))
        with self._lock:
            process = self._process = self._process or _start()
            try:
                process.stdin.write(request)
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError) as cause:
                self._process = None
                process.kill()
                raise RuntimeError(f"A worker ended with status {process.wait()}.") from cause
        if error:
            raise error
        return result


def _start() -> Any:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    same_imports = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return Popen(command, stdin=PIPE, stdout=PIPE, env=same_imports)


_WORKERS = [Worker() for _ in range(CORES)]
_choosing, _tokens = threading.Lock(), count()


@contextmanager
def hosted(function: Callable[..., Result]) -> Iterator[Callable[..., Result]]:
    """The function as it runs in the least used process, which keeps it from call to call."""
    with _choosing:
        worker, token = min(_WORKERS, key=lambda each: each.guests), next(_tokens)
        worker.guests += 1
    try:
        worker.run(_keep, token, function)
        yield partial(worker.run, _call, token)
    finally:
        with _choosing:
            worker.guests -= 1
        worker.run(_drop, token)


def elsewhere(
    start: Callable[..., Study[Result]], drafts: list[Any] | None = None
) -> Study[Result]:
    """A study in another process. With `drafts`, `start` is given a function that adds to them."""
    with hosted(_Steps(start, drafts is not None)) as step:
        while True:
            try:
                share, latest = step()
            except StopIteration as end:
                result: Result = end.value
                return result
            if drafts is not None:
                drafts += latest
            yield share


# The rest runs in the worker.


class _Steps:
    def __init__(self, start: Callable[..., Study[Any]], has_drafts: bool) -> None:
        self._start, self._has_drafts = start, has_drafts
        self._study: Study[Any] | None = None
        self._drafts: list[Any] = []

    def __call__(self) -> tuple[float, list[Any]]:
        if self._study is None:
            self._study = self._start(self._drafts.append) if self._has_drafts else self._start()
        self._drafts.clear()
        due, share = time.monotonic() + STEP_SECONDS, next(self._study)
        while time.monotonic() < due and not self._drafts:
            share = next(self._study)
        return share, self._drafts


_kept: dict[int, Callable[..., Any]] = {}


def _keep(token: int, function: Callable[..., Any]) -> None:
    _kept[token] = function


def _call(token: int, *arguments: Any) -> Any:
    return _kept[token](*arguments)


def _drop(token: int) -> None:
    _kept.pop(token, None)


def serve() -> None:
    """Answers requests until the server closes the pipe, as it does however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(host_limits().niceness)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # or what a library prints would land among the answers
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            answers.write(pickle.dumps(_outcome(pickle.load(sys.stdin.buffer))))
            answers.flush()


def _outcome(request: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return request(), None
    except Exception as error:
        error.add_note(traceback.format_exc())  # for the server's log
        return None, error.with_traceback(None)
