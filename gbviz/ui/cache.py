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

from gbviz.scenes.scene import UPLOAD
from gbviz.ui import state

# How many entries each store keeps: for all visitors together, and for one visitor's upload.
# Studies take seconds, so they are kept apart, where a stream of quick refits cannot push them out.
# Data sets are each visitor's own, or a crowd would have them made anew for every refit.
SIZES = {"data": (0, 3), "results": (48, 10), "studies": (24, 5), "scores": (20_000, 10_000)}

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


_shared = {kind: Recent(shared) for kind, (shared, _) in SIZES.items() if shared}


def store(kind: str) -> Recent:
    if kind in _shared and state.scene().data != UPLOAD:
        return _shared[kind]
    return cast(Recent, st.session_state.setdefault(f"private {kind}", Recent(SIZES[kind][1])))


def remember(key: Hashable, compute: Callable[[], _Value], kind: str = "results") -> _Value:
    kept = store(kind)
    if (value := kept.get(key)) is None:
        value = compute()
        kept.put(key, value)
    return cast(_Value, value)


def forget_upload() -> None:
    for kind in SIZES:
        st.session_state.pop(f"private {kind}", None)
