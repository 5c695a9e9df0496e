import threading
import time

from gbviz.ui import turnstile
from gbviz.ui.turnstile import Turnstile


def test_runs_go_one_at_a_time_in_order_and_learn_their_place(monkeypatch):
    monkeypatch.setattr(turnstile, "TURN_SECONDS", 30)
    monkeypatch.setattr(turnstile, "QUIET_SECONDS", 0)
    gate, seen, places = Turnstile(), [], []

    def run(name):
        with gate.turn(places.append):
            seen.append(name)
            time.sleep(0.002)
            seen.append(name)

    threads = [threading.Thread(target=run, args=(name,)) for name in "abc"]
    with gate.turn(places.append):
        for count, thread in enumerate(threads):
            thread.start()
            while gate._last.number < count + 2 or len(places) < count:
                time.sleep(0.001)
        assert not seen
    for thread in threads:
        thread.join()
    assert ("".join(seen), places) == ("aabbcc", [2, 3])


def test_a_run_that_is_slow_or_gives_way_holds_up_nobody(monkeypatch):
    gate, passed = Turnstile(), []

    def run():
        with gate.turn(print):
            passed.append(True)

    for seconds, gives_way in ((0.01, False), (60, True)):
        monkeypatch.setattr(turnstile, "TURN_SECONDS", seconds)
        with gate.turn(print) as give_way:
            if gives_way:
                give_way()
            (other := threading.Thread(target=run)).start()
            other.join(20)
            assert passed.pop()
