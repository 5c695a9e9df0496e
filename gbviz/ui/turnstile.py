"""Runs of the script go one after another. It knows nothing of Streamlit.

Python works on one thread at a time anyway, and dozens that wait for its lock waste half of it.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

TURN_SECONDS = 0.25  # after which the next run starts too, so that a slow one holds up nobody
QUIET_SECONDS = 1.0  # of waiting, before a visitor is told their place


@dataclass(frozen=True)
class Turn:
    number: int
    began: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


class Turnstile:
    def __init__(self) -> None:
        self._lock, self._last, self._served = threading.Lock(), Turn(0), 0
        self._last.began.set()
        self._last.ended.set()

    @contextmanager
    def turn(self, tell_place: Callable[[int], object]) -> Iterator[Callable[[], None]]:
        """Gives a function that ends the turn early, for a run that goes on to wait."""
        with self._lock:
            before = self._last
            own = self._last = Turn(before.number + 1)
        try:
            if not before.began.wait(QUIET_SECONDS):
                tell_place(own.number - self._served)
                before.began.wait()
            before.ended.wait(TURN_SECONDS)
            self._served = own.number
            own.began.set()
            yield own.ended.set
        finally:
            own.began.set()
            own.ended.set()


TURNSTILE = Turnstile()
