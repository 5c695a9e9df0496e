"""Long work as a generator, so that its caller owns progress and cancelling."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")

# Yields the share done, from 0 to 1, and returns the result. To cancel it, stop asking.
Study: TypeAlias = Generator[float, None, Result]


def finish(study: Study[Result], on_progress: Callable[[float], object] | None = None) -> Result:
    """Runs a study to its end, and returns its result."""
    while True:
        try:
            share = next(study)
        except StopIteration as end:
            result: Result = end.value
            return result
        if on_progress:
            on_progress(share)


def together(studies: Sequence[Study[Result]], threads: int) -> Study[list[Result]]:
    """Runs studies on so many threads as one study, and returns their results in order.

    With one thread, nothing runs between two steps.
    """
    count, results = len(studies), []
    if threads == 1:
        for at, study in enumerate(studies):
            results.append((yield from part(study, at / count, (at + 1) / count)))
        return results
    shares, is_wanted = [0.0] * count, True

    def run(at: int) -> Result:
        def record_progress(share: float) -> None:
            shares[at] = share
            if not is_wanted:
                raise CancelledError

        result, shares[at] = finish(studies[at], record_progress), 1
        return result

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(run, at) for at in range(count)]
        try:
            while wait(futures, timeout=0.2).not_done:
                yield sum(shares) / count
        finally:
            is_wanted = False
    return [future.result() for future in futures]


def part(study: Study[Result], start: float, stop: float) -> Study[Result]:
    """Runs a study as one step of a larger one, whose progress goes from `start` to `stop`."""
    while True:
        try:
            share = next(study)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield start + share * (stop - start)
