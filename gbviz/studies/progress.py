"""Long work as a generator, so that its caller owns progress and cancelling."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")

# Yields the share done, from 0 to 1, and returns the result. To cancel it, stop asking.
Study: TypeAlias = Generator[float, None, Result]


def finish(study: Study[Result], on_progress: Callable[[float], object] | None = None) -> Result:
    """Runs a study to its end."""
    while True:
        try:
            share = next(study)
        except StopIteration as end:
            result: Result = end.value
            return result
        if on_progress:
            on_progress(share)


def part(study: Study[Result], start: float, stop: float) -> Study[Result]:
    """A study whose progress runs from `start` to `stop`."""
    while True:
        try:
            share = next(study)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield start + share * (stop - start)
