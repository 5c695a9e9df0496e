"""Every cache of the app.

Keys are digests and settings, never the data: Streamlit's own caches hash only a sample of a
large table, and then return another table's result. What comes from an upload is kept in its
owner's session, and goes when they do.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import streamlit as st

from gbviz.studies.scene import UPLOAD
from gbviz.ui import state
from gbviz.ui.limits import host_limits

MOST_SCORES = 20_000  # sweep cells, of a few hundred bytes each

_Value = TypeVar("_Value")


class Recent:
    """Keeps the entries that were used last. Safe to share between threads."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: Hashable, value: Any) -> None:
        with self._lock:
            self._entries[key] = value
            while len(self._entries) > self._most:
                self._entries.popitem(last=False)


_shared = {"results": Recent(host_limits().shared_results), "scores": Recent(MOST_SCORES)}


def store(kind: str) -> Recent:
    if state.scene().data != UPLOAD:
        return _shared[kind]
    most = host_limits().private_results if kind == "results" else MOST_SCORES
    return cast(Recent, st.session_state.setdefault(f"private {kind}", Recent(most)))


def remember(key: Hashable, compute: Callable[[], _Value]) -> _Value:
    results = store("results")
    if (value := results.get(key)) is None:
        value = compute()
        results.put(key, value)
    return cast(_Value, value)


def forget_upload() -> None:
    for kind in _shared:
        st.session_state.pop(f"private {kind}", None)
