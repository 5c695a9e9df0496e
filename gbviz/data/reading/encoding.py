"""Turns a text file into UTF-8, and says so where its encoding is a guess."""

import re
from contextlib import suppress

from chardet import detect

from gbviz.data.phrases import listed
from gbviz.data.reading.options import SET_ENCODING
from gbviz.data.reading.source import FORMATS
from gbviz.data.reading.wording import quoted
from gbviz.errors import InputError

GUESSED = "The file's encoding is a guess"
NOT_TEXT = f"The file's encoding is unknown. {SET_ENCODING}, such as utf-16-le or cp1250. {FORMATS}"

_UTF8 = ("utf-8", "utf-8-sig", "utf8")
# Given more to choose from, the detector takes £5 for Ł5, and Größe for Chinese.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_OFFERED = ("cp1252", "utf-8", "cp1250", "cp1251", "gb18030", "shift_jis")
_SAMPLE_BYTES = 20_000


def as_utf8(data: bytes, given: str | None, notes: list[str]) -> tuple[bytes, str]:
    """Returns a file's bytes in UTF-8, and the encoding that it had, given or detected."""
    if given is None and data.isascii():  # it is UTF-8 as it stands, and large files mostly are
        return data, "utf-8"
    found = given or detect(data, max_bytes=len(data), include_encodings=_DETECTED)["encoding"]
    # Control characters make a file look binary, though they may only pad or part its cells.
    encoding = found or "utf-8"
    try:
        text = data.decode(encoding)
    except (LookupError, ValueError) as error:
        if found and found.lower() in _UTF8 and isinstance(error, UnicodeDecodeError):
            line = data.count(b"\n", 0, error.start) + 1
            notes.append(
                rf"Wrote bytes that are not UTF-8 as codes like \xe9, from line {line} on."
            )
            return data.decode(errors="backslashreplace").encode(), "utf-8"
        if given:
            raise InputError(
                f"Cannot read the file as {quoted(given)}: {error}. {SET_ENCODING} to another."
            ) from error
        raise InputError(f"{NOT_TEXT} {_comparison(data)}") from error
    if encoding.lower() in _UTF8:
        return data, "utf-8"
    if not given and encoding.lower().startswith("utf"):  # its byte order mark leaves no doubt
        notes.append(f"Took the encoding to be {encoding}.")
    elif not given:
        notes.append(f"{GUESSED}: cp1252. {SET_ENCODING} if that garbles it. {_comparison(data)}")
    return text.encode(errors="replace"), encoding


def readings_of_word(data: bytes) -> dict[str, str]:
    """Returns a word of the file decoded in each common encoding, for a person to judge."""
    word, readings = _telling_word(data), {}
    for encoding in _OFFERED:
        with suppress(UnicodeDecodeError):
            readings[encoding] = word.decode(encoding)
    return readings


def _comparison(data: bytes) -> str:
    """Returns a sentence that shows one of the file's words in each common encoding."""
    readings = [f"{quoted(word)} in {name}" for name, word in readings_of_word(data).items()]
    return f"One of its words is {listed(readings)}."


def _telling_word(data: bytes) -> bytes:
    """Returns a word that tells encodings apart: an early one with the most non-ASCII bytes."""
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, first.start() - 20) if first else 0
    words = re.findall(rb"[A-Za-z\x80-\xff]{1,60}", data[start : start + _SAMPLE_BYTES])
    return max(words, key=lambda word: sum(byte > 127 for byte in word), default=b"")
