"""Printing where the output is not UTF-8, as in a Windows pipe."""

import codecs
import io
import sys

import click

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
    click.echo(text if form == "table" else text.encode(), nl=False)
