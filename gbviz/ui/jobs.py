"""The queue for long work. It knows nothing of Streamlit, whose state a job must not touch.

A job is a study on a thread of its own, which waits for a core before each step. The thread itself
only waits for one of the `workers`.
"""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from gbviz.errors import InputError
from gbviz.studies.progress import Study, finish
from gbviz.ui.workers import CORES

SHORT_SECONDS = 1.0  # until a job has worked so long, it goes before those that have
LEASE_SECONDS = 5.0  # a visitor who has not asked again by then has left


class BusyError(InputError):
    """The queue is full."""


@dataclass(eq=False)
class Job:
    key: Hashable
    start: "Callable[[Job], Study[Any]]"  # called on each of its threads
    threads: int = 1
    outcome: Future[Any] = field(default_factory=Future)
    drafts: list[Any] = field(default_factory=list)  # provisional results
    share: float = 0.0
    place: int = 0  # in the queue; 0 while it has a core
    seconds: float = 0.0
    turns: list[threading.Event] = field(default_factory=list)  # each thread's, set while it works


class Queue:
    def __init__(self, cores: int = CORES) -> None:
        self._cores, self._lock = cores, threading.Lock()
        self._jobs: dict[Hashable, Job] = {}  # in order of arrival
        self._wants: dict[Hashable, tuple[Hashable, float]] = {}  # a visitor's key, and since when
        self._working: set[threading.Event] = set()

    def ask(self, visitor: Hashable, job: Job, longest: int) -> Job:
        """The job with that key, started if need be. A visitor wants one job at a time."""
        with self._lock:
            self._wants[visitor] = job.key, time.monotonic()
            if job.key not in self._jobs:
                self._deal()  # which drops the job that they wanted before
                if sum(not each.outcome.done() for each in self._jobs.values()) >= longest:
                    raise BusyError(f"The server is busy, with {longest} jobs in its queue.")
                job = self._jobs[job.key] = Job(job.key, job.start, job.threads)
                job.turns = [threading.Event() for _ in range(job.threads)]
                for turn in job.turns:
                    threading.Thread(target=self._run, args=(job, turn), name="gbviz job").start()
                self._deal()
            return self._jobs[job.key]

    def leave(self, visitor: Hashable) -> None:
        with self._lock:
            if self._wants.pop(visitor, None):
                self._deal()

    def _deal(self) -> None:
        """Drops the jobs that nobody wants, and gives the free cores to the first of the rest."""
        lapsed = time.monotonic() - LEASE_SECONDS
        self._wants = {who: want for who, want in self._wants.items() if want[1] > lapsed}
        for key in self._jobs.keys() - {key for key, _ in self._wants.values()}:
            self._jobs.pop(key).outcome.cancel()
        # The oldest stays first, or a stream of short jobs would hold up every long one.
        jobs = [job for job in self._jobs.values() if not job.outcome.done()]
        jobs[1:] = sorted(jobs[1:], key=lambda job: job.seconds > SHORT_SECONDS)
        for at, job in enumerate(jobs):
            job.place = max(at + 1 - self._cores, 0)
        # A job's second thread comes after every job's first.
        turns = [turn for at in range(self._cores) for job in jobs for turn in job.turns[at:][:1]]
        for turn in turns[: self._cores]:
            if len(self._working) < self._cores:
                self._working.add(turn)
                turn.set()

    def _run(self, job: Job, turn: threading.Event) -> None:
        began, result, failure = 0.0, None, None

        def wait_for_core() -> float:
            turn.wait()
            if job.outcome.done():
                raise CancelledError
            return time.monotonic()

        def stepped(share: float) -> None:
            nonlocal began
            took = time.monotonic() - began
            with self._lock:
                job.share, job.seconds = share, job.seconds + took
                self._working.discard(turn)
                if not job.outcome.done():
                    turn.clear()
                self._deal()
            began = wait_for_core()

        job.outcome.add_done_callback(lambda _: turn.set())
        try:
            began = wait_for_core()
            with closing(job.start(job)) as study:  # which stops any threads of its own
                result = finish(study, stepped)
        except Exception as error:
            failure = error
        with self._lock:
            job.turns.remove(turn)
            self._working.discard(turn)
            if failure and not job.outcome.done():
                job.outcome.set_exception(failure)
            elif not (job.turns or job.outcome.done()):
                job.outcome.set_result(result)
            self._deal()


QUEUE = Queue()
