"""What gbviz raises and warns with."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad data or settings. The message names the cause and the mend."""


class FitWarning(UserWarning):
    """A fit finished, but is probably not what was wanted."""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Says which of several inputs an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {subject}: {error}") from None
