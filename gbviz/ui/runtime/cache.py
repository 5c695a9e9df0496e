"""The app's cache: one for the whole server, bounded in bytes, and keyed by content.

Keys are digests and settings, never the data. Streamlit's own caches hash only a sample of a large
table, and then return another table's result.
"""

import pickle
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from cachetools import LRUCache

# Workers' results take seconds, so they have room of their own, out of reach of a stream of refits.
QUICK_BYTES, SLOW_BYTES = 96 * 2**20, 96 * 2**20
LARGEST_SHARE = 1 / 12  # of the room, that an entry is charged, so that a large table's few all fit
ENTRY_BYTES = 1_000  # for a key and its bookkeeping

_Value = TypeVar("_Value")
_lock = threading.Lock()


@dataclass(frozen=True)
class _Entry:
    value: Any
    size: int


_quick, _slow = (
    LRUCache[tuple[Hashable, Hashable], _Entry](room, getsizeof=lambda entry: entry.size)
    for room in (QUICK_BYTES, SLOW_BYTES)
)


@dataclass(frozen=True)
class Cache:
    """The entries of one visitor. Those with no visitor are shared by everyone."""

    visitor: Hashable = None

    def get(self, key: Hashable) -> Any:
        """The value for that key, or None."""
        with _lock:
            entry = _quick.get((self.visitor, key)) or _slow.get((self.visitor, key))
        return entry.value if entry else None

    def put(self, key: Hashable, value: Any, *, is_slow: bool = False) -> None:
        """Stores a value. Those that were slow to compute have a memory budget of their own."""
        entries = _slow if is_slow else _quick
        size = min(_size_of(value) + ENTRY_BYTES, int(entries.maxsize * LARGEST_SHARE))
        with _lock:
            entries[self.visitor, key] = _Entry(value, size)

    def remember(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Short work: the cached value, or else one that is computed at once, on this thread."""
        if (value := self.get(key)) is None:
            self.put(key, value := compute())
        return cast(_Value, value)

    def clear(self) -> None:
        """Removes all of this visitor's entries."""
        with _lock:
            for entries in (_quick, _slow):
                for key in [key for key in entries if key[0] == self.visitor]:
                    del entries[key]


SHARED = Cache()


def _size_of(value: object) -> int:
    """The bytes of its pickle. Arrays are counted without being copied."""
    if isinstance(value, bytes):
        return len(value)
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)
