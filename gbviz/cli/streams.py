"""Printing where the output is not UTF-8, as in a Windows pipe, or has no room."""

import codecs
import io
import sys
from contextlib import suppress

_SPELLINGS = {
    "δ": "delta",
    "−": "-",
    "–": "-",
    "…": "...",
    "→": "->",
    "×": "x",
    "²": "2",
    "±": "+/-",
}


def spell_out_signs() -> None:
    """Makes the output streams spell out a character that they cannot encode: δ as delta."""
    codecs.register_error("gbviz.spell", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="gbviz.spell")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    """Returns ASCII for a character that cannot be encoded, as a codec's error handler."""
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    return _SPELLINGS.get(char, ascii(char)[1:-1]), error.start + 1


def echo_result(text: str, form: str) -> None:
    """Prints a command's result. CSV and JSON are for programs, so they are always UTF-8."""
    encoding = sys.stdout.encoding if form == "table" else "utf-8"
    rest = memoryview(text.encode(encoding, "gbviz.spell"))
    try:
        while rest:  # an unbuffered stream takes what fits, and fails only on the next write
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        error.filename = "standard output"
        raise


def abandon_output() -> None:
    """Keeps Python from trying the unfinished writes again at exit, and reporting each."""
    sys.unraisablehook = lambda _: None
    with suppress(OSError):
        sys.stdout.close()
