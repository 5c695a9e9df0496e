import threading
import time

import pytest

from gbviz.errors import InputError
from gbviz.ui import jobs
from gbviz.ui.jobs import BusyError, Job, Queue

PATIENCE = 30


@pytest.fixture
def ask():
    """Asks a queue of two cores and four places, and in the end leaves it."""
    queue, visitors = Queue(cores=2), set()

    def ask(visitor, key, start, threads=1):
        visitors.add(visitor)
        return queue.ask(visitor, Job(key, start, threads), longest=4)

    ask.queue = queue
    yield ask
    for visitor in visitors:
        queue.leave(visitor)


def endless(job):
    job.drafts.append(threading.current_thread())
    while True:
        time.sleep(0.002)
        yield 0.5


def brief(job):
    yield 0.5
    return job.key


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_a_job_is_shared_and_stops_when_the_last_visitor_wants_another(ask):
    job = ask("ann", "sweep", endless)
    assert ask("bo", "sweep", endless) is job
    eventually(lambda: job.share)
    ask.queue.leave("ann")
    assert not job.outcome.done()
    assert ask("bo", "other", brief).outcome.result(PATIENCE) == "other"
    assert job.outcome.cancelled()
    eventually(lambda: not job.drafts[0].is_alive())


def test_a_job_stops_when_its_visitor_no_longer_asks(ask, monkeypatch):
    job = ask("ann", "sweep", endless)
    eventually(lambda: job.share)
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 0.01)
    eventually(lambda: not job.drafts[0].is_alive())


def test_places_move_up_and_a_full_queue_refuses_only_new_jobs(ask):
    four = [ask(name, name, endless) for name in "abcd"]
    assert [job.place for job in four] == [0, 0, 1, 2]
    with pytest.raises(BusyError):
        ask("e", "e", brief)
    assert ask("e", "d", endless) is four[3]
    assert not four[2].drafts
    latest = ask("a", "in place of a", endless)
    assert [job.place for job in (*four[1:], latest)] == [0, 0, 1, 2]


def test_a_short_job_passes_long_ones_but_never_the_oldest(ask, monkeypatch):
    monkeypatch.setattr(jobs, "SHORT_SECONDS", 0.05)
    long = [ask(name, name, endless) for name in "abc"]
    assert ask("d", "short", brief).outcome.result(PATIENCE) == "short"
    monkeypatch.setattr(jobs, "SHORT_SECONDS", min(job.seconds for job in long) / 2)
    ask("d", "new", endless)
    assert [job.place for job in long] == [0, 1, 2]


def test_a_job_takes_every_free_core_and_keeps_its_threads(ask):
    both, seen = threading.Barrier(2, timeout=PATIENCE), []

    def study(job):
        threads = set()
        for _ in range(5):
            both.wait()
            threads.add(threading.get_ident())
            yield 0.5
        seen.append(len(threads))

    ask("ann", "sweep", study, threads=2).outcome.result(PATIENCE)
    assert seen == [1, 1]


def test_no_more_steps_run_at_once_than_there_are_cores(ask):
    running, crowds = set(), []

    def study(job):
        for _ in range(4):
            running.add(threading.get_ident())
            time.sleep(0.002)
            crowds.append(len(running))
            running.remove(threading.get_ident())
            yield 0.5

    for job in [ask(name, name, study, threads=2) for name in "abcd"]:
        job.outcome.result(PATIENCE)
    assert len(crowds) == 32
    assert max(crowds) <= 2


def test_a_failure_ends_the_whole_job_and_frees_its_cores(ask):
    studies = iter([endless, lambda job: (_ for _ in ()).throw(InputError("Too few rows."))])
    with pytest.raises(InputError, match="Too few rows"):
        ask("ann", "sweep", lambda job: next(studies)(job), threads=2).outcome.result(PATIENCE)
    assert ask("bo", "next", brief, threads=2).outcome.result(PATIENCE) == "next"
