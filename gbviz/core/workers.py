"""Threads that share the compiled work of one fit or prediction."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")


class Workers:
    """The calling thread and `count - 1` others, which end when this object is dropped."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count - 1) if count > 1 else None

    def each(self, work: Callable[[_Item], object], items: Sequence[_Item]) -> None:
        """Calls `work` on every item, and returns when all are done."""
        if self._pool is None or len(items) <= 1:
            for item in items:
                work(item)
            return
        shares = [items[i :: self.count] for i in range(min(self.count, len(items)))]
        others = [self._pool.submit(ALONE.each, work, share) for share in shares[1:]]
        ALONE.each(work, shares[0])
        for other in others:
            other.result()


ALONE = Workers()


def chunks(rows: int, size: int) -> list[slice]:
    """Returns slices that cover so many rows, at most `size` at a time."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
