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
    """From now on, a character that a stream lacks is spelled out or escaped."""
    codecs.register_error("gbviz.spell", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="gbviz.spell")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    return _SPELLINGS.get(char, ascii(char)[1:-1]), error.start + 1


def echo_result(text: str, form: str) -> None:
    """CSV and JSON are for programs, and so are UTF-8 everywhere, with nothing spelled out."""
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
