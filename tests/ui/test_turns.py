import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gbviz.errors import InputError
from gbviz.studies.progress import finish, part
from gbviz.ui.pacing import turn


def in_turns(study):
    return part(study, 0, 1, turn)


@pytest.fixture
def public(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")


def test_steps_never_overlap_on_a_public_host(public):
    running, crowds = set(), []

    def study(name):
        for step in range(3):
            running.add(name)
            time.sleep(0.005)
            crowds.append(len(running))
            running.remove(name)
            yield step / 3
        return name

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda name: finish(in_turns(study(name))), "abcd")) == list("abcd")
    assert crowds == [1] * 12


def test_a_study_that_is_dropped_or_fails_gives_up_its_turn(public):
    def study():
        yield 0.5
        raise InputError("Too few rows.")

    steps = in_turns(study())
    assert next(steps) == 0.5
    assert not turn().locked()
    with pytest.raises(InputError, match="Too few rows"):
        next(steps)
    assert not turn().locked()


def test_nobody_waits_on_a_private_host(monkeypatch):
    monkeypatch.delenv("GBVIZ_PUBLIC", raising=False)
    both_inside = threading.Barrier(2, timeout=30)

    def study():
        yield 0
        return both_inside.wait()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: finish(in_turns(study())), range(2))) == {0, 1}
