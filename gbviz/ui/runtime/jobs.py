"""The queue for long work. It knows nothing of Streamlit, whose state a job must not touch.

A visitor wants one job at a time, so their newest request replaces the one before. Each worker has
a thread here, which gives it one step after another of whichever job comes first.
"""

import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from gbviz.ui.runtime.cache import Cache
from gbviz.ui.runtime.workers import PROCESSES, RetryError, Step, Task, Worker

SHORT_SECONDS = 0.3  # until a job has worked so long, it goes before those that have
LEASE_SECONDS = 5.0  # a visitor who has not asked again by then has left

_numbers = count()


@dataclass(eq=False)
class Job:
    """Tasks by the cache keys of their results, in the order in which they are wanted."""

    cache: Cache
    tasks: Mapping[Hashable, Task]
    rough: int = 0  # so many of the first tasks make a rough chart, and go before other work
    results: dict[Hashable, Any] = field(default_factory=dict)
    draft: Any = None
    error: Exception | None = None
    place: int = 0  # in the queue; 0 while it has a worker
    seconds: float = 0.0  # that workers have spent on it
    begun: dict[Hashable, "_Begun"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.key = self.cache, frozenset(self.tasks)  # visitors with the same key share the job
        cached = {key: self.cache.get(key) for key in self.tasks}
        self.results = {key: value for key, value in cached.items() if value is not None}
        self.waiting = [key for key in self.tasks if key not in self.results]
        self.rough_waiting = set(list(self.tasks)[: self.rough]) - set(self.results)

    @property
    def is_over(self) -> bool:
        """Whether every task has finished, or one has failed."""
        return self.error is not None or len(self.results) == len(self.tasks)

    @property
    def share(self) -> float:
        """How much of the job is done, from 0 to 1."""
        parts = sum(each.share for each in list(self.begun.values()))
        return min((len(self.results) + parts) / len(self.tasks), 1.0)

    @property
    def workers(self) -> int:
        """How many workers are running this job's tasks right now."""
        return sum(each.is_running for each in self.begun.values())


@dataclass(eq=False)
class _Begun:
    """A task under way. A study stays in the worker that began it."""

    key: Hashable
    worker: Worker
    number: int = field(default_factory=lambda: next(_numbers))
    share: float = 0.0
    is_running: bool = False


@dataclass(frozen=True)
class _Request:
    job: Job
    time: float


class Queue:
    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers, self._changed = workers, threading.Condition()
        self._jobs: dict[Hashable, Job] = {}  # in order of arrival
        self._requests: dict[Hashable, _Request] = {}  # by visitor
        for worker in workers:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def ask(self, visitor: Hashable, job: Job, longest: int) -> Job:
        """The queue's job with that key, added if need be. Ask again within the lease."""
        with self._changed:
            if job.key not in self._jobs:
                self.leave(visitor)
                if sum(not each.is_over for each in self._jobs.values()) >= longest:
                    raise RetryError(f"The server is busy, with {longest} jobs in its queue.")
                self._jobs[job.key] = job
                self._changed.notify_all()
            job = self._jobs[job.key]
            self._requests[visitor] = _Request(job, time.monotonic())
            self._drop_unwanted()
            return job

    def wait(self, job: Job, results: int, seconds: float) -> None:
        """Returns once the job has so many results, has failed, or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: len(job.results) >= results or job.error, seconds)

    def leave(self, visitor: Hashable) -> None:
        """Withdraws a visitor's request, and cancels its job unless someone else wants it."""
        with self._changed:
            if self._requests.pop(visitor, None):
                self._drop_unwanted()

    def _drop_unwanted(self) -> None:
        """Cancels the jobs that nobody waits for any more, and renumbers the queue."""
        lapsed = time.monotonic() - LEASE_SECONDS
        self._requests = {who: own for who, own in self._requests.items() if own.time > lapsed}
        wanted = {request.job for request in self._requests.values()}
        for job in set(self._jobs.values()) - wanted:
            del self._jobs[job.key]
            for task in job.begun.values():
                if not task.is_running:
                    task.worker.drop(task.number)
        for at, job in enumerate(self._in_order()):
            job.place = max(at + 1 - len(self._workers), 0)

    def _in_order(self) -> list[Job]:
        """The oldest stays first, or a stream of short jobs would hold up every long one."""
        jobs = [job for job in self._jobs.values() if not job.is_over]
        return jobs[:1] + sorted(
            jobs[1:], key=lambda job: (not job.rough_waiting, job.seconds > SHORT_SECONDS)
        )

    def _serve(self, worker: Worker) -> None:
        """Keeps giving one worker steps to run, for as long as the server lives."""
        while True:
            self._step(worker)

    def _step(self, worker: Worker) -> None:
        """Waits for a task, runs one step of it on the worker, and records the outcome."""
        with self._changed:
            while not (chosen := self._choose(worker)):
                self._changed.wait()
        (job, task), began = chosen, time.monotonic()
        outcome: Step | Exception
        try:
            outcome = worker.step(task.number, job.tasks[task.key])
        except Exception as error:
            outcome = error
        with self._changed:
            job.seconds += time.monotonic() - began
            task.is_running = False
            if self._jobs.get(job.key) is not job:
                worker.drop(task.number)
            elif isinstance(outcome, Exception):
                job.error = outcome
            else:
                _record(job, task, outcome)
            self._drop_unwanted()
            self._changed.notify_all()

    def _choose(self, worker: Worker) -> tuple[Job, _Begun] | None:
        """A job gets a second worker only when every other job has a first."""
        for job in sorted(self._in_order(), key=lambda job: job.workers):
            task = next((each for each in job.begun.values() if each.worker is worker), None)
            if task is None and job.waiting:
                task = _Begun(job.waiting.pop(0), worker)
                job.begun[task.key] = task
            if task:
                task.is_running = True
                return job, task
        return None


def _record(job: Job, task: _Begun, step: Step) -> None:
    """Notes a step's progress and draft in the job, and caches the result if the task is done."""
    task.share = step.share
    if step.draft is not None:
        job.draft = step.draft
    if step.is_done:
        del job.begun[task.key]
        job.rough_waiting.discard(task.key)
        job.cache.put(task.key, step.result, is_slow=True)
        job.results[task.key] = step.result


QUEUE = Queue([Worker() for _ in range(PROCESSES)])
