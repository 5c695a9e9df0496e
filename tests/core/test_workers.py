import threading

import pytest

from gbviz.core.workers import Workers, chunks


@pytest.mark.parametrize("threads", [1, 2, 50])
@pytest.mark.parametrize("items", [0, 1, 7])
def test_each_item_is_done_once(threads, items):
    done = []
    Workers(threads).each(done.append, range(items))
    assert sorted(done) == list(range(items))


def test_threads_work_at_the_same_time():
    meeting, arrivals = threading.Barrier(3, timeout=30), []
    Workers(3).each(lambda _: arrivals.append(meeting.wait()), range(3))
    assert sorted(arrivals) == [0, 1, 2]


@pytest.mark.parametrize("items", [[0, 1], [1, 0]])
def test_an_error_on_any_thread_reaches_the_caller(items):
    with pytest.raises(ZeroDivisionError):
        Workers(2).each(lambda item: 1 / item, items)


def test_chunks_cover_the_rows():
    assert chunks(7, 3) == [slice(0, 3), slice(3, 6), slice(6, 7)]
