"""Universal Binary JSON, in which XGBoost saves a model unless told otherwise."""

from io import BytesIO
from itertools import count
from typing import Any

import numpy as np

from gbviz.models.readers.trees import MOST_TREES, check_size, require

_NUMBERS = {
    b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"
}  # fmt: skip
_CONSTANTS = {b"T": True, b"F": False, b"Z": None}


def loads(data: bytes) -> Any:
    """Parses a UBJSON document. An array of one type comes as a NumPy array."""
    stream, values = BytesIO(data), count()

    def take(size: int = 1) -> bytes:
        """Returns the next bytes of the document, or raises if it ends too soon."""
        require(0 <= size <= len(data) - stream.tell(), "the file is cut short")
        return stream.read(size)

    def numbers(mark: bytes, size: int) -> np.ndarray[Any, Any]:
        """Reads so many numbers of the type that `mark` names."""
        return np.frombuffer(take(size * np.dtype(_NUMBERS[mark]).itemsize), _NUMBERS[mark])

    def length(mark: bytes) -> int:
        """Reads a length that is stored as the integer type that `mark` names."""
        return int.from_bytes(take(np.dtype(_NUMBERS[mark]).itemsize))

    def value(mark: bytes) -> Any:
        """Reads the value that starts with this type marker."""
        check_size(next(values), 25 * MOST_TREES, "entries")
        if mark == b"S":
            return take(length(take())).decode()
        if mark == b"{":
            return {take(length(size)).decode(): value(take()) for size in iter(take, b"}")}
        if mark != b"[":
            return _CONSTANTS[mark] if mark in _CONSTANTS else numbers(mark, 1).item()
        if (mark := take()) == b"$":
            return numbers(take(2)[:1], length(take()))
        if mark == b"#":
            return [value(take()) for _ in range(length(take()))]
        stream.seek(-1, 1)
        return [value(each) for each in iter(take, b"]")]

    return value(take())
