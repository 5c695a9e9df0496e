import threading

import pytest

from gbviz.ui.runtime import turns


@pytest.mark.parametrize(
    ("seconds", "gives_way", "passes"), [(60, False, False), (60, True, True), (0.01, False, True)]
)
def test_a_run_waits_for_the_one_before_unless_that_is_slow_or_gives_way(
    monkeypatch, seconds, gives_way, passes
):
    monkeypatch.setattr(turns, "TURN_SECONDS", seconds)
    began = threading.Event()
    with turns.turn(), turns.turn():
        if gives_way:
            turns.give_way()
        threading.Thread(target=turns.turn()(began.set)).start()
        assert began.wait(20 if passes else 0.05) == passes
    assert began.wait(20)
