"""On a public host, long work takes turns, a step at a time.

Twenty studies at once spend half of the machine on handing the GIL around, and a quick refit
queues behind them all. In turns they finish sooner, and a refit has only one of them to pass.
"""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from gbviz.scenes.limits import host_limits
from gbviz.studies.progress import Result, Study

_turn = threading.Lock()


def turn() -> AbstractContextManager[Any]:
    """Only the public limits keep a step short enough to make others wait for it."""
    return _turn if host_limits().takes_turns else nullcontext()


def in_turns(study: Study[Result]) -> Study[Result]:
    while True:
        try:
            with turn():
                share = next(study)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield share
