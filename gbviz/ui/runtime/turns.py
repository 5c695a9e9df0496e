"""Visitors' runs go one after another, in order of arrival.

Python works on one thread at a time anyway, and dozens that compete for its lock waste half of it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

TURN_SECONDS = 0.25  # after which the next run starts too, so that a slow one holds up nobody


@dataclass(frozen=True)
class _Turn:
    began: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


_lock, _this_thread = threading.Lock(), threading.local()
_last: _Turn | None = None


@contextmanager
def turn() -> Iterator[None]:
    """Waits for the runs that came before. Inside another turn, it does nothing."""
    global _last
    if getattr(_this_thread, "turn", None):
        yield
        return
    with _lock:
        before, own = _last, _Turn()
        _last = _this_thread.turn = own
    if before:
        before.began.wait()
        before.ended.wait(TURN_SECONDS)
    own.began.set()
    try:
        yield
    finally:
        own.ended.set()
        _this_thread.turn = None


def give_way() -> None:
    """Ends this thread's turn early, for a run that goes on to wait."""
    if own := getattr(_this_thread, "turn", None):
        own.ended.set()
