import numpy as np
import pytest
from cachetools import LRUCache

from gbviz.ui.runtime import cache
from gbviz.ui.runtime.cache import SHARED, Cache

ROOM = 1_200_000


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name in ("_quick", "_slow"):
        monkeypatch.setattr(cache, name, LRUCache(ROOM, getattr(cache, name).getsizeof))


def test_the_bytes_are_bounded_and_refits_cannot_push_out_a_workers_result():
    SHARED.put("verdict", "slow", is_slow=True)
    for key in range(100):
        SHARED.put(key, {"inside": np.zeros(10_000)})
    kept = [key for key in range(100) if SHARED.get(key)]
    assert kept == list(range(100 - ROOM // 81_200, 100))
    assert SHARED.get("verdict") == "slow"


def test_a_value_larger_than_the_room_is_still_computed_once():
    first = SHARED.remember("table", lambda: np.zeros(ROOM))
    assert SHARED.remember("table", lambda: np.zeros(ROOM)) is first


def test_a_visitors_entries_are_theirs_alone_and_go_together():
    ann, bo = Cache("ann"), Cache("bo")
    ann.put("fit", 1)
    ann.put("verdict", 2, is_slow=True)
    assert (bo.get("fit"), SHARED.get("verdict")) == (None, None)
    bo.put("fit", 3)
    ann.clear()
    assert (ann.get("fit"), ann.get("verdict"), bo.get("fit")) == (None, None, 3)
