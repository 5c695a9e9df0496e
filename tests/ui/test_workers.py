import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from gbviz.errors import InputError
from gbviz.models.settings import Settings
from gbviz.ui.runtime.workers import RetryError, Worker, send_draft
from tests.serving import ROOT


def drafting():
    """A study that pauses twice. It is made here so that it travels by value."""

    def study():
        for word in ("first", "second"):
            send_draft(word)
            yield 0.5
        return os.getpid()

    return study


@pytest.fixture(scope="module")
def worker():
    yield (own := Worker())
    own._executor.shutdown()


def test_a_study_passes_on_each_draft_and_then_its_result(worker):
    steps = [worker.step(1, drafting()) for _ in range(3)]
    assert [step.draft for step in steps] == ["first", "second", None]
    assert steps[2].result not in (None, os.getpid())


def test_an_error_keeps_its_kind_and_its_message(worker):
    with pytest.raises(InputError) as raised:
        worker.step(2, partial(Settings, max_depth=-1))
    assert str(raised.value).startswith("max_depth must be")


def test_a_dropped_study_is_gone_from_its_process(worker):
    def paused():
        return list(sys.modules[Worker.__module__]._studies)

    worker.step(3, drafting())
    assert worker.step(4, paused).result == [3]
    worker.drop(3)
    assert worker.step(4, paused).result == []


def test_a_study_that_holds_much_memory_is_not_taken_for_a_leak(worker):
    def study():
        held = b"x" * 350_000_000
        time.sleep(1.1)  # loky looks once a second
        yield 0.5
        return len(held)

    worker.step(5, os.getpid)
    assert [worker.step(6, study).result for _ in range(2)] == [None, 350_000_000]


def test_a_death_fails_only_the_task_in_hand_and_a_paused_one_begins_again(worker):
    worker.step(7, drafting())
    with pytest.raises(RetryError):
        worker.step(8, partial(os._exit, 1))
    assert worker.step(7, drafting()).draft == "first"


def test_a_death_while_idle_fails_nothing(worker):
    (process := psutil.Process(worker.step(9, os.getpid).result)).kill()
    wait_for_end(process)
    time.sleep(0.3)  # for loky to notice
    assert worker.step(10, partial(abs, -1)).result == 1


def test_a_public_hosts_workers_give_way_and_end_with_a_server_that_is_killed(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    code = "import os; from gbviz.ui.runtime.workers import Worker; w = Worker(); "
    code += "print(*w.step(0, lambda: (os.getpid(), os.nice(0))).result, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, **pipes) as server:
        pid, niceness = map(int, server.stdout.readline().split())
        process = psutil.Process(pid)
        server.kill()
    assert niceness == min(os.nice(0) + 10, 19)
    wait_for_end(process)


def wait_for_end(process):
    deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        while time.monotonic() < deadline:
            if process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(process.pid)
            time.sleep(0.02)
