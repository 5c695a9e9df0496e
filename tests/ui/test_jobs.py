"""The order of work, with workers that take each step only when the test lets them."""

import queue
from collections import Counter

import pytest

from gbviz.errors import InputError
from gbviz.ui.runtime import jobs
from gbviz.ui.runtime.cache import Cache
from gbviz.ui.runtime.jobs import Job, Queue
from gbviz.ui.runtime.workers import RetryError, Step

PATIENCE = 30
PAUSED, DONE = Step(0.5), Step(1.0, result="result", is_done=True)


class Puppet:
    """A worker whose tasks are names."""

    def __init__(self):
        self.asked, self.answers, self.dropped = queue.Queue(), queue.Queue(), []
        self.names = {}

    def step(self, number, task):
        self.names[number] = task
        self.asked.put(task)
        if isinstance(answer := self.answers.get(), Exception):
            raise answer
        return answer

    def drop(self, number):
        self.dropped.append(self.names[number])

    def working_on(self):
        return self.asked.get(timeout=PATIENCE)

    def then(self, answer):
        """Ends the step in hand, and returns the next one's task."""
        self.answers.put(answer)
        return self.working_on()


class Host:
    def __init__(self, workers):
        self.workers = [Puppet() for _ in range(workers)]
        self.queue, self.cache = Queue(self.workers), Cache(object())

    def ask(self, visitor, *tasks, rough=0):
        job = Job(self.cache, {name: name for name in tasks}, rough)
        return self.queue.ask(visitor, job, longest=4)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 600)
    monkeypatch.setattr(jobs, "SHORT_SECONDS", 0)  # so a job is long after its first step


def test_the_newest_request_replaces_the_older_unless_another_visitor_shares_it():
    host = Host(1)
    (worker,) = host.workers
    job = host.ask("ann", "old")
    assert host.ask("bo", "old") is job
    assert worker.working_on() == "old"
    host.ask("ann", "newer")
    assert worker.then(PAUSED) == "old"
    host.ask("ann", "newest")
    host.queue.leave("bo")
    assert worker.then(PAUSED) == "newest"
    assert worker.dropped == ["old"]


def test_a_job_stops_when_its_visitor_no_longer_asks(monkeypatch):
    host = Host(1)
    (worker,) = host.workers
    job = host.ask("ann", "first", "second")
    worker.working_on()
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 0)
    worker.answers.put(DONE)
    host.queue.wait(job, 1, PATIENCE)
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 600)
    host.ask("bo", "other")
    assert worker.working_on() == "other"


def test_results_are_cached_and_only_the_missing_ones_are_computed():
    host = Host(1)
    (worker,) = host.workers
    job = host.ask("ann", "a")
    worker.answers.put(DONE)
    host.queue.wait(job, 1, PATIENCE)
    assert host.ask("ann", "a", "b").results == {"a": "result"}
    assert [worker.working_on(), worker.working_on()] == ["a", "b"]


def test_places_move_up_and_a_full_queue_refuses_only_new_jobs():
    host = Host(2)
    four = [host.ask(name, name) for name in "abcd"]
    assert [job.place for job in four] == [0, 0, 1, 2]
    with pytest.raises(RetryError):
        host.ask("e", "e")
    assert host.ask("e", "d") is four[3]
    latest = host.ask("a", "in place of a")
    assert [job.place for job in (*four[1:], latest)] == [0, 0, 1, 2]


def test_a_rough_chart_passes_long_jobs_but_never_the_oldest():
    host = Host(2)
    host.ask("ann", "oldest")
    host.ask("bo", "long")
    by_task = {worker.working_on(): worker for worker in host.workers}
    host.ask("cy", "rough 1", "rough 2", "fine", rough=2)
    assert by_task["oldest"].then(PAUSED) == "oldest"
    other = by_task["long"]
    assert [other.then(each) for each in (PAUSED, DONE, DONE)] == ["rough 1", "rough 2", "long"]


def test_a_job_takes_every_free_worker_and_gives_one_back_to_a_newcomer():
    host = Host(2)
    host.ask("ann", "a", "b", "c")
    assert Counter(worker.working_on() for worker in host.workers) == {"a": 1, "b": 1}
    host.ask("bo", "new")
    assert host.workers[0].then(DONE) == "new"


def test_a_failure_ends_its_own_job_and_no_other():
    host = Host(1)
    (worker,) = host.workers
    failing, other = host.ask("ann", "a", "b"), host.ask("bo", "other")
    worker.working_on()
    assert worker.then(InputError("Too few rows.")) == "other"
    assert (str(failing.error), other.error) == ("Too few rows.", None)
