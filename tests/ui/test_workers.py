import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from benchmarks.browser import ROOT
from gbviz.errors import InputError
from gbviz.models.settings import Settings
from gbviz.studies.progress import finish
from gbviz.ui.workers import elsewhere, hosted


def drafting(on_draft):
    for word in ("first", "second"):
        on_draft(word)
        yield 0.5
    return os.getpid()


def test_two_jobs_get_a_process_each():
    with hosted(os.getpid) as one, hosted(os.getpid) as other:
        assert len({one(), other(), os.getpid()}) == 3


def test_a_study_passes_on_each_draft_once_and_then_its_result():
    drafts = []
    assert finish(elsewhere(drafting, drafts)) != os.getpid()
    assert drafts == ["first", "second"]


def test_an_error_keeps_its_kind_and_its_message():
    with hosted(partial(Settings, max_depth=-1)) as refuse, pytest.raises(InputError) as raised:
        refuse()
    assert str(raised.value).startswith("max_depth must be")


def test_what_a_job_prints_is_no_answer():
    with hosted(partial(os.write, 1)) as write:
        assert write(b"\n") == 1


def test_a_worker_that_dies_fails_its_job_and_is_replaced():
    with pytest.raises(RuntimeError, match="ended"), hosted(os._exit) as die:
        die(1)
    with hosted(abs) as one, hosted(abs) as other:
        assert (one(-1), other(-2)) == (1, 2)


def test_a_public_hosts_workers_give_way_and_end_with_a_server_that_is_killed(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    code = "import os; from gbviz.ui.workers import Worker; w = Worker(); "
    code += "print(w.run(os.getpid), w.run(os.nice, 0), flush=True); os._exit(0)"
    pid, niceness = map(
        int, subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split()
    )
    assert niceness == min(os.nice(0) + 10, 19)
    deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        while time.monotonic() < deadline:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(pid)
            time.sleep(0.02)
